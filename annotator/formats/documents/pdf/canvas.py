"""Turning each drawing operation into the marks that it leaves on a sheet."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from pdfminer.pdfinterp import PDFTextState
from pdfminer.utils import Matrix, apply_matrix_pt, mult_matrix

from annotator.formats.documents.pdf.fonts import Font
from annotator.formats.documents.pdf.objects import number
from annotator.formats.documents.pdf.sheet import Box, Colour, Effort, Glyph, Kind, Paint, Point, Role, Sheet

_UNPAINTED_MODES = (3, 7)
_STROKED_MODES = (1, 5)
_SPACE = 32
_STEPS_A_GLYPH = 4
_FILLED_AND_STROKED_MODE = 2
_FARTHEST = 1e7


@dataclass(frozen=True)
class Style:
    """The part of the graphics state that decides what can be seen."""

    clip: Box
    clip_is_exact: bool = True
    fill: Colour | None = (0, 0, 0)
    """None is a colour that we cannot tell, such as a pattern."""
    stroke: Colour | None = (0, 0, 0)
    fill_opacity: float = 1
    stroke_opacity: float = 1
    group_opacity: float = 1
    blends: bool = False
    group_blends: bool = False

    @property
    def covers(self) -> bool:
        solid = self.fill_opacity * self.group_opacity > 0.95
        return solid and self.clip_is_exact and not (self.blends or self.group_blends)

    def clipped(self, box: Box, exact: bool = True) -> "Style":
        return replace(self, clip=self.clip.within(box), clip_is_exact=self.clip_is_exact and exact)


def colour_of(parts: Sequence[float]) -> Colour | None:
    if len(parts) == 4:
        cyan, magenta, yellow, black = parts
        return 1 - min(1, cyan + black), 1 - min(1, magenta + black), 1 - min(1, yellow + black)
    if len(parts) == 3:
        return parts[0], parts[1], parts[2]
    return (parts[0], parts[0], parts[0]) if len(parts) == 1 else None


def placed(box: Sequence[float], matrix: Matrix) -> Box:
    return Box.around(apply_matrix_pt(matrix, corner) for corner in Box(*box).corners)


def subpaths(path: Sequence[Sequence[Any]], matrix: Matrix) -> list[list[Point]]:
    """A curve is given by its control points, which is close enough to tell where it lies."""
    found: list[list[Point]] = []
    for operator, *values in path:
        if operator == "m" or not found:
            found.append([])
        if operator == "h":
            found[-1] += found[-1][:1]  # back to its start
        else:
            points = zip(values[::2], values[1::2], strict=True)
            found[-1] += [apply_matrix_pt(matrix, point) for point in points]
    return [points for points in found if len(points) > 1]


def is_rectangle(points: list[Point]) -> bool:
    """Rounded corners are allowed for."""
    box = Box.around(points)
    area = sum(a[0] * b[1] - b[0] * a[1] for a, b in pairwise([*points, points[0]])) / 2
    return abs(area) >= 0.93 * box.width * box.height


class Canvas:
    def __init__(self, sheet: Sheet, effort: Effort) -> None:
        self.sheet = sheet
        self.effort = effort
        self.hidden = False
        self.role = Role.TEXT
        self._spaces = 0

    def write(self, parts: list[Any], font: Font, text: PDFTextState, ctm: Matrix, style: Style) -> None:
        a, b, c, d, e, f = mult_matrix(text.matrix, ctm)
        scaling = text.scaling / 100
        stretch = text.fontsize * scaling
        unit = math.hypot(a, b)
        size = abs(text.fontsize * (a * d - b * c)) / unit * font.height if unit else 0
        angle = math.degrees(math.atan2(b * stretch, a * stretch))
        stroked = text.render in _STROKED_MODES
        opacity = (style.stroke_opacity if stroked else style.fill_opacity) * style.group_opacity
        colour = style.stroke if stroked else style.fill
        if text.render == _FILLED_AND_STROKED_MODE and style.stroke != style.fill:
            colour = None
        inked = text.render not in _UNPAINTED_MODES and opacity > 0.02

        along = text.linematrix[0]
        for part in parts:
            if not isinstance(part, bytes):
                along -= number(part) * stretch / 1000
                continue
            self.effort.spend(_STEPS_A_GLYPH * len(part))
            for code in font.parsed.decode(part):
                letter = font.letter(code)
                x, y = along * a + text.rise * c + e, along * b + text.rise * d + f
                along += letter.width * stretch + text.charspace * scaling
                if code == _SPACE and not font.parsed.is_multibyte():
                    along += text.wordspace * scaling
                width = abs(letter.width * stretch) * unit
                if letter.text.isspace():
                    self._spaces += 1
                elif letter.text and abs(x) + abs(y) + width + size < _FARTHEST:
                    glyph = Glyph(
                        letter.text,
                        x,
                        y,
                        width,
                        size,
                        self.sheet.next_order,
                        angle=angle,
                        font=font.name,
                        colour=colour,
                        opacity=opacity,
                        inked=inked,
                        role=self.role,
                        spaces_before=self._spaces,
                    )
                    glyph.hidden = self.hidden or not style.clip.holds(glyph.centre)
                    self._spaces = 0
                    self.sheet.glyphs.append(glyph)
        text.linematrix = (along, 0)

    def fill(self, shapes: list[list[Point]], style: Style) -> None:
        if style.fill_opacity * style.group_opacity < 0.02:
            return
        boxes = [Box.around(points) for points in shapes]
        if len(boxes) == 2 and boxes[0].within(boxes[1]) in boxes:
            # One shape inside another makes a frame.
            outer = max(boxes, key=lambda box: box.width)
            inner = boxes[0].within(boxes[1])
            if outer.width - inner.width < 8:
                self.stroke([_outline(outer)], 0.5, replace(style, stroke=style.fill, stroke_opacity=1))
            else:
                self.paint(Kind.FILL, outer, style)
            return
        self.effort.spend(len(boxes) ** 2 // 10)
        for points, box in zip(shapes, boxes, strict=True):
            nested = any(other != box and box.within(other) in (box, other) for other in boxes)
            solid = style.covers and style.fill is not None and is_rectangle(points) and not nested
            self.paint(Kind.FILL, box, style, style.fill, solid)

    def stroke(self, shapes: list[list[Point]], thickness: float, style: Style) -> None:
        if style.stroke_opacity * style.group_opacity < 0.02:
            return
        solid = replace(style, fill_opacity=style.stroke_opacity).covers
        for points in shapes:
            self.paint(Kind.OUTLINE, Box.around(points), style, style.stroke)
            for box in _straight_parts(points, thickness / 2):
                # A stroke as broad as a marker's is a bar, not a line.
                kind = Kind.FILL if thickness > 4 else Kind.LINE
                self.paint(kind, box, style, style.stroke, solid and kind is Kind.FILL)

    def paint(
        self, kind: Kind, box: Box, style: Style, colour: Colour | None = None, opaque: bool = False
    ) -> None:
        self.effort.spend(1)
        box = box.within(style.clip)
        if box.exists and not self.hidden and self.role is not Role.WATERMARK:
            self.sheet.paints.append(Paint(kind, box, self.sheet.next_order, colour, opaque))


def _outline(box: Box) -> list[Point]:
    top_left, bottom_left, top_right, bottom_right = box.corners
    return [top_left, top_right, bottom_right, bottom_left, top_left]


def _straight_parts(points: list[Point], reach: float) -> Iterator[Box]:
    """Those that run across or down the page. A line drawn by hand may waver."""
    whole = Box.around(points)
    is_one_line = min(whole.width, whole.height) < min(5, max(whole.width, whole.height) / 5)
    parts = [whole] if is_one_line else [Box.around(ends) for ends in pairwise(points)]
    for box in parts:
        x, y = box.centre
        if box.width > box.height and (is_one_line or box.height < 1):
            yield Box(box.left, y - reach, box.right, y + reach)
        elif box.height > box.width and (is_one_line or box.width < 1):
            yield Box(x - reach, box.top, x + reach, box.bottom)
