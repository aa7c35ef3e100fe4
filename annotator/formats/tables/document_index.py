"""A table that comes with documents and has a row for each: its date, identifier, code and so on."""

import json
import sqlite3
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import PurePosixPath
from typing import Self

from annotator.formats import columns
from annotator.formats.files import ARCHIVES, Source, members
from annotator.formats.options import Question, Reading
from annotator.formats.record import Item, Notice, Record, Rejected
from annotator.formats.sniffing import sniff
from annotator.formats.tables.row_reader import RowReader
from annotator.formats.tables.rows import Row
from annotator.formats.tables.table import Table, read_tables
from classifier.errors import InputError
from classifier.translation import gettext as _

_SAMPLE_ROWS = 200
_ROWS_LISTED = 10
_TEXT = "text"
# Stands for the identifier's column where the index has none. No header can be empty.
_FILE_NAME = ""


def without_ending(name: str) -> str:
    """An ending of digits is part of a name such as 1.2.840."""
    suffix = PurePosixPath(name).suffix
    return name if suffix[1:].isdigit() else name.removesuffix(suffix)


def _spelling(path: str) -> str:
    # A Mac writes the accents of file names as characters of their own.
    return unicodedata.normalize("NFC", path).strip().replace("\\", "/").removeprefix("./").casefold()


def _spellings(name: str) -> list[str]:
    """How an index may name a file, the most exact first."""
    path = _spelling(name)
    last = path.rpartition("/")[2]
    return list(dict.fromkeys([path, without_ending(path), last, without_ending(last)]))


def every_file(sources: Sequence[Source], depth: int = 0) -> Iterator[Source]:
    """The files, and those inside the ones that are named as archives. Each can be opened until the next."""
    for source in sources:
        yield source
        if source.name.lower().endswith((".zip", ".gz")):
            # What is wrong with an archive is told when it is read.
            with suppress(InputError), source.open() as file:
                if (kind := sniff(file, source.name)) in ARCHIVES:
                    yield from every_file(members(file, kind, source, depth), depth + 1)


