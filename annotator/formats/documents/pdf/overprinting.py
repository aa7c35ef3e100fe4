"""Glyphs that are drawn in one place: a letter again for bold, its accent, or a blank to write on."""

import unicodedata
from collections import defaultdict
from itertools import groupby, product

from annotator.formats.documents.pdf.sheet import Box, Effort, Glyph

_CELL = 12
_ACCENTS = {
    "`": "\u0300",
    "´": "\u0301",
    "ˆ": "\u0302",
    "^": "\u0302",
    "˜": "\u0303",
    "~": "\u0303",
    "¯": "\u0304",
    "˘": "\u0306",
    "˙": "\u0307",
    "¨": "\u0308",
    "˚": "\u030a",
    "˝": "\u030b",
    "ˇ": "\u030c",
    "¸": "\u0327",
    "˛": "\u0328",
}


class _GlyphsByPlace:
    def __init__(self, effort: Effort) -> None:
        self._effort = effort
        self._cells: dict[tuple[float, float], list[Glyph]] = defaultdict(list)

    def add(self, glyph: Glyph) -> None:
        self._cells[glyph.x // _CELL, glyph.y // _CELL].append(glyph)

    def near(self, glyph: Glyph, reach: float) -> list[Glyph]:
        columns = {(glyph.x + step) // _CELL for step in (-reach, 0, reach)}
        rows = {(glyph.y + step) // _CELL for step in (-reach, 0, reach)}
        found: list[Glyph] = []
        for cell in product(columns, rows):
            found += self._cells.get(cell, ())
        self._effort.spend(len(found) // 10)
        return found


def settled(glyphs: list[Glyph], effort: Effort) -> list[Glyph]:
    places = _GlyphsByPlace(effort)
    kept = []
    for glyph in glyphs:
        if not _is_drawn_again(glyph, places):
            places.add(glyph)
            kept.append(glyph)
    accents = _put_accents_on_letters(kept, places)
    return [glyph for glyph in _without_filled_blanks(kept, effort) if glyph not in accents]


def _is_drawn_again(glyph: Glyph, places: _GlyphsByPlace) -> bool:
    down = 0.12 * glyph.size
    across = min(down, 0.45 * glyph.width) + 0.01
    for other in places.near(glyph, across):
        if other.text == glyph.text and abs(other.x - glyph.x) < across and abs(other.y - glyph.y) < down:
            return True
    return False


def _put_accents_on_letters(glyphs: list[Glyph], places: _GlyphsByPlace) -> set[Glyph]:
    """Returns the accents that have become part of a letter."""
    absorbed = set()
    for glyph in glyphs:
        is_combining = len(glyph.text) == 1 and unicodedata.combining(glyph.text)
        if glyph.text not in _ACCENTS and not is_combining:
            continue
        near = places.near(glyph, _CELL)
        letters = [other for other in near if other.text.isalpha() and other.text not in _ACCENTS]
        if base := _base(glyph, letters):
            letter = base.text.replace("ı", "i") + _ACCENTS.get(glyph.text, glyph.text)
            base.text = unicodedata.normalize("NFC", letter)
            if glyph.order < base.order:
                base.spaces_before += glyph.spaces_before
            absorbed.add(glyph)
    return absorbed


def _base(accent: Glyph, letters: list[Glyph]) -> Glyph | None:
    middle = accent.x + accent.width / 2 if accent.width else accent.x - 0.1 * accent.size
    for letter in letters:
        if letter.x <= middle <= letter.right and abs(letter.y - accent.y) < 0.45 * letter.size:
            return letter
    return None


def _without_filled_blanks(glyphs: list[Glyph], effort: Effort) -> list[Glyph]:
    """A row of underscores or dots goes if anything is written on it."""
    filled = set()
    for (sign, _), group in groupby(glyphs, key=lambda glyph: (glyph.text, round(glyph.y))):
        blank = list(group)
        if sign in ("_", ".", "…") and len(blank) > 3:
            effort.spend(len(glyphs) // 10)
            first = blank[0]
            box = Box(first.x, first.y - first.size, blank[-1].right, first.y + 0.1 * first.size)
            if any(glyph.text not in ("", first.text) and box.holds(glyph.centre) for glyph in glyphs):
                filled.update(blank)
    return [glyph for glyph in glyphs if glyph not in filled]
