"""A table's row, and finding the header among the first rows."""

from collections import Counter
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
    if (
        known is None
        or len(row.cells) > limits.COLUMNS
        or any(len(cell) > 2 * _LONGEST_NAME for cell in row.cells)
    ):
        return 0
    return sum(1 for cell in set(row.cells) if known(cell))


def find_header(rows: Sequence[Row], known: Known | None) -> int | None:
    """The header's index among the first rows, below any titles. None if the table starts without one."""
    usual = Counter(row.filled for row in rows[len(rows) // 2 :]).most_common(1)[0][0]
    # A title such as "Report" or "Date:,1 May" has a known name too, but is narrower than the table.
    scores = [(known_names(row, known), min(row.filled, usual)) for row in rows]
    wide = [i for i, (names, filled) in enumerate(scores) if names and 2 * filled > usual]
    if named := wide or [i for i, (names, filled) in enumerate(scores) if names > 1]:
        return max(named, key=lambda i: scores[i])
    first = next(i for i, row in enumerate(rows) if row.filled >= usual or scores[i][0])
    is_prose = any(len(cell) > _LONGEST_NAME or len(cell.split()) > 6 for cell in rows[first].cells)
    return None if is_prose else first
