"""What a question's name, options and terms make of a report, before any answer has been learned.

Each rule gives `Guess`es. Training corrects their odds, so the model with no answers is these rules alone.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from classifier.document import HISTORY
from classifier.lexicon.concept import HARMLESS, TREATMENTS
from classifier.questions.form import ABSENT, PRESENT, UNCERTAIN, YES, YES_NO, Question
from classifier.questions.phrases import Phrase, PhraseReader
from classifier.questions.reading import ASIDE, Reading
from classifier.questions.seeking import DOUBTFUL, FAINT, FULL, PERHAPS, Hit, Said, Seeker
from classifier.questions.vocabulary import lists_in_any_language
from classifier.text.status import Status

SURE = 0.93
"""The chance of "yes" where a report plainly states the thing."""
UNMENTIONED = 0.02
_DENIED = 0.01
_PROBABLE, _POSSIBLE = 0.75, 0.45
_OF_THE_PAST = 0.2
_SHORTEST_NAME = 3


@dataclass(slots=True)
class Guess:
    """One possible answer, with its chance by the rules."""

    value: str | float
    chance: float
    hits: Sequence[Hit] = ()
    """The places that speak of it, for or against."""
    traits: list[str] = field(default_factory=list)
    """Features of its own, for training."""


def chance_of(hits: Sequence[Hit]) -> float:
    said = Said.of(hits)
    floor = _DENIED if said.denied >= PERHAPS else UNMENTIONED
    probable = max((hit.strength for hit in hits if hit.is_likely), default=0)
    hedged = max(_PROBABLE * probable, _POSSIBLE * said.uncertain)
    return max(floor, SURE * said.stated, hedged, _OF_THE_PAST * said.past)


def _abnormalities(reading: Reading) -> list[Hit]:
    lexicon = reading.lexicon
    return [
        Hit(number, each[:2], FULL if lexicon.urgency(each.concept) != HARMLESS else DOUBTFUL, each.status)
        for number, passage in enumerate(reading.passages)
        if passage.section not in (HISTORY, ASIDE)
        for each in passage.findings
        if lexicon[each.concept].role != TREATMENTS or each.status == Status.STATED
    ]


class Subject:
    """What a question is about, by its name and terms."""

    def __init__(
        self,
        texts: Sequence[str],
        reader: PhraseReader,
        asked_apart: Collection[str],
        *,
        of_a_measure: bool = False,
    ) -> None:
        self._reader, self._asked_apart = reader, asked_apart
        whole = lists_in_any_language(reader.word_lists, texts[0])
        self._is_about_all = bool(whole & {"all_well", "not_well"})
        read = [reader.read(text, of_a_measure=of_a_measure) for text in texts]
        # "No pneumothorax" and "Normal" are answered "yes" where nothing is found.
        self.is_reversed = "all_well" in whole or (bool(read[0]) and all(each.is_denial for each in read[0]))
        self.phrases = [] if self._is_about_all else [phrase for phrases in read for phrase in phrases]
        self._seekers = [self.seeker(phrase) for phrase in dict.fromkeys(self.phrases)]

    def seeker(self, phrase: Phrase, loose_words: int | None = None) -> Seeker:
        return Seeker(phrase, self._reader.word_lists, self._reader.language, self._asked_apart, loose_words)

    @property
    def is_readable(self) -> bool:
        """A name such as "Q1" says nothing."""
        return self._is_about_all or any(
            phrase.things
            or phrase.sites
            or phrase.qualities
            or phrase.sides
            or any(len(word.plain) >= _SHORTEST_NAME for word in phrase.words)
            for phrase in self.phrases
        )

    @property
    def known_phrases(self) -> list[Phrase]:
        """Those that the lexicon or a list of words knows, and so finds in any wording."""
        return [phrase for phrase in self.phrases if phrase.things or phrase.groups]

    def hits(self, reading: Reading) -> list[Hit]:
        if self._is_about_all:
            return _abnormalities(reading)
        return [hit for seeker in self._seekers for hit in seeker.hits(reading)]

    def mentions(self, reading: Reading) -> list[Hit]:
        """As `hits`, but a part of the body is found where it is named, with nothing wrong."""
        return [hit for seeker in self._seekers for hit in seeker.hits(reading, bare_sites=True)]


class Rule:
    def __init__(self, question: Question, reader: PhraseReader, asked_apart: Collection[str]) -> None:
        self.question = question
        self.subject = Subject([question.name, *question.terms], reader, asked_apart)

    def guesses(self, reading: Reading) -> list[Guess]:
        raise NotImplementedError

    def phrases_of(self, choice: str) -> list[Phrase]:
        """What is looked for, for one of its choices."""
        return self.subject.phrases

    def has_grounds(self, guesses: Sequence[Guess]) -> bool:
        """Whether the rules alone have anything to go on."""
        return self.subject.is_readable


class FindingRule(Rule):
    """For yes or no, and for present, absent or uncertain."""

    def guesses(self, reading: Reading) -> list[Guess]:
        hits = self.subject.hits(reading)
        chance = 1 - chance_of(hits) if self.subject.is_reversed else chance_of(hits)
        if self.question.kind == YES_NO:
            return [Guess(YES, chance, hits)]
        if self.subject.is_reversed:
            present, uncertain = chance, _DENIED
        else:
            present, uncertain = present_and_uncertain(hits)
        absent = max(_DENIED, 1 - present - uncertain)
        return [Guess(PRESENT, present, hits), Guess(ABSENT, absent, hits), Guess(UNCERTAIN, uncertain, hits)]


def present_and_uncertain(hits: Sequence[Hit]) -> tuple[float, float]:
    said = Said.of(hits)
    present = max(chance_of([hit for hit in hits if hit.status != Status.UNCERTAIN]), FAINT * said.uncertain)
    return present, max(_DENIED, SURE * said.uncertain * (1 - present))
