"""Telling the code page of text that states none, from how its words would be spelled."""

import re
from collections import Counter

from charset_normalizer import from_bytes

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
# Spellings that are common in reports, and that no dash or apostrophe of Windows-1252 turns into.
_TELLING = re.compile(
    r"[a-z][cstx]ión$|(?:pat|graf|log|tom)ía|ñ[oaó]s?n?$|[a-z]{2}[óáí][a-z]{1,2}(?:ic|ul|id|im|ad)[oa]s?$"
    r"|^[a-zA-Z][óáí](?:[a-z]{1,2}(?:ic|ul|id|im|ad)[oa]s?|rax)$|[a-z]{2}ità$|[äöü]ß|ä(?:nd|ll|r$)|œ[ud]"
)
_PLAUSIBLE = 0.8


def _fit(words: Counter[bytes], name: str) -> tuple[float, int]:
    """The share of the words that look Western European in a code page, and how many surely are."""
    fitting = telling = 0
    for word, count in words.items():
        text = word.decode(name, "replace")
        if all(character.isascii() or character in _USUAL for character in text) and not _ODD.search(text):
            fitting += count
            telling += count * bool(_TELLING.search(text))
    return fitting / max(1, words.total()), telling


def likeliest_page(sample: bytes) -> tuple[str, bool]:
    """The code page, and whether it is beyond doubt, which only Windows-1252 can be."""
    words = Counter(dict(Counter(_WORDS.findall(sample)).most_common(5000)))
    fits = {name: _fit(words, name) for name in _WESTERN}
    windows_share, windows_telling = fits["cp1252"]
    plausible = [name for name in _WESTERN if fits[name][0] >= _PLAUSIBLE]
    if windows_share >= _PLAUSIBLE:
        # "lesi—n" passes for Windows-1252, but is "lesión" on a Mac.
        rivals = [name for name in plausible if fits[name][0] >= windows_share]
        best = max(rivals, key=lambda name: fits[name][1])
        is_outdone = fits[best][1] > windows_telling and 5 * fits[best][1] >= words.total()
        return (best, False) if is_outdone else ("cp1252", True)
    # One or two odd signs are likelier to be meant than to be letters of another code page.
    within_words = any(re.search(rb"[a-z][\x80-\xff]+[a-z]|[a-z]{3}[\x88-\x8f]$", word) for word in words)
    if plausible and (words.total() >= 3 or within_words):
        return max(plausible, key=lambda name: fits[name]), False
    enough = len(sample.translate(None, _ASCII)) >= 50
    guess = from_bytes(sample).best() if enough else None
    return guess.encoding if guess else "cp1252", False
