"""Where a report says what a phrase asks for, and how surely it is the thing that was meant.

A strength is about the chance that a reader would count the mention, were it stated.
"""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from classifier.document import HISTORY
from classifier.lexicon.concept import ANATOMY, EXAMINATIONS, HARMLESS, SIGNS, TREATMENTS
from classifier.lexicon.lexicon import Lexicon
from classifier.lexicon.mentions import Mention
from classifier.progress import may_stop
from classifier.questions.passage import Passage, Stretch, stretches_of
from classifier.questions.phrases import Phrase, Thing, Wanted
from classifier.questions.reading import ASIDE, Reading
from classifier.questions.vocabulary import BOTH, Word, sides_of, vocabulary_of
from classifier.text.status import Status
from classifier.word_lists import WordLists

FULL = 1.0
LIKELY = 0.8
PERHAPS = 0.6
DOUBTFUL = 0.35
FAINT = 0.12

FOLLOW_UP, ADVICE = "same.follow_up", "same.advice"
_DEGREES = ({"slight", "small"}, {"moderate"}, {"severe"})
_PREDICATES = ("normal", "patent", "enlarged", "unchanged")
_TIMES = frozenset({"units.day", "units.week", "units.month", "units.year"})
_SHORTEST_PART = 5
_NEAR = 60
_MOST_AKIN = 4


class Hit(NamedTuple):
    passage: int
    stretch: Stretch
    strength: float
    status: Status
    is_likely: bool = False
    """Of one that is uncertain: "probably", and not "possibly"."""