class Index:
    """The rows wait in a temporary database. With no index chosen, documents pass through as they are."""

    def __init__(self, reading: Reading) -> None:
        self.reading, self.name = reading, reading.options.index
        self.reader: RowReader | None = None
        self.files: dict[str, list[str]] = {}
        self.rows = sqlite3.connect("")
        self.rows.execute("CREATE TABLE rows (file TEXT, number INTEGER, cells TEXT, used INTEGER DEFAULT 0)")
        self.rows.execute("CREATE INDEX by_file ON rows (file)")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.rows.close()

    def load(self, sources: Sequence[Source]) -> Iterator[Item]:
        passed_over = {self.name, *self.reading.options.left_out}
        for source in every_file(sources):
            if source.name not in passed_over:
                for spelling in _spellings(source.name):
                    self.files.setdefault(spelling, []).append(source.name)
        for source in every_file(sources):
            if source.name == self.name:
                with source.open() as file:
                    encoding = self.reading.options.encoding
                    tables = read_tables(file, self.name, known=columns.is_known, encoding=encoding)
                    yield from self._store(next(tables, None))
                return
        raise InputError(_("There is no such file among those to import, so it cannot be their index."))

    def _file_named(self, cell: str) -> str:
        """A cell may have the folders above those that were imported. It must fit one file alone."""
        steps = _spelling(cell).split("/")[-20:]
        for start in range(len(steps)):
            if found := self.files.get("/".join(steps[start:])):
                return found[0] if len(found) == 1 else ""
        return ""

    def _file_column(self, rows: Sequence[Row]) -> int:
        """The place of the column that names the documents."""
        scores: Counter[int] = Counter()
        for row in rows:
            for at, cell in enumerate(row.cells):
                if name := self._file_named(cell):
                    # A name with its ending is surer than a number that happens to be a file's name too.
                    has_ending = _spelling(cell).endswith(PurePosixPath(name).suffix.casefold())
                    scores[at] += 2 if has_ending else 1
        if not scores:
            raise Question(
                _("None of its columns holds the documents' file names, so it cannot be their index."),
                "index",
            )
        return max(scores, key=lambda at: scores[at])

    def _store(self, table: Table | None) -> Iterator[Item]:
        if table is None:
            raise InputError(_("The file is empty."))
        first = list(islice(table.rows, _SAMPLE_ROWS))
        file_at = self._file_column(first)
        header = [f"{name} (index)" if columns.name_key(name) == _TEXT else name for name in table.header]
        kept = {
            at: name for at, name in enumerate(header) if at != file_at or columns.named_role(name) == "id"
        }
        for row in chain(first, table.rows):
            if row.fault:
                yield Notice(table.where(row), row.fault + " " + _("The row was not used."))
            else:
                cells = json.dumps({name: row.cells[at] for at, name in kept.items()})
                values = [json.dumps(self._file_named(row.cells[file_at])), row.number, cells]
                self.rows.execute("INSERT INTO rows (file, number, cells) VALUES (?, ?, ?)", values)
        self.reader = self._row_reader({name: [row.cells[at] for row in first] for at, name in kept.items()})
        yield from (Notice(self.name, remark) for remark in [table.doubt, *self.reader.remarks] if remark)

    def _row_reader(self, samples: dict[str, list[str]]) -> RowReader:
        """Each document is read as a further cell of its row, so that all that holds for tables holds here."""

        def all_values(column: str) -> Iterator[str]:
            return (json.loads(cells)[column] for (cells,) in self.rows.execute("SELECT cells FROM rows"))

        options = self.reading.options
        reading = replace(self.reading, options=replace(options, columns=options.columns | {_TEXT: "text"}))
        blank = [""] * max(map(len, samples.values()), default=0)
        try:
            reader = RowReader(self.name, samples | {_TEXT: blank}, reading, all_values)
        finally:
            self.reading.columns.pop(_TEXT, None)
        reader.convert = False
        reader.single.setdefault("id", _FILE_NAME)
        reader.settle_date_order()
        return reader

    def described(self, document: Record) -> Iterator[Item]:
        if self.reader is None:
            yield document
            return
        file = [json.dumps(document.where)]
        rows = self.rows.execute("SELECT number, cells FROM rows WHERE file = ?", file).fetchall()
        self.rows.execute("UPDATE rows SET used = 1 WHERE file = ?", file)
        numbers = [number for number, _cells in rows]
        contents = {cells for _number, cells in rows}
        if not rows:
            yield document
            reason = _("It has no row in {index}, so it goes by its file name.")
            yield Notice(document.where, reason.format(index=self.name))
        elif len(contents) > 1:
            reason = _("Rows {first} and {second} of {index} both name it. Keep one.")
            yield Rejected(
                document.where, reason.format(first=numbers[0], second=numbers[1], index=self.name)
            )
        else:
            values = json.loads(contents.pop()) | {_TEXT: document.text}
            id_column = self.reader.single["id"]
            values[id_column] = values.get(id_column, "").strip() or document.id
            record, notices = self.reader.read(values, document.where, numbers[0])
            notices += [Notice(self.name, remark) for remark in self.reader.privacy.mask(record, values)]
            yield record
            yield from notices

    def unused(self) -> Iterator[Item]:
        numbers = [str(number) for (number,) in self.rows.execute("SELECT number FROM rows WHERE NOT used")]
        read_every_file = self.reading.budget is None or self.reading.budget.whole
        if not numbers or not read_every_file:
            return
        listed, more = numbers[:_ROWS_LISTED], len(numbers[_ROWS_LISTED:])
        if more:
            reason = _(
                "The file that is named in row {numbers} and {more:,} more was not read, "
                "or several files have that name."
            )
        else:
            reason = _(
                "The file that is named in row {numbers} was not read, or several files have that name."
            )
        yield Notice(self.name, reason.format(numbers=", ".join(listed), more=more))
