"""The rules for one or several of a list, and for a grade."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from classifier.questions.form import ORDINAL, SEVERAL, Question
from classifier.questions.grades import Scale
from classifier.questions.numbers import measurements
from classifier.questions.phrases import Phrase, PhraseReader
from classifier.questions.quantities import Unit, quantities
from classifier.questions.reading import Reading
from classifier.questions.rules import (
    SURE,
    UNMENTIONED,
    Guess,
    Rule,
    Subject,
    chance_of,
    present_and_uncertain,
)
from classifier.questions.seeking import DOUBTFUL, FAINT, PERHAPS, Hit, Seeker
from classifier.questions.vocabulary import BOTH, LEFT, RIGHT, lists_in_any_language, vocabulary_of


class _Range(NamedTuple):
    """An option such as "6 months", "6-8 mm" or "> 8 mm"."""

    low: float
    high: float
    unit: Unit


def _range_of(option: str, reader: PhraseReader) -> _Range | None:
    for language in reader.word_lists.lexicon.languages:
        vocabulary = vocabulary_of(reader.word_lists, language)
        words = vocabulary.words(option)
        for found in quantities(option, words, vocabulary):
            if found.unit and found.has_known_unit:
                lists = {name for word in words for name in word.lists}
                low, high = min(found.values), max(found.values)
                if len(found.values) == 1 and (re.search("[<≤]", option) or "under" in lists):
                    low, high = (
                        -math.inf,
                        math.nextafter(high, -math.inf) if "<" in option.replace("<=", "") else high,
                    )
                elif len(found.values) == 1 and (re.search("[>≥+]", option) or "over" in lists):
                    low, high = (
                        low if re.search(r"≥|>=|\+", option) else math.nextafter(low, math.inf),
                        math.inf,
                    )
                return _Range(low, high, found.unit)
    return None


class OptionRule(Rule):
    def __init__(self, question: Question, reader: PhraseReader, asked_apart: Collection[str]) -> None:
        super().__init__(question, reader, asked_apart)
        self._scale = Scale(question, reader)
        self._meanings: dict[str, str] = {}
        self._ranges: dict[str, _Range] = {}
        self._seekers: dict[str, list[Seeker]] = {}
        self._by_sides: dict[frozenset[str], str] = {}
        for option in question.options:
            if meanings := lists_in_any_language(reader.word_lists, option) & {"none", "yes", "unsure"}:
                self._meanings[option] = min(meanings)
            elif found := _range_of(option, reader):
                self._ranges[option] = found
            else:
                self._seekers[option] = list(self._seekers_of(option, reader))
        if self._ranges:
            self._measured = Subject([question.name, *question.terms], reader, asked_apart, of_a_measure=True)

    def _seekers_of(self, option: str, reader: PhraseReader) -> Iterator[Seeker]:
        subjects = self.subject.known_phrases
        for phrase in reader.read(self._scale.without_code(option)):
            if phrase == Phrase(sides=phrase.sides):
                self._by_sides[phrase.sides] = option
            if phrase.things:
                advice = [each for each in subjects if each.groups and not each.things]
                yield self.subject.seeker(phrase.narrowed(advice[0]) if advice else phrase)
            elif subjects:
                yield from (self.subject.seeker(each.narrowed(phrase), len(each.words)) for each in subjects)
            elif not self._scale.codes:
                yield self.subject.seeker(phrase)

    def guesses(self, reading: Reading) -> list[Guess]:
        about = self.subject.hits(reading) if self._meanings else []
        hits = {
            option: [hit for seeker in seekers for hit in seeker.hits(reading)]
            for option, seekers in self._seekers.items()
        }
        if graded := self._scale.hits(reading):
            # The grade that a report gives outweighs the words that describe it.
            hits = {option: graded.get(option, []) for option in self.question.options}
        hits |= self._in_ranges(reading)
        chances = {option: chance_of(hits.get(option, ())) for option in self.question.options}
        if self.question.kind != SEVERAL:
            self._choose_among(chances, hits)
        found = max(chances.values())
        for option, meaning in self._meanings.items():
            if not hits.get(option):
                hits[option], chances[option] = about, self._chance_of_meaning(meaning, about, found)
        return [Guess(option, chance, hits.get(option, ())) for option, chance in chances.items()]

    def _chance_of_meaning(self, meaning: str, about: Sequence[Hit], found: float) -> float:
        present, uncertain = present_and_uncertain(about)
        if meaning == "unsure":
            return uncertain
        if meaning == "yes":
            return present if "unsure" in self._meanings.values() else chance_of(about)
        if not self.subject.known_phrases and not self._has_findings:
            return UNMENTIONED
        return max(UNMENTIONED, SURE - max(found, chance_of(about)))

    @property
    def _has_findings(self) -> bool:
        return any(seeker.phrase.things for seekers in self._seekers.values() for seeker in seekers)

    def _choose_among(self, chances: dict[str, float], hits: dict[str, list[Hit]]) -> None:
        """Left and right make both. Of several grades the highest counts, and of other options the last said."""
        left, right, both = (self._by_sides.get(sides, "") for sides in (LEFT, RIGHT, BOTH))
        if left and right and both and min(chances[left], chances[right]) > PERHAPS:
            chances[both], chances[left], chances[right] = SURE, FAINT, FAINT
            hits[both] = hits[left] + hits[right]
        best = max(chances.values())
        tied = [option for option, chance in chances.items() if chance == best > UNMENTIONED]
        if self.question.kind != ORDINAL:
            tied.sort(key=lambda option: max(hit.passage for hit in hits[option]))
        for option in tied[:-1]:
            chances[option] *= PERHAPS

    def _in_ranges(self, reading: Reading) -> dict[str, list[Hit]]:
        """The option that holds the greatest measurement of the subject."""
        if not self._ranges:
            return {}
        unit = next(iter(self._ranges.values())).unit
        found = [guess for guess in measurements(reading, self._measured, unit) if guess.chance > DOUBTFUL]
        best = max(found, key=lambda guess: guess.chance, default=None)
        if best is None:
            return {}
        for option, (low, high, own) in sorted(self._ranges.items(), key=lambda each: _width(each[1])):
            measured = round(float(best.value) * unit.size / own.size, 2)
            if own.dimension == unit.dimension and low <= measured <= high:
                return {option: list(best.hits)}
        return {}

    def phrases_of(self, choice: str) -> list[Phrase]:
        return [seeker.phrase for seeker in self._seekers.get(choice, ())]

    def has_grounds(self, guesses: Sequence[Guess]) -> bool:
        if self.question.kind == SEVERAL and self._has_findings:
            return True
        return max(guess.chance for guess in guesses) > DOUBTFUL


def _width(option: _Range) -> float:
    """An open range is the wider the further it reaches: "within 3 months" is narrower than "within a year"."""
    low, high = max(option.low, 0), min(option.high, 1e9)
    return (high - low) * option.unit.size
