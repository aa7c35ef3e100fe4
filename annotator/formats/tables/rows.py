"""A table's row, and finding the header among the first rows."""

import statistics
from collections.abc import Callable, Sequence
from typing import NamedTuple

from annotator.formats import limits

Known = Callable[[str], bool]
"""Whether a cell is a column name that the caller expects."""

LOOK_AHEAD = 60
_LONGEST_NAME = 100


class Row(NamedTuple):
    number: int
    """As a spreadsheet shows it: the first is 1, and a cell's line breaks do not count."""
    cells: list[str]
    numeric: frozenset[int] = frozenset()
    """The cells that a spreadsheet holds as numbers or dates, so that zeros may have been lost."""
    fault: str = ""
    """Why the cells cannot be trusted. Callers must report such a row and not use it."""
    doubt: str = ""
    """Why they should be checked."""

    @property
    def filled(self) -> int:
        return sum(1 for cell in self.cells if cell.strip())

    @property
    def blank(self) -> bool:
        return not self.fault and not any(map(str.strip, self.cells))


def known_names(row: Row, known: Known | None) -> int:
    if known is None or len(row.cells) > limits.COLUMNS:
        return 0
    if any(len(cell) > 2 * _LONGEST_NAME for cell in row.cells):
        return 0
    return sum(1 for cell in set(row.cells) if known(cell))


class _HeaderScore(NamedTuple):
    known_names: int
    filled: int
    """Counted up to the table's usual width."""


def find_header(rows: Sequence[Row], known: Known | None) -> int | None:
    """The header's index among the first rows, below any titles. None if the table starts without one."""
    usual = statistics.mode(row.filled for row in rows[len(rows) // 2 :])
    scores = [_HeaderScore(known_names(row, known), min(row.filled, usual)) for row in rows]
    # A title such as "Report" or "Date:,1 May" has a known name too, but is narrower than the table.
    wide = [at for at, score in enumerate(scores) if score.known_names and score.filled > usual / 2]
    candidates = wide or [at for at, score in enumerate(scores) if score.known_names > 1]
    if candidates:
        return max(candidates, key=lambda at: scores[at])
    first = next(at for at, score in enumerate(scores) if score.filled == usual or score.known_names)
    is_prose = any(len(cell) > _LONGEST_NAME or len(cell.split()) > 6 for cell in rows[first].cells)
    return None if is_prose else first
