"""The lists of each language's `text.toml`, ready to be compared with a report's words."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from classifier.languages import LANGUAGES, read
from classifier.text.folding import words


def setting(language: str, key: str) -> Any:
    """One value of a language's file, such as `stemmer` or `negation.before`. One that is left out is empty."""
    *tables, name = key.split(".")
    values = read(language, "text")
    for table in tables:
        values = values.get(table, {})
    return values.get(name, "")


def spellings(language: str, key: str) -> list[str]:
    """A list from a language's file, with its capitals, accents and stops."""
    return [" ".join(entry.split()) for entry in setting(language, key).split(",") if entry.strip()]


@cache
def phrases(language: str, key: str) -> frozenset[str]:
    """A list from a language's file, each entry as its `words` joined by spaces."""
    return frozenset(" ".join(words(entry)) for entry in spellings(language, key)) - {""}


@cache
def spelled_in_any_language(*keys: str) -> frozenset[str]:
    return frozenset(entry for language in LANGUAGES for key in keys for entry in spellings(language, key))


def any_of(entries: Iterable[str]) -> str:
    """A regular expression for any of some plain texts, the longest first. With none it matches nothing."""
    longest_first = sorted(set(entries), key=lambda entry: (-len(entry), entry))
    return "(?:" + ("|".join(map(re.escape, longest_first)) or "(?!)") + ")"


def pattern_of(*keys: str) -> str:
    """A regular expression for any entry of these lists in any language, as it is written."""
    return any_of(spelled_in_any_language(*keys))


@cache
def in_any_language(*keys: str) -> frozenset[str]:
    """The lists of these keys from every language, for the parts of a report that borrow foreign words."""
    return frozenset().union(*(phrases(language, key) for language in LANGUAGES for key in keys))


@cache
def openers(language: str) -> frozenset[str]:
    """Small words that take a capital only because they open a sentence: "The", "No", "Kein"."""
    negations = {phrase.split()[0] for phrase in phrases(language, "negation.before")}
    return phrases(language, "stop_words") | negations
