"""Fragments: stretches of a line with no wide gap in them, and the words that their glyphs spell."""

import statistics
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby, pairwise, takewhile

from annotator.formats.documents import typography
from annotator.formats.documents.pdf.sheet import Glyph, Role

# In ems.
_WORD_GAP = 0.14
WIDE_GAP = 0.8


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
    first = row[0]
    main = max(row, key=lambda fragment: len(fragment.text))
    return Fragment(
        text=" ".join(fragment.text for fragment in row if fragment.text),
        left=first.left,
        right=max(fragment.right for fragment in row),
        y=main.y,
        size=main.size,
        order=min(fragment.order for fragment in row),
        first_word=first.first_word,
        role=main.role,
        bold=main.bold,
    )


def is_script(glyph: Glyph, base: Glyph) -> bool:
    """Whether it is raised or lowered. A smaller glyph need not be moved as far."""
    offset = abs(glyph.y - base.y) / max(base.size, 1)
    least_offset = 0.12 if glyph.size < 0.9 * base.size else 0.24
    return offset > least_offset and glyph.size <= 1.05 * base.size


def _tracking(glyphs: list[Glyph]) -> float:
    """The room that is put between all letters, as in a spaced-out heading."""
    gaps = [b.x - a.right for a, b in pairwise(glyphs) if not b.spaces_before and (a.text + b.text).isalpha()]
    return max(0, statistics.median_low(gaps)) if len(gaps) > 2 else 0


def spelled(glyphs: list[Glyph]) -> Fragment:
    shown = [glyph for glyph in glyphs if glyph.text] or glyphs
    size = statistics.median_high(glyph.size for glyph in shown)
    full_size = [glyph for glyph in shown if glyph.size >= size]
    text, word_ends = _words(glyphs, base=full_size[0])
    left, right = glyphs[0].x, max(glyph.right for glyph in glyphs)
    first_word_end = word_ends[0] if word_ends else right
    return Fragment(
        text=_with_colon_after_header(text, shown).strip(),
        left=left,
        right=right,
        y=statistics.median_low(glyph.y for glyph in full_size),
        size=size,
        order=min(glyph.order for glyph in glyphs),
        first_word=first_word_end - left,
        role=shown[-1].role,
        bold=all("bold" in glyph.font.lower() for glyph in full_size),
        spaces_before=glyphs[0].spaces_before,
    )


def _words(glyphs: list[Glyph], base: Glyph) -> tuple[str, list[float]]:
    """The text, and where each word but the last ends. `base` is a glyph that stands on the line."""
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
            if spaced and not _is_stop_after_gap(glyph, glyphs):
                parts.append((False, " "))
            spaced = False
            shifted = is_script(glyph, base)
            is_raised = shifted and glyph.y < base.y
            parts.append((is_raised, glyph.text))
            if not shifted:
                base = glyph

    text = ""
    for is_raised, pieces in groupby(parts, key=lambda part: part[0]):
        piece = "".join(letters for _, letters in pieces)
        text += typography.raised(piece) if is_raised else piece
    return text, word_ends


def _with_colon_after_header(text: str, glyphs: list[Glyph]) -> str:
    in_first_font = takewhile(lambda glyph: glyph.font == glyphs[0].font, glyphs)
    lead = "".join(glyph.text for glyph in in_first_font)
    rest = text.removeprefix(lead)
    if text.startswith(lead) and typography.is_run_in_header(lead, rest):
        return f"{lead}: {rest.lstrip()}"
    return text


def _is_stop_after_gap(glyph: Glyph, glyphs: list[Glyph]) -> bool:
    """Taking out "no" from "is no." must not leave a space before the stop."""
    if glyph.text not in ".,;" or glyph.spaces_before:
        return False
    return not glyphs[glyphs.index(glyph) - 1].text


def _parts_words(before: Glyph, glyph: Glyph, tracking: float) -> bool:
    if Role.TYPED in (before.role, glyph.role):
        return glyph.text not in (".", ",", ";")
    gap = (glyph.x - before.right) / max(before.size, glyph.size, 1)
    if glyph.spaces_before and gap > 0.04:
        return True
    overlaps = gap < -0.6 and bool(before.text)
    return overlaps or gap > _WORD_GAP + tracking / max(glyph.size, 1)
