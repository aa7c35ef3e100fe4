"""Words as they are compared with a name: without case or accents, and with our lists of ordinary ones."""

import re
import tomllib
from collections.abc import Iterable
from enum import IntEnum, auto
from functools import cache
from importlib.resources import files

from annotator.formats import vocabulary
from classifier.caches import remember_text
from classifier.text.words import fold_accents

Span = tuple[int, int]

# Accents may follow their letters, and a soft hyphen is not seen.
WORD = re.compile(r"[^\W\d_ªº²³¹]+(?:[\u0300-\u036f\u00ad]+[^\W\d_]*)*")
_HIDDEN = re.compile(r"[\w\u0300-\u036f]")
_STROKED = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ð": "d", "ı": "i", "þ": "th", "ħ": "h"})
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa", "\u0308": "e"})
_NOT_SKELETON = {point: None for point in range(128) if not chr(point).isalpha() or chr(point) in "ae"}
_OF_NO_LANGUAGE = tomllib.loads(files(__package__).joinpath("words.toml").read_text(encoding="utf-8"))


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else fold_accents(text).lower().translate(_STROKED)


@remember_text(1_000_000)
def plain(word: str) -> str:
    return _folded(word)


@remember_text(1_000_000)
def spellings(word: str) -> tuple[str, ...]:
    """Müller, Mueller and Muller share one. Short words are spared that, or Noe would be "no"."""
    found = [plain(word), plain(word.lower().translate(_SPELLED_OUT))]
    if len(plain(word)) > 5:
        found.append(re.sub(r"(?<=[aou])e(?=.)", "", plain(word)))
    return tuple(dict.fromkeys(found))


def skeleton(text: str) -> str:
    """The letters that all spellings have in common, to rule a name out of a text at little cost."""
    return re.sub("[’ʼ‐‑]", "", _folded(text)).translate(_NOT_SKELETON)


@cache
def listed(*names: str) -> frozenset[str]:
    """The entries of lists in each language's `privacy.toml`, and in `words.toml` here."""
    entries = vocabulary.word_list("privacy", *names)
    for name in names:
        entries += vocabulary.entries(_OF_NO_LANGUAGE.get(name, ""))
    return frozenset(map(plain, entries))


def listed_pattern(name: str) -> str:
    """A regular expression for any of those that the languages' `privacy.toml` have under a name."""
    return vocabulary.any_pattern("privacy", f"patterns.{name}")


def is_title_letter(key: str) -> bool:
    """M. is Monsieur, but as often an initial, a muscle or Morbus."""
    return len(key) == 1 and key in listed("weak_titles")


class Meaning(IntEnum):
    """What else a part of a name can be. The higher, the more has to speak for a person."""

    NOTHING = auto()
    EPONYM = auto()
    WORD = auto()
    TERM = auto()


def meaning_of(word: str) -> Meaning:
    key = plain(word)
    forms = {key, key.removesuffix("s")} if len(key) > 4 else {key}
    if forms & listed("terms", "findings", "examinations", "fields", "particles", "small_words"):
        return Meaning.TERM
    if forms & listed("words"):
        return Meaning.WORD
    if forms & listed("eponyms"):
        return Meaning.EPONYM
    # No list has every short word and abbreviation.
    if (len(key) <= 2 or key in listed("abbreviations")) and not word.istitle():
        return Meaning.TERM
    return Meaning.WORD if len(key) <= 3 and word.islower() else Meaning.NOTHING


def is_hidden(text: str) -> bool:
    return text == hide(text, [(0, len(text))])


def hide(text: str, spans: Iterable[Span]) -> str:
    """A mask is as long as what it hides, so offsets stay true."""
    pieces, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            start = max(start, done)
            pieces += [text[done:start], _HIDDEN.sub("X", text[start:end])]
            done = end
    return "".join([*pieces, text[done:]])
