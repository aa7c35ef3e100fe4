"""One language's words for answering questions. `languages/en/answering.toml` explains the lists."""

import re
from typing import NamedTuple

from classifier.caches import remember, remember_words
from classifier.text.folding import fold_accents, words
from classifier.word_lists import LanguageWords, WordLists

TOPICS = ("lexicon", "status", "answering", "sides", "stop_words", "stemmer", "compounds")
"""The word lists that a question model carries."""

LEFT, RIGHT = frozenset({"left"}), frozenset({"right"})
BOTH = LEFT | RIGHT

_WORD = re.compile(r"\d+(?:[.,]\d+)?|(?:[^\W\d_]|[\u0300-\u036f\u00ad])+")


class Word(NamedTuple):
    start: int
    end: int
    plain: str
    stem: str
    lists: frozenset[str]
    """The names of the lists that hold it, such as `joins` and `units.mm`."""


class Vocabulary:
    def __init__(self, lists: LanguageWords) -> None:
        self.has_compounds = lists.has_compounds
        self._lists = lists
        self._whole: dict[str, set[str]] = {}
        self._beginnings: list[tuple[str, str]] = []
        named = lists.under("answering") | {"stop": lists["stop_words"]}
        named |= {f"sides.{side}": entries for side, entries in lists.under("sides").items()}
        self.numbers = {
            _plain(word): float(value)
            for word, _, value in (entry.partition("=") for entry in named.pop("numbers", []))
        }
        for name, entries in named.items():
            for entry in entries:
                if entry.endswith("*"):
                    self._beginnings.append((_plain(entry), name))
                else:
                    self._whole.setdefault(_plain(entry), set()).add(name)
        self._read = remember_words(self._read_word)

    def _read_word(self, written: str) -> tuple[str, str, frozenset[str]]:
        plain = fold_accents(written).lower()
        begun = (name for beginning, name in self._beginnings if plain.startswith(beginning))
        return plain, self._lists.stems([plain])[0], frozenset([*self._whole.get(plain, ()), *begun])

    def words(self, text: str) -> list[Word]:
        return [Word(match.start(), match.end(), *self._read(match[0])) for match in _WORD.finditer(text)]

    def lists_of(self, phrase: str) -> set[str]:
        """Those that hold all of it as one entry."""
        return self._whole.get(_plain(phrase), set())


def _plain(text: str) -> str:
    return " ".join(words(text))


def sides_of(word: Word) -> frozenset[str]:
    for name, sides in (("sides.both", BOTH), ("sides.left", LEFT), ("sides.right", RIGHT)):
        if name in word.lists:
            return sides
    return frozenset()


@remember()
def vocabulary_of(word_lists: WordLists, language: str) -> Vocabulary:
    return Vocabulary(word_lists.of(language))


def lists_in_any_language(word_lists: WordLists, phrase: str) -> set[str]:
    """The lists that hold all of it as one entry."""
    languages = word_lists.lexicon.languages
    return {name for language in languages for name in vocabulary_of(word_lists, language).lists_of(phrase)}
