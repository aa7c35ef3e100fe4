"""The word lists by which a learner reads reports, as a value that a model keeps.

Weights mean something only with the words that made them. So feature code is handed `LanguageWords` and never
opens a language's folder, and whatever it caches is keyed by them.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

from classifier.caches import FOOTPRINT_OF_A_CHARACTER
from classifier.languages import LANGUAGES, check_language, read
from classifier.lexicon.files import installed_lexicon
from classifier.lexicon.lexicon import EMPTY, Lexicon
from classifier.text.phrases import phrases, setting, spellings
from classifier.text.words import STEMMERS, stem_with

Lists = dict[str, list[str]]
"""Lists by name, such as `negation.before`. The part of a name before its first dot is its topic."""

_PHRASE_TOPICS = ("negation", "sides")
_OWN_TOPICS = ("stop_words", *_PHRASE_TOPICS)
# The entries of these are put into regular expressions, always escaped.
_PATTERN_TOPICS = ("conjunctions", "spine", "weighting", "sizes")
_MOST_IN_A_PATTERN = 200
_LONGEST_ENTRY = 200

CUE_TOPICS = (*_PHRASE_TOPICS, *_PATTERN_TOPICS)
"""What `classifier.text.cues` reads."""


class _Value:
    """Equal to another of the same content, and quick to hash. It must not change once made."""

    def __init__(self, content: object) -> None:
        written = json.dumps(content, sort_keys=True).encode()
        self._digest = hashlib.sha256(written).digest()
        self.footprint = FOOTPRINT_OF_A_CHARACTER * len(written)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Value) and self._digest == other._digest

    def __hash__(self) -> int:
        return hash(self._digest)


class LanguageWords(_Value):
    """The lists for the reports of one language. A list that it lacks is empty."""

    def __init__(self, lists: Lists) -> None:
        super().__init__(lists)
        self._lists = lists

    def __getitem__(self, name: str) -> list[str]:
        return self._lists.get(name, [])

    def under(self, topic: str) -> Lists:
        """The lists of a topic, by the rest of their names."""
        return {
            name.partition(".")[2]: entries for name, entries in _of_topics(self._lists, (topic,)).items()
        }

    @cached_property
    def of_status(self) -> "LanguageWords":
        """Learners that differ only in their other lists can so share one reader of statuses."""
        return LanguageWords(_of_topics(self._lists, ("status",)))

    @cached_property
    def stop_words(self) -> frozenset[str]:
        return frozenset(self["stop_words"])

    @property
    def has_compounds(self) -> bool:
        return bool(self["compounds"])

    def stems(self, words: Iterable[str]) -> list[str]:
        names = self["stemmer"]
        return stem_with(names[0] if names else "", words)


class WordLists(_Value):
    """Each language's own lists, and the `common` ones, which count in reports of every language.

    The lexicon goes with them, as the topic "lexicon".
    """

    def __init__(self, common: Lists, languages: Mapping[str, Lists], lexicon: Lexicon = EMPTY) -> None:
        self.lexicon = lexicon
        self._common = _checked(common)
        self._languages = {language: _checked(lists) for language, lists in languages.items()}
        self._by_language: dict[str, LanguageWords] = {}
        self._parts: dict[tuple[str, ...], WordLists] = {}
        super().__init__([self._common, self._languages, lexicon.digest])
        self.footprint += lexicon.footprint

    def of(self, language: str) -> LanguageWords:
        """A language that was installed after these lists were made has only the common ones."""
        if language not in self._by_language:
            if language not in self._languages:
                check_language(language)
            own = self._languages.get(language, {})
            self._by_language[language] = LanguageWords(_joined([self._common, own]))
        return self._by_language[language]

    @cached_property
    def common(self) -> LanguageWords:
        return LanguageWords(self._common)

    def only(self, topics: tuple[str, ...]) -> "WordLists":
        """The part that a learner needs."""
        if topics not in self._parts:
            languages = {language: _of_topics(lists, topics) for language, lists in self._languages.items()}
            lexicon = self.lexicon if "lexicon" in topics else EMPTY
            self._parts[topics] = WordLists(_of_topics(self._common, topics), languages, lexicon)
        return self._parts[topics]

    def with_new_languages(self, newer: "WordLists") -> "WordLists":
        """These lists, and those of `newer` for reports in the languages that only it has."""
        new = {
            language: _joined([newer._common, lists])
            for language, lists in newer._languages.items()
            if language not in self._languages
        }
        if not new:
            return self
        return WordLists(self._common, self._languages | new, self.lexicon.with_languages(new, newer.lexicon))

    def with_lexicon(self, lexicon: Lexicon) -> "WordLists":
        return WordLists(self._common, self._languages, lexicon)

    def to_json(self) -> dict[str, Any]:
        stored: dict[str, Any] = {"common": self._common, "languages": self._languages}
        if self.lexicon != EMPTY:
            stored["lexicon"] = self.lexicon.to_json()
        return stored

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "WordLists":
        lexicon = Lexicon.from_json(stored["lexicon"]) if "lexicon" in stored else EMPTY
        return cls(stored["common"], stored["languages"], lexicon)


@cache
def installed() -> WordLists:
    """The lists in `classifier/languages` and the lexicon, which new models are trained with."""
    return installed_without_lexicon().with_lexicon(installed_lexicon())


@cache
def installed_without_lexicon() -> WordLists:
    """For the cues alone, without the time that reading the lexicon's files takes."""
    common = _joined(_common_lists(language) for language in LANGUAGES)
    return WordLists(common, {language: _own_lists(language) for language in LANGUAGES})


