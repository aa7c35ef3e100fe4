"""What lies over a page: form fields, text boxes, stamps and a reviewer's marks."""

import re
from collections.abc import Iterator
from typing import Any

from pdfminer.pdfpage import PDFPage
from pdfminer.pdftypes import PDFStream, resolve1
from pdfminer.utils import apply_matrix_pt, mult_matrix

from annotator.formats.documents import typography
from annotator.formats.documents.pdf.canvas import Style, colour_of, placed
from annotator.formats.documents.pdf.fonts import legible
from annotator.formats.documents.pdf.interpreter import Painter, matrix_of, page_matrix
from annotator.formats.documents.pdf.objects import entries, items, name, number, numbers, string
from annotator.formats.documents.pdf.omissions import Omission
from annotator.formats.documents.pdf.sheet import Box, Glyph, Kind, Point, Role

_HIDDEN, _NOT_ON_SCREEN = 1 << 1, 1 << 5
_MULTILINE, _PASSWORD, _PUSH_BUTTON = 1 << 12, 1 << 13, 1 << 16
_SHAPES = ("Square", "Circle", "Polygon", "Line", "PolyLine", "Ink")
_DEEPEST_FIELD = 20
_TYPED_SIZE = 10


class Overlay:
    """Adds a page's annotations to its sheet."""

    def __init__(self, page: PDFPage, painter: Painter) -> None:
        self._page = page
        self._painter = painter
        self._canvas = painter.canvas
        self._sheet = painter.canvas.sheet
        self._matrix = page_matrix(page)
        self._style = Style(self._sheet.box)

    def add(self) -> set[Omission]:
        omissions = set()
        for annotation in map(entries, items(self._page.annots)):
            kind, corners = name(annotation.get("Subtype")), numbers(annotation.get("Rect"))
            if kind in ("Link", "Popup") or len(corners) != 4:
                continue
            self._canvas.effort.spend(10 + len(self._sheet.glyphs) // 10)
            box = placed(corners, self._matrix)
            flagged = int(number(annotation.get("F"))) & (_HIDDEN | _NOT_ON_SCREEN)
            shows = not flagged and self._painter.shared.layers.show(annotation.get("OC"))
            self._canvas.hidden = not shows or not self._sheet.box.holds(box.centre)
            if kind == "Widget":
                self._add_field(annotation, box)
                if "line-through" in string(_inherited(annotation, "RV")):
                    omissions.add(Omission.MAYBE_STRUCK)
            elif kind == "FreeText":
                self._add_text_box(annotation, box)
            elif kind == "FileAttachment":
                omissions.add(Omission.FILES)
            elif shows:
                omissions.update(self._add_mark(kind, annotation, box))
        return omissions

    def _add_mark(self, kind: str, annotation: dict[str, Any], box: Box) -> Iterator[Omission]:
        if kind in ("Stamp", "Watermark"):
            yield Omission.WATERMARK
            return
        if kind in ("StrikeOut", "Redact"):
            points = self._points(annotation.get("QuadPoints"))
            quadrilaterals = [Box.around(points[at : at + 4]) for at in range(0, len(points) - 3, 4)]
            paint = Kind.STRIKE if kind == "StrikeOut" else Kind.FILL
            for part in quadrilaterals or [box]:
                self._canvas.paint(paint, part, self._style, opaque=True)
        elif kind in _SHAPES and not self._draw_appearance(annotation):
            inside = colour_of(numbers(annotation.get("IC")))
            if kind == "Square" and inside:
                opaque = number(annotation.get("CA"), 1) > 0.95
                self._canvas.paint(Kind.FILL, box, self._style, inside, opaque)
            paths = [annotation.get("L"), annotation.get("Vertices"), *items(annotation.get("InkList"))]
            self._canvas.stroke([points for points in map(self._points, paths) if points], 1, self._style)
        if string(annotation.get("Contents")).strip():
            yield Omission.COMMENTS

    def _points(self, value: object) -> list[Point]:
        found = numbers(value)
        return [apply_matrix_pt(self._matrix, point) for point in zip(found[::2], found[1::2], strict=False)]

    def _draw_appearance(self, annotation: dict[str, Any]) -> bool:
        form = resolve1(entries(annotation.get("AP")).get("N"))
        if not isinstance(form, PDFStream):
            return False
        corners = numbers(form.get("BBox"))
        if len(corners) != 4:
            return False
        source = placed(corners, matrix_of(form.get("Matrix")))
        target = placed(numbers(annotation["Rect"]), matrix_of(None))
        if not source.width or not source.height:
            return False
        across, up = target.width / source.width, target.height / source.height
        fit = (across, 0, 0, up, target.left - source.left * across, target.top - source.top * up)
        self._painter.init_state(self._matrix)
        self._painter.style = Style(self._sheet.box, group_opacity=number(annotation.get("CA"), 1))
        self._painter.draw_form(form, mult_matrix(fit, self._matrix))
        return True

    def _add_text_box(self, annotation: dict[str, Any], box: Box) -> None:
        before = len(self._sheet.glyphs)
        self._draw_appearance(annotation)
        if len(self._sheet.glyphs) == before:
            rich = re.sub(r"<[^<>]*>", " ", string(annotation.get("RC")))
            self._type(string(annotation.get("Contents")) or rich, box, multiline=True)

    def _add_field(self, widget: dict[str, Any], box: Box) -> None:
        """The value is read rather than its picture, which may be missing, stale or scrolled."""
        kind, flags = name(_inherited(widget, "FT")), int(number(_inherited(widget, "Ff")))
        shows_no_value = _PUSH_BUTTON if kind == "Btn" else _PASSWORD
        if kind == "Sig" or flags & shows_no_value:
            return
        if kind == "Btn":
            if not self._canvas.hidden:
                self._type(typography.tick_box(_is_ticked(widget)), box, multiline=False)
        elif _inherited(widget, "V") is None:
            self._draw_appearance(widget)
        else:
            self._type(_value(widget), box, multiline=kind == "Ch" or bool(flags & _MULTILINE))

    def _type(self, value: str, box: Box, multiline: bool) -> None:
        text = "\n".join(legible(" ".join(line.split())) for line in value.strip().splitlines())
        self._canvas.effort.spend(len(text))
        beneath = "".join(glyph.text for glyph in self._sheet.glyphs if box.holds(glyph.centre))
        if text and beneath != "".join(text.split()):
            glyph = typed(text, box, self._sheet.glyphs, self._sheet.next_order, multiline)
            glyph.hidden = self._canvas.hidden
            self._sheet.glyphs.append(glyph)


def typed(text: str, box: Box, glyphs: list[Glyph], order: int, multiline: bool = False) -> Glyph:
    """Text in a box, set on the line of the label beside it."""
    at_the_top = min(box.top + _TYPED_SIZE + 2, box.bottom)
    in_the_middle = box.centre[1] + 0.3 * _TYPED_SIZE
    first_line = at_the_top if multiline else in_the_middle

    def distance(glyph: Glyph) -> float:
        across = max(box.left - glyph.right, glyph.x - box.right)
        return across + 5 * abs(glyph.y - first_line)

    beside = [glyph for glyph in glyphs if box.top - 2 <= glyph.centre[1] <= box.bottom + 1]
    if multiline:
        beside = [glyph for glyph in beside if glyph.x < box.left]
    label = min(beside, key=distance, default=None)
    y, size = (label.y, label.size) if label else (first_line, _TYPED_SIZE)
    return Glyph(text, box.left, y, box.width, size, order, role=Role.TYPED)


def _inherited(field: dict[str, Any], key: str) -> object:
    for _ in range(_DEEPEST_FIELD):
        if key in field:
            return resolve1(field[key])
        field = entries(field.get("Parent"))
    return None


def _is_ticked(widget: dict[str, Any]) -> bool:
    if shown := name(widget.get("AS")):
        return shown != "Off"
    value = name(_inherited(widget, "V")) or string(_inherited(widget, "V"))
    states = entries(entries(widget.get("AP")).get("N"))
    return value not in ("", "Off") and (value in states or not states)


def _value(widget: dict[str, Any]) -> str:
    """A choice may store a code and show its title."""
    pairs = [items(option) for option in items(_inherited(widget, "Opt"))]
    titles = {string(pair[0]): string(pair[-1]) for pair in pairs if pair}
    chosen = [string(value) or name(value) for value in items(_inherited(widget, "V"))]
    return ", ".join(titles.get(value, value) for value in chosen)


def field_values(pages: list[PDFPage]) -> set[str]:
    return {_value(entries(annotation)) for page in pages for annotation in items(page.annots)}


def has_fields_on_no_page(form: dict[str, Any], shown: set[str]) -> bool:
    """Whether a field holds text that none of the pages has a place for."""
    fields, seen = list(items(form.get("Fields"))), set()
    while fields:
        field = entries(fields.pop())
        if id(field) not in seen:
            seen.add(id(field))
            fields += items(field.get("Kids"))
            if string(field.get("V")).strip() and not field.get("Kids") and _value(field) not in shown:
                return True
    return False
