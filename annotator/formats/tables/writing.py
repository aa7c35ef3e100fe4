"""CSV and xlsx for download. Text stays text, even where it starts like a formula."""

import csv
import datetime
import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from numbers import Real
from typing import IO, Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

CSV_TYPE = "text/csv; charset=utf-8"
XLSX_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

Rows = Iterable[Sequence[Any]]
"""The header, then the rows. Cells are text, numbers, dates or None."""

SHEET_ROWS = 1_048_576
_CELL_CHARACTERS = 32_767
_CUT = " [cut: too long for a cell]"
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_CHUNK = 64 * 1024


def csv_chunks(rows: Rows) -> Iterator[bytes]:
    """UTF-8 with a byte-order mark, without which Excel garbles accents."""
    buffer = io.StringIO()
    buffer.write("\ufeff")
    writer = csv.writer(buffer)
    for row in rows:
        writer.writerow([_csv_cell(value) for value in row])
        if buffer.tell() > _CHUNK:
            yield buffer.getvalue().encode()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue().encode()


def csv_bytes(rows: Rows) -> bytes:
    return b"".join(csv_chunks(rows))


def _plain(value: Any) -> Any:
    if isinstance(value, Real):
        return value if math.isfinite(value) else None
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "seconds")
    return value if value is None or isinstance(value, datetime.date) else str(value)


def _csv_cell(value: Any) -> Any:
    value = _plain(value)
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def write_xlsx(sheets: Mapping[str, Rows], file: IO[bytes]) -> None:
    """Rows are streamed. A table too long for one sheet continues on the next."""
    book = Workbook(write_only=True)
    for title, table in sheets.items():
        rows = iter(table)
        header = next(rows, ())
        first = list(islice(rows, 1))
        while True:
            _add_sheet(book, title, header, islice(chain(first, rows), SHEET_ROWS - 1))
            if not (first := list(islice(rows, 1))):
                break
    book.save(file)


def xlsx_bytes(sheets: Mapping[str, Rows]) -> bytes:
    file = io.BytesIO()
    write_xlsx(sheets, file)
    return file.getvalue()


def _add_sheet(book: Workbook, title: str, header: Sequence[Any], rows: Iterator[Sequence[Any]]) -> None:
    # Excel allows 31 characters; openpyxl adds a number to a name that is taken.
    sheet = book.create_sheet(re.sub(r"[\\/*?:\[\]\x00-\x1f]", " ", title)[:29].strip("' ") or "Sheet")
    sheet.freeze_panes = "A2"
    first = list(islice(rows, 50))
    for i in range(len(header)):
        longest = max(len(str(row[i])) for row in (header, *first) if i < len(row))
        sheet.column_dimensions[get_column_letter(i + 1)].width = min(60, max(9, longest + 2))
    names = [_text_cell(sheet, str(name)) for name in header]
    for cell in names:
        cell.font = Font(bold=True)
    sheet.append(names)
    for row in chain(first, rows):
        values = map(_plain, row)
        sheet.append([_text_cell(sheet, value) if isinstance(value, str) else value for value in values])


def _text_cell(sheet: Any, text: str) -> Any:
    text = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    if len(text) > _CELL_CHARACTERS:
        text = text[: _CELL_CHARACTERS - len(_CUT)] + _CUT
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"
    return cell
