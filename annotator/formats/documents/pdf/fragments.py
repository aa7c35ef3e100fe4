"""Glyphs joined into fragments: stretches of a line with no wide gap in them."""

import re
import statistics
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from annotator.formats.documents import typography
from annotator.formats.documents.pdf.marks import Box, Effort, Glyph, Role

# In ems.
_WORD_GAP = 0.14
WIDE_GAP = 0.8

_BAND = 12
_ACCENTS = {
    **dict(
        zip(
            "`´ˆ^˜~¯˘˙¨˚˝ˇ",
            "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c",
            strict=True,
        )
    ),
    "¸": "\u0327",
    "˛": "\u0328",
}
_MARKER = re.compile(r"\(?(?:\d{1,2}|[a-zA-Z]|[ivx]{2,4})[.)]|[-–*o•◦·▪▫■□●○‣►▸➢➤✓☐☒☑]")


@dataclass(slots=True, eq=False)
class Fragment:
    text: str
    left: float
    right: float
    y: float
    size: float
    order: int
    first_word: float
    """Its width, which tells whether it would have fitted on the line above."""
    role: Role
    bold: bool
    spaces_before: int = 0

    @property
    def top(self) -> float:
        return self.y - 0.8 * self.size

    @property
    def bottom(self) -> float:
        return self.y + 0.2 * self.size


def rows_of(fragments: Iterable[Fragment]) -> list[list[Fragment]]:
    """Those that share a baseline, from left to right."""
    rows: list[list[Fragment]] = []
    for fragment in sorted(fragments, key=lambda fragment: fragment.y):
        if rows and fragment.y - rows[-1][0].y < 0.45 * min(fragment.size, rows[-1][0].size):
            rows[-1].append(fragment)
        else:
            rows.append([fragment])
    return [sorted(row, key=lambda fragment: fragment.left) for row in rows]


def merged(row: list[Fragment]) -> Fragment:
    first, main = row[0], max(row, key=lambda fragment: len(fragment.text))
    text = " ".join(fragment.text for fragment in row if fragment.text)
    right = max(fragment.right for fragment in row)
    order = min(fragment.order for fragment in row)
    return Fragment(text, first.left, right, main.y, main.size, order, first.first_word, main.role, main.bold)


def fragments_of(glyphs: list[Glyph], rules: list[Box], effort: Effort) -> list[Fragment]:
    uprights = [rule for rule in rules if rule.height > max(rule.width, 8)]
    lines = _lines(_runs(_overprinted(glyphs, effort)), uprights, effort)
    found: list[Fragment] = []
    pieces = [_fragment(line) for line in lines]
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


