"""Plain text for what every kind of document can show: raised figures, symbol fonts and tables."""

import re

from annotator.formats.documents.grids import Cell, is_run_in_header, table_text
from annotator.formats.documents.symbol_fonts import in_font, is_symbol_font, symbol

__all__ = [
    "Cell",
    "in_font",
    "is_run_in_header",
    "is_symbol_font",
    "raised",
    "symbol",
    "table_text",
    "tick_box",
]

_SUPERSCRIPTS = str.maketrans("0123456789+-−–‑=()mn", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁻⁼⁽⁾ᵐⁿ")
_FORMULA = re.compile(r"[\s\d+\-−–‑=().,]*+[mn]?\s*")
_NUMBER = re.compile(r"(?:(?<!\w)[+\-−–‑])?\d+")
_ORDINALS = {"o": "º", "a": "ª"}


def raised(text: str) -> str:
    """A whole superscript. Words, as the ending of "1st", stay as they are, and so should subscripts."""
    if _FORMULA.fullmatch(text):
        return text.translate(_SUPERSCRIPTS)
    if (letter := text.strip()) in _ORDINALS:
        return text.replace(letter, _ORDINALS[letter])
    return _NUMBER.sub(lambda number: number[0].translate(_SUPERSCRIPTS), text)


def tick_box(ticked: bool) -> str:
    return "☒" if ticked else "☐"
