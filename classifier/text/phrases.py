"""The lists of each language's `text.toml`, ready to be compared with a report's words."""

from functools import cache
from typing import Any

from classifier.languages import LANGUAGES, read
from classifier.text.folding import words


def setting(language: str, key: str) -> Any:
    """One value of a language's file, such as `stemmer` or `negation.before`."""
    value: Any = read(language, "text")
    for part in key.split("."):
        value = value[part]
    return value


@cache
def phrases(language: str, key: str) -> frozenset[str]:
    """A list from a language's file, each entry as its `words` joined by spaces."""
    return frozenset(" ".join(words(entry)) for entry in setting(language, key).split(",")) - {""}


@cache
def in_any_language(*keys: str) -> frozenset[str]:
    """The lists of these keys from every language, for the parts of a report that borrow foreign words."""
    return frozenset().union(*(phrases(language, key) for language in LANGUAGES for key in keys))


@cache
def openers(language: str) -> frozenset[str]:
    """Small words that take a capital only because they open a sentence: "The", "No", "Kein"."""
    negations = {phrase.split()[0] for phrase in phrases(language, "negation.before")}
    return phrases(language, "stop_words") | negations
