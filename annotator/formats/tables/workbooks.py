"""Rows of xlsx workbooks, as the text that a spreadsheet shows."""

import json
import re
import tempfile
from array import array
from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import Element

from openpyxl.utils.cell import column_index_from_string, get_column_letter
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_ISO8601

from annotator.formats import limits
from annotator.formats.damage import library_errors
from annotator.formats.documents.page import Look, Page
from annotator.formats.office_package import Package, integer
from annotator.formats.tables import cells
from annotator.formats.tables.cells import Format, Runs
from annotator.formats.tables.rows import Row
from annotator.formats.tables.writing import SHEET_ROWS
from classifier.errors import InputError
from classifier.translation import gettext as _
from classifier.translation import gettext_noop

_DAMAGED = gettext_noop("The workbook is damaged. Open it in a spreadsheet and save it as xlsx.")
_ADDRESS = re.compile(r"\$?([A-Za-z]{1,3})\$?[0-9]+")
_WHOLE = re.compile(r"[-+]?[0-9]{1,40}")
_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,40}(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?")
_SHEET_COLUMNS = 16_384
_TRUE = ("1", "true")


class _SpooledStrings:
    """A workbook's shared strings, which are all of its text, kept out of memory."""

    def __init__(self, spool: IO[bytes]) -> None:
        self.spool = spool
        self.offsets = array("q", [0])

    def append(self, runs: Runs) -> None:
        size = self.spool.write(json.dumps(runs, ensure_ascii=False).encode())
        self.offsets.append(self.offsets[-1] + size)

    def __getitem__(self, index: int) -> Runs:
        if not 0 <= index < len(self.offsets) - 1:
            raise InputError(_(_DAMAGED))
        self.spool.seek(self.offsets[index])
        runs = json.loads(self.spool.read(self.offsets[index + 1] - self.offsets[index]))
        return [(text, Look(*look) if look else None) for text, look in runs]


class Sheet:
    def __init__(self, book: "_Workbook", node: Element, part: str) -> None:
        self.title = node.get("name", "")
        self.hidden = node.get("state", "visible") != "visible"
        self.hidden_columns: set[int] = set()
        """Counted from 0. Known once a row has been read."""
        self._book = book
        self._part = part

    def rows(self) -> Iterator[Row]:
        """Those that are not blank. The size that a sheet states is often wrong, and is not heeded."""
        number = 0
        for node in self._book.package.elements(self._part, ("col", "row")):
            is_hidden = node.get("hidden") in _TRUE
            if node.tag == "col" and is_hidden:
                first, last = max(1, integer(node.get("min"))), integer(node.get("max"))
                self.hidden_columns.update(range(first - 1, min(last, limits.COLUMNS)))
            elif node.tag == "row":
                number = integer(node.get("r"), number + 1)
                if number > SHEET_ROWS:
                    message = _("A sheet has more than {limit:,} rows, which xlsx does not allow.")
                    raise InputError(message.format(limit=SHEET_ROWS))
                row = self._book.row(node, number)
                if is_hidden:
                    doubt = _("The row is hidden or filtered out, but was read like the others.")
                    row = row._replace(doubt=f"{doubt} {row.doubt}".strip())
                if not row.blank:
                    yield row


class _Workbook:
    def __init__(self, file: IO[bytes], spool: IO[bytes]) -> None:
        self.package = package = Package(file, _(_DAMAGED))
        self.main = package.related("", "officeDocument")
        if self.main.endswith(".bin"):
            raise InputError(_("This is a binary workbook (xlsb). Save it as xlsx or CSV."))
        self.root = package.tree(self.main)
        if self.root.tag != "workbook":
            raise InputError(_(_DAMAGED))
        is_mac = any(node.get("date1904") in _TRUE for node in self.root.findall("workbookPr"))
        self.epoch = MAC_EPOCH if is_mac else WINDOWS_EPOCH
        self.formats = dict(enumerate(cells.cell_formats(package.tree(package.related(self.main, "styles")))))
        self.strings = _SpooledStrings(spool)
        part = package.related(self.main, "sharedStrings") or "xl/sharedStrings.xml"
        if package.has(part):
            for item in package.elements(part, ("si",)):
                if item.tag == "si":
                    self.strings.append(cells.runs_of(item))

    def sheets(self) -> Iterator[Sheet]:
        relations = self.package.relations(self.main)
        for node in self.root.findall("sheets/sheet"):
            relation = relations.get(node.get("id", ""))
            if relation is None and node.get("id"):
                raise InputError(_(_DAMAGED))
            if relation and relation.kind == "worksheet":
                yield Sheet(self, node, relation.part)

    def row(self, node: Element, number: int) -> Row:
        page = Page()
        texts: dict[int, str] = {}
        numeric, uncomputed = set(), []
        column = -1
        for cell in node.findall("c"):
            address = _ADDRESS.fullmatch(cell.get("r", ""))
            column = column_index_from_string(address[1]) - 1 if address else column + 1
            if column >= _SHEET_COLUMNS:
                raise InputError(_(_DAMAGED))
            format = self.formats.get(integer(cell.get("s")), Format())
            if runs := self._runs(cell, format):
                texts[column] = cells.shown_text(runs, format.look, page)
                if texts[column] and cell.get("t", "n") in ("n", "d"):
                    numeric.add(column)
            elif _is_uncomputed(cell):
                uncomputed.append(f"{get_column_letter(column + 1)}{number}")
        width = max((column + 1 for column, text in texts.items() if text), default=0)
        doubts = page.warnings() + ([_uncomputed(uncomputed)] if uncomputed else [])
        row = Row(number, [texts.get(column, "") for column in range(width)], frozenset(numeric))
        if row.blank and doubts:
            return row._replace(
                fault=_uncomputed(uncomputed) if uncomputed else _("The whole row is struck out or hidden.")
            )
        return row._replace(doubt=" ".join(doubts))

    def _runs(self, cell: Element, format: Format) -> Runs:
        stored = cell.findtext("v", "")
        if (inline := cell.find("is")) is not None:
            return cells.runs_of(inline) or [("", None)]
        if not stored:
            return []
        match cell.get("t", "n"):
            case "s":
                return self.strings[integer(stored, -1)] or [("", None)]
            case "b":
                text = "TRUE" if stored.strip() in _TRUE else "FALSE"
            case "d":
                with library_errors(_(_DAMAGED)):
                    moment = from_ISO8601(stored)
                text = cells.shown_date(moment)
            case "n" if _NUMBER.fullmatch(stored.strip()):
                number = int(stored) if _WHOLE.fullmatch(stored.strip()) else float(stored)
                text = cells.shown_number(number, format, self.epoch)
            case _:
                text = cells.unescaped(stored)
        return [(text, None)]


def _is_uncomputed(empty_cell: Element) -> bool:
    has_formula = empty_cell.find("f") is not None
    came_to_empty_text = empty_cell.get("t") == "str" and empty_cell.find("v") is not None
    return has_formula and not came_to_empty_text


def _uncomputed(addresses: list[str]) -> str:
    return _(
        "The formula in {cells} has no stored value and was read as empty. "
        "Open the workbook in a spreadsheet and save it again."
    ).format(cells=", ".join(addresses[:5]))


def workbook_sheets(file: IO[bytes]) -> Iterator[Sheet]:
    with tempfile.SpooledTemporaryFile(8 * limits.MB) as spool:
        yield from _Workbook(file, spool).sheets()
