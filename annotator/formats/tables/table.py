"""Any CSV, TSV or xlsx file as a header and rows of text."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from typing import IO

from annotator.formats import columns, limits
from annotator.formats.encodings import find_encoding, read_lines
from annotator.formats.tables.delimited import delimited_rows
from annotator.formats.tables.rows import LOOK_AHEAD, Known, Row, find_header
from classifier.errors import InputError
from classifier.translation import gettext as _

OLD_OFFICE_MARK = b"\xd0\xcf\x11\xe0"
ZIP_MARK = b"PK\x03\x04"


@dataclass
class Table:
    file: str
    header: list[str]
    """Trimmed, unique and never empty."""
    rows: Iterator[Row]
    """Read once, while the file is open. Each is as wide as the header; check `Row.fault`."""
    titles: list[Row] = field(default_factory=list)
    """The rows above the header."""
    sheet: str | None = None
    """The sheet's title, where it is not the first."""
    encoding: str = ""
    doubt: str = ""
    hidden: bool = False

    @property
    def name(self) -> str:
        """Identifiers are made of it, so it is the same in every language."""
        return self.file if self.sheet is None else f"{self.file}, sheet {self.sheet}"

    @cached_property
    def place(self) -> str:
        """The name, for messages."""
        return (
            self.file
            if self.sheet is None
            else _("{file}, sheet {sheet}").format(file=self.file, sheet=self.sheet)
        )

    @cached_property
    def _row_place(self) -> str:
        # Every row needs it, so it is translated once.
        return _("{table}, row {number}")

    def where(self, row: Row) -> str:
        return self._row_place.format(table=self.place, number=row.number)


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
        raise InputError(f"{name}: " + _("The file is empty."))
    return first


def read_tables(
    file: IO[bytes], name: str, *, known: Known | None = None, encoding: str = ""
) -> Iterator[Table]:
    """Stream a seekable file's tables: one for each sheet that has any rows."""
    file.seek(0)
    mark = file.read(4)
    if mark == OLD_OFFICE_MARK:
        raise InputError(_("This is an old or password-protected Office file. Save it as xlsx or CSV."))
    if mark == ZIP_MARK:
        yield from _sheet_tables(file, name, known)
        return
    found = find_encoding(file, encoding)
    if table := _table(name, delimited_rows(read_lines(file, found), known), known, ragged=False):
        table.encoding, table.doubt = found.name, found.doubt
        yield table


def _sheet_tables(file: IO[bytes], name: str, known: Known | None) -> Iterator[Table]:
    from annotator.formats.tables.workbooks import workbook_sheets  # openpyxl is slow to import

    for position, sheet in enumerate(workbook_sheets(file)):
        if table := _table(name, sheet.rows(), known, ragged=True):
            table.sheet = sheet.title if position else None
            table.hidden = sheet.hidden
            _heed_hidden_columns(table, sheet.hidden_columns)
            yield table


def _heed_hidden_columns(table: Table, hidden: set[int]) -> None:
    """Hidden text is no part of a report, but a hidden identifier or date still belongs to it."""
    texts = {at for at, name in enumerate(table.header) if columns.holds_text(name)}
    shows_some_text = bool(texts - hidden)
    left_out = texts & hidden if shows_some_text else set()
    remarks = []
    for at, name in enumerate(table.header):
        if at in left_out:
            remarks.append(_('The hidden column "{column}" was left out.').format(column=name))
        elif at in hidden and name != _made_up_name(at + 1):
            remarks.append(_('The hidden column "{column}" was read like the others.').format(column=name))
    table.doubt = " ".join(remarks)
    if left_out:
        table.rows = (_emptied(row, left_out) for row in table.rows)


def _emptied(row: Row, places: set[int]) -> Row:
    return row._replace(cells=["" if at in places else cell for at, cell in enumerate(row.cells)])


def _table(name: str, rows: Iterator[Row], known: Known | None, *, ragged: bool) -> Table | None:
    first = list(islice(rows, LOOK_AHEAD))
    if not first:
        return None
    at = find_header(first, known)
    if at is None:
        titles, names, body = [], [], first
    else:
        titles, names, body = first[:at], first[at].cells, first[at + 1 :]
    width = len(names)
    # In a workbook a cell cannot slip into the wrong column, so one with no header is just unnamed.
    if ragged or at is None:
        width = max(len(row.cells) for row in first[len(titles) :])
    if width > limits.COLUMNS:
        raise InputError(
            _("The table has more than {limit:,} columns. Export fewer.").format(limit=limits.COLUMNS)
        )
    header = _unique(names + [""] * (width - len(names)))
    # Printed exports repeat the header on every page.
    fitted = (_fit(row, width, ragged) for row in chain(body, rows) if row.cells != names)
    return Table(name, header, fitted, titles)


def _made_up_name(position: int) -> str:
    """It is stored as a key of the metadata, so it is the same in every language."""
    return f"column {position}"


def _unique(names: list[str]) -> list[str]:
    header: dict[str, None] = {}
    for position, cell in enumerate(names, 1):
        name = " ".join(cell.replace("\0", "").split()) or _made_up_name(position)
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
        cause = _("The row has {count} cells but the header has {width}.").format(count=count, width=width)
        cure = _("Give every column a name.") if ragged else _("Put cells that hold the separator in quotes.")
        fault = f"{cause} {cure}"
    elif count < width and not ragged:
        doubt = _(
            "The row has only {count} of the header's {width} cells. "
            "If a cell has line breaks but no quotes, its text is cut short; export the table as xlsx."
        ).format(count=count, width=width)
    return Row(row.number, (row.cells + [""] * width)[:width], row.numeric, fault, doubt)
