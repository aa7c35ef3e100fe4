"""What each code of a font shows, and how wide it is."""

import re
import statistics
import unicodedata
from collections.abc import Mapping
from typing import Any, NamedTuple

from pdfminer.encodingdb import name2unicode
from pdfminer.fontmetrics import FONT_METRICS
from pdfminer.pdffont import PDFFont, PDFUnicodeNotDefined
from pdfminer.pdftypes import resolve1

from annotator.formats.documents import typography
from annotator.formats.documents.pdf.objects import entries, items, name, number, numbers
from annotator.formats.documents.symbol_fonts import UNKNOWN

_LIGATURE = re.compile("[\ufb00-\ufb06]")
_UNREADABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\uf8ff\ufffe\uffff\U000f0000-\U0010ffff]")
_WITHOUT_SHAPE = re.compile("[\xad\u200b-\u200f\u202a-\u202e\u2060\ufeff\ufe0e\ufe0f]")
_USUAL_WIDTH = 556
"""In thousandths of the size."""
_SOFT_HYPHEN = "\xad"
# LibreOffice draws the Symbol font's signs with OpenSymbol, which has none of these, and states the key pressed.
_KEY_FOR_SYMBOL = re.compile("[A-Za-z£³´¹»]")


class Letter(NamedTuple):
    text: str
    width: float
    """As a share of the font's size."""


def legible(text: str, font: str = "") -> str:
    text = typography.in_font(font, _WITHOUT_SHAPE.sub("", text))
    text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return _UNREADABLE.sub(UNKNOWN, text)


class Font:
    """pdfminer reads a code that it cannot place as if the font were an ordinary one, which gives wrong letters."""

    def __init__(self, parsed: PDFFont, spec: Mapping[str, Any]) -> None:
        self.parsed = parsed
        self.name = name(spec.get("BaseFont"))
        self._letters: dict[int, Letter] = {}
        self._names = _differences(spec)
        self._is_symbolic = typography.is_symbol_font(self.name)

        first = int(number(spec.get("FirstChar")))
        matrix = numbers(spec.get("FontMatrix"))
        scale = matrix[0] if matrix else 0.001
        self._widths = {first + at: width * scale for at, width in enumerate(numbers(spec.get("Widths")))}
        self.height = 1.0
        """Of its letters, as a share of its size. A font of bitmaps may have any."""
        if matrix and any(self._widths.values()):
            guessed = 2 * statistics.median(abs(width) for width in self._widths.values() if width)
            self.height = 1.0 if 0.4 < guessed < 2.5 else guessed

        # A subset whose letters are numbered as they were first used, from 0 or 1.
        embedded = not {"FontFile2", "FontFile3"}.isdisjoint(entries(spec.get("FontDescriptor")))
        renumbered = embedded and first < 32 and len(self._widths) < 200
        self._has_own_codes = renumbered and "Encoding" not in spec

    def letter(self, code: int) -> Letter:
        if code not in self._letters:
            text = self._text(code)
            width = self._width(code, text)
            text = legible(text.replace(_SOFT_HYPHEN, "-") if width else text)
            self._letters[code] = Letter(text, width)
        return self._letters[code]

    def _text(self, code: int) -> str:
        stated = self._stated(code)
        if self._is_symbolic:
            return self._sign(code, stated)
        if self.name.endswith("OpenSymbol") and _KEY_FOR_SYMBOL.fullmatch(stated):
            return typography.symbol("Symbol", ord(stated))
        if stated:
            return " " if stated.isspace() else stated
        if self.parsed.is_multibyte() or self._has_own_codes:
            return UNKNOWN
        if code in self._names:
            # TeX names a bitmap after its code.
            is_numbered = self._names[code] == f"a{code}" and 32 <= code < 127
            return chr(code) if is_numbered else _named(self._names[code]) or UNKNOWN
        if code in b"\t\n\r":
            return " "
        if code == ord(_SOFT_HYPHEN):
            return "-"
        try:
            return self.parsed.to_unichr(code)
        except PDFUnicodeNotDefined:
            return UNKNOWN

    def _stated(self, code: int) -> str:
        meanings = getattr(self.parsed, "unicode_map", None)
        try:
            return meanings.get_unichr(code) if meanings else ""
        except KeyError:
            return ""

    def _sign(self, code: int, stated: str) -> str:
        """Many writers state the key that was pressed, such as "m" for the Symbol font's "µ"."""
        is_key = len(stated) == 1 and (stated.isascii() or ord(stated) == code or stated >= "\uf000")
        if is_key:
            return typography.symbol(self.name, ord(stated))
        if known := stated or _named(self._names.get(code, "")):
            return known.replace("\u03bc", "µ")
        if self.parsed.is_multibyte() or self._has_own_codes:
            return UNKNOWN
        return typography.symbol(self.name, code)

    def _width(self, code: int, text: str) -> float:
        if code in self._widths:
            return self._widths[code]
        if self.parsed.is_multibyte():
            return number(self.parsed.widths.get(code), number(self.parsed.default_width)) / 1000
        _, standard = FONT_METRICS.get(self.name, FONT_METRICS["Helvetica"])
        if self.name == "ZapfDingbats":
            text = chr(code)
        plain = unicodedata.normalize("NFKD", text)[:1]
        return standard.get(text, standard.get(plain, _USUAL_WIDTH)) / 1000


def _differences(spec: Mapping[str, Any]) -> dict[int, str]:
    names = {}
    code = 0
    for item in map(resolve1, items(entries(spec.get("Encoding")).get("Differences"))):
        if isinstance(item, int):
            code = item
        else:
            names[code] = name(item)
            code += 1
    return names


def _named(glyph: str) -> str:
    try:
        return name2unicode(glyph) if glyph else ""
    except (KeyError, ValueError):
        return ""
