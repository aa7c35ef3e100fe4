"""The changes that the coding page sends."""

from typing import Any

from annotator.actions import annotations


def choose_code(*, code: str, **change: Any) -> None:
    """Save a code, or with an empty one none, without submitting it."""
    annotations.choose(answer=code or None, **change)


def submit_code(*, code: str | None, **change: Any) -> None:
    """None is for a report that cannot be coded."""
    annotations.submit(answer=code, **change)
