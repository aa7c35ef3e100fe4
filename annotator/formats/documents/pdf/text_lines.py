"""Finding which glyphs stand together in a line."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from annotator.formats.documents.pdf.fragments import WIDE_GAP, Fragment, is_script, merged, rows_of, spelled
from annotator.formats.documents.pdf.overprinting import settled
from annotator.formats.documents.pdf.sheet import Box, Effort, Glyph, Role

_BAND = 12
# In ems, by the count of spaces. Typists leave two after a stop, which is wide in a typewriter's font.
_WIDEST_TYPED_GAPS = {1: 1.1, 2: 1.3}
_MARKER = re.compile(r"\(?(?:\d{1,2}|[a-zA-Z]|[ivx]{2,4})[.)]|[-–*o•◦·▪▫■□●○‣►▸➢➤✓☐☒☑]")


def cell_edges(glyphs: list[Glyph]) -> list[Box]:
    """Rules that are not drawn: cells may stand a mere space apart, but they start in line with each other."""
    if sum(glyph.spaces_before for glyph in glyphs) < len(glyphs) / 30:
        return []  # each word is put in its place, as a cell's text would be
    starts: Counter[float] = Counter()
    openers = []
    for before, glyph in pairwise(glyphs):
        gap = (glyph.x - before.right) / max(glyph.size, 1)
        is_unspaced = gap > 0.2 and not glyph.spaces_before
        if abs(glyph.y - before.y) > 0.65 * glyph.size or abs(gap) > 2 or is_unspaced:
            starts[round(glyph.x, 1)] += 1
            openers.append(glyph)
    aligned = [glyph for glyph in openers if starts[round(glyph.x, 1)] > 1]
    return [Box(glyph.x - 1, glyph.y - max(9, glyph.size), glyph.x - 0.9, glyph.y) for glyph in aligned]


def fragments_of(glyphs: list[Glyph], rules: list[Box], effort: Effort) -> list[Fragment]:
    uprights = [rule for rule in rules if rule.height > max(rule.width, 8)]
    lines = _lines(_runs(settled(glyphs, effort)), uprights, effort)
    found: list[Fragment] = []
    pieces = [spelled(line) for line in lines]
    columns = {(round(piece.left), round(piece.right)) for piece in pieces if piece.text.count(" ") > 1}
    for row in rows_of(pieces):
        found += _with_markers_attached(_unstretched(row, columns))
    return found


def _with_markers_attached(row: Iterator[Fragment]) -> list[Fragment]:
    """Joins a bullet or a number to its item."""
    found: list[Fragment] = []
    for fragment in row:
        if found and _is_marker_of(found[-1], fragment, opens_row=len(found) == 1):
            found[-1] = merged([found[-1], fragment])
        else:
            found.append(fragment)
    return found


def _unstretched(row: list[Fragment], columns: set[tuple[int, int]]) -> Iterator[Fragment]:
    """Puts together the words of a justified line, whose gaps are all alike and may be wide.

    `columns` holds the left and right edges of the page's whole lines.
    """
    start = 0
    while start < len(row):
        end = start + 1
        gaps: list[float] = []
        while end < len(row) and _is_next_word(row[end - 1], row[end]):
            gap = (row[end].left - row[end - 1].right) / max(1, row[end].spaces_before)
            if gaps and abs(gap - gaps[0]) > 0.08 * row[end].size:
                break
            gaps.append(gap)
            end += 1
        words = row[start:end]
        left, right = round(words[0].left), round(words[-1].right)
        fills_column = any((left, right + off) in columns for off in (-1, 0, 1))
        in_small_letters = sum(word.text[:1].islower() for word in words[1:]) > 1
        if not (fills_column or in_small_letters) or Role.TYPED in (word.role for word in words):
            words = words[:1]
        yield merged(words)
        start += len(words)


def _is_next_word(word: Fragment, following: Fragment) -> bool:
    drawn_next = 0 < following.order - word.order <= len(word.text) + 2
    return drawn_next and following.spaces_before < 3 and " " not in word.text + following.text


def _is_marker_of(marker: Fragment, item: Fragment, opens_row: bool) -> bool:
    widest_gap = 4 if opens_row else 1.6
    return bool(_MARKER.fullmatch(marker.text)) and item.left - marker.right < widest_gap * item.size


def _runs(glyphs: list[Glyph]) -> list[list[Glyph]]:
    """Glyphs drawn one after another with no gap. Texts that overlap are so not shuffled together."""
    runs: list[list[Glyph]] = []
    for glyph in glyphs:
        if runs and _touches(runs[-1][-1], glyph):
            runs[-1].append(glyph)
        else:
            runs.append([glyph])
    return runs


def _touches(before: Glyph, glyph: Glyph) -> bool:
    is_level = abs(glyph.y - before.y) < 0.05 * glyph.size
    gap = (glyph.x - before.right) / max(glyph.size, 1)
    return is_level and not glyph.spaces_before and -0.3 < gap < 0.1


@dataclass(slots=True, eq=False)
class _Line:
    glyphs: list[Glyph]
    right: float
    base: Glyph
    """The last that is neither raised nor lowered."""


def _lines(runs: list[list[Glyph]], uprights: list[Box], effort: Effort) -> list[list[Glyph]]:
    lines: list[_Line] = []
    # The lines at each height, in the order in which they came there.
    bands: dict[float, dict[_Line, None]] = defaultdict(dict)
    for run in sorted(runs, key=lambda run: run[0].x):
        first = run[0]
        near = [line for step in (-1, 0, 1) for line in bands[first.y // _BAND + step]]
        effort.spend(1 + (len(near) + len(uprights)) // 10)
        fitting = [line for line in near if _continues(line, first, uprights)]
        if fitting:
            line = min(fitting, key=lambda line: abs(line.base.y - first.y))
            line.glyphs += run
            line.right = max(line.right, run[-1].right)
            if not is_script(first, line.base):
                line.base = first
        else:
            line = _Line(run, run[-1].right, first)
            lines.append(line)
        bands[line.base.y // _BAND][line] = None
    return [line.glyphs for line in lines]


def _continues(line: _Line, glyph: Glyph, uprights: list[Box]) -> bool:
    small, large = sorted((glyph.size, line.base.size))
    gap = glyph.x - line.right
    may_be_script = abs(gap) < 0.35 * large and small > 0.45 * large
    greatest_shift = 0.62 * large if may_be_script else 0.35 * small
    if abs(glyph.y - line.base.y) > greatest_shift:
        return False
    is_drawn_next = glyph.order == line.glyphs[-1].order + 1
    widest = _WIDEST_TYPED_GAPS.get(glyph.spaces_before, WIDE_GAP) if is_drawn_next else WIDE_GAP
    if gap > widest * small:
        return False
    if gap < 1.5:
        return True
    y = glyph.y - 0.3 * glyph.size
    between = (rule for rule in uprights if line.right <= rule.right and rule.left <= glyph.x)
    return not any(rule.top < y < rule.bottom for rule in between)
