"""Records from CSV files and workbooks."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, islice
from typing import IO

from annotator.formats import columns
from annotator.formats.documents import markup_of
from annotator.formats.options import Question, Reading
from annotator.formats.record import Item, Notice, Rejected
from annotator.formats.tables import wide
from annotator.formats.tables.row_reader import RowReader, no_text_column
from annotator.formats.tables.rows import Row
from annotator.formats.tables.table import Table, read_tables
from annotator.formats.tables.writing import without_guard
from annotator.formats.versions import read_status
from classifier.errors import InputError
from classifier.questions import Form
from classifier.translation import gettext as _
from classifier.translation import gettext_noop, ngettext

_SAMPLE_ROWS = 200
_MOST_DIFFERENT = 300
_LONGEST_ANSWER = 1000
_OUR_ANSWERS = {"annotator", "origin", "adjudicated", "task"}
_OUR_PAIRS = {"finding_text", "conclusion_text", "study_reference"}
_LIKE_TEXT = re.compile(r"[A-Za-z]{4} ?: |(?:[^\W\d]{2} \S{0,20}){4}")
_LEFTOVERS = {
    re.compile(r"<br ?/?>|</p>|</div>|&nbsp;", re.IGNORECASE): gettext_noop(
        'The text in "{column}" holds HTML tags, kept as they are. Export it as plain text if you can.'
    ),
    re.compile(r"[.:] ?(?:\\r)?\\n|_x000D_|\\\.br\\"): gettext_noop(
        'The text in "{column}" holds line breaks spelled as \\n or _x000D_, kept as they are. '
        "Export it as plain text if you can."
    ),
    re.compile("[ÃÂ][\xa0-\xbf]|â€|\ufffd"): gettext_noop(
        'The text in "{column}" holds garbled accents such as Ã©, kept as they are. '
        "Export it as plain text if you can."
    ),
}
_OWN_DATE_ORDER = {
    "dmy": gettext_noop(
        'The dates in "{column}" can only be day first (31/12/2024), so the chosen order was not used for them.'
    ),
    "mdy": gettext_noop(
        'The dates in "{column}" can only be month first (12/31/2024), so the chosen order was not used for them.'
    ),
    "ymd": gettext_noop(
        'The dates in "{column}" can only be year first (24/12/31), so the chosen order was not used for them.'
    ),
}
_CELL_LIMITS = (255, 32_767)


def table_records(file: IO[bytes], name: str, reading: Reading) -> Iterator[Item]:
    """The records of a CSV file, or of every sheet of a workbook that has a text column."""
    named = (*reading.options.columns, *reading.options.answers, *(each.name for each in reading.form))
    chosen = {columns.name_key(column) for column in named}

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

    @cache
    def different_cells(table_name: str) -> dict[str, dict[str, None]]:
        """Enough of each column's to tell what kind of question it answers."""
        position, found = file.tell(), defaultdict[str, dict[str, None]](dict)
        for table in tables():
            for row in table.rows if table.name == table_name else ():
                for column, cell in zip(table.header, row.cells, strict=True):
                    if not row.fault and len(found[column]) < _MOST_DIFFERENT:
                        found[column][cell[:_LONGEST_ANSWER]] = None
        file.seek(position)
        return found

    def different(table_name: str, column: str) -> Collection[str]:
        return different_cells(table_name)[column]

    skipped: list[Table] = []
    recognised_one = False
    for table in tables():
        if wide.is_codebook(table.header):
            recognised_one = True
            _take_codebook(table, reading)
            continue
        if wide.exported_variables(table.header):
            if not table.encoding:
                # A workbook has its codebook on a later sheet.
                for codebook in filter(lambda each: wide.is_codebook(each.header), tables()):
                    _take_codebook(codebook, reading)
            else:
                table.rows = (row._replace(cells=list(map(without_guard, row.cells))) for row in table.rows)
        if set(table.header) >= _OUR_ANSWERS or set(table.header) >= _OUR_PAIRS:
            recognised_one = True
            yield Rejected(
                table.place,
                _("This is an exported table of answers. To bring answers back, import the JSONL."),
            )
            continue
        first = list(islice(table.rows, _SAMPLE_ROWS))
        sound = [row for row in first if not row.fault]
        samples = {column: [row.cells[at] for row in sound] for at, column in enumerate(table.header)}
        reader = RowReader(
            table.name, samples, reading, partial(all_values, table.name), partial(different, table.name)
        )
        if table.encoding:
            reading.encodings.add(table.encoding)
        if table.hidden or not (reader.parts or reader.only_answers):
            skipped.append(table)
            continue
        recognised_one = True
        reader.settle_date_order()
        yield from (Notice(table.place, remark) for remark in _remarks(table, reader))
        yield from _read_rows(table, chain(first, table.rows), reader)
    if not recognised_one:
        raise no_text_column(skipped[0].header) if skipped else InputError(_("The file is empty."))
    for table in skipped:
        if table.hidden:
            yield Notice(table.place, _("The sheet was left out: it is hidden."))
        else:
            yield Notice(table.place, _("The sheet was left out: it has no text column."))


