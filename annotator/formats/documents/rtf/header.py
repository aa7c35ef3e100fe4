"""What an RTF document declares before its text: code page, fonts, colours and styles."""

import codecs
from collections.abc import Iterator
from typing import NamedTuple

from annotator.formats.documents.rtf.groups import Group, Word, decoded
from annotator.formats.documents.typography import is_symbol_font

_CHARACTER_SETS = {"mac": 10000, "pc": 437, "pca": 850}
_FONT_PAGES = {
    0: 1252,
    77: 10000,
    78: 932,
    79: 949,
    80: 936,
    81: 950,
    85: 10006,
    86: 10081,
    88: 10029,
    89: 10007,
    128: 932,
    129: 949,
    130: 1361,
    134: 936,
    136: 950,
    161: 1253,
    162: 1254,
    163: 1258,
    177: 1255,
    178: 1256,
    186: 1257,
    204: 1251,
    222: 874,
    238: 1250,
    254: 437,
    255: 850,
}
_CODECS = {
    0: "cp1252",
    1200: "cp1252",
    20127: "cp1252",
    28591: "cp1252",
    20866: "koi8-r",
    65001: "utf-8",
    10000: "mac-roman",
    10006: "mac-greek",
    10007: "mac-cyrillic",
    10029: "mac-latin2",
    10081: "mac-turkish",
    **{28590 + part: f"iso8859-{part}" for part in (2, 3, 4, 5, 6, 7, 8, 9, 13, 15)},
}
_LONGEST_DESCENT = 20
_STYLED = ("v", "strike", "striked", "super")


class Font(NamedTuple):
    name: str
    codec: str


def _codec(page: int) -> str:
    """In a page that is not known, whatever is not ASCII becomes a sign that could not be read."""
    try:
        return codecs.lookup(_CODECS.get(page, f"cp{page}")).name
    except LookupError:
        return "ascii"


def _entries(table: Group) -> Iterator[tuple[dict[str, int], str]]:
    """Each entry's words and name. It ends at a semicolon, and may or may not have a group of its own."""
    numbers: dict[str, int] = {}
    name = ""
    for item in table.items:
        if isinstance(item, Word):
            numbers[item.name] = item.number or 0
        elif isinstance(item, Group):
            if not item.optional:
                yield from _entries(item)
        else:
            *ended, name = (name[:200] + item).split(";")
            for whole in ended:
                yield numbers, decoded(whole, "cp1252").strip()
                numbers = {}
    if name.strip() and numbers:
        yield numbers, decoded(name, "cp1252").strip()


class Header:
    def __init__(self, document: Group, assumed_codec: str) -> None:
        numbers = document.numbers()
        named = next((page for name, page in _CHARACTER_SETS.items() if name in numbers), 0)
        page = numbers.get("ansicpg") or named
        self.codec = _codec(page) if page else assumed_codec
        self._default_font = numbers.get("deff", 0)
        self._fonts: dict[int, Font] = {}
        self._colours: list[str] = []
        self._styles: dict[tuple[str, int], dict[str, int]] = {}

    def read(self, table: Group) -> None:
        if table.name == "fonttbl":
            entries = _entries(table)
            self._fonts |= {words["f"]: self._font(words, name) for words, name in entries if "f" in words}
        elif table.name == "colortbl":
            self._colours = [_colour(words) for words, _ in _entries(table)]
        else:
            for style in table.groups():
                words = style.numbers()
                kind = "cs" if "cs" in words else "s"
                if "ts" not in words and "ds" not in words:
                    self._styles[kind, words.get(kind, 0)] = words

    def _font(self, words: dict[str, int], name: str) -> Font:
        if is_symbol_font(name):
            return Font(name, "latin-1")
        page = _FONT_PAGES.get(words.get("fcharset", 1)) or words.get("cpg")
        # A writer of UTF-8 leaves its fonts marked as Western.
        return Font(name, _codec(page) if page and self.codec != "utf-8" else self.codec)

    def font(self, number: int | None) -> Font:
        return self._fonts.get(self._default_font if number is None else number) or Font("", self.codec)

    def colour(self, number: int | None) -> str:
        return self._colours[number] if number is not None and 0 <= number < len(self._colours) else ""

    def background(self, number: int | None) -> str:
        """The first colour stands for none, whatever the table says of it."""
        return self.colour(number) if number else ""

    def style(self, kind: str, number: int) -> list[Word]:
        """What a style, with those that it is based on, says about being seen."""
        words: dict[str, int] = {}
        for _ in range(_LONGEST_DESCENT):
            style = self._styles.get((kind, number), {})
            words = style | words
            if "sbasedon" not in style:
                break
            number = style["sbasedon"]
        return [Word(name, words[name]) for name in _STYLED if name in words]


def _colour(words: dict[str, int]) -> str:
    return "".join(f"{words.get(part, 0):02x}" for part in ("red", "green", "blue")) if words else ""
