"""A bound on comparing a report's terms with one another, which is by nature quadratic."""

from collections.abc import Iterable

from classifier.checks.kinds import Note
from classifier.progress import may_stop

MOST_STEPS = 150_000
"""For each check of one report. A step is about one comparison of two terms."""


class _Exhausted(Exception):
    pass


class Effort:
    """Steps are counted and not timed, so that a report gets the same notes on any machine."""

    def __init__(self) -> None:
        self.fell_short = False
        self._left = MOST_STEPS

    def notes_of(self, check: Iterable[Note]) -> list[Note]:
        """Those that a check gives before its steps run out. One long check takes nothing from the next."""
        self._left = MOST_STEPS
        notes = []
        try:
            for note in check:
                notes.append(note)
        except _Exhausted:
            self.fell_short = True
        return notes

    def spend(self, steps: int) -> None:
        may_stop()
        self._left -= steps
        if self._left < 0:
            raise _Exhausted
