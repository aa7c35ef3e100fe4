"""RTF's syntax: groups of control words and text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from annotator.formats import limits
from annotator.formats.documents.field_codes import character
from classifier.errors import InputError
from classifier.translation import gettext as _

SIGNS = {
    "tab": "\t",
    "ptablnone": "\t",
    "line": "\n",
    "column": "\n",
    "emdash": "—",
    "endash": "–",
    "bullet": "•",
    "lquote": "‘",
    "rquote": "’",
    "ldblquote": "“",
    "rdblquote": "”",
    "emspace": "\u2003",
    "enspace": "\u2002",
    "qmspace": "\u2005",
    "~": "\xa0",
    "_": "\u2011",
    "-": "\xad",
}

_TOKEN = re.compile(
    r"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?[0-9]{1,10})? ?"
    r"|(?P<text>(?:[^\\{}]++|\\'[0-9a-fA-F]{2}|\\[\\{}]){1,5000}+)"
    r"|\\(?P<sign>.?)"
    r"|(?P<brace>[{}])",
    re.S,
)
_ESCAPE = re.compile(r"\\'([0-9a-fA-F]{2})|\\([\\{}])|[\r\n\0]")
_BYTES = re.compile("[\x00-\x7f\udc80-\udcff]+")


class Word(NamedTuple):
    name: str
    number: int | None = None

    @property
    def on(self) -> bool:
        return self.number != 0


class Group:
    """Text is still in its font's code page: bytes beyond ASCII are held as by "surrogateescape"."""

    __slots__ = ("items", "optional")

    def __init__(self) -> None:
        self.items: list[Group | Word | str] = []
        self.optional = False
        """Whether a reader that does not know the group is to pass over it."""

    @property
    def name(self) -> str:
        """Its first word, if no text comes before that."""
        for item in self.items[:2]:
            if isinstance(item, Word):
                return item.name
            if isinstance(item, Group) or item.strip():
                break
        return ""

    def groups(self) -> Iterator["Group"]:
        return (item for item in self.items if isinstance(item, Group))

    def find(self, *names: str) -> Iterator["Group"]:
        """The outermost groups of these names, at any depth."""
        for group in self.groups():
            if group.name in names:
                yield group
            else:
                yield from group.find(*names)

    def numbers(self) -> dict[str, int]:
        """The group's own control words. One without a number counts as 1."""
        words = (item for item in self.items if isinstance(item, Word))
        return {word.name: 1 if word.number is None else word.number for word in words}

    def text(self, codec: str = "cp1252") -> str:
        """All its text with no regard to style, as for a name or a field's code."""
        parts = []
        for item in self.items:
            if isinstance(item, str):
                parts.append(decoded(item, codec))
            elif isinstance(item, Group):
                parts.append("" if item.optional else item.text(codec))
            elif item.name == "u":
                parts.append(character(item.number or 0))
            else:
                parts.append(SIGNS.get(item.name, ""))
        return "".join(parts)


def decoded(text: str, codec: str) -> str:
    if text.isascii():
        return text
    return _BYTES.sub(lambda run: run[0].encode("ascii", "surrogateescape").decode(codec, "replace"), text)


def _unescaped(escape: re.Match[str]) -> str:
    byte, sign = escape.groups("")
    return bytes.fromhex(byte).decode("ascii", "surrogateescape") if byte else sign


def _tokens(source: str) -> Iterator[Word | str]:
    """Braces come as words."""
    position = 0
    for _count in range(limits.DOCUMENT_PARTS):
        token = _TOKEN.match(source, position)
        if token is None:
            return
        position = token.end()
        if token["word"] == "bin":
            position += max(0, int(token["number"] or 0))
        elif token["word"]:
            yield Word(token["word"], int(token["number"]) if token["number"] else None)
        elif token["text"]:
            yield _ESCAPE.sub(_unescaped, token["text"])
        elif token["sign"] in ("\r", "\n"):
            yield Word("par")
        else:
            yield Word(token["brace"] or token["sign"])
    raise InputError(_(limits.TOO_INTRICATE))


def parse(source: str) -> tuple[Group, bool]:
    """A group round the whole, which may be several documents end to end, and whether all were closed."""
    opened = [Group()]
    # After each Unicode character comes a stand-in for older readers.
    stand_in_lengths = [1]
    stand_in = 0
    for token in _tokens(source):
        group = opened[-1]
        if isinstance(token, str):
            kept, stand_in = token[stand_in:], max(0, stand_in - len(token))
            may_be_padding = len(opened) == 1 or (group.optional and not group.items)
            is_padding = may_be_padding and not kept.strip("\x1a \t")
            if kept and not is_padding:
                group.items.append(kept)
            continue
        if stand_in and token.name in SIGNS and token.name not in ("tab", "line"):
            stand_in -= 1
            continue
        stand_in = stand_in_lengths[-1] if token.name == "u" else 0
        if token.name == "{":
            opened.append(Group())
            group.items.append(opened[-1])
            stand_in_lengths.append(stand_in_lengths[-1])
            if len(opened) > limits.DOCUMENT_NESTING:
                raise InputError(_(limits.TOO_INTRICATE))
        elif token.name == "}":
            if len(opened) > 1:
                del opened[-1], stand_in_lengths[-1]
        elif token.name == "*":
            group.optional = group.optional or not group.items
        elif token.name == "uc":
            stand_in_lengths[-1] = max(0, token.number or 0)
        elif token.name == "u":
            _add_character(group, token.number or 0)
        else:
            group.items.append(token)
    return opened[0], len(opened) == 1


def _add_character(group: Group, number: int) -> None:
    """A character beyond the first plane is written as two halves."""
    if number < 0:
        number += 0x10000
    last = group.items[-1] if group.items else None
    first_half = 0
    if isinstance(last, Word) and last.name == "u":
        first_half = last.number or 0
    if 0xD800 <= first_half <= 0xDBFF and 0xDC00 <= number <= 0xDFFF:
        group.items[-1] = Word("u", 0x10000 + (first_half - 0xD800) * 0x400 + number - 0xDC00)
    else:
        group.items.append(Word("u", number))
