"""Records from CSV files and workbooks."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from typing import IO

from annotator.formats import columns
from annotator.formats.documents import markup_of
from annotator.formats.options import DATE_ORDERS, Question, Reading
from annotator.formats.record import Item, Notice, Rejected
from annotator.formats.tables.row_reader import RowReader, no_text_column
from annotator.formats.tables.rows import Row
from annotator.formats.tables.table import Table, read_tables
from annotator.formats.versions import read_status
from classifier.errors import InputError

_SAMPLE_ROWS = 200
_OUR_ANSWERS = {"annotator", "origin", "adjudicated", "task"}
_OUR_PAIRS = {"finding_text", "conclusion_text", "study_reference"}
_LIKE_TEXT = re.compile(r"[A-Za-z]{4} ?: |(?:[^\W\d]{2} \S{0,20}){4}")
_LEFTOVERS = {
    "HTML tags": re.compile(r"<br ?/?>|</p>|</div>|&nbsp;", re.IGNORECASE),
    "line breaks spelled as \\n or _x000D_": re.compile(r"[.:] ?(?:\\r)?\\n|_x000D_|\\\.br\\"),
    "garbled accents such as Ã©": re.compile("[ÃÂ][\xa0-\xbf]|â€|\ufffd"),
}
_CELL_LIMITS = (255, 32_767)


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
    found = answers = False
    for table in tables():
        if set(table.header) >= _OUR_ANSWERS or set(table.header) >= _OUR_PAIRS:
            answers = True
            yield Rejected(
                table.name, "This is an exported table of answers. To bring answers back, import the JSONL."
            )
            continue
        first = list(islice(table.rows, _SAMPLE_ROWS))
        samples = {c: [row.cells[i] for row in first if not row.fault] for i, c in enumerate(table.header)}
        layout = RowReader(table.name, samples, reading, partial(all_values, table.name))
        if table.encoding:
            reading.encodings.add(table.encoding)
        if table.hidden or not layout.parts:
            skipped.append(table)
            continue
        found = True
        # If the order of the dates has to be asked for, let that be before any report is stored.
        for value in samples.get(layout.single.get("date", ""), ()):
            layout.dates.read(value)
        yield from (Notice(table.name, remark) for remark in _remarks(table, layout, samples))
        yield from _read_rows(table, chain(first, table.rows), layout)
    if not found and not answers:
        raise no_text_column(skipped[0].header) if skipped else InputError("The file is empty.")
    for table in skipped:
        yield Notice(
            table.name, f"The sheet was left out: it {'is hidden' if table.hidden else 'has no text column'}."
        )


def _remarks(table: Table, layout: RowReader, samples: Mapping[str, Sequence[str]]) -> Iterator[str]:
    yield from layout.remarks
    if layout.dates.answer and layout.dates.order not in ("", layout.dates.answer):
        own = DATE_ORDERS[layout.dates.order].lower()
        yield f'The dates in "{layout.dates.name}" can only be {own}, so the chosen order was not used for them.'
    if table.doubt:
        yield table.doubt
    if any(len(cell) > 200 for row in table.titles for cell in row.cells):
        yield f"{len(table.titles)} rows above the header were left out, and some hold long text."
    if not any(samples.values()):
        yield "The table has a header but no rows that can be read."
    ids = [value for value in samples.get(layout.single.get("id", ""), ()) if value.strip()]
    has_versions = any(map(read_status, samples.get(layout.single.get("status", ""), ())))
    expected = (
        layout.by_line or layout.reading.options.repeats or "annotator" in layout.single or has_versions
    )
    if len(set(ids)) < len(ids) and not expected:
        yield (
            f'"{layout.single["id"]}" is read as the identifier, but repeats: rows that share a value are one report. '
            "If they are separate reports, choose another column (--column NAME=metadata)."
        )
    for column, values in samples.items():
        filled = [value for value in values if value.strip()]
        other_id = columns.named_role(column) == "id" and layout.roles[column] == "metadata"
        if other_id and len(set(filled)) <= len(filled) / 2 and filled:
            yield (
                f'Each row is read as a report, but the column "{column}" repeats. If its rows belong '
                "together, make it the identifier (--column NAME=id) and join them (--repeats join)."
            )
        for what, pattern in _LEFTOVERS.items() if column in layout.parts else ():
            if any(pattern.search(value) and not markup_of(value) for value in values):
                yield f'The text in "{column}" holds {what}, kept as they are. Export it as plain text if you can.'
        if column in layout.parts and (longest := max(map(len, values), default=0)) in _CELL_LIMITS:
            yield f'The longest text in "{column}" has exactly {longest:,} characters: it was probably cut.'


def _read_rows(table: Table, rows: Iterable[Row], layout: RowReader) -> Iterator[Item]:
    watched = {table.header.index(column): role for role, column in layout.single.items()}
    numeric: set[str] = set()
    for row in rows:
        where = table.where(row)
        if row.fault:
            yield Rejected(where, row.fault)
            continue
        try:
            values = dict(zip(table.header, row.cells, strict=True))
            record, notices = layout.read(values, where, row.number)
        except Question:
            raise
        except InputError as error:
            yield Rejected(where, str(error))
            continue
        notices += [Notice(table.name, remark) for remark in layout.privacy.mask(record, values)]
        if row.doubt and not record.text.strip():
            yield Rejected(where, f"There is no report text. {row.doubt}")
            continue
        if " " in record.id and _LIKE_TEXT.search(record.id) and not record.id_is_made_up:
            reason = (
                "The identifier looks like text. If cells have line breaks but no quotes, export as xlsx."
            )
            notices.append(Notice(where, reason))
        if row.doubt:
            notices.append(Notice(where, row.doubt))
        numeric.update(watched[i] for i in row.numeric if i in watched)
        yield record
        yield from notices
    yield from (Notice(table.name, remark) for remark in _number_remarks(layout, numeric))


def _number_remarks(layout: RowReader, numeric: set[str]) -> Iterator[str]:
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
