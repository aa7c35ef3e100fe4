"""Any file or pasted text as pages of rows of cells. A sheet is a page."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import IO, NamedTuple

from annotator.formats import limits
from annotator.formats.documents import document_text
from annotator.formats.documents.pdf import pdf_as_printed
from annotator.formats.encodings import decode
from annotator.formats.schemes import words
from annotator.formats.sniffing import sniff
from annotator.formats.tables import rows as table_rows
from annotator.formats.tables.delimited import delimited_rows
from annotator.formats.tables.scheme_columns import is_known, scheme_columns
from annotator.formats.tables.table import ZIP_MARK
from classifier.codes.scheme_rows import one_line
from classifier.errors import InputError
from classifier.translation import gettext as _

MOST_ROWS = 200_000
_DOCUMENTS = ("pdf", "docx", "rtf", "html")
_LONGEST_CELL = 2000
_TAB = 100
"""How far a tab between two cells moves, in characters: further than any title reaches."""
_CHUNK = re.compile(r"\S+(?: \S+)*")
# Our CSV files put this apostrophe before text that a spreadsheet would take for a formula, and people before digits.
_GUARD = re.compile(r"^'(?=[=+\-@.0-9])")


class Cell(NamedTuple):
    at: int
    """How far from the left it starts."""
    text: str
    numeric: bool = False


class Row(NamedTuple):
    where: str
    cells: list[Cell]
    """Those that are filled."""
    after_gap: bool = False
    axis: str = ""
    """What its column or its sheet is headed."""

    @property
    def text(self) -> str:
        return "  ".join(cell.text for cell in self.cells)


class Page(NamedTuple):
    rows: list[Row]
    name: str = ""


@dataclass
class Copy:
    pages: list[Page]
    is_text: bool
    """Only in text do titles wrap and page numbers occur."""
    may_be_table: bool
    warnings: list[str] = field(default_factory=list)


def read_copy(file: IO[bytes], name: str) -> Copy:
    file.seek(0)
    data = file.read(limits.DOCUMENT_BYTES + 1)
    if len(data) > limits.DOCUMENT_BYTES:
        raise InputError(_("The file is far larger than a scheme is. Is this the right file?"))
    kind = sniff(file, name)
    if kind in _DOCUMENTS:
        found = pdf_as_printed(data) if kind == "pdf" else document_text(data, kind)
        return Copy(_text_pages(found.text), is_text=True, may_be_table=False, warnings=[*found.warnings])
    if kind == "table" and data.startswith(ZIP_MARK):
        return _workbook(file)
    if kind in ("zip", "gzip", "dicom"):
        raise InputError(_("A scheme can be read from CSV, xlsx, Word, RTF, PDF or plain text."))
    text, doubt = decode(data)
    lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)
    rows = list(delimited_rows(iter(lines), is_known))
    warnings = [doubt] if doubt else []
    if _is_delimited(rows, named_as_table=kind == "table"):
        return Copy([_sheet_page(rows, "", warnings)], is_text=False, may_be_table=True, warnings=warnings)
    return Copy(_text_pages(text), is_text=True, may_be_table=True, warnings=warnings)


def _is_delimited(rows: list[table_rows.Row], *, named_as_table: bool) -> bool:
    """The commas in a text's titles do not make it a table."""
    first = rows[: table_rows.LOOK_AHEAD]
    if any(len(row.cells) > 1 and "code" in scheme_columns(row.cells) for row in first):
        return True
    with_bare_code = sum(any(words.bare_code(cell.strip()) for cell in row.cells) for row in first)
    is_even = len({len(row.cells) for row in first[len(first) // 2 :]}) == 1
    return (named_as_table and is_even) or (2 * with_bare_code > len(first) and (is_even or named_as_table))


def _workbook(file: IO[bytes]) -> Copy:
    from annotator.formats.tables.workbooks import workbook_sheets  # openpyxl is slow to import

    copy = Copy([], is_text=False, may_be_table=True)
    file.seek(0)
    for sheet in workbook_sheets(file):
        if sheet.hidden:
            copy.warnings.append(_('The hidden sheet "{sheet}" was not read.').format(sheet=sheet.title))
        elif (page := _sheet_page(sheet.rows(), sheet.title, copy.warnings)).rows:
            copy.pages.append(page)
    return copy


def _sheet_page(rows: Iterable[table_rows.Row], sheet: str, warnings: list[str]) -> Page:
    place = _("Sheet {sheet}, row {number}") if sheet else _("Row {number}")
    page, last = Page([], sheet), 0
    for row in rows:
        _check_length(row.number)
        where = place.format(sheet=sheet, number=row.number)
        if row.fault:
            warnings.append(f"{where}: {row.fault}")
        cells = [
            Cell(_TAB * column + min(_indent(cell), _TAB - 1), _cleaned(cell), column in row.numeric)
            for column, cell in enumerate(row.cells)
            if _cleaned(cell)
        ]
        if cells:
            page.rows.append(Row(where, cells, after_gap=row.number > last + 1))
            last = row.number
    return page


def column_of(cell: Cell) -> int:
    """In a sheet, counted from 0."""
    return cell.at // _TAB


def _text_pages(text: str) -> list[Page]:
    pages, place, after_gap = [Page([])], _("Line {number}"), False
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        _check_length(number)
        for turns, part in enumerate(line.split("\f")):
            if turns:
                pages.append(Page([]))
            if cells := _text_cells(part):
                pages[-1].rows.append(Row(place.format(number=number), cells, after_gap))
            after_gap = not cells
    return [page for page in pages if page.rows]


def _text_cells(line: str) -> list[Cell]:
    """A tab or two spaces part cells."""
    cells = []
    for tabs, part in enumerate(line.replace("\xa0", " ").split("\t")):
        for chunk in _CHUNK.finditer(part):
            if text := _cleaned(chunk[0]):
                cells.append(Cell(_TAB * tabs + chunk.start(), text))
    return cells


def _cleaned(text: str) -> str:
    return _GUARD.sub("", one_line(re.sub("[\ufeff\u200b\xad]", "", text[:_LONGEST_CELL])))


def _indent(cell: str) -> int:
    return len(cell) - len(cell.lstrip())


def _check_length(rows: int) -> None:
    if rows > MOST_ROWS:
        message = _("A scheme can have up to {limit:,} rows. Is this the right file?")
        raise InputError(message.format(limit=MOST_ROWS))
