"""Spelling differences that carry no meaning: case, accents and typographic variants."""

import re
import unicodedata

_WORD = re.compile(r"\d+(?:[.,]\d+)+|[^\W_]+")
# The same for small ASCII letters, where it is quicker.
_ASCII_WORD = re.compile(r"[0-9]+(?:[.,][0-9]+)+|[a-z0-9]+")
_DECIMALS_ALIKE = bytes.maketrans(b"123456789,", b"000000000.")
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
# For Latin-1, with NUL for a character that does not become one ASCII character.
_UNACCENTED_BYTES = bytes(
    ord(plain) if len(plain) == 1 and plain.isascii() else 0
    for plain in map(_UNACCENTED.__getitem__, range(256))
)


def fold_accents(text: str) -> str:
    """Drop accents and spell out ligatures. The length may change, so offsets do not carry over."""
    if text.isascii():
        return text
    western = text.encode("latin-1", "ignore").translate(_UNACCENTED_BYTES)
    if len(western) == len(text) and 0 not in western:
        return western.decode()
    return _NOT_ASCII.sub(lambda run: run[0].translate(_UNACCENTED), text)


def words(text: str) -> list[str]:
    """The words and numbers of a text, in lower case and without accents. `1.5` is one word."""
    plain = (text if text.isascii() else fold_accents(text)).lower()
    if not plain.isascii():
        return _WORD.findall(plain)
    # Bytes are several times as quick as a regular expression, and splitting spends much of its time here.
    encoded = plain.encode()
    if encoded.translate(_DECIMALS_ALIKE).find(b"0.0") >= 0:
        return _ASCII_WORD.findall(plain)
    return encoded.translate(_MARKS_AS_SPACES).decode().split()
