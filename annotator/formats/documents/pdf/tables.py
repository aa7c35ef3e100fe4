"""The rows and columns of a region that is read across."""

from bisect import bisect
from itertools import pairwise

from annotator.formats.documents import cues
from annotator.formats.documents.pdf.fragments import WIDE_GAP, Fragment, merged, rows_of
from annotator.formats.documents.pdf.paragraphs import has_no_room, wraps
from annotator.formats.documents.pdf.regions import Gap, Strip, flat, gaps_in, is_ruled, is_set_off, strips_of
from annotator.formats.documents.pdf.sheet import Box, Role

Band = list[Fragment]
"""A slice across a region, holding one row or several."""

_LABELS = 0
"""The column that names the rows."""
_ROW_GAP = 1.7
"""In ems. The lines of one cell stand closer."""


def _wide_gaps(fragments: list[Fragment], rules: list[Box]) -> list[Gap]:
    narrowest = 0.9 * WIDE_GAP * fragments[0].size
    return [gap for gap in gaps_in(fragments) if gap.width >= narrowest or is_ruled(gap, fragments, rules)]


def gutters_of(fragments: list[Fragment], rules: list[Box]) -> list[float]:
    return [gap.middle for gap in _wide_gaps(fragments, rules)]


def cells_of(fragments: list[Fragment], gutters: list[float]) -> list[list[Fragment]]:
    cells: list[list[Fragment]] = [[] for _ in range(len(gutters) + 1)]
    for fragment in fragments:
        cells[bisect(gutters, fragment.left)].append(fragment)
    return cells


def lines_of(fragments: list[Fragment]) -> list[Fragment]:
    return [merged(row) for row in rows_of(fragments)]


def ruled_bands(fragments: list[Fragment], gutter: float, rules: list[Box]) -> list[Band]:
    across = [rule for rule in rules if rule.width > 3 * rule.height + 8]
    heights = sorted(rule.top for rule in across if rule.left - 2 <= gutter <= rule.right + 2)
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
    """`cells` are a strip's lines by column, and `latest` the last lines of the row so far.

    `is_row` says that rules or the order of drawing make the band likely to be a single row.
    """
    pairs = {at: (latest[at], lines[0]) for at, lines in cells.items() if at in latest}
    wrapping = {at for at, (above, below) in pairs.items() if wraps(above, below, margins[at])}
    if _LABELS not in pairs:
        # Beside a label that spans several rows, each of them fills several columns.
        if wrapping or is_row:
            return False
        follows_gap = any(_step(above, below) > _ROW_GAP for above, below in pairs.values())
        return len(pairs) > 1 or (_LABELS in cells and follows_gap)

    above, below = pairs[_LABELS]
    if above.text.endswith(":") or Role.TYPED in (above.role, below.role) or _step(above, below) > _ROW_GAP:
        return True
    ends_header = below.text.endswith(":") or not cues.section_kind(above.text)
    if ends_header and cues.section_kind(f"{above.text} {below.text}"):
        return False
    if cues.section_kind(below.text) and not below.text.endswith(":"):
        return True
    value_wraps = any(at != _LABELS and len(latest[at].text.split()) > 2 for at in wrapping)
    if value_wraps:
        return False
    if cues.section_kind(above.text) and cues.section_kind(below.text):
        return True
    if len(pairs) == 1:
        is_close = is_row and _step(above, below) < 1.35 and has_no_room(above, below, margins[_LABELS])
        return not (_LABELS in wrapping or is_close)
    label_wraps = _LABELS in wrapping and above.text[:1].isupper()
    return not (label_wraps and (is_row or below.text.endswith(":")))


def _step(above: Fragment, below: Fragment) -> float:
    return (below.y - above.y) / max(below.size, 1)


def first_table(strips: list[Strip], rules: list[Box]) -> int:
    """How many strips share their columns. Tables that follow each other may have one gutter in common."""
    breaks = [at for at in range(1, len(strips)) if is_set_off(strips[at - 1], strips[at])]
    for start, end in pairwise([*breaks, len(strips)]):
        above, below = flat(strips[:start]), flat(strips[start:end])
        shared = gutters_of(above + below, rules)
        for left, right in _wide_gaps(above, rules) + _wide_gaps(below, rules):
            if not any(left <= gutter <= right for gutter in shared):
                return start
    return len(strips)
