"""What a column's name says of the question that it answers, and of who answered."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from annotator.formats import vocabulary
from annotator.formats.columns import name_key
from classifier.text.words import fold_accents

_LONGEST_NAME = 250
_WORD = re.compile(r"[^\W_]+")
_AROUND = " _-.:,/()[]"
_AFTER = r"(?: ?v?\d[a-z0-9]{0,3}| [a-z]{1,3})"
_PERSON = re.compile(
    rf"{vocabulary.any_word('answers', 'who.person')}(?:{_AFTER}|[a-d])?"
    rf"|{vocabulary.any_word('answers', 'who.short')} ?\d\d?"
)
_REFERENCE = vocabulary.word_set("answers", "who.reference")
_MODEL = re.compile(rf"{vocabulary.any_word('answers', 'who.model')}(?:{_AFTER}| mini){{0,4}}")
_WHOEVER = vocabulary.word_set("answers", "who.person")


def _words(name: str) -> str:
    return " ".join(_WORD.findall(fold_accents(name.lower())))


def names_a_column_of_people(name: str) -> bool:
    """As "Reader" does in a table with a row for each reading."""
    return _words(name) in _WHOEVER


def halves(name: str) -> list[tuple[str, str]]:
    """Each way to cut a name in two between its words, both ways round, the longest first half first."""
    if len(name) > _LONGEST_NAME:
        return []
    cuts = [word.start() for word in _WORD.finditer(name)][1:]
    pairs = [(name[:cut].rstrip(" _-.:,/(["), name[cut:]) for cut in cuts]
    pairs += [(second, first) for first, second in pairs]
    pairs = [(subject, who.strip(_AROUND)) for subject, who in pairs]
    return sorted(pairs, key=lambda pair: len(pair[0]), reverse=True)


class Who(NamedTuple):
    annotator: str = ""
    origin: str = "human"
    adjudicated: bool = False


class Names:
    """Finds a study's questions and annotators in the names of columns."""

    def __init__(self, questions: Iterable[str], annotators: Mapping[str, str]) -> None:
        self._exact = {name.casefold(): name for name in questions}
        self._loose: dict[str, str] = {}
        for name in self._exact.values():
            # "ER+" and "ER-" have one key, which then names neither.
            self._loose[name_key(name)] = "" if name_key(name) in self._loose else name
        self._annotators = {_words(name): Who(name, origin) for name, origin in annotators.items()}

    def question(self, name: str) -> str:
        return self._exact.get(name.casefold()) or self._loose.get(name_key(name), "")

    def who(self, name: str) -> Who | None:
        """If it is an annotator of the study, or a usual name for one."""
        words = _words(name)
        if words in _REFERENCE:
            return self._annotators.get(words, Who(name))._replace(adjudicated=True)
        if words in self._annotators:
            return self._annotators[words]
        if _MODEL.fullmatch(words):
            return Who(name, "model")
        return Who(name) if _PERSON.fullmatch(words) else None

    def subject_and_who(self, name: str) -> tuple[str, Who]:
        """Either may be empty."""
        if self.question(name):
            return name, Who()
        if who := self.who(name):
            return "", who
        found = [(subject, who) for subject, rest in halves(name) if (who := self.who(rest))]
        return next((pair for pair in found if self.question(pair[0])), found[0] if found else (name, Who()))
