"""Running a page's drawing operators, with the clipping, transparency and layers that pdfminer passes over."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from pdfminer.pdfdevice import PDFDevice
from pdfminer.pdffont import PDFFont
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdftypes import PDFStream, resolve1
from pdfminer.utils import MATRIX_IDENTITY, Matrix, mult_matrix

from annotator.formats.documents.pdf.canvas import Canvas, Style, colour_of, is_rectangle, placed, subpaths
from annotator.formats.documents.pdf.fonts import Font, legible
from annotator.formats.documents.pdf.objects import (
    DAMAGED,
    Layers,
    entries,
    items,
    name,
    number,
    numbers,
    string,
)
from annotator.formats.documents.pdf.sheet import Box, Colour, Effort, Kind, Role, Sheet
from annotator.formats.documents.symbol_fonts import UNKNOWN
from classifier.errors import InputError
from classifier.translation import gettext as _

_PLAIN_COLOURS = ("DeviceGray", "DeviceRGB", "DeviceCMYK", "CalGray", "CalRGB", "ICCBased")
_DEEPEST_FORM = 30
_LONGEST_CLUSTER = 4


class Resources(PDFResourceManager):
    """What the pages of a document share."""

    def __init__(self, layers: Layers, effort: Effort) -> None:
        super().__init__()
        self.layers = layers
        self.effort = effort
        self.fonts: dict[PDFFont, Font] = {}

    def get_font(self, objid: object, spec: Mapping[str, object]) -> PDFFont:
        # A font without a number of its own is known by its dictionary, which the document keeps alive.
        is_part = name(spec.get("Subtype")).startswith("CIDFont")
        if not objid:
            objid = ("inline", id(spec)) if spec and not is_part else None
        parsed = super().get_font(objid, spec)
        if parsed not in self.fonts and not is_part:
            self.effort.spend(200)
            self.fonts[parsed] = Font(parsed, spec)
        return parsed


class _Marked(NamedTuple):
    """An open stretch of marked content, and the state to go back to at its end."""

    hidden: bool
    role: Role
    first_glyph: int
    actual_text: str


def matrix_of(value: object) -> Matrix:
    found = numbers(value)
    if len(found) != 6:
        return MATRIX_IDENTITY
    a, b, c, d, e, f = found
    return a, b, c, d, e, f


def page_matrix(page: PDFPage) -> Matrix:
    """From the page's own space to that of a viewer, where y runs down."""
    turns: dict[int, Matrix] = {90: (0, 1, 1, 0, 0, 0), 180: (-1, 0, 0, 1, 0, 0), 270: (0, -1, -1, 0, 0, 0)}
    unit = number(page.attrs.get("UserUnit"), 1) or 1
    return mult_matrix(turns.get(page.rotate, (1, 0, 0, -1, 0, 0)), (unit, 0, 0, unit, 0, 0))


def drawn(page: PDFPage, resources: Resources) -> "Painter":
    matrix = page_matrix(page)
    paper = placed(numbers(list(page.mediabox)), matrix)
    cropped = paper.within(placed(numbers(list(page.cropbox)), matrix))
    box = cropped if cropped.width > 0 and cropped.height > 0 else paper
    painter = Painter(resources, Canvas(Sheet(box), resources.effort), Style(clip=box))
    painter.render_contents({**entries(page.resources)}, page.contents, matrix)  # type: ignore[dict-item]
    painter.canvas.hidden, painter.canvas.role = False, Role.TEXT
    return painter


