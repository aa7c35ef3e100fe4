"""What a question's name, an option or a term asks a report to say, whichever language it is written in."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from classifier.lexicon.concept import ANATOMY, EXAMINATIONS, QUALITIES
from classifier.lexicon.finder import Found
from classifier.lexicon.mentions import Mention, reader_of
from classifier.questions.vocabulary import Word, sides_of, vocabulary_of
from classifier.text.status import Status
from classifier.word_lists import WordLists

_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_ALTERNATIVE = re.compile(r"(?<=\w\w) ?/ ?(?=\w\w)|, ")
_NOT_SOUGHT = frozenset({"stop", "asking", "past", "or", "joins", "grading"})
_OF_MEASURES = frozenset({"size", "count", "greatest", "least"})
_SHORTEST_WORD = 2


class Thing(NamedTuple):
    """A finding or an examination, as in `Mention`."""

    concept: str
    named: str
    site: str


class Wanted(NamedTuple):
    """A word that the lexicon lacks."""

    plain: str
    group: str = ""
    """A list of words that mean the same, in every language."""


@dataclass(frozen=True)
class Phrase:
    """All of it is to be said in one sentence."""

    things: tuple[Thing, ...] = ()
    sites: tuple[str, ...] = ()
    """The parts of the body that it names."""
    qualities: tuple[str, ...] = ()
    words: tuple[Wanted, ...] = ()
    sides: frozenset[str] = frozenset()
    is_of_the_past: bool = False
    is_denial: bool = False

    def __bool__(self) -> bool:
        return bool(self.things or self.sites or self.qualities or self.words or self.sides)

    @property
    def groups(self) -> set[str]:
        return {word.group for word in self.words if word.group}

    def narrowed(self, by: "Phrase") -> "Phrase":
        """This subject, with an option's side, site, degree or words."""
        return replace(
            self,
            sites=by.sites or self.sites,
            qualities=self.qualities + by.qualities,
            words=self.words + by.words,
            sides=by.sides or self.sides,
        )


def spaced(name: str) -> str:
    """A column's name as words: `pleural_effusion`, `PleuralEffusion`."""
    return _HUMP.sub(" ", name).replace("_", " ").strip("¿? ")


class PhraseReader:
    """Reads a form's texts for reports in `language`. `about` settles a word of two meanings."""

    def __init__(self, word_lists: WordLists, language: str, about: str) -> None:
        self.word_lists, self.language = word_lists, language
        self._lexicon = word_lists.lexicon
        self._languages = sorted(self._lexicon.languages, key=lambda each: (each != language, each != "en"))
        self._areas = {each: reader_of(word_lists, each).areas_in(about) for each in self._languages}

    def words(self, text: str) -> list[Word]:
        """In the language in which the text seems to be."""
        text = spaced(text)
        return vocabulary_of(self.word_lists, self._language_of(text)).words(text)

    def read(self, text: str, *, of_a_measure: bool = False) -> list[Phrase]:
        """The alternatives that it offers. The name of a measure is read without its "size" or its unit."""
        text = spaced(text)
        language = self._language_of(text)
        parts = [self._phrase(part, language, of_a_measure) for part in self._alternatives(text, language)]
        # "Pleural or pericardial effusion" names the finding once.
        shared = next((part.things[-1] for part in reversed(parts) if part.things), None)
        return [self._completed(part, shared) for part in parts if part]

    def _completed(self, part: Phrase, shared: Thing | None) -> Phrase:
        if shared is None or part.things or part.words:
            return part
        if not part.sites:
            return replace(part, things=(shared,))
        general = next(iter(self._lexicon[shared.named].any), shared.named)
        concept = self._lexicon.at_site(general, part.sites[0]) or general
        return replace(part, things=(Thing(concept, general, part.sites[0]),))

    def _language_of(self, text: str) -> str:
        """The one whose lists know most of it."""

        def known(language: str) -> int:
            terms = self._lexicon.finder(language).find(text)
            words = vocabulary_of(self.word_lists, language).words(text)
            return sum(len(word.plain) for word in words if word.lists or _is_within(word, terms))

        return max(self._languages, key=known, default=self.language)

    def _alternatives(self, text: str, language: str) -> Iterator[str]:
        terms = self._lexicon.finder(language).find(text)
        words = vocabulary_of(self.word_lists, language).words(text)
        cuts = [word[:2] for word in words[1:-1] if "or" in word.lists]
        cuts += [match.span() for match in _ALTERNATIVE.finditer(text)]
        start = 0
        for cut in sorted(cuts):
            if not _is_within(cut, terms):
                yield text[start : cut[0]]
                start = cut[1]
        yield text[start:]

    def _phrase(self, text: str, language: str, of_a_measure: bool) -> Phrase:
        words = vocabulary_of(self.word_lists, language).words(text)
        mentions = reader_of(self.word_lists, language).sentence(text, self._areas.get(language))
        passed_over = _NOT_SOUGHT | _OF_MEASURES if of_a_measure else _NOT_SOUGHT
        framing = {word[:2] for word in words if word.lists & (passed_over - {"stop"})}
        mentions = [each for each in mentions if each[:2] not in framing]
        things = [each for each in mentions if self._is_thing(each)]
        is_denial = bool(things) and all(each.status == Status.DENIED for each in things)
        left = [
            word
            for word in words
            if not (word.lists & passed_over or sides_of(word) or _is_within(word, mentions))
            and not (of_a_measure and any(name.startswith("units.") for name in word.lists))
            and not (is_denial and word.start < things[0].start)
            and (len(word.plain) >= _SHORTEST_WORD or word.plain.isdigit())
        ]
        return Phrase(
            things=tuple(Thing(each.concept, each.named, each.site) for each in things),
            sites=tuple(each.concept for each in mentions if self._lexicon[each.concept].role == ANATOMY),
            qualities=tuple(
                each.concept for each in mentions if self._lexicon[each.concept].role == QUALITIES
            ),
            words=_wanted(left),
            sides=frozenset().union(*(sides_of(word) for word in words if not _is_within(word, mentions))),
            is_of_the_past=any("past" in word.lists for word in words),
            is_denial=is_denial,
        )

    def _is_thing(self, mention: Mention) -> bool:
        concept = self._lexicon[mention.concept]
        return concept.is_finding or concept.role == EXAMINATIONS


def _is_within(stretch: Word | tuple[int, int], terms: Sequence[Found | Mention]) -> bool:
    return any(term.start <= stretch[0] < term.end for term in terms)


def _wanted(words: Sequence[Word]) -> tuple[Wanted, ...]:
    wanted: list[Wanted] = []
    for word in words:
        group = min((name for name in word.lists if name.startswith("same.")), default="")
        # The "up" of "follow-up" belongs to the word before it.
        if group or not (wanted and wanted[-1].group and len(word.plain) <= _SHORTEST_WORD):
            wanted.append(Wanted(word.plain, group))
    return tuple(wanted)
