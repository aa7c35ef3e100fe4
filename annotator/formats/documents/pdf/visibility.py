"""Which of a sheet's glyphs a person sees, and takes for its text."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable

from annotator.formats.documents.pdf.omissions import Omission
from annotator.formats.documents.pdf.sheet import WHITE, Box, Colour, Effort, Glyph, Kind, Paint, Role, Sheet

_SMALLEST_LEGIBLE = 1.5
_FAINTEST_CONTRAST = 0.06
_STEEPEST_LINE = 8
"""In degrees: the lines of a scan may slant."""
_CELLS = 24


def quarter_turn(glyph: Glyph) -> int | None:
    """The direction in which a glyph is read, or None if it runs diagonally."""
    nearest = round(glyph.angle / 90) * 90
    return nearest % 360 if abs(glyph.angle - nearest) <= _STEEPEST_LINE else None


def upright(sheet: Sheet) -> Sheet:
    turns = Counter(quarter_turn(glyph) for glyph in sheet.glyphs if not glyph.hidden)
    del turns[None]
    commonest = max(turns, key=lambda turn: turns[turn], default=0)
    return sheet.turned(commonest or 0)


def picture_share(sheet: Sheet) -> float:
    area = sum(paint.box.width * paint.box.height for paint in sheet.paints if paint.kind is Kind.IMAGE)
    return area / max(1, sheet.box.width * sheet.box.height)


def is_rule(paint: Paint) -> bool:
    is_bar = paint.kind is Kind.FILL and min(paint.box.width, paint.box.height) <= 3
    return paint.kind is Kind.LINE or is_bar


def alike(one: Colour | None, other: Colour | None) -> bool:
    if one is None or other is None:
        return False
    return one == other or all(abs(a - b) < _FAINTEST_CONTRAST for a, b in zip(one, other, strict=True))


class _PaintsByPlace:
    def __init__(self, sheet: Sheet, effort: Effort) -> None:
        self._effort = effort
        self._side = max(sheet.box.width, sheet.box.height, 1) / _CELLS
        self._cells: dict[tuple[float, float], list[Paint]] = defaultdict(list)
        for paint in sheet.paints:
            if paint.kind is not Kind.OUTLINE and not is_rule(paint):
                left, top, right, bottom = (int(edge // self._side) for edge in paint.box)
                effort.spend((right - left + 1) * (bottom - top + 1) // 10)
                for column in range(left, right + 1):
                    for row in range(top, bottom + 1):
                        self._cells[column, row].append(paint)

    def at(self, glyph: Glyph) -> list[Paint]:
        """In the order of drawing."""
        x, y = glyph.centre
        near = self._cells.get((x // self._side, y // self._side), [])
        self._effort.spend(len(near) // 10)
        return [paint for paint in near if paint.box.holds((x, y))]


def keep_visible(sheet: Sheet, effort: Effort) -> set[Omission]:
    """Takes the other glyphs off the sheet, or empties those that leave a gap in a line."""
    paints = _PaintsByPlace(sheet, effort)
    under = {glyph: paints.at(glyph) for glyph in sheet.glyphs if glyph.text}
    unseen = {glyph for glyph, found in under.items() if _is_unseen(glyph, found)}
    for glyph in _recognised(sheet, under, unseen):
        unseen.remove(glyph)
        glyph.inked = False
    seen = [glyph for glyph in under if glyph not in unseen]
    watermarks = _watermarks(seen, effort)
    seen = [glyph for glyph in seen if glyph not in watermarks]

    struck, in_doubt = _struck(seen, sheet.paints, effort)
    struck.update(glyph for glyph in seen if any(paint.kind is Kind.STRIKE for paint in under[glyph]))
    lost = _without_twins(unseen, seen)
    found = {
        Omission.HIDDEN: any(glyph.text.isalnum() or glyph.role is Role.TYPED for glyph in lost),
        Omission.WATERMARK: bool(watermarks),
        Omission.STRUCK: bool(struck),
        Omission.MAYBE_STRUCK: in_doubt,
    }
    baselines = {round(glyph.y) for glyph in seen}
    gaps = {glyph for glyph in lost if round(glyph.y) in baselines and sheet.box.holds(glyph.centre)}
    for glyph in struck | gaps:
        glyph.text = ""
    sheet.glyphs = sorted([*seen, *gaps], key=lambda glyph: glyph.order)
    return {omission for omission, happened in found.items() if happened}


def _is_unseen(glyph: Glyph, paints: list[Paint]) -> bool:
    if glyph.hidden or not glyph.inked or glyph.size < _SMALLEST_LEGIBLE:
        return True
    background: Colour | None = WHITE
    for paint in paints:
        if paint.kind is Kind.STRIKE or paint.box.height < 0.5 * glyph.size:
            continue
        if paint.order < glyph.order:
            background = paint.colour if paint.opaque else None
        elif paint.opaque:
            return True
    return alike(glyph.colour, background)


def _recognised(sheet: Sheet, under: dict[Glyph, list[Paint]], unseen: set[Glyph]) -> set[Glyph]:
    """The text of a scan, which is laid unseen on its picture or behind it."""
    on_pictures = []
    for glyph, paints in under.items():
        last = paints[-1] if paints else None
        if last and last.kind is Kind.IMAGE and not glyph.hidden:
            is_page = last.box.width > sheet.box.width / 2
            if is_page or not glyph.inked:
                on_pictures.append(glyph)
    recognised = unseen.intersection(on_pictures)
    # Text that shows on a picture, as on a letterhead, tells that it is no scan.
    is_scan = len(recognised) > len(on_pictures) / 2
    is_most = picture_share(sheet) > 0.3 or len(recognised) > len(under) / 2
    if not (is_scan and is_most):
        return set()
    fills_page = picture_share(sheet) > 0.7
    is_patch = not fills_page and len(recognised) < len(under) / 2
    return {glyph for glyph in recognised if not glyph.inked} if is_patch else recognised


def _without_twins(unseen: set[Glyph], seen: list[Glyph]) -> list[Glyph]:
    """A shadow, or a copy for searching, says nothing that cannot be seen."""
    shown = {(glyph.text, round(glyph.x), round(glyph.y)) for glyph in seen} if unseen else set()
    return [glyph for glyph in unseen if (glyph.text, round(glyph.x), round(glyph.y)) not in shown]


def _watermarks(glyphs: list[Glyph], effort: Effort) -> set[Glyph]:
    if not glyphs:
        return set()
    usual = statistics.median_low(glyph.size for glyph in glyphs)
    least_large = min(1.5 * usual, 36)
    found = {glyph for glyph in glyphs if glyph.role is Role.WATERMARK or quarter_turn(glyph) is None}
    large = [glyph for glyph in glyphs if glyph.size >= least_large and glyph not in found]
    small = [glyph for glyph in glyphs if glyph.size < least_large]
    for line in _by_baseline(large).values():
        first = line[0]
        effort.spend(len(small) // 5)
        pale = first.opacity < 0.7 or (first.colour is not None and 0.55 < min(first.colour) < 0.98)
        box = Box(first.x, first.y - 0.7 * first.size, line[-1].right, first.y)
        overprints = len(line) > 2 and sum(box.holds(glyph.centre) for glyph in small) > 3
        if overprints or (pale and first.size >= 30):
            found.update(line)
    return found


def _by_baseline(glyphs: Iterable[Glyph]) -> dict[int, list[Glyph]]:
    lines = defaultdict(list)
    for glyph in glyphs:
        lines[round(glyph.y)].append(glyph)
    return lines


def _struck(glyphs: list[Glyph], paints: list[Paint], effort: Effort) -> tuple[set[Glyph], bool]:
    """The glyphs with a line through them, and whether one is crossed by what may be the rule of a form."""
    lines = _by_baseline(
        glyph for glyph in glyphs if quarter_turn(glyph) == 0 and glyph.role is not Role.TYPED
    )
    struck: set[Glyph] = set()
    in_doubt = False
    for paint in paints:
        box = paint.box
        if not is_rule(paint) or box.width <= box.height or alike(paint.colour, WHITE):
            continue
        height = box.centre[1]
        near = [glyph for y in range(round(height) - 4, round(height) + 14) for glyph in lines.get(y, ())]
        effort.spend(1 + len(near) // 10)
        along = [glyph for glyph in near if box.left <= glyph.x + glyph.width / 2 <= box.right]
        crossed = [glyph for glyph in along if 0.17 < (glyph.y - height) / glyph.size < 0.55]
        if not crossed:
            continue
        size = max(glyph.size for glyph in crossed)
        underlined = any(
            glyph.size > 1.15 * size and -0.3 < (glyph.y - height) / glyph.size < 0.1 for glyph in along
        )
        is_too_short = box.width < 0.6 * min(glyph.width for glyph in crossed)
        if underlined or is_too_short:
            continue
        span = max(glyph.right for glyph in crossed) - min(glyph.x for glyph in crossed)
        runs_far_beyond = box.width - span > max(4 * size, span / 3)
        if runs_far_beyond:
            in_doubt = True
        else:
            struck.update(crossed)
            scripts = (glyph for glyph in along if glyph.size < 0.85 * size)
            struck.update(glyph for glyph in scripts if abs(glyph.y - height) < 0.6 * size)
    return struck, in_doubt
