"""The languages that Radloom reads. Each is one file in `data/`; adding a file adds a language."""

import tomllib
from collections import Counter
from functools import cache
from importlib.resources import files
from typing import Any

from classifier.errors import InputError
from classifier.text.folding import words

_FILES: dict[str, dict[str, Any]] = {
    file.name.removesuffix(".toml"): tomllib.loads(file.read_text(encoding="utf-8"))
    for file in sorted((files("classifier.text") / "data").iterdir(), key=lambda file: file.name)
    if file.name.endswith(".toml")
}

LANGUAGES: dict[str, str] = {code: content["name"] for code, content in _FILES.items()}

_DETECTION_CHARACTERS = 700
_CLEAR_LEAD = 60
_TELLING_LISTS = (
    "stop_words",
    "common_words",
    "headers.history",
    "headers.findings",
    "headers.conclusion",
    "titles.organs",
    "sides.left",
    "sides.right",
)


def setting(language: str, key: str) -> str:
    """One value of a language's file, such as `stemmer` or `negation.before`."""
    if language not in _FILES:
        raise InputError(f'The language "{language}" is not known. Use one of: {", ".join(LANGUAGES)}.')
    value: Any = _FILES[language]
    for part in key.split("."):
        value = value[part]
    return value


@cache
def phrases(language: str, key: str) -> frozenset[str]:
    """A list from a language's file, each entry as its `words` joined by spaces."""
    return frozenset(" ".join(words(entry)) for entry in setting(language, key).split(",")) - {""}


@cache
def _languages_by_word() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for language in LANGUAGES:
        for word in frozenset().union(*(phrases(language, key) for key in _TELLING_LISTS)):
            found.setdefault(word, []).append(language)
    return found


def _spelling_scores(text: str) -> Counter[str]:
    """What the endings of unlisted words and the accents say, for a text with few frequent words."""
    unlisted = {word for word in words(text) if len(word) > 5} - _languages_by_word().keys()
    letters = set(text.lower())
    scores: Counter[str] = Counter()
    for language in LANGUAGES:
        endings = tuple(phrases(language, "endings"))
        scores[language] += 15 * sum(word.endswith(endings) for word in unlisted)
        scores[language] += 0 if letters.isdisjoint(setting(language, "letters")) else 25
    return scores


def detect_language(text: str, default: str = "en") -> str:
    """The language whose frequent words the text uses most; `default` where nothing tells them apart."""
    known = _languages_by_word()
    scores: Counter[str] = Counter()
    for word in known.keys() & words(text[:_DETECTION_CHARACTERS]):
        # The shortest words are as often initials and abbreviations.
        weight = (6 if len(word) == 1 else 30 if len(word) == 2 else 60) // len(known[word])
        for language in known[word]:
            scores[language] += weight
    ranked = [*sorted(scores.values(), reverse=True), 0, 0]
    if ranked[0] - ranked[1] < _CLEAR_LEAD:
        scores.update(_spelling_scores(text[:_DETECTION_CHARACTERS]))
    best = max(LANGUAGES, key=scores.__getitem__)
    return best if scores[best] > scores[default] + 6 else default


@cache
def in_any_language(*keys: str) -> frozenset[str]:
    """The lists of these keys from every language, for the parts of a report that borrow foreign words."""
    return frozenset().union(*(phrases(language, key) for language in LANGUAGES for key in keys))


@cache
def openers(language: str) -> frozenset[str]:
    """Small words that take a capital only because they open a sentence: "The", "No", "Kein"."""
    negations = {phrase.split()[0] for phrase in phrases(language, "negation.before")}
    return phrases(language, "stop_words") | negations
