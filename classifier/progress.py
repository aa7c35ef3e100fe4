"""How long computations report their progress."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with the steps done and the steps in all. It may raise, to cancel the computation."""


def silent(done: int, total: int) -> None:
    """The `Progress` of a caller that does not watch."""
