"""Any CSV, TSV or xlsx file as a header and rows of text."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import IO

from annotator.formats import columns, limits
from annotator.formats.encodings import find_encoding, read_lines
from annotator.formats.tables.delimited import delimited_rows
from annotator.formats.tables.rows import LOOK_AHEAD, Known, Row, find_header
from annotator.formats.tables.workbooks import workbook_sheets
from classifier.errors import InputError

OLD_OFFICE_MARK = b"\xd0\xcf\x11\xe0"
ZIP_MARK = b"PK\x03\x04"


@dataclass
class Table:
    name: str
    """The file's name, with the sheet's where it is not the first."""
    header: list[str]
    """Trimmed, unique and never empty."""
    rows: Iterator[Row]
    """Read once, while the file is open. Each is as wide as the header; check `Row.fault`."""
    titles: list[Row] = field(default_factory=list)
    """The rows above the header."""
    encoding: str = ""
    doubt: str = ""
    hidden: bool = False

    def where(self, row: Row) -> str:
        return f"{self.name}, row {row.number}"


def read_table(file: IO[bytes], name: str, *, known: Known | None = None, encoding: str = "") -> Table:
    """A small table, read whole: the first with a known column, or else the first.

    `known` tells the header from title rows above it. Errors name the file.
    """
    first = None
    try:
        for table in read_tables(file, name, known=known, encoding=encoding):
            table.rows = iter(list(table.rows))
            if not table.hidden and (known is None or any(map(known, table.header))):
                return table
            first = first or table
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    if first is None:
        raise InputError(f"{name}: The file is empty.")
    return first


def read_tables(
    file: IO[bytes], name: str, *, known: Known | None = None, encoding: str = ""
) -> Iterator[Table]:
    """Stream a seekable file's tables: one for each sheet that has any rows."""
    file.seek(0)
    mark = file.read(4)
    if mark == OLD_OFFICE_MARK:
        raise InputError("This is an old or password-protected Office file. Save it as xlsx or CSV.")
    if mark == ZIP_MARK:
        for position, sheet in enumerate(workbook_sheets(file)):
            rows = sheet.rows()
            if table := _table(
                f"{name}, sheet {sheet.title}" if position else name, rows, known, ragged=True
            ):
                table.hidden = sheet.hidden
                _heed_hidden_columns(table, sheet.hidden_columns)
                yield table
        return
    found = find_encoding(file, encoding)
    if table := _table(name, delimited_rows(read_lines(file, found), known), known, ragged=False):
        table.encoding, table.doubt = found.name, found.doubt
        yield table


def _heed_hidden_columns(table: Table, hidden: set[int]) -> None:
    """Hidden text is no part of a report, but a hidden identifier or date still belongs to it."""
    named = {at: name for at, name in enumerate(table.header) if at in hidden and name != f"column {at + 1}"}
    texts = {at for at, name in enumerate(table.header) if columns.holds_text(name)}
    left_out = texts & hidden if texts - hidden else set()
    remarks = [
        f'The hidden column "{name}" was {"left out" if at in left_out else "read like the others"}.'
        for at, name in named.items()
    ]
    table.doubt = " ".join(remarks)
    if left_out:
        table.rows = (
            row._replace(cells=["" if at in left_out else cell for at, cell in enumerate(row.cells)])
            for row in table.rows
        )


def _table(name: str, rows: Iterator[Row], known: Known | None, *, ragged: bool) -> Table | None:
    first = list(islice(rows, LOOK_AHEAD))
    if not first:
        return None
    at = find_header(first, known)
    names = [] if at is None else first[at].cells
    body = first if at is None else first[at + 1 :]
    # In a workbook a cell cannot slip into the wrong column, so one with no header is just unnamed.
    width = max(len(row.cells) for row in first[at or 0 :]) if ragged or at is None else len(names)
    if width > limits.COLUMNS:
        raise InputError(f"The table has more than {limits.COLUMNS:,} columns. Export fewer.")
    header = _unique(names + [""] * (width - len(names)))
    # Printed exports repeat the header on every page.
    fitted = (_fit(row, width, ragged) for row in chain(body, rows) if row.cells != names)
    return Table(name, header, fitted, titles=first[: at or 0])


def _unique(names: list[str]) -> list[str]:
    header: dict[str, None] = {}
    for position, cell in enumerate(names, 1):
        name = " ".join(cell.replace("\0", "").split()) or f"column {position}"
        while name in header:
            name = f"{name} ({position})"
        header[name] = None
    return list(header)


def _fit(row: Row, width: int, ragged: bool) -> Row:
    count = len(row.cells)
    if count == width:
        return row
    fault, doubt = row.fault, row.doubt
    if any(cell.strip() for cell in row.cells[width:]) and not fault:
        cure = "Give every column a name." if ragged else "Put cells that hold the separator in quotes."
        fault = f"The row has {count} cells but the header has {width}. {cure}"
    elif count < width and not ragged:
        doubt = (
            f"The row has only {count} of the header's {width} cells. "
            "If a cell has line breaks but no quotes, its text is cut short; export the table as xlsx."
        )
    return Row(row.number, (row.cells + [""] * width)[:width], row.numeric, fault, doubt)
