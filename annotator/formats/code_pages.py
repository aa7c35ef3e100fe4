"""Telling the code page of text that states none, from how its words would be spelled."""

import re
from collections import Counter
from typing import NamedTuple

from charset_normalizer import from_bytes

from annotator.formats import vocabulary

_WESTERN = ("cp1252", "mac-roman", "cp850", "iso8859-15", "cp437")
_USUAL = frozenset(
    "àáâäçèéêëìíîïñòóôöùúûüßœÀÁÂÄÇÈÉÊËÌÍÎÏÑÒÓÔÖÙÚÛÜŒåøæãõÅØÆÃÕ°µ²³×÷±½¼¾ºª¿¡«»‘’“”„–—…•·€£®©™§´≤≥\xa0"
)
_ASCII = bytes(range(128))
_WORDS = re.compile(rb"[A-Za-z0-9]{0,12}+[\x80-\xff][A-Za-z0-9\x80-\xff]{0,24}+")
_LETTER = r"[^\W\d_²³¼½¾ºªµ]"
_ODD = re.compile(
    rf"[a-z][À-ÖØ-ÞŒ]|{_LETTER}[„…•“”‘¡¿§£±÷©®™°²³¼½¾≤≥][a-zà-ÿ]|[à-öø-ÿ]{{4}}|^[½¼…][a-z]{{3}}"
    r"|\d[¡¿à-ö]$|^[²³]\d*$|[À-ÖØ-Þ]{2}[a-z]"
)
_TELLING = re.compile(vocabulary.any_pattern("encodings", "telling_spellings"))
_WITHIN_A_WORD = re.compile(rb"[a-z][\x80-\xff]+[a-z]|[a-z]{3}[\x88-\x8f]$")
_PLAUSIBLE = 0.8


class _Fit(NamedTuple):
    """How the words beyond ASCII come out in a code page."""

    share: float
    """Of those that look Western European."""
    telling: int
    """How many surely are."""


def _fit(words: Counter[bytes], name: str) -> _Fit:
    fitting = telling = 0
    for word, count in words.items():
        text = word.decode(name, "replace")
        if all(character.isascii() or character in _USUAL for character in text) and not _ODD.search(text):
            fitting += count
            if _TELLING.search(text):
                telling += count
    return _Fit(fitting / max(1, words.total()), telling)


def likeliest_page(sample: bytes) -> tuple[str, bool]:
    """The code page, and whether it is beyond doubt, which only Windows-1252 can be."""
    words = Counter(dict(Counter(_WORDS.findall(sample)).most_common(5000)))
    fits = {name: _fit(words, name) for name in _WESTERN}
    windows = fits["cp1252"]
    plausible = [name for name in _WESTERN if fits[name].share >= _PLAUSIBLE]
    if windows.share >= _PLAUSIBLE:
        # "lesi—n" passes for Windows-1252, but is "lesión" on a Mac.
        rivals = [name for name in plausible if fits[name].share >= windows.share]
        best = max(rivals, key=lambda name: fits[name].telling)
        is_outdone = fits[best].telling > windows.telling and fits[best].telling >= words.total() / 5
        return (best, False) if is_outdone else ("cp1252", True)
    # One or two odd signs are likelier to be meant than to be letters of another code page.
    if plausible and (words.total() >= 3 or any(map(_WITHIN_A_WORD.search, words))):
        return max(plausible, key=lambda name: fits[name]), False
    enough = len(sample.translate(None, _ASCII)) >= 50
    guess = from_bytes(sample).best() if enough else None
    return guess.encoding if guess else "cp1252", False
