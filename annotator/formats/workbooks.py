"""Rows of xlsx workbooks, as the text that a spreadsheet shows."""

import datetime
import re
import tempfile
import warnings
import zipfile
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from defusedxml.ElementTree import iterparse
from openpyxl.reader.excel import ExcelReader
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from annotator.formats import limits
from annotator.formats.rows import Row
from annotator.formats.writing import SHEET_ROWS
from classifier.errors import InputError

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_FIXED_DIGITS = re.compile(r"(0+)(?:\.(0+))?")
_ITEM, _RUN, _TEXT = (f"{{{SHEET_MAIN_NS}}}{tag}" for tag in ("si", "r", "t"))


class _SpooledStrings:
    """A workbook's shared strings, which are all of its text, kept out of memory."""

    def __init__(self, spool: IO[bytes]) -> None:
        self.spool = spool
        self.offsets = array("q", [0])

    def append(self, text: str) -> None:
        self.offsets.append(self.offsets[-1] + self.spool.write(text.encode()))

    def __getitem__(self, index: int) -> str:
        self.spool.seek(self.offsets[index])
        return self.spool.read(self.offsets[index + 1] - self.offsets[index]).decode()


class _Reader(ExcelReader):
    shared_strings: Any

    def read_strings(self) -> None:
        part = self.package.find(SHARED_STRINGS)
        if part is None:
            return
        with self.archive.open(part.PartName[1:]) as source:
            events = iterparse(source, events=("start", "end"))
            _, root = next(events)
            for event, node in events:
                if event == "end" and node.tag == _ITEM:
                    parts = [*node.findall(_TEXT), *node.findall(f"{_RUN}/{_TEXT}")]
                    self.shared_strings.append("".join(part.text or "" for part in parts))
                    root.clear()


@contextmanager
def _damage_explained() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever its parsers raise.
        raise InputError("The workbook is damaged. Open it in a spreadsheet and save it as xlsx.") from error


def workbook_sheets(file: IO[bytes]) -> Iterator[tuple[str, bool, Iterator[Row]]]:
    """Each sheet's name, whether it is hidden, and its rows that are not blank."""
    with tempfile.SpooledTemporaryFile(8 * limits.MB) as spool:
        with _damage_explained(), warnings.catch_warnings(action="ignore"):
            limits.check_unzipped_size(zipfile.ZipFile(file))
            reader = _Reader(file, read_only=True, data_only=True, keep_links=False)
            reader.shared_strings = _SpooledStrings(spool)
            reader.read()
        for sheet in reader.wb.worksheets:
            yield sheet.title, sheet.sheet_state != "visible", _rows(sheet)


def _rows(sheet: Any) -> Iterator[Row]:
    # Many programs state a sheet's size wrongly, and openpyxl would stop there.
    sheet.reset_dimensions()
    with _damage_explained():
        for number, cells in enumerate(sheet.iter_rows(), 1):
            if number > SHEET_ROWS:
                raise InputError(f"A sheet has more than {SHEET_ROWS:,} rows, which xlsx does not allow.")
            texts = [_shown(cell) for cell in cells]
            while texts and not texts[-1]:
                texts.pop()
            numeric = frozenset(i for i, text in enumerate(texts) if text and cells[i].data_type in "nd")
            row = Row(number, texts, numeric)
            if not row.blank:
                yield row


def _shown(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case str():
            return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), value)
        case bool():
            return str(value).upper()
        case int() | float():
            return _number(value, cell.number_format or "")
        case datetime.datetime() if value.time() == datetime.time():
            return value.date().isoformat()
        case _:
            return str(value)


def _number(value: float, pattern: str) -> str:
    """A format such as `00000` or `00.000` is how people keep the zeros of identifiers and codes."""
    plain = str(int(value)) if isinstance(value, int) or value.is_integer() else f"{value:.15g}"
    if fixed := _FIXED_DIGITS.fullmatch(pattern):
        decimals = len(fixed[2] or "")
        padded = f"{value:0{len(pattern)}.{decimals}f}"
        if float(padded) == float(plain):
            return padded
    return plain
