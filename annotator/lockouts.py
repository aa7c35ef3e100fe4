"""Wrong passwords are counted under a name whatever its case, and so must be forgotten under it."""

from typing import Any

from axes.handlers.database import AxesDatabaseHandler


def counted_under(name: str) -> str:
    return name.replace("\0", "").strip().lower()[:150]


class Handler(AxesDatabaseHandler):
    def reset_attempts(self, *, username: str | None = None, **others: Any) -> int:
        return super().reset_attempts(username=username and counted_under(username), **others)