class Seeker:
    """Looks for one phrase in the reports of one language.

    `asked_apart` has the concepts that the form's other questions ask for. The first `loose_words` words of the
    phrase may be missing from a sentence that has its finding; an option's may not.
    """

    def __init__(
        self,
        phrase: Phrase,
        word_lists: WordLists,
        language: str,
        asked_apart: Collection[str] = (),
        loose_words: int | None = None,
    ) -> None:
        self.phrase = phrase
        self._lexicon = word_lists.lexicon
        self._asked_apart = asked_apart
        self._loose = phrase.words[:loose_words]
        vocabulary = vocabulary_of(word_lists, language)
        self._stems = {
            each: [word.stem for word in vocabulary.words(each.plain)][:1] for each in phrase.words
        }
        self._has_compounds = vocabulary.has_compounds
        self._fit = cache(self._fit_of)
        is_unknown = phrase.words and not (phrase.things or phrase.groups or phrase.sites)
        self._akin = (
            _ending_in(self._lexicon, language, phrase.words[-1].plain) if is_unknown else frozenset()
        )
        self._is_advice = bool(phrase.groups & {FOLLOW_UP, ADVICE})
        roles = {self._lexicon[thing.concept].role for thing in phrase.things}
        self._is_finding = bool(roles - {EXAMINATIONS})
        is_symptom = roles == {SIGNS} and self._lexicon.urgency(phrase.things[0].concept) == HARMLESS
        self._counts_the_past = phrase.is_of_the_past or roles == {TREATMENTS}
        self._counts_the_history = phrase.is_of_the_past or is_symptom

    def hits(self, reading: Reading, *, bare_sites: bool = False) -> list[Hit]:
        found = []
        for number, passage in enumerate(reading.passages):
            may_stop()
            for stretch, strength, status in self._anchors(reading, passage, bare_sites):
                strength *= self._rest(passage, stretch) * self._weight_of(passage)
                if strength:
                    read = self._read_as(status, passage, stretch)
                    is_likely = read == Status.UNCERTAIN and _is_likely(passage, stretch)
                    found.append(Hit(number, stretch, strength, read, is_likely))
            for mention in passage.findings if self._akin and passage.section not in (HISTORY, ASIDE) else ():
                if not self._akin.isdisjoint(self._lexicon.broader(mention.concept)):
                    found.append(Hit(number, mention[:2], DOUBTFUL, mention.status))
        return found

    def _weight_of(self, passage: Passage) -> float:
        if passage.section == HISTORY:
            return FULL if self._counts_the_history else FAINT
        if passage.section == ASIDE and (self._is_finding or self._is_advice):
            return FAINT
        return FULL

    def _read_as(self, status: Status, passage: Passage, stretch: Stretch) -> Status:
        if status == Status.PAST and self._counts_the_past:
            return Status.STATED
        if self._is_advice and status in (Status.SUPPOSED, Status.UNCERTAIN):
            return Status.STATED
        # Among the findings, "cyst?" offers a diagnosis.
        is_offered = passage.section != HISTORY and "?" in passage.text[stretch[1] : stretch[1] + _NEAR]
        return Status.UNCERTAIN if status == Status.SUPPOSED and is_offered else status

    def _anchors(
        self, reading: Reading, passage: Passage, bare_sites: bool
    ) -> Iterator[tuple[Stretch, float, Status]]:
        """The places of the phrase's main part."""
        phrase = self.phrase
        if phrase.things:
            for mention in passage.mentions:
                if strength := self._strength(phrase.things[-1], mention, reading, passage):
                    yield mention[:2], strength, mention.status
                elif any(self._fit(thing, *mention[2:5])[0] == FULL for thing in phrase.things[:-1]):
                    yield mention[:2], FAINT, mention.status
        elif (self._is_advice and all(word.group for word in phrase.words)) or FOLLOW_UP in phrase.groups:
            yield from self._follow_ups(passage)
        elif phrase.words:
            for word in self._found(passage, phrase.words[-1]):
                yield word[:2], FULL, passage.status_at(word.start)
        elif phrase.sites and bare_sites:
            for mention in passage.mentions:
                is_the_part = mention.concept == mention.site or is_enlargement(self._lexicon, mention)
                if is_the_part and mention.site and self._lexicon.is_a(mention.site, phrase.sites[0]):
                    yield mention[:2], FULL if mention.site == phrase.sites[0] else LIKELY, Status.STATED
        elif phrase.sites:
            yield from self._at_sites(passage)
        elif phrase.qualities:
            for mention in passage.mentions:
                if self._is_quality(mention, phrase.qualities[0]):
                    yield mention[:2], LIKELY, mention.status
        else:
            yield from ((mention[:2], LIKELY, mention.status) for mention in passage.findings)

    def _at_sites(self, passage: Passage) -> Iterator[tuple[Stretch, float, Status]]:
        """A part of the body, named alone, asks for anything wrong with it."""
        is_named = bool(set(self.phrase.qualities) - {"abnormality"})
        for mention in passage.mentions if is_named else passage.findings:
            if mention.site and self._lexicon.is_a(mention.site, self.phrase.sites[0]):
                yield mention[:2], LIKELY, mention.status

    def _follow_ups(self, passage: Passage) -> Iterator[tuple[Stretch, float, Status]]:
        """Advice to examine again: "follow-up is advised", "MRI is advised", "follow-up in 6 months"."""
        is_advised = ADVICE in passage.lists
        for word in passage.words:
            if FOLLOW_UP in word.lists:
                strength = FULL if is_advised or passage.lists & _TIMES else DOUBTFUL
                yield word[:2], strength, passage.status_at(word.start)
            elif ADVICE in word.lists:
                strength = LIKELY if passage.lists & _TIMES else DOUBTFUL
                yield word[:2], strength, passage.status_at(word.start)
        for mention in passage.mentions if is_advised else ():
            if self._lexicon[mention.concept].role == EXAMINATIONS or self._lexicon.is_a(
                mention.concept, "biopsy"
            ):
                yield mention[:2], LIKELY, mention.status

    def _strength(self, thing: Thing, mention: Mention, reading: Reading, passage: Passage) -> float:
        strength, lacks_the_site = self._fit(thing, mention.named, mention.concept, mention.site)
        if not lacks_the_site:
            return strength
        lexicon = self._lexicon
        wanted = passage.once(_parts_with_their_reach, thing.site)
        if any(passage.apart(part, mention[:2])[0] <= reach for part, reach in wanted):
            return LIKELY
        is_unplaced = not lexicon.areas(mention.site) if mention.site else True
        if is_unplaced or lexicon.is_a(thing.site, mention.site):
            is_usual = reading.area in lexicon.areas(thing.site)
            return LIKELY if wanted else PERHAPS if is_usual else FAINT
        return DOUBTFUL if wanted else strength

    def _fit_of(self, thing: Thing, named: str, concept: str, site: str) -> tuple[float, bool]:
        """A mention's strength, and whether it is the right kind of thing in another place or in none."""
        lexicon = self._lexicon
        if lexicon[concept].role == ANATOMY:
            return 0, False
        kinds = {*lexicon.broader(concept), *lexicon.broader(named)}
        is_there = not thing.site or bool(site and lexicon.is_a(site, thing.site))
        if thing.named in kinds and is_there:
            return (DOUBTFUL if self._is_asked_apart(thing, named, concept) else FULL), False
        if thing.concept in kinds and (is_there or thing.site in lexicon.sites(thing.concept)):
            return (DOUBTFUL if self._is_asked_apart(thing, named, concept) else FULL), False
        # Any calcification of an artery is a vascular calcification, whatever else the lexicon calls it.
        general = {thing.named, *lexicon[thing.concept].any[:1]}
        if thing.site and (general & kinds or named in lexicon[thing.concept].any):
            return (LIKELY, False) if is_there else (0, True)
        if "lesion" in general and "cyst" in kinds and is_there:
            return LIKELY, False
        is_a_sign = not kinds.isdisjoint(lexicon[thing.concept].signs)
        is_vaguer = is_there and lexicon.is_a(thing.concept, concept)
        return (FAINT if is_a_sign or is_vaguer else 0), False

    def _is_asked_apart(self, thing: Thing, named: str, concept: str) -> bool:
        """A form that asks for nodules beside opacities means other opacities. A rib fracture stays a fracture."""
        lexicon = self._lexicon
        general = {thing.named, *lexicon[thing.named].any[:1]}
        if lexicon[thing.concept].role != SIGNS or not lexicon[thing.concept].any:
            return False
        between = [each for each in lexicon.broader(concept) if lexicon.is_a(each, thing.concept)]
        others = [each for each in between if each != thing.concept and each in self._asked_apart]
        return any(general.isdisjoint(lexicon[each].any) for each in others) and (
            thing.named == thing.concept or not lexicon.is_a(named, thing.named)
        )

    def _rest(self, passage: Passage, anchor: Stretch) -> float:
        """How far the sentence says the rest of the phrase too."""
        phrase, strength = self.phrase, FULL
        for thing in phrase.things[:-1]:
            fits = (
                fit for fit, each in passage.once(self._best_fitting, thing) if _is_affirmed(each, anchor)
            )
            strength *= next(fits, DOUBTFUL)
        for quality in phrase.qualities:
            strength *= self._quality(passage, anchor, quality)
        if phrase.sides:
            strength *= self._side(passage, anchor)
        if phrase.sites and (phrase.things or phrase.words):
            strength *= self._site(passage, anchor)
        for wanted in phrase.words:
            if not (wanted.group and FOLLOW_UP in phrase.groups and not phrase.things):
                strength *= self._word(passage, anchor, wanted)
        return strength

    def _best_fitting(self, passage: Passage, thing: Thing) -> list[tuple[float, Mention]]:
        fits = [(self._fit(thing, *each[2:5])[0], each) for each in passage.mentions]
        return sorted((pair for pair in fits if pair[0] > DOUBTFUL), reverse=True)

    def _of_quality(self, passage: Passage, quality: str) -> list[Mention]:
        return [each for each in passage.mentions if self._is_quality(each, quality)]

    def _is_quality(self, mention: Mention, quality: str) -> bool:
        alike = next((degree for degree in _DEGREES if quality in degree), {quality})
        return not alike.isdisjoint(self._lexicon.broader(mention.named))

    def _quality(self, passage: Passage, anchor: Stretch, quality: str) -> float:
        if quality == "abnormality":
            return FULL
        strength = 0.0
        for each in passage.said_of(anchor, passage.once(self._of_quality, quality)):
            if _is_affirmed(each, anchor):
                if each.named == quality:
                    return FULL
                strength = LIKELY
        if strength:
            return strength
        if quality == "acute":
            # What is reported is acute unless it is called old.
            return FAINT if "chronic" in passage.once(_named) else LIKELY
        return FAINT

    def _side(self, passage: Passage, anchor: Stretch) -> float:
        sided = {side: words for side in BOTH if (words := passage.once(_words_of_side, side))}
        sides = {side for side, words in sided.items() if any(passage.said_of(anchor, words))} or set(sided)
        if not sides:
            return FAINT if self.phrase.sides == BOTH else DOUBTFUL
        if sides == self.phrase.sides:
            return FULL
        return LIKELY if sides > self.phrase.sides else 0

    def _site(self, passage: Passage, anchor: Stretch) -> float:
        """For a site that the phrase's finding does not imply: that of an option, or of a plain word."""
        lexicon, site = self._lexicon, self.phrase.sites[0]
        is_implied = any(thing.site and lexicon.is_a(thing.site, site) for thing in self.phrase.things)
        if is_implied or (self.phrase.things and not lexicon.areas(site)):
            return FULL
        there = passage.once(_mentions_at, site)
        if any(passage.said_of(anchor, there)):
            return FULL
        return PERHAPS if there else FAINT

    def _word(self, passage: Passage, anchor: Stretch, wanted: Wanted) -> float:
        if wanted.group in (FOLLOW_UP, ADVICE):
            return FULL if passage.lists & {FOLLOW_UP, ADVICE} else FAINT
        if found := passage.once(self._found, wanted):
            place = bisect_left(found, anchor)
            nearest = found[max(0, place - 1) : place + 1]
            return FULL if any(passage.apart(word[:2], anchor)[1] <= _NEAR for word in nearest) else PERHAPS
        return PERHAPS if (self.phrase.things or self._is_advice) and wanted in self._loose else FAINT

    def _found(self, passage: Passage, wanted: Wanted) -> list[Word]:
        if wanted.group:
            return [word for word in passage.words if wanted.group in word.lists]
        stem = "".join(self._stems[wanted])
        if self._has_compounds and len(stem) >= _SHORTEST_PART:
            return [word for word in passage.words if stem in word.plain]
        return [word for word in passage.words if word.stem == stem]


