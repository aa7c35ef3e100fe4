"""PDF files drawn for a test. Places are in points from the bottom left corner of an A4 page."""

import io

from pypdf import PdfWriter
from pypdf.generic import (
    ArrayObject,
    DictionaryObject,
    FloatObject,
    NameObject,
    NumberObject,
    PdfObject,
    StreamObject,
    TextStringObject,
)
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

from tests.formats.in_memory import read

HELVETICA = {
    "/Type": "/Font",
    "/Subtype": "/Type1",
    "/BaseFont": "/Helvetica",
    "/Encoding": "/WinAnsiEncoding",
}


def width(text, size=11):
    return stringWidth(text, "Helvetica", size)


def put(x, y, *lines, size=11, font="Helvetica", leading=14):
    def draw(canvas):
        canvas.setFont(font, size)
        for place, line in enumerate(lines):
            canvas.drawString(x, y - place * leading, line)

    return draw


def drawn(*pages, **options):
    """Each page is a list of functions that draw on it."""
    canvas = Canvas(file := io.BytesIO(), **options)
    for page in pages:
        for draw in page:
            draw(canvas)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def pdf_object(value, writer):
    if isinstance(value, PdfObject):
        return value
    if isinstance(value, dict):
        found = StreamObject() if "stream" in value else DictionaryObject()
        found.update(
            {NameObject(key): pdf_object(item, writer) for key, item in value.items() if key != "stream"}
        )
        if "stream" in value:
            found.set_data(value["stream"].encode("latin-1"))
        return writer._add_object(found)
    if isinstance(value, list):
        return ArrayObject(pdf_object(item, writer) for item in value)
    if isinstance(value, str):
        return NameObject(value) if value.startswith("/") else TextStringObject(value)
    return NumberObject(value) if isinstance(value, int) else FloatObject(value)


def written(content, *, font=HELVETICA, page=None, resources=None, catalog=None, writer=None):
    """One page of raw operators, with Helvetica as /F and `font` as /G."""
    writer = writer or PdfWriter()
    entries = {
        "/Contents": {"stream": content},
        "/Resources": {"/Font": {"/F": HELVETICA, "/G": font}, **(resources or {})},
        **(page or {}),
    }
    for target, added in ((writer.add_blank_page(595, 842), entries), (writer.root_object, catalog or {})):
        target.update({NameObject(key): pdf_object(value, writer) for key, value in added.items()})
    writer.write(file := io.BytesIO())
    return file.getvalue()


def changed(data, change):
    change(writer := PdfWriter(clone_from=io.BytesIO(data)))
    writer.write(file := io.BytesIO())
    return file.getvalue()


def text_of(data):
    """The text of a file that is read with no warning."""
    result = read("a.pdf", data)
    assert result.warnings == []
    return result.only.text


def lines_of(data):
    return [line for line in text_of(data).splitlines() if line]
