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
        start = len(found)
        for fragment in _unstretched(row, columns):
            before = found[-1] if len(found) > start else None
            if (
                before
                and _MARKER.fullmatch(before.text)
                and _leads(before, fragment, len(found) == start + 1)
            ):
                found[-1] = merged([before, fragment])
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


def _leads(marker: Fragment, text: Fragment, opens_row: bool) -> bool:
    return text.left - marker.right < (4 if opens_row else 1.6) * text.size


def _runs(glyphs: list[Glyph]) -> list[list[Glyph]]:
    """Glyphs drawn one after another with no gap. Texts that overlap are so not shuffled together."""
    runs: list[list[Glyph]] = []
    for glyph in glyphs:
        last = runs[-1][-1] if runs else None
        if (
            last
            and not glyph.spaces_before
            and abs(glyph.y - last.y) < 0.05 * glyph.size
            and -0.3 < (glyph.x - last.right) / max(glyph.size, 1) < 0.1
        ):
            runs[-1].append(glyph)
        else:
            runs.append([glyph])
    return runs


@dataclass(slots=True, eq=False)
class _Line:
    glyphs: list[Glyph]
    right: float
    base: Glyph
    """The last that is neither raised nor lowered."""


def _lines(runs: list[list[Glyph]], uprights: list[Box], effort: Effort) -> list[list[Glyph]]:
    lines: list[_Line] = []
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
            lines.append(line := _Line(run, run[-1].right, first))
        bands[line.base.y // _BAND][line] = None
    return [line.glyphs for line in lines]


def _continues(line: _Line, glyph: Glyph, uprights: list[Box]) -> bool:
    small, large = sorted((glyph.size, line.base.size))
    gap = glyph.x - line.right
    is_close = abs(gap) < 0.35 * large
    if abs(glyph.y - line.base.y) > (0.62 * large if is_close and small > 0.45 * large else 0.35 * small):
        return False
    # Typists leave two spaces after a stop, which is wide in a typewriter's font.
    is_drawn_next = glyph.order == line.glyphs[-1].order + 1
    widest = {1: 1.1, 2: 1.3}.get(glyph.spaces_before, WIDE_GAP) if is_drawn_next else WIDE_GAP
    if gap > widest * small:
        return False
    x, y = line.right, glyph.y - 0.3 * glyph.size
    return gap < 1.5 or not any(
        x <= rule.right and rule.left <= glyph.x and rule.top < y < rule.bottom for rule in uprights
    )
