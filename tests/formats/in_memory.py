"""Files made in memory, and what the readers make of them."""

import csv
import io
import zipfile
from functools import partial
from typing import NamedTuple

import openpyxl
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from annotator.formats.chunks import open_chunks
from annotator.formats.options import Options, Reading
from annotator.formats.record import Failure, Notice, Record, Rejected
from annotator.formats.sources import bytes_source, read_sources

TEXT = 'FINDINGS: A 9 mm cyst, "simple"; à côté.\nIMPRESSION: Größe 9 mm – benign.'


class Result(NamedTuple):
    records: list
    rejected: list
    warnings: list

    @property
    def only(self):
        assert self.rejected == []
        (record,) = self.records
        return record

    @property
    def texts(self):
        return {record.id: record.text for record in self.records}

    @property
    def refusal(self):
        (problem,) = self.rejected
        return str(problem)

    def warns(self, words):
        return any(words in str(warning) for warning in self.warnings)


def _as_uploaded(source):
    with source.open() as file:
        file.seek(0)
        data = file.read()
    size = 1000 + len(data) // 7
    fetch = lambda number: data[number * size : (number + 1) * size]  # noqa: E731
    return source._replace(open=partial(open_chunks, len(data), size, fetch))


def read_all(sources, **options):
    """Reads them as the command does and as the page does, which must come to the same."""
    items, uploaded = (
        list(read_sources(each, Reading(Options(**options), key="key")))
        for each in (sources, [_as_uploaded(source) for source in sources])
    )
    assert uploaded == items
    assert not [item for item in items if isinstance(item, Failure)]
    return Result(
        *([item for item in items if isinstance(item, kind)] for kind in (Record, Rejected, Notice))
    )


def read(name, content, **options):
    return read_all(
        [bytes_source(name, content.encode() if isinstance(content, str) else content)], **options
    )


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def as_xlsx(rows, change=lambda book: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book)
    book.save(file := io.BytesIO())
    return file.getvalue()


def as_zip(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def as_pdf(*pages):
    """Each page is a list of lines."""
    writer = PdfWriter()
    font = {
        "/Type": "/Font",
        "/Subtype": "/Type1",
        "/BaseFont": "/Helvetica",
        "/Encoding": "/WinAnsiEncoding",
    }
    font = DictionaryObject({NameObject(key): NameObject(value) for key, value in font.items()})
    for lines in pages:
        page, content = writer.add_blank_page(600, 800), StreamObject()
        shown = " ".join(f"({line}) Tj T*" for line in lines)
        content.set_data(f"BT /F1 12 Tf 14 TL 50 750 Td {shown} ET".encode("cp1252"))
        page.replace_contents(content)
        fonts = DictionaryObject({NameObject("/F1"): font})
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
    writer.write(file := io.BytesIO())
    return file.getvalue()
