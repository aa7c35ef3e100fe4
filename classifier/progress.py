"""How long computations report their progress, and how they are cancelled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Progress = Callable[[int, int], None]
"""Called with the steps done and the steps in all. It may raise, to cancel the computation."""

_check: ContextVar[Callable[[], None] | None] = ContextVar("check", default=None)


def silent(done: int, total: int) -> None:
    """The `Progress` of a caller that does not watch."""


@contextmanager
def stoppable(check: Callable[[], None]) -> Iterator[None]:
    """Within this, every `may_stop` of this thread calls `check`, which must be quick and may raise."""
    token = _check.set(check)
    try:
        yield
    finally:
        _check.reset(token)


def may_stop() -> None:
    """A place within one step, such as between a report's sentences, at which the work can be cancelled."""
    if check := _check.get():
        check()
