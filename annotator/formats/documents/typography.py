"""Plain text for what every kind of document can show: raised figures, symbol fonts and tables."""

from collections.abc import Sequence

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_SYMBOL_FONT = {0xB1: "±", 0xB4: "×", 0xB0: "°", 0xA3: "≤", 0xB3: "≥", 0x6D: "µ", 0xB7: "•"}


def raised(text: str) -> str:
    return text.translate(_SUPERSCRIPTS)


def is_symbol_font(font: str) -> bool:
    return font.lower() == "symbol"


def symbol(font: str, code: int) -> str:
    """What a symbol font shows for a byte, or for its copy at U+F000."""
    return _SYMBOL_FONT.get(code & 0xFF, "\ufffd")


def table_text(rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(_table_row([cell.strip() for cell in row if cell.strip()]) for row in rows)


def _table_row(cells: list[str]) -> str:
    """Two cells are a label and its text."""
    if len(cells) == 2 and len(cells[0]) <= 40:
        return f"{cells[0].rstrip(': ')}: {cells[1]}"
    return "\t".join(cells)