def is_enlargement(lexicon: Lexicon, mention: Mention) -> bool:
    """Its size is that of the part itself."""
    return not {"enlarged", "dilatation", "aneurysm"}.isdisjoint(lexicon.broader(mention.concept))


def _ending_in(lexicon: Lexicon, language: str, word: str) -> frozenset[str]:
    """The few findings that have a term which ends in a word that is no term itself. Training tells if they count."""
    ending = f" {word}"
    names = (each.name for each in lexicon if each.is_finding)
    found = frozenset(
        name for name in names if any(term.endswith(ending) for term in lexicon.terms(name, language))
    )
    return found if len(found) <= _MOST_AKIN else frozenset()


def _is_affirmed(mention: Mention, anchor: Stretch) -> bool:
    return mention.status != Status.DENIED or mention.end <= anchor[0]


def _is_likely(passage: Passage, stretch: Stretch) -> bool:
    return passage.fewest_breaks(stretch, passage.once(_places_of_list, "likely")) == 0


def _places_of_list(passage: Passage, name: str) -> list[Stretch]:
    return stretches_of(word for word in passage.words if name in word.lists)


def _words_of_side(passage: Passage, side: str) -> list[Word]:
    return [word for word in passage.words if side in sides_of(word)]


def _mentions_at(passage: Passage, site: str) -> list[Mention]:
    return [each for each in passage.mentions if each.site and passage.lexicon.is_a(each.site, site)]


def _named(passage: Passage) -> set[str]:
    return {each.named for each in passage.mentions}


def _parts_with_their_reach(passage: Passage, site: str) -> list[tuple[Stretch, float]]:
    """Only what is nearest is said of a part, as of the first in "pleural and pericardial effusion"."""
    lexicon = passage.lexicon
    said = stretches_of(
        [*passage.findings, *(each for each in passage.mentions if each.named in _PREDICATES)]
    )
    parts = [each for each in passage.mentions if lexicon[each.concept].role == ANATOMY]
    return [
        (part[:2], passage.fewest_breaks(part[:2], said))
        for part in parts
        if lexicon.is_a(part.concept, site)
    ]


class Said(NamedTuple):
    """The greatest strength with which a report says something, by status."""

    stated: float
    uncertain: float
    past: float
    denied: float

    @classmethod
    def of(cls, hits: Sequence[Hit]) -> "Said":
        def best(*statuses: Status) -> float:
            return max((hit.strength for hit in hits if hit.status in statuses), default=0.0)

        return cls(
            best(Status.STATED),
            best(Status.UNCERTAIN),
            best(Status.PAST, Status.SUPPOSED),
            best(Status.DENIED),
        )
