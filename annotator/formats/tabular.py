"""Records from rows with named columns: a table's, or a JSON object's keys."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from typing import IO, Any

from annotator.formats import columns, dates
from annotator.formats.options import SINGLE_ROLES, TEXT_ROLES, Column, Question, Reading
from annotator.formats.record import Answer, Item, Notice, Record, Rejected, Version
from annotator.formats.rows import Row
from annotator.formats.tables import Table, read_tables
from annotator.formats.versions import read_status, timestamp
from classifier.errors import InputError

_SAMPLE_ROWS = 200
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?[Ee]\+\d+")
_SPREADSHEET_ERRORS = {"#NAME?", "#VALUE!", "#REF!", "#N/A", "#NOME?", "#NOM?", "#¿NOMBRE?", "#DIV/0!"}
_MISSING = {"", "NULL", "\\N", "NaN", "nan", "NA"}
_CELL_LIMITS = (255, 32_767)


class Layout:
    """Turns the values of one set of columns into records."""

    def __init__(
        self,
        name: str,
        samples: Mapping[str, Sequence[str]],
        reading: Reading,
        all_values: Callable[[str], Iterable[str]],
    ) -> None:
        self.name = name
        self.reading = reading
        self.roles, self.remarks = columns.guess_roles(samples, reading.options)
        self.parts = {column: role for column, role in self.roles.items() if role in TEXT_ROLES}
        self.single = {role: column for column, role in self.roles.items() if role in SINGLE_ROLES}
        date = self.single.get("date", "")
        self.dates = dates.DateColumn(date, reading.options.date_order, lambda: all_values(date))
        ids = samples.get(self.single.get("id", ""), ())
        # Under identifiers that never repeat, "line" or "sequence" means something else.
        self.by_line = "line" in self.single and len(set(ids)) < len(ids)
        if self.by_line:
            self.remarks.append(
                f'Rows with one identifier were joined in the order of "{self.single["line"]}".'
            )
        unused = {"line": not self.by_line, "annotator": "code" not in self.single, "status": True}
        self.kept = [column for column, role in self.roles.items() if role == "metadata" or unused.get(role)]
        self.masked = [column for column, role in self.roles.items() if role == "mask"]
        for column, role in self.roles.items():
            self._describe(column, role, samples[column])

    def _describe(self, column: str, role: str, values: Sequence[str]) -> None:
        identifying = columns.looks_identifying(column)
        example = next((value.strip()[:120] for value in values if value.strip()), "")
        self.reading.columns.setdefault(column, Column(column, role, example, identifying))
        if identifying and role == "metadata":
            self.remarks.append(
                f'The column "{column}" looks identifying and is stored as it is. '
                "It can be dropped or masked (--drop-identifying)."
            )

    def cell(self, values: Mapping[str, Any], role: str) -> str:
        text = as_text(values.get(self.single.get(role, ""))).strip()
        return "" if text in _MISSING else text

    def read(self, values: Mapping[str, Any], where: str, number: int) -> tuple[Record, list[Notice]]:
        record = Record(self._text(values), self.cell(values, "id"), where=where)
        record.language, record.patient = self.cell(values, "language"), self.cell(values, "patient")
        record.metadata = {column: values[column] for column in self.kept if values[column] not in ("", None)}
        for column in self.masked:
            if value := as_text(values[column]).strip():
                key = self.reading.key.encode()
                record.metadata[column] = hashlib.blake2b(value.encode(), key=key, digest_size=6).hexdigest()
        if code := self.cell(values, "code"):
            record.annotations.append(Answer(self.cell(values, "annotator"), code=code))
        notices = self._read_date(record, self.cell(values, "date"))
        for column in self.parts:
            if (cell := as_text(values[column]).strip()) in _SPREADSHEET_ERRORS:
                reason = (
                    f'"{column}" holds the spreadsheet error {cell} in place of its text. Export it again.'
                )
                if cell == record.text.strip():
                    raise InputError(reason)
                notices.append(Notice(where, reason))
        if _ROUNDED.fullmatch(record.id):
            raise InputError(
                f'A spreadsheet has rounded the identifier to "{record.id}". Export that column as text.'
            )
        if not record.id:
            record.id, record.id_is_made_up = f"{self.name}:{number}", True
            if "id" in self.single and record.text.strip():
                notices.append(
                    Notice(where, f'The identifier is empty, so the report is called "{record.id}".')
                )
        elif self.by_line or self.reading.options.repeats in ("join", "latest"):
            line = re.fullmatch(r"(\d{1,9})(?:\.0)?", self.cell(values, "line"))
            time = timestamp(record.date, dates.time_of_day(self.cell(values, "date")))
            record.version = Version(
                read_status(self.cell(values, "status")), time, int(line[1]) if line else None
            )
        return record, notices

    def _text(self, values: Mapping[str, Any]) -> str:
        filled = {}
        for column in self.parts:
            value = values[column]
            if isinstance(value, list) and all(isinstance(line, str) for line in value):
                value = "\n".join(value)
            if not isinstance(value, str | None):
                raise InputError(f'"{column}" is not text.')
            if value and value.strip() not in _MISSING:
                filled[column] = value
        texts: list[str] = []
        for column, value in filled.items():
            role = self.parts[column]
            after_section = bool(texts) and any(self.parts[other] != "text" for other in filled)
            if role == "text" and (not after_section or columns.opening_kind(value)):
                texts.append(value)
            else:
                header = columns.section_header(column, role)
                headed = value.lstrip().upper().startswith(f"{header}:")
                texts.append(value.strip() if headed else f"{header}: {value.strip()}")
        return "\n\n".join(texts)

    def _read_date(self, record: Record, value: str) -> list[Notice]:
        if dates.is_blank(value):
            return []
        record.date = self.dates.read(value)
        self.reading.date_order = self.dates.order or self.reading.date_order
        if record.date:
            return []
        record.metadata["date_as_typed"] = value
        order = f" in the order {self.dates.order}" if self.dates.order else ""
        reason = f'"{value[:60]}" is not a whole date{order}. The report was imported without a date.'
        return [Notice(record.where, reason)]


def as_text(value: Any) -> str:
    return "" if value is None else str(value)


def no_text_column(names: Iterable[str]) -> Question:
    listed = ", ".join(f'"{name[:40]}"' for name in islice(names, 20))
    return Question(
        f"No column is known to hold the report's text; there are {listed}. "
        'Name it "text", or choose it (--column NAME=text).',
        "columns",
    )


def table_records(file: IO[bytes], name: str, reading: Reading) -> Iterator[Item]:
    """The records of a CSV file, or of every sheet of a workbook that has a text column."""
    chosen = {columns.name_key(column) for column in reading.options.columns}

    def tables() -> Iterator[Table]:
        return read_tables(
            file,
            name,
            known=lambda cell: columns.name_key(cell) in chosen or columns.is_known(cell),
            encoding=reading.options.encoding,
        )

    def all_values(table_name: str, column: str) -> Iterator[str]:
        position = file.tell()
        for table in tables():
            if table.name == table_name:
                index = table.header.index(column)
                yield from (row.cells[index] for row in table.rows if not row.fault)
        file.seek(position)

    skipped: list[Table] = []
    found = False
    for table in tables():
        first = list(islice(table.rows, _SAMPLE_ROWS))
        samples = {c: [row.cells[i] for row in first if not row.fault] for i, c in enumerate(table.header)}
        layout = Layout(table.name, samples, reading, partial(all_values, table.name))
        if table.encoding:
            reading.encodings.add(table.encoding)
        if table.hidden or not layout.parts:
            skipped.append(table)
            continue
        found = True
        yield from (Notice(table.name, remark) for remark in _remarks(table, layout, samples))
        yield from _read_rows(table, chain(first, table.rows), layout)
    if not found:
        raise no_text_column(skipped[0].header) if skipped else InputError("The file is empty.")
    for table in skipped:
        yield Notice(
            table.name, f"The sheet was left out: it {'is hidden' if table.hidden else 'has no text column'}."
        )


def _remarks(table: Table, layout: Layout, samples: Mapping[str, Sequence[str]]) -> Iterator[str]:
    yield from layout.remarks
    if table.doubt:
        yield table.doubt
    if any(len(cell) > 200 for row in table.titles for cell in row.cells):
        yield f"{len(table.titles)} rows above the header were left out, and some hold long text."
    if not any(samples.values()):
        yield "The table has a header but no rows that can be read."
    for column, values in samples.items():
        filled = [value for value in values if value.strip()]
        other_id = columns.named_role(column) == "id" and layout.roles[column] == "metadata"
        if other_id and len(set(filled)) <= len(filled) / 2 and filled:
            yield (
                f'Each row is read as a report, but the column "{column}" repeats. If its rows belong '
                "together, make it the identifier (--column NAME=id) and join them (--repeats join)."
            )
        if column in layout.parts and (longest := max(map(len, values), default=0)) in _CELL_LIMITS:
            yield f'The longest text in "{column}" has exactly {longest:,} characters: it was probably cut.'


def _read_rows(table: Table, rows: Iterable[Row], layout: Layout) -> Iterator[Item]:
    watched = {table.header.index(column): role for role, column in layout.single.items()}
    numeric: set[str] = set()
    for row in rows:
        where = table.where(row)
        if row.fault:
            yield Rejected(where, row.fault)
            continue
        try:
            record, notices = layout.read(dict(zip(table.header, row.cells, strict=True)), where, row.number)
        except Question:
            raise
        except InputError as error:
            yield Rejected(where, str(error))
            continue
        if row.doubt and not record.text.strip():
            yield Rejected(where, f"There is no report text. {row.doubt}")
            continue
        if row.doubt:
            notices.append(Notice(where, row.doubt))
        numeric.update(watched[i] for i in row.numeric if i in watched)
        yield record
        yield from notices
    yield from (Notice(table.name, remark) for remark in _number_remarks(layout, numeric))


def _number_remarks(layout: Layout, numeric: set[str]) -> Iterator[str]:
    losses = {"id": "00123 becomes 123", "code": "05.310 becomes 5.31, which is another code"}
    for role, loss in losses.items():
        if role in numeric:
            yield (
                f'The spreadsheet holds "{layout.single[role]}" as numbers, so zeros may have been lost '
                f"({loss}). If so, undo the import and export that column as text."
            )
    if "date" in numeric and layout.dates.order and not layout.reading.options.date_order:
        yield (
            f'"{layout.single["date"]}" mixes dates with text. The spreadsheet may have swapped day and month '
            "in those that it took for dates. Check them."
        )
