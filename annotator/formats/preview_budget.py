"""How much of an import's files a preview reads."""

import time
from collections.abc import Iterable, Iterator

from annotator.formats.record import Item

MOST_ITEMS = 2000
MOST_SECONDS = 4
LEAST_OF_A_FILE = 20
_LEAST_ITEMS = 5


class PreviewBudget:
    """A small import is read whole. Of a large one, every file that there is time for shows its start."""

    def __init__(self) -> None:
        self.deadline = time.monotonic() + MOST_SECONDS
        self.items = 0
        self.whole = True

    def _is_late(self) -> bool:
        return time.monotonic() > self.deadline

    def goes_on(self) -> bool:
        """Whether to open another file."""
        enough = self.items >= 2 * MOST_ITEMS or (self.items > _LEAST_ITEMS and self._is_late())
        if enough:
            self.whole = False
        return not enough

    def start_of(self, items: Iterable[Item]) -> Iterator[Item]:
        for number, item in enumerate(items):
            if number >= LEAST_OF_A_FILE and (self.items >= MOST_ITEMS or self._is_late()):
                self.whole = False
                return
            self.items += 1
            yield item
