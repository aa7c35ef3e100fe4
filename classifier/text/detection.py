"""Telling which language a report is written in."""

from collections import Counter
from functools import cache

from classifier.languages import LANGUAGES
from classifier.text.folding import words
from classifier.text.phrases import phrases, setting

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
