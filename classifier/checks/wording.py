"""The cues of a language's `checks.toml`, and the words of side."""

import re
from collections.abc import Callable
from copy import copy
from functools import cache

from classifier.caches import remember_text, remember_words
from classifier.languages import read
from classifier.text.cues import LEFT, RIGHT
from classifier.text.folding import words
from classifier.text.roots import sides_of

Sides = frozenset[str]
NO_SIDE: Sides = frozenset()
BOTH: Sides = frozenset({LEFT, RIGHT})


@cache
def _pattern(language: str, cue: str) -> re.Pattern[str]:
    entries = read(language, "checks").get("cues", {}).get(cue, "").split(",")
    patterns = [r"\w*".join(" ".join(words(part)) for part in entry.split("*")) for entry in entries]
    return re.compile(rf"\b(?:{'|'.join(filter(None, patterns)) or '(?!)'})\b")


def plain(text: str) -> str:
    """A text as cues are looked for in it."""
    return " ".join(words(text))


class Wording:
    """Its methods take `plain` text."""

    def __init__(self, language: str) -> None:
        self.language = language
        self.has: Callable[[str, str], bool] = self._has
        self.is_word = remember_text(1_000_000)(self._is_word)
        self.sides_of_word = remember_words(self._sides_of_word)

    def for_one_report(self) -> "Wording":
        """A copy that looks for a cue only once in each sentence, however often it is asked."""
        copied = copy(self)
        copied.has = cache(self._has)
        return copied

    def _has(self, cue: str, text: str) -> bool:
        return _pattern(self.language, cue).search(text) is not None

    def opens_with(self, cue: str, text: str) -> bool:
        return _pattern(self.language, cue).match(text) is not None

    def found(self, cue: str, text: str) -> list[str]:
        return _pattern(self.language, cue).findall(text)

    def _is_word(self, cue: str, word: str) -> bool:
        return _pattern(self.language, cue).fullmatch(word) is not None

    def _sides_of_word(self, word: str) -> Sides:
        return sides_of(word, self.language) | {side for side in BOTH if self.is_word(side, word)}

    def sides(self, text: str) -> Sides:
        if self.has("both", text):
            return BOTH
        meant = _pattern(self.language, "sideless").sub("", text)
        return NO_SIDE.union(*map(self.sides_of_word, meant.split()))


@cache
def wording_of(language: str) -> Wording:
    return Wording(language)


def may_be_same_side(one: Sides, other: Sides) -> bool:
    return not one or not other or bool(one & other)
