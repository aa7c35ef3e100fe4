"""Spelling differences that carry no meaning: case, accents and typographic variants."""

import re
import unicodedata

_WORD = re.compile(r"\d+(?:[.,]\d+)+|[^\W_]+")
# The same for small ASCII letters, where it is quicker.
_ASCII_WORD = re.compile(r"[0-9]+(?:[.,][0-9]+)+|[a-z0-9]+")
_DECIMAL_MARK = re.compile(r"[.,](?<=[0-9].)[0-9]")
_MARKS_AS_SPACES = bytes(byte if bytes([byte]).isalnum() else ord(" ") for byte in range(256))
_SPELLED_OUT = {"œ": "oe", "Œ": "OE", "æ": "ae", "Æ": "AE", "ß": "ss", "\u00ad": "", "™": " "}
_MOST_REMEMBERED = 10_000


class _Unaccented(dict[int, str]):
    """A table for `str.translate` that fills itself as characters are met."""

    def __missing__(self, point: int) -> str:
        parts = unicodedata.normalize("NFKD", chr(point))
        plain = "".join(part for part in parts if not unicodedata.combining(part))
        if len(self) < _MOST_REMEMBERED:
            self[point] = plain
        return plain


_UNACCENTED = _Unaccented(str.maketrans(_SPELLED_OUT))
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_BEYOND_LATIN_LETTERS = re.compile(r"[^\x00-\x7fÀ-ÅÇ-ÏÑ-ÖÙ-Ýà-åç-ïñ-öù-ýÿ]")


def fold_accents(text: str) -> str:
    """Drop accents and spell out ligatures. The length may change, so offsets do not carry over."""
    if text.isascii():
        return text
    if not _BEYOND_LATIN_LETTERS.search(text):
        # The same, without a call for each accent.
        return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return _NOT_ASCII.sub(lambda run: run[0].translate(_UNACCENTED), text)


def words(text: str) -> list[str]:
    """The words and numbers of a text, in lower case and without accents. `1.5` is one word."""
    plain = (text if text.isascii() else fold_accents(text)).lower()
    if not plain.isascii():
        return _WORD.findall(plain)
    if _DECIMAL_MARK.search(plain):
        return _ASCII_WORD.findall(plain)
    # Several times as quick as a regular expression, and splitting spends much of its time here.
    return plain.encode().translate(_MARKS_AS_SPACES).decode().split()