def _overprinted(glyphs: list[Glyph], effort: Effort) -> list[Glyph]:
    """Settles what is drawn in one place: a letter again for bold, its accent, or a blank to write on."""
    cells: dict[tuple[float, float], list[Glyph]] = defaultdict(list)

    def near(glyph: Glyph, reach: float) -> list[Glyph]:
        columns = {(glyph.x + step) // _BAND for step in (-reach, 0, reach)}
        rows = {(glyph.y + step) // _BAND for step in (-reach, 0, reach)}
        found = [other for column in columns for row in rows for other in cells.get((column, row), ())]
        effort.spend(len(found) // 10)
        return found

    kept = []
    for glyph in glyphs:
        reach = min(0.12 * glyph.size, 0.45 * glyph.width) + 0.01
        for other in near(glyph, reach):
            if (
                other.text == glyph.text
                and abs(other.x - glyph.x) < reach
                and abs(other.y - glyph.y) < 0.12 * glyph.size
            ):
                break
        else:
            cells[glyph.x // _BAND, glyph.y // _BAND].append(glyph)
            kept.append(glyph)

    absorbed = set()

    for glyph in kept:
        is_combining = len(glyph.text) == 1 and unicodedata.combining(glyph.text)
        if glyph.text in _ACCENTS or is_combining:
            bases = [
                other for other in near(glyph, _BAND) if other.text.isalpha() and other.text not in _ACCENTS
            ]
            if base := _base(glyph, bases):
                letter = base.text.replace("ı", "i") + _ACCENTS.get(glyph.text, glyph.text)
                base.text = unicodedata.normalize("NFC", letter)
                base.spaces_before += glyph.spaces_before if glyph.order < base.order else 0
                absorbed.add(glyph)

    return [glyph for glyph in _without_filled_blanks(kept, effort) if glyph not in absorbed]


def _base(accent: Glyph, letters: list[Glyph]) -> Glyph | None:
    middle = accent.x + accent.width / 2 if accent.width else accent.x - 0.1 * accent.size
    for letter in letters:
        if letter.x <= middle <= letter.right and abs(letter.y - accent.y) < 0.45 * letter.size:
            return letter
    return None


def _without_filled_blanks(glyphs: list[Glyph], effort: Effort) -> list[Glyph]:
    """A row of underscores or dots goes if anything is written on it."""
    filled = set()
    for sign, group in groupby(glyphs, key=lambda glyph: (glyph.text, round(glyph.y))):
        blank = list(group)
        if sign[0] in ("_", ".", "…") and len(blank) > 3:
            effort.spend(len(glyphs) // 10)
            first = blank[0]
            box = Box(first.x, first.y - first.size, blank[-1].right, first.y + 0.1 * first.size)
            if any(glyph.text not in ("", first.text) and box.holds(glyph.centre) for glyph in glyphs):
                filled.update(blank)
    return [glyph for glyph in glyphs if glyph not in filled]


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
            if not _is_script(first, line.base):
                line.base = first
        else:
            lines.append(line := _Line(run, run[-1].right, first))
        bands[line.base.y // _BAND][line] = None
    return [line.glyphs for line in lines]


def _is_script(glyph: Glyph, base: Glyph) -> bool:
    offset = abs(glyph.y - base.y) / max(base.size, 1)
    return offset > (0.12 if glyph.size < 0.9 * base.size else 0.24) and glyph.size <= 1.05 * base.size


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
    return gap < 1 or not any(
        x <= rule.right and rule.left <= glyph.x and rule.top < y < rule.bottom for rule in uprights
    )


def _tracking(glyphs: list[Glyph]) -> float:
    """The room that is put between all letters, as in a spaced-out heading."""
    gaps = [b.x - a.right for a, b in pairwise(glyphs) if not b.spaces_before and (a.text + b.text).isalpha()]
    return max(0, statistics.median_low(gaps)) if len(gaps) > 2 else 0


def _fragment(glyphs: list[Glyph]) -> Fragment:
    shown = [glyph for glyph in glyphs if glyph.text] or glyphs
    size = statistics.median_high(glyph.size for glyph in shown)
    full_size = [glyph for glyph in shown if glyph.size >= size]
    base = full_size[0]
    parts: list[tuple[bool, str]] = []
    word_ends = []
    before, spaced = None, False
    for _, group in groupby(glyphs, key=lambda glyph: (glyph.font, round(glyph.size))):
        stretch = list(group)
        tracking = _tracking(stretch)
        for glyph in stretch:
            if before and _parts_words(before, glyph, tracking):
                word_ends.append(before.right)
                spaced = True
            before = glyph
            if not glyph.text:
                continue
            # Taking out "no" from "is no." must not leave a space before the stop.
            if spaced and not (
                glyph.text in ".,;" and not glyph.spaces_before and _follows_gap(glyph, glyphs)
            ):
                parts.append((False, " "))
            spaced = False
            is_script = _is_script(glyph, base)
            parts.append((is_script and glyph.y < base.y, glyph.text))
            base = base if is_script else glyph

    text = ""
    for is_raised, pieces in groupby(parts, key=lambda part: part[0]):
        piece = "".join(letters for _, letters in pieces)
        text += typography.raised(piece) if is_raised else piece
    left, right = glyphs[0].x, max(glyph.right for glyph in glyphs)
    first_word = (word_ends[0] if word_ends else right) - left
    bold = all("bold" in glyph.font.lower() for glyph in full_size)
    y = statistics.median_low(glyph.y for glyph in full_size)
    order = min(glyph.order for glyph in glyphs)
    return Fragment(
        text.strip(), left, right, y, size, order, first_word, shown[-1].role, bold, glyphs[0].spaces_before
    )


def _follows_gap(glyph: Glyph, glyphs: list[Glyph]) -> bool:
    return not glyphs[glyphs.index(glyph) - 1].text


def _parts_words(before: Glyph, glyph: Glyph, tracking: float) -> bool:
    if Role.TYPED in (before.role, glyph.role):
        return glyph.text not in (".", ",", ";")
    gap = (glyph.x - before.right) / max(before.size, glyph.size, 1)
    if glyph.spaces_before and gap > 0.04:
        return True
    overlaps = gap < -0.6 and bool(before.text)
    return overlaps or gap > _WORD_GAP + tracking / max(glyph.size, 1)
