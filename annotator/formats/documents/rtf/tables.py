"""Sorting RTF's paragraphs into tables, which it marks only by where cells and rows end."""

from bisect import bisect_left
from dataclasses import dataclass, field

from annotator.formats.documents.typography import Cell, table_text

# Borders that lie closer, in twips, are the same border.
_SLACK = 100
_DEEPEST = 20


@dataclass
class CellFormat:
    right: int = 0
    joins_left: bool = False
    joins_above: bool = False
    background: str = ""


@dataclass
class _Level:
    """The text outside any table, or the table that is open at one depth."""

    lines: list[str] = field(default_factory=list)
    cells: list[str] = field(default_factory=list)
    rows: list[tuple[list[str], list[CellFormat]]] = field(default_factory=list)


class Tables:
    def __init__(self) -> None:
        self._levels = [_Level()]
        self._formats: list[CellFormat] = []
        self._outer_formats = self._formats
        self.next_format = CellFormat()

    def start_formats(self, *, nested: bool) -> None:
        self._formats, self.next_format = [], CellFormat()
        if not nested:
            self._outer_formats = self._formats

    def end_format(self, right: int) -> None:
        self.next_format.right = right
        self._formats.append(self.next_format)
        self.next_format = CellFormat()

    def background(self) -> str | None:
        """That of the outermost cell that is being read. None if its format is still to come."""
        column = len(self._levels[1].cells) if len(self._levels) > 1 else 0
        return self._outer_formats[column].background if column < len(self._outer_formats) else None

    def add(self, lines: list[str], depth: int) -> None:
        # Some writers mark no paragraph as being in a table, but a row that has begun is still open.
        in_row = len(self._levels) > 1 and bool(self._levels[1].cells)
        if in_row:
            depth = max(depth, 1)
        self._level(depth).lines += lines

    def end_cell(self, lines: list[str], depth: int) -> None:
        level = self._level(depth)
        level.cells.append("\n".join(level.lines + lines))
        level.lines = []

    def end_row(self, depth: int) -> None:
        level = self._level(depth)
        formats = self._outer_formats if depth == 1 else self._formats
        level.rows.append((level.cells, formats[: len(level.cells)]))
        level.cells = []

    def text(self) -> str:
        return "\n".join(self._level(0).lines)

    def _level(self, depth: int) -> _Level:
        depth = min(depth, _DEEPEST)
        while len(self._levels) <= depth:
            self._levels.append(_Level())
        while len(self._levels) > depth + 1:
            table = self._levels.pop()
            text = table_text(_grid([*table.rows, (table.cells, [])]))
            if text:
                self._levels[-1].lines.append(text)
            self._levels[-1].lines += table.lines
        return self._levels[depth]


def _grid(rows: list[tuple[list[str], list[CellFormat]]]) -> list[list[Cell]]:
    """A cell spans as many columns as there are borders of other rows within it."""
    borders: list[int] = []
    for right in sorted({format.right for _, formats in rows for format in formats}):
        if not borders or right > borders[-1] + _SLACK:
            borders.append(right)
    grid = []
    for texts, formats in rows:
        cells: list[Cell] = []
        column = 0
        for text, format in zip(texts, formats, strict=False):
            width = max(1, bisect_left(borders, format.right - _SLACK) + 1 - column)
            column += width
            if format.joins_left and cells and not text.strip():
                cells[-1] = cells[-1]._replace(width=cells[-1].width + width)
            else:
                cells.append(Cell(text, width, format.joins_above))
        grid.append(cells + [Cell(text) for text in texts[len(formats) :]])
    return grid
