"""The rows and columns of a region that is read across."""

from bisect import bisect
from itertools import pairwise

from annotator.formats.documents.pdf import wording
from annotator.formats.documents.pdf.fragments import WIDE_GAP, Fragment, merged, rows_of
from annotator.formats.documents.pdf.marks import Box, Role
from annotator.formats.documents.pdf.paragraphs import has_no_room, runs_on
from annotator.formats.documents.pdf.regions import flat, gaps_in, is_ruled, strips_of
from classifier.text.lines import is_finished

Band = list[Fragment]
"""A slice across a region, holding one row or several."""


def gutters_of(fragments: list[Fragment], rules: list[Box]) -> list[float]:
    first = fragments[0]
    return [
        (gap[0] + gap[1]) / 2
        for gap in gaps_in(fragments)
        if gap[1] - gap[0] >= 0.9 * WIDE_GAP * first.size or is_ruled(gap, first.y - 0.3 * first.size, rules)
    ]


def cells_of(fragments: list[Fragment], gutters: list[float]) -> list[list[Fragment]]:
    cells: list[list[Fragment]] = [[] for _ in range(len(gutters) + 1)]
    for fragment in fragments:
        cells[bisect(gutters, fragment.left)].append(fragment)
    return cells


def lines_of(fragments: list[Fragment]) -> list[Fragment]:
    return [merged(row) for row in rows_of(fragments)]


def ruled_bands(fragments: list[Fragment], gutter: float, rules: list[Box]) -> list[Band]:
    # The rules of neighbouring cells may end at the gutter, so one on each side of it will do.
    across = [rule for rule in rules if rule.width > 3 * rule.height + 8]
    from_left = {round(rule.top) for rule in across if rule.left < gutter and rule.right > gutter - 40}
    heights = sorted(
        r.top for r in across if r.right > gutter and r.left < gutter + 40 and round(r.top) in from_left
    )
    reaching = [rule.top for rule in across if rule.left - 2 <= gutter <= rule.right + 2]
    heights = sorted(set(heights).intersection(reaching))
    bands: dict[int, Band] = {}
    for fragment in sorted(fragments, key=lambda fragment: fragment.y):
        bands.setdefault(bisect(heights, fragment.y - 0.3 * fragment.size), []).append(fragment)
    return list(bands.values())


def drawn_bands(fragments: list[Fragment], gutters: list[float]) -> list[Band]:
    """The rows, if the writer drew them cell by cell; otherwise everything as one band.

    Where no rules are drawn, nothing else tells which lines belong to a label that is centred beside them.
    """
    ordered = sorted(fragments, key=lambda fragment: fragment.order)
    bands = [[ordered[0]]]
    for before, fragment in pairwise(ordered):
        if bisect(gutters, fragment.left) < bisect(gutters, before.left):
            bands.append([])
        bands[-1].append(fragment)
    descends = all(max(f.y for f in above) < min(f.y for f in below) for above, below in pairwise(bands))
    by_cell = any(_goes_back_up(band) for band in bands)
    return bands if descends and by_cell else [fragments]


def _goes_back_up(band: Band) -> bool:
    return any(after.y < before.y - 0.3 * before.size for before, after in pairwise(band))


def rows_in(bands: list[Band], gutters: list[float]) -> list[Band]:
    everything = flat(bands)
    margins = [max((f.right for f in cell), default=0) for cell in cells_of(everything, gutters)]
    return [row for band in bands for row in _split(band, gutters, margins, is_row=len(bands) > 2)]


def _split(band: Band, gutters: list[float], margins: list[float], is_row: bool) -> list[Band]:
    """A row opens where the first column has something new to say."""
    rows: list[Band] = []
    latest: dict[int, Fragment] = {}
    for strip in strips_of(band):
        cells = {at: lines_of(cell) for at, cell in enumerate(cells_of(strip, gutters)) if cell}
        if not rows or _opens_row(cells, latest, margins, is_row):
            rows.append([])
            latest = {}
        rows[-1] += strip
        latest |= {at: lines[-1] for at, lines in cells.items()}
    return rows


def _opens_row(
    cells: dict[int, list[Fragment]], latest: dict[int, Fragment], margins: list[float], is_row: bool
) -> bool:
    pairs = {at: (latest[at], lines[0]) for at, lines in cells.items() if at in latest}
    goes_on = {
        at: runs_on(above, below)
        and has_no_room(above, below, margins[at])
        and below.y - above.y < 2 * below.size
        for at, (above, below) in pairs.items()
    }
    if 0 not in cells:
        # Under a label that spans several rows, each of them fills several columns.
        return len(pairs) > 1 and not any(goes_on.values()) and not is_row
    if 0 not in latest:
        return len(pairs) > 1 or (
            bool(pairs) and not is_row and not any(goes_on.values()) and _is_far(*next(iter(pairs.values())))
        )
    above, below = pairs[0]
    if above.text.endswith(":") or Role.TYPED in (above.role, below.role) or _is_far(above, below):
        return True
    if wording.section_kind(below.text) and not wording.section_kind(f"{above.text} {below.text}"):
        return True
    beside = [at for at in pairs if at]
    if any(goes_on[at] and len(latest[at].text.split()) > 2 for at in beside):
        return False
    if not beside:
        is_heading = len(latest) == 1 and not goes_on[0]
        return not is_row and (
            is_heading or not (goes_on[0] or wording.section_kind(f"{above.text} {below.text}"))
        )
    is_one_header = bool(wording.section_kind(f"{above.text} {below.text}")) and not wording.section_kind(
        above.text
    )
    two_line_label = is_one_header or (
        goes_on[0] and above.text[:1].isupper() and not is_finished(above.text)
    )
    return not (two_line_label and (is_row or is_one_header or below.text.endswith(":")))


def _is_far(above: Fragment, below: Fragment) -> bool:
    return below.y - above.y > 1.7 * below.size
