"""Bullets, tick boxes and radio buttons that are only drawn, as on a printed or flattened form."""

from annotator.formats.documents import typography
from annotator.formats.documents.pdf.overlays import typed
from annotator.formats.documents.pdf.sheet import WHITE, Box, Effort, Glyph, Kind, Paint, Role, Sheet
from annotator.formats.documents.pdf.visibility import alike

_SMALLEST, _LARGEST = 6.5, 21
_TICKS = set("xX×✓✔✗✘✕✖√•●■◆★")


def _has_size_of_box(box: Box) -> bool:
    return _SMALLEST <= box.width <= _LARGEST and abs(box.width - box.height) < 0.12 * box.width


def _is_mark_in(box: Box, paint: Paint) -> bool:
    if not box.holds(paint.box.centre) or paint.kind not in (Kind.FILL, Kind.OUTLINE):
        return False
    shorter, longer = sorted((paint.box.width, paint.box.height))
    is_inner_edge = shorter > 0.8 * box.width and (paint.kind is Kind.FILL or _has_size_of_box(paint.box))
    return shorter > 0.2 * box.width and longer < 1.6 * box.width and not is_inner_edge


def add_drawn_boxes(sheet: Sheet, effort: Effort) -> None:
    """Without its empty box, the label "Pneumothorax" would read as a finding."""
    done: list[Box] = []
    for paint in sheet.paints:
        box = paint.box
        if paint.kind not in (Kind.FILL, Kind.OUTLINE) or not _has_size_of_box(box):
            continue
        effort.spend(sheet.next_order // 10)
        if alike(paint.colour, WHITE) or any(other.holds(box.centre) for other in done):
            continue
        inside = [glyph for glyph in sheet.glyphs if box.holds(glyph.centre) and glyph.text]
        if any(glyph.role is Role.TYPED or glyph.text not in _TICKS for glyph in inside):
            continue
        ticked = bool(inside) or _is_marked(box, sheet.paints)
        labelled = any(
            box.top <= glyph.centre[1] <= box.bottom and glyph.text.isalpha() and glyph not in inside
            for glyph in sheet.glyphs
        )
        if labelled and (ticked or paint.kind is Kind.OUTLINE):
            done.append(box)
            sheet.glyphs = [glyph for glyph in sheet.glyphs if glyph not in inside]
            sheet.glyphs.append(typed(typography.tick_box(ticked), box, sheet.glyphs, paint.order))


def add_drawn_bullets(sheet: Sheet, effort: Effort) -> None:
    for paint in sheet.paints:
        box = paint.box
        is_dot = 2.2 <= box.width < _SMALLEST and abs(box.width - box.height) < 0.15 * box.width
        if paint.kind not in (Kind.FILL, Kind.OUTLINE) or not is_dot or alike(paint.colour, WHITE):
            continue
        effort.spend(len(sheet.glyphs) // 10)
        x, y = box.centre
        near = [g for g in sheet.glyphs if abs(g.centre[1] - y) < 0.25 * g.size and abs(g.x - x) < 2 * g.size]
        if near and all(glyph.x > box.right for glyph in near):
            sheet.glyphs.append(Glyph("•", box.left, near[0].y, box.width, near[0].size, paint.order))


def _is_marked(box: Box, paints: list[Paint]) -> bool:
    strokes = [paint for paint in paints if paint.kind is Kind.OUTLINE and box.holds(paint.box.centre)]
    edges = [paint for paint in paints if paint.kind is Kind.LINE and box.within(paint.box).exists]
    # A cross from corner to corner is as large as the box, but has no straight sides.
    crossed = any(
        _has_size_of_box(stroke.box) and not any(edge.order == stroke.order + 1 for edge in edges)
        for stroke in strokes[1:]
    )
    return (crossed and bool(edges)) or any(_is_mark_in(box, paint) for paint in paints)
