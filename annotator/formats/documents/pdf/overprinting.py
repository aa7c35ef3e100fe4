"""Glyphs that are drawn in one place: a letter again for bold, its accent, or a blank to write on."""

import unicodedata
from collections import defaultdict
from itertools import groupby

from annotator.formats.documents.pdf.sheet import Box, Effort, Glyph

_CELL = 12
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


def settled(glyphs: list[Glyph], effort: Effort) -> list[Glyph]:
    cells: dict[tuple[float, float], list[Glyph]] = defaultdict(list)

    def near(glyph: Glyph, reach: float) -> list[Glyph]:
        columns = {(glyph.x + step) // _CELL for step in (-reach, 0, reach)}
        rows = {(glyph.y + step) // _CELL for step in (-reach, 0, reach)}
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
            cells[glyph.x // _CELL, glyph.y // _CELL].append(glyph)
            kept.append(glyph)

    absorbed = set()

    for glyph in kept:
        is_combining = len(glyph.text) == 1 and unicodedata.combining(glyph.text)
        if glyph.text in _ACCENTS or is_combining:
            bases = [
                other for other in near(glyph, _CELL) if other.text.isalpha() and other.text not in _ACCENTS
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
