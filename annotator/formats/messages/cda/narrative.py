"""A section's narrative block: the part of a CDA document that its author signs and a reader sees."""

import re
from typing import NamedTuple
from xml.etree.ElementTree import Element

from annotator.formats import limits
from annotator.formats.documents.typography import Cell, raised, table_text
from annotator.formats.messages.headings import header_kind
from classifier.errors import InputError
from classifier.translation import gettext as _

_UNSEEN = re.compile(r"strike|line-?through|hidden|deleted", re.I)
_SPACE = re.compile(r"[ \t\r\n]+")
# The edge of a block. Any number of them together end one line, which is not so of <br/>.
_EDGE = "\0"
_EDGES = re.compile(r" *\n? *\0[\0 ]*")
_MARKED = re.compile(r"(?:\d{1,2}[.)]|[-–•*])\s")


class _TallCell(NamedTuple):
    width: int
    rows_left: int


def narrative_text(block: Element, kind: str = "") -> str:
    """`kind` is that of the section, whose name a caption need not say again."""
    if not len(block):
        # Without markup, the line breaks are all the layout that the sender gave.
        return "\n".join(_SPACE.sub(" ", line).strip() for line in (block.text or "").strip().split("\n"))
    return _Narrative(kind).lines(block)


def _is_seen(element: Element) -> bool:
    return element.get("revised") != "delete" and not _UNSEEN.search(element.get("styleCode", ""))


def _span(cell: Element, name: str) -> int:
    span = cell.get(name, "").strip()
    return max(1, int(span)) if span.isdecimal() and len(span) < 4 else 1


class _Narrative:
    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.cells = 0

    def lines(self, element: Element) -> str:
        text = _EDGES.sub("\n", re.sub(" {2,}", " ", self._content(element)))
        return "\n".join(line.strip(" ") for line in text.split("\n")).strip()

    def _content(self, element: Element) -> str:
        pieces = [_SPACE.sub(" ", element.text or "")]
        for child in element:
            if _is_seen(child):
                pieces.append(self._element(child))
            pieces.append(_SPACE.sub(" ", child.tail or ""))
        return "".join(pieces)

    def _element(self, element: Element) -> str:
        match element.tag:
            case "br":
                return "\n"
            case "sup":
                return raised(self._content(element))
            case "footnote":
                note = " ".join(self.lines(element).split())
                return f" ({note})" if note else ""
            case "caption":
                return self._caption(element, " ")
            case "renderMultiMedia":
                return _block(" ".join(self.lines(caption) for caption in element.iterfind("caption")))
            case "paragraph" | "p" | "div":
                return _block(self.lines(element))
            case "list":
                return _block(self._list(element))
            case "table":
                return _block(self._table(element))
            case _:
                return self._content(element)

    def _caption(self, caption: Element | None, gap: str) -> str:
        name = "" if caption is None else self.lines(caption).rstrip(": ")
        repeats = bool(self.kind) and header_kind(name) == self.kind and " " not in name
        return f"{name}:{gap}" if name and not repeats else ""

    def _list(self, element: Element) -> str:
        items = filter(None, (self.lines(item) for item in element.iterfind("item") if _is_seen(item)))
        lines = []
        for number, item in enumerate(items, 1):
            marker = f"{number}. " if element.get("listType") == "ordered" else "- "
            lines.append(item if _MARKED.match(item) else marker + item)
        return self._caption(element.find("caption"), "\n") + "\n".join(lines)

    def _table(self, table: Element) -> str:
        rows: list[list[Cell]] = []
        # The schema puts a table's foot before its body.
        for group in ("thead/tr", "tr", "tbody/tr", "tfoot/tr"):
            hanging: dict[int, _TallCell] = {}
            rows += [self._row(row, hanging) for row in table.iterfind(group) if _is_seen(row)]
        return self._caption(table.find("caption"), "\n") + table_text(rows)

    def _row(self, row: Element, hanging: dict[int, _TallCell]) -> list[Cell]:
        """`hanging` has, by column, each cell that reaches down."""
        cells: list[Cell] = []
        column = 0
        for element in row:
            while column in hanging:
                cells.append(_continued(hanging, column))
                column += cells[-1].width
            width, height = _span(element, "colspan"), _span(element, "rowspan")
            if height > 1:
                hanging[column] = _TallCell(width, rows_left=height - 1)
            cells.append(Cell(self.lines(element) if _is_seen(element) else "", width))
            column += width
        for later in sorted(place for place in hanging if place >= column):
            if later > column:
                cells.append(Cell("", later - column))
            cells.append(_continued(hanging, later))
            column = later + cells[-1].width
        self.cells += len(cells)
        if self.cells > limits.REPORT_CHARACTERS:
            raise InputError(_("A table of the CDA document is larger than any report."))
        return cells


def _continued(hanging: dict[int, _TallCell], column: int) -> Cell:
    tall = hanging.pop(column)
    if tall.rows_left > 1:
        hanging[column] = tall._replace(rows_left=tall.rows_left - 1)
    return Cell("", tall.width, continues=True)


def _block(text: str) -> str:
    return f"{_EDGE}{text}{_EDGE}"
