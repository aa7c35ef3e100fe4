"""Telling which language a report is written in."""

from collections import Counter
from functools import cache
from itertools import repeat

from classifier.languages import LANGUAGES
from classifier.text.folding import words
from classifier.text.phrases import phrases, setting

_DETECTION_CHARACTERS = 700
_WORD_POINTS = 60
# The shortest words are as often initials and abbreviations.
_POINTS_BY_LENGTH = {1: 6, 2: 30}
_ENDING_POINTS = 15
_ACCENT_POINTS = 25
_CLEAR_LEAD = 60
_LEAD_OVER_DEFAULT = 6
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


@cache
def _points_by_word() -> dict[str, tuple[int, list[str]]]:
    """What each word is worth to each of the languages that share it."""
    return {
        word: (_POINTS_BY_LENGTH.get(len(word), _WORD_POINTS) // len(languages), languages)
        for word, languages in _languages_by_word().items()
    }


def _spelling_scores(text: str) -> Counter[str]:
    """What the endings of unlisted words and the accents say, for a text with few frequent words."""
    unlisted = {word for word in words(text) if len(word) > 5} - _languages_by_word().keys()
    letters = set(text.lower())
    scores: Counter[str] = Counter()
    for language in LANGUAGES:
        endings = repeat(tuple(phrases(language, "endings")))
        scores[language] += _ENDING_POINTS * sum(map(str.endswith, unlisted, endings))
        if not letters.isdisjoint(setting(language, "letters")):
            scores[language] += _ACCENT_POINTS
    return scores


def detect_language(text: str, default: str = "en") -> str:
    """The language whose frequent words the text uses most; `default` where nothing tells them apart."""
    known = _points_by_word()
    scores = dict.fromkeys((default, *LANGUAGES), 0)
    for word in known.keys() & words(text[:_DETECTION_CHARACTERS]):
        points, languages = known[word]
        for language in languages:
            scores[language] += points
    leader, runner_up, *_ = sorted([0, 0, *scores.values()], reverse=True)
    if leader - runner_up < _CLEAR_LEAD:
        for language, points in _spelling_scores(text[:_DETECTION_CHARACTERS]).items():
            scores[language] += points
    best = max(LANGUAGES, key=scores.__getitem__)
    return best if scores[best] > scores[default] + _LEAD_OVER_DEFAULT else default