def _take_codebook(table: Table, reading: Reading) -> None:
    form, reading.code_options = wide.read_codebook(table)
    known = {question.name.casefold() for question in reading.form}
    lacking = [question for question in form if question.name.casefold() not in known]
    reading.form = Form((*reading.form, *lacking))


def _remarks(table: Table, reader: RowReader) -> Iterator[str]:
    yield from reader.remarks
    dates = reader.dates
    if dates.answer and dates.order not in ("", dates.answer):
        yield _(_OWN_DATE_ORDER[dates.order]).format(column=dates.name)
    if table.doubt:
        yield table.doubt
    if any(len(cell) > 200 for row in table.titles for cell in row.cells):
        yield ngettext(
            "{count} rows above the header were left out, and some hold long text.",
            "{count} rows above the header were left out, and some hold long text.",
            len(table.titles),
        ).format(count=len(table.titles))
    if not any(reader.samples.values()):
        yield _("The table has a header but no rows that can be read.")
    ids = [value for value in reader.samples_of("id") if value.strip()]
    if len(set(ids)) < len(ids) and not reader.only_answers and not _repeats_are_expected(reader):
        yield _(
            '"{column}" is read as the identifier, but repeats: rows that share a value are one report. '
            "If they are separate reports, choose another column (--column NAME=metadata)."
        ).format(column=reader.single["id"])
    for column, values in reader.samples.items():
        is_another_id = columns.named_role(column) == "id" and reader.roles[column] == "metadata"
        if is_another_id and _mostly_repeat(values):
            yield _(
                'Each row is read as a report, but the column "{column}" repeats. If its rows belong '
                "together, make it the identifier (--column NAME=id) and join them (--repeats join)."
            ).format(column=column)
        if column in reader.parts:
            yield from _text_remarks(column, values)


def _repeats_are_expected(reader: RowReader) -> bool:
    has_versions = any(map(read_status, reader.samples_of("status")))
    return bool(
        reader.by_line or reader.reading.options.repeats or "annotator" in reader.single or has_versions
    )


def _mostly_repeat(values: Sequence[str]) -> bool:
    filled = [value for value in values if value.strip()]
    return 0 < len(set(filled)) <= len(filled) / 2


def _text_remarks(column: str, values: Sequence[str]) -> Iterator[str]:
    for pattern, remark in _LEFTOVERS.items():
        if any(pattern.search(value) and not markup_of(value) for value in values):
            yield _(remark).format(column=column)
    longest = max(map(len, values), default=0)
    if longest in _CELL_LIMITS:
        remark = _('The longest text in "{column}" has exactly {count:,} characters: it was probably cut.')
        yield remark.format(column=column, count=longest)


def _read_rows(table: Table, rows: Iterable[Row], reader: RowReader) -> Iterator[Item]:
    role_at = {table.header.index(column): role for role, column in reader.single.items()}
    numeric_roles: set[str] = set()
    for row in rows:
        where = table.where(row)
        if row.fault:
            yield Rejected(where, row.fault)
            continue
        try:
            values = dict(zip(table.header, row.cells, strict=True))
            record, notices = reader.read(values, where, row.number)
        except Question:
            raise
        except InputError as error:
            yield Rejected(where, str(error))
            continue
        notices += [Notice(table.place, remark) for remark in reader.privacy.mask(record, values)]
        if row.doubt and not record.text.strip() and not record.only_answers:
            yield Rejected(where, _("There is no report text.") + " " + row.doubt)
            continue
        if " " in record.id and _LIKE_TEXT.search(record.id) and not record.id_is_made_up:
            reason = _(
                "The identifier looks like text. If cells have line breaks but no quotes, export as xlsx."
            )
            notices.append(Notice(where, reason))
        if row.doubt:
            notices.append(Notice(where, row.doubt))
        numeric_roles.update(role_at[at] for at in row.numeric if at in role_at)
        yield record
        yield from notices
    yield from (Notice(table.place, remark) for remark in _number_remarks(reader, numeric_roles))


def _number_remarks(reader: RowReader, numeric_roles: set[str]) -> Iterator[str]:
    if "id" in numeric_roles:
        yield _(
            'The spreadsheet holds "{column}" as numbers, so zeros may have been lost '
            "(00123 becomes 123). If so, undo the import and export that column as text."
        ).format(column=reader.single["id"])
    if "code" in numeric_roles:
        yield _(
            'The spreadsheet holds "{column}" as numbers, so zeros may have been lost '
            "(05.310 becomes 5.31, which is another code). If so, undo the import and export that column as text."
        ).format(column=reader.single["code"])
    if "date" in numeric_roles and reader.dates.order and not reader.reading.options.date_order:
        yield _(
            '"{column}" mixes dates with text. The spreadsheet may have swapped day and month '
            "in those that it took for dates. Check them."
        ).format(column=reader.single["date"])
