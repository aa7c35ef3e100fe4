"""An xlsx file, written a row at a time."""

import re
from collections.abc import Iterable, Sequence
from typing import IO, Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

_CELL_CHARACTERS = 32_767
_CUT = " [cut: too long for a cell]"
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_NOT_IN_A_TITLE = re.compile(r"[\\/*?:\[\]\x00-\x1f]")
# Excel allows 31 characters; openpyxl adds a number to a name that is taken.
_LONGEST_TITLE = 29


class WorkbookWriter:
    def __init__(self) -> None:
        self._book = Workbook(write_only=True)

    def add_sheet(
        self, title: str, header: Sequence[Any], widths: Sequence[int], rows: Iterable[Iterable[Any]]
    ) -> None:
        title = _NOT_IN_A_TITLE.sub(" ", title)[:_LONGEST_TITLE].strip("' ")
        sheet = self._book.create_sheet(title or "Sheet")
        sheet.freeze_panes = "A2"
        for number, width in enumerate(widths, 1):
            sheet.column_dimensions[get_column_letter(number)].width = width
        names = [_text_cell(sheet, str(name)) for name in header]
        for cell in names:
            cell.font = Font(bold=True)
        sheet.append(names)
        for row in rows:
            sheet.append([_text_cell(sheet, value) if isinstance(value, str) else value for value in row])

    def save(self, file: IO[bytes]) -> None:
        self._book.save(file)


def _text_cell(sheet: Any, text: str) -> Any:
    text = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    if len(text) > _CELL_CHARACTERS:
        text = text[: _CELL_CHARACTERS - len(_CUT)] + _CUT
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"
    return cell