@cache
def of_format_1() -> WordLists:
    """The lists of all model files of format 1, which hold none themselves. Never edit their file."""
    return WordLists.from_json(json.loads((files("classifier") / "format_1_words.json").read_bytes()))


def _own_lists(language: str) -> Lists:
    lists = {name: sorted(phrases(language, name)) for name in _names(language, _OWN_TOPICS)}
    for table, listed in read(language, "status").items():
        for key, entries in listed.items():
            name = f"status.{key}" if table == "cues" else f"status.{table}.{key}"
            lists[name] = [" ".join(entry.split()) for entry in entries.split(",")]
    for name, entries in read(language, "manner").items():
        lists[f"manner.{name}"] = [" ".join(entry.split()) for entry in entries.split(",")]
    for key, value in read(language, "answering").items():
        named = (
            {f"{key}.{name}": each for name, each in value.items()}
            if isinstance(value, dict)
            else {key: value}
        )
        for name, entries in named.items():
            lists[f"answering.{name}"] = [" ".join(entry.split()) for entry in entries.split(",")]
    lists["stemmer"] = spellings(language, "stemmer")
    lists["compounds"] = ["yes"] if setting(language, "compounds") else []
    return lists


def _common_lists(language: str) -> Lists:
    return {name: spellings(language, name) for name in _names(language, _PATTERN_TOPICS)}


def _names(language: str, topics: Iterable[str]) -> list[str]:
    """The names of the lists that a language's `text.toml` has on those topics."""
    names: list[str] = []
    for topic in topics:
        value = setting(language, topic)
        names += [f"{topic}.{key}" for key in value] if isinstance(value, dict) else [topic]
    return names


def _topic(name: str) -> str:
    return name.partition(".")[0]


def _of_topics(lists: Lists, topics: tuple[str, ...]) -> Lists:
    return {name: entries for name, entries in lists.items() if _topic(name) in topics}


def _joined(several: Iterable[Lists]) -> Lists:
    joined: dict[str, set[str]] = {}
    for lists in several:
        for name, entries in lists.items():
            joined.setdefault(name, set()).update(entries)
    return {name: sorted(entries) for name, entries in joined.items()}


def _checked(lists: Lists) -> Lists:
    """The lists in a standard order. They may come from a damaged file, and must not fail later under a reader."""
    for name, entries in lists.items():
        if not isinstance(entries, list) or not _are_words([name, *entries]):
            raise ValueError(f"The list {name!r} is not one of words.")
        if name == "stemmer" and not STEMMERS.issuperset(entries):
            raise ValueError(f"The stemmer {entries!r} is not known.")
        # Patterns put these between numbers. Few, and with no digits, they leave little to backtrack over.
        if _topic(name) in _PATTERN_TOPICS and (len(entries) > _MOST_IN_A_PATTERN or _has_digits(entries)):
            raise ValueError(f"The list {name!r} is too long, or has a digit.")
    tidy = {name: sorted(set(lists[name]) - {""}) for name in sorted(lists)}
    return {name: entries for name, entries in tidy.items() if entries}


def _are_words(entries: list[str]) -> bool:
    return "".join(entries).isprintable() and max(map(len, entries)) <= _LONGEST_ENTRY


def _has_digits(entries: list[str]) -> bool:
    return any(character.isdigit() for character in "".join(entries))