class Painter(PDFPageInterpreter):
    """Each `do_` method is the operator of that name. pdfminer counts its parameters to find the operands."""

    def __init__(self, shared: Resources, canvas: Canvas, style: Style, depth: int = 0) -> None:
        super().__init__(shared, PDFDevice(shared))
        self.shared = shared
        self.canvas = canvas
        self.style = style
        self._depth = depth
        self._saved: list[Style] = []
        self._marked: list[_Marked] = []
        self._clips = False

    def _resource(self, kind: str, key: object) -> object:
        return entries(entries(self.resources).get(kind)).get(name(key))

    def push(self, obj: Any) -> None:
        self.shared.effort.spend(1)
        # No operator takes this many, and pdfminer copies the whole stack for each.
        del self.argstack[:-40]
        self.argstack.append(obj)

    def do_q(self) -> None:
        self.shared.effort.spend(2)
        super().do_q()
        self._saved.append(self.style)

    def do_Q(self) -> None:
        super().do_Q()
        if self._saved:
            self.style = self._saved.pop()

    def do_gs(self, key: Any) -> None:
        state, style = entries(self._resource("ExtGState", key)), self.style
        blends = style.blends
        if "BM" in state or "SMask" in state:
            modes = {name(mode) for mode in items(state.get("BM"))} - {"Normal", "Compatible"}
            is_masked = bool(entries(state.get("SMask")))
            keeps_blending = blends and "BM" not in state
            blends = bool(modes) or is_masked or keeps_blending
        self.style = replace(
            style,
            fill_opacity=number(state.get("ca"), style.fill_opacity),
            stroke_opacity=number(state.get("CA"), style.stroke_opacity),
            blends=blends,
        )
        if "LW" in state:
            self.do_w(number(state["LW"]))

    def _coloured(self) -> Style:
        state = self.graphicstate
        fill, stroke = _colour(state.ncs.name, state.ncolor), _colour(state.scs.name, state.scolor)
        if (fill, stroke) != (self.style.fill, self.style.stroke):
            self.style = replace(self.style, fill=fill, stroke=stroke)
        return self.style

    def do_TJ(self, seq: Any) -> None:
        parsed = self.textstate.font or self.shared.get_font(None, {})
        self.canvas.write(items(seq), self.shared.fonts[parsed], self.textstate, self.ctm, self._coloured())

    def do__w(self, aw: Any, ac: Any, s: Any) -> None:
        self.do_T_a()
        super().do__w(aw, ac, s)

    def _end_path(self, fill: bool, stroke: bool) -> None:
        shapes = subpaths(self.curpath, self.ctm)
        if fill:
            self.canvas.fill(shapes, self._coloured())
        if stroke:
            self.canvas.stroke(shapes, abs(self.graphicstate.linewidth) or 1, self._coloured())
        if self._clips and shapes:
            box = Box.around(point for points in shapes for point in points)
            self.style = self.style.clipped(box, exact=len(shapes) == 1 and is_rectangle(shapes[0]))
        self.curpath, self._clips = [], False

    def do_W(self) -> None:
        self._clips = True

    def do_n(self) -> None:
        self._end_path(fill=False, stroke=False)

    def do_S(self) -> None:
        self._end_path(fill=False, stroke=True)

    def do_f(self) -> None:
        self._end_path(fill=True, stroke=False)

    def do_B(self) -> None:
        self._end_path(fill=True, stroke=True)

    # The even-odd forms, which pdfminer spells with "_a" for their star, and an old name of "f".
    do_W_a = do_W
    do_f_a = do_f
    do_B_a = do_B
    do_F = do_f

    def do_sh(self, name: object) -> None:
        self.canvas.paint(Kind.FILL, self.style.clip, self.style)

    def do_EI(self, obj: Any) -> None:
        image = entries(obj)
        has_holes = any(resolve1(image.get(key)) for key in ("SMask", "Mask", "ImageMask", "IM"))
        opaque = self.style.covers and not has_holes
        self.canvas.paint(Kind.IMAGE, placed((0, 0, 1, 1), self.ctm), self.style, opaque=opaque)

    def do_Do(self, xobjid_arg: Any) -> None:
        found = resolve1(self._resource("XObject", xobjid_arg))
        if not isinstance(found, PDFStream):
            if self._resource("XObject", xobjid_arg) is not None:
                raise InputError(_(DAMAGED))
        elif name(found.get("Subtype")) == "Form":
            self.draw_form(found, self.ctm)
        elif self.shared.layers.show(found.get("OC")):
            self.do_EI(found)

    def draw_form(self, form: PDFStream, ctm: Matrix) -> None:
        if self._depth > _DEEPEST_FORM:
            raise InputError(_(DAMAGED))
        self.shared.effort.spend(20 + len(form.get_data()) // 10)
        matrix = mult_matrix(matrix_of(form.get("Matrix")), ctm)
        style = self.style
        box = numbers(form.get("BBox"))
        if len(box) == 4:
            style = style.clipped(placed(box, matrix))
        if "Group" in form:
            opacity, blends = style.group_opacity * style.fill_opacity, style.group_blends or style.blends
            style = Style(style.clip, style.clip_is_exact, group_opacity=opacity, group_blends=blends)
        inner = Painter(self.shared, self.canvas, style, self._depth + 1)
        inner.parent_stream_ids = self.parent_stream_ids | self.stream_ids
        inner.init_resources(entries(form.get("Resources")) or self.resources)  # type: ignore[arg-type]
        inner.init_state(matrix)
        inner.graphicstate, inner.textstate = self.graphicstate.copy(), self.textstate.copy()
        before = self.canvas.hidden, self.canvas.role
        self.canvas.hidden |= not self.shared.layers.show(form.get("OC"))
        inner.execute([form])
        self.canvas.hidden, self.canvas.role = before

    def do_BMC(self, tag: Any) -> None:
        self.do_BDC(tag, {})

    def do_BDC(self, tag: Any, props: Any) -> None:
        canvas = self.canvas
        properties = entries(self._resource("Properties", props) if name(props) else props)
        actual = string(properties.get("ActualText"))
        self._marked.append(_Marked(canvas.hidden, canvas.role, len(canvas.sheet.glyphs), actual))
        if name(tag) == "OC":
            canvas.hidden |= not self.shared.layers.show(properties)
        elif name(tag) == "Artifact":
            roles = {"Watermark": Role.WATERMARK, "Header": Role.FURNITURE, "Footer": Role.FURNITURE}
            canvas.role = roles.get(name(properties.get("Subtype")), canvas.role)

    def do_EMC(self) -> None:
        if not self._marked:
            return
        marked = self._marked.pop()
        self.canvas.hidden, self.canvas.role = marked.hidden, marked.role
        actual = marked.actual_text
        if not actual.strip("\xad \t\r\n"):
            return
        # It is trusted for a ligature or an accent, but may not replace words that can be seen.
        glyphs = self.canvas.sheet.glyphs[marked.first_glyph :]
        self.shared.effort.spend(len(glyphs))
        is_cluster = max(len(glyphs), len(actual)) <= _LONGEST_CLUSTER
        if glyphs and (is_cluster or all(glyph.text == UNKNOWN for glyph in glyphs)):
            head, last = glyphs[0], glyphs[-1]
            head.text = legible(" ".join(actual.split()))
            head.width = max(head.width, math.dist((head.x, head.y), (last.x, last.y)) + last.width)
            for glyph in glyphs[1:]:
                glyph.text = ""


def _colour(space: str, value: object) -> Colour | None:
    if space not in _PLAIN_COLOURS:
        return None
    return colour_of(numbers(list(value) if isinstance(value, tuple) else value))
