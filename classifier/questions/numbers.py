"""The rule for a number: the measurements that stand beside the question's subject, in the question's unit."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from heapq import nlargest
from operator import attrgetter

from classifier.document import HISTORY
from classifier.progress import may_stop
from classifier.questions.features import NEAR, RULE
from classifier.questions.form import LARGEST_NUMBER, Question
from classifier.questions.passage import Passage, Stretch, stretches_of
from classifier.questions.phrases import PhraseReader, spaced
from classifier.questions.quantities import (
    LENGTH,
    MILLIMETRE,
    TIME,
    Quantity,
    Unit,
    known_unit,
    own_unit,
    quantities,
)
from classifier.questions.reading import Reading
from classifier.questions.rules import Guess, Rule, Subject
from classifier.questions.seeking import DOUBTFUL, FAINT, FULL, LIKELY, PERHAPS, Hit, is_enlargement
from classifier.questions.vocabulary import Word, vocabulary_of
from classifier.text.status import Status

_BESIDE = 0.85
"""The chance that the one number beside the subject is the answer."""
_RUNNER_UP = 0.45
_ELSEWHERE = 0.01
_CONTEXT = 3
_CLOSE = 30
_MOST_GUESSES = 200
_NEAREST_HITS = 12
"""On each side of a number. Only a sentence that names its subject more often than this has others."""
_NAME_PARTS = re.compile(r"[^\s()\[\],]+")


class NumberRule(Rule):
    def __init__(self, question: Question, reader: PhraseReader, asked_apart: Collection[str]) -> None:
        self.question = question
        name, self._unit = _name_and_unit(question, reader)
        self.subject = Subject([name, *question.terms], reader, asked_apart, of_a_measure=True)
        lists = {each for word in reader.words(name) for each in word.lists}
        self._is_count = "count" in lists and self._unit is None
        self._wants_least = "least" in lists
        if self._unit is None and "size" in lists:
            self._unit = MILLIMETRE

    def guesses(self, reading: Reading) -> list[Guess]:
        return measurements(reading, self.subject, self._unit, least=self._wants_least, count=self._is_count)

    def has_grounds(self, guesses: Sequence[Guess]) -> bool:
        return any(guess.chance > DOUBTFUL for guess in guesses)


def _name_and_unit(question: Question, reader: PhraseReader) -> tuple[str, Unit | None]:
    """A form without units may have them at the end of its names: "Nodule size (mm)", `volume_ml`."""
    name = spaced(question.name)
    last = max(_NAME_PARTS.finditer(name), key=re.Match.start, default=None)
    vocabularies = [vocabulary_of(reader.word_lists, each) for each in reader.word_lists.lexicon.languages]

    def known(written: str) -> Unit | None:
        return next(filter(None, (known_unit(written, each) for each in vocabularies)), None)

    in_name = known(last[0]) if last and last.start() else None
    if last and in_name:
        name = name[: last.start()]
    return name, (known(question.unit) or own_unit(question.unit)) if question.unit else in_name


def measurements(
    reading: Reading, subject: Subject, unit: Unit | None, *, least: bool = False, count: bool = False
) -> list[Guess]:
    """Every number that could be the answer. Of those that are as near to the subject, the greatest is preferred."""
    # Of "in 3-6 months", the earlier end is the one to act on.
    least = least or (unit is not None and unit.dimension == TIME)
    about = _by_passage(subject.mentions(reading))
    candidates = []
    for number, passage in enumerate(reading.passages):
        may_stop()
        before = max(
            (hit.strength for hit in about.get(number - 1, ()) if hit.status != Status.DENIED), default=0
        )
        for found in quantities(passage.text, passage.words, passage.vocabulary):
            if not (values := _values(found, unit, count)):
                continue
            if number in about:
                strength = _greatest_nearness(passage, found, about[number], unit, count)
            elif not subject.is_readable:
                strength = PERHAPS if unit and passage.section != HISTORY else 0
            else:
                # "There is a nodule. It measures 8 mm."
                goes_on = unit and not passage.once(_parts)
                strength = PERHAPS * before if goes_on and not passage.findings else 0
            strength *= _own_weight(passage, found, unit)
            hit = Hit(number, found[:2], strength, Status.STATED)
            preferred = min(values) if least else max(values)
            for value in dict.fromkeys(values):
                chance = max(_ELSEWHERE, _BESIDE * strength * (FULL if value == preferred else FAINT))
                candidates.append((Guess(value, chance, [hit]), passage, found, values))
    guesses = []
    for guess, passage, found, values in nlargest(_MOST_GUESSES, candidates, key=lambda each: each[0].chance):
        guess.traits = [*_context(passage, found), *_ranks(float(guess.value), values)]
        guesses.append(guess)
    _prefer_one(guesses, unit, least)
    return guesses


def _by_passage(hits: Sequence[Hit]) -> dict[int, list[Hit]]:
    """In text order. Where several terms of a question find the same words, the strongest counts."""
    strongest = {(hit.passage, hit.stretch, hit.status): hit for hit in sorted(hits)}
    about: dict[int, list[Hit]] = {}
    for hit in strongest.values():
        about.setdefault(hit.passage, []).append(hit)
    return about


def _values(found: Quantity, unit: Unit | None, count: bool) -> list[float]:
    if unit is not None:
        return [value for value in found.values_in(unit) if abs(value) <= LARGEST_NUMBER]
    return [] if count and found.has_known_unit else list(found.values)


def _greatest_nearness(
    passage: Passage, found: Quantity, hits: Sequence[Hit], unit: Unit | None, count: bool
) -> float:
    """`hits` are in text order."""
    place = bisect_left(hits, found[:2], key=attrgetter("stretch"))
    nearest = hits[max(0, place - _NEAREST_HITS) : place + _NEAREST_HITS]
    return max(_nearness(passage, found, hit, unit, count) for hit in nearest)


def _nearness(passage: Passage, found: Quantity, hit: Hit, unit: Unit | None, count: bool) -> float:
    if hit.status == Status.DENIED:
        return FAINT * hit.strength
    breaks, characters = passage.apart(found[:2], hit.stretch)
    if unit is None:
        # A bare number must stand close: before what it counts, or after what it measures.
        is_in_place = (found.start < hit.stretch[0]) == count or found.has_known_unit
        return hit.strength * (FULL - characters / 1000 if is_in_place and characters <= _CLOSE else FAINT)
    is_its_own = unit.dimension != LENGTH or passage.is_said_of(found[:2], hit.stretch)
    if not is_its_own or _is_of_another_part(passage, found, hit):
        return FAINT * hit.strength
    return hit.strength * (LIKELY if breaks and unit.dimension != LENGTH else FULL)


def _is_of_another_part(passage: Passage, found: Quantity, hit: Hit) -> bool:
    """Where a part is measured: "liver 15 cm, spleen 11 cm", and not "a 2 cm cyst in the spleen"."""
    parts = passage.once(_parts)
    if hit.stretch not in parts:
        return False
    own = passage.apart(found[:2], hit.stretch)[0]
    is_a_lesions = passage.fewest_breaks(found[:2], passage.once(_lesions)) <= own
    return is_a_lesions or passage.fewest_breaks(found[:2], parts) < own


def _parts(passage: Passage) -> list[Stretch]:
    return stretches_of(each for each in passage.mentions if each.concept == each.site)


def _lesions(passage: Passage) -> list[Stretch]:
    return stretches_of(each for each in passage.findings if not is_enlargement(passage.lexicon, each))


def _own_weight(passage: Passage, found: Quantity, unit: Unit | None) -> float:
    before = passage.words_before(found.start, 2)
    after = passage.words_after(found.end, 1)
    is_earlier = any("earlier" in word.lists for word in before) and len(found.values) < 4
    is_distance = unit and unit.dimension == LENGTH and any("distance" in word.lists for word in after)
    return DOUBTFUL if is_earlier or is_distance else FULL


def _context(passage: Passage, found: Quantity) -> list[str]:
    words = passage.once(_words_but_numbers)
    before = bisect_right(words, found.start, key=attrgetter("end"))
    after = bisect_left(words, found.end, key=attrgetter("start"))
    return [
        f"{NEAR}section {passage.section}",
        *(f"{NEAR}before {word.stem}" for word in words[max(0, before - _CONTEXT) : before]),
        *(f"{NEAR}after {word.stem}" for word in words[after : after + _CONTEXT]),
        *passage.once(_company),
    ]


def _words_but_numbers(passage: Passage) -> list[Word]:
    return [word for word in passage.words if not word.plain[:1].isdigit()]


def _company(passage: Passage) -> list[str]:
    words = [
        f"{NEAR}with {word.stem}" for word in passage.once(_words_but_numbers) if "stop" not in word.lists
    ]
    return words + [f"{NEAR}with concept {each.concept}" for each in passage.mentions]


def _ranks(value: float, values: Sequence[float]) -> list[str]:
    ranks = {"greatest": max(values), "least": min(values), "first": values[0], "last": values[-1]}
    return [f"{RULE}{name} side" for name, ranked in ranks.items() if value == ranked and len(values) > 1]


def _prefer_one(guesses: Sequence[Guess], unit: Unit | None, least: bool) -> None:
    """`guesses` come likeliest first."""
    if not guesses:
        return
    rivals = [guess for guess in guesses if guess.chance >= (LIKELY if unit else FULL) * guesses[0].chance]
    values = [float(guess.value) for guess in rivals]
    for guess in rivals:
        guess.traits += [f"{rank} of rivals" for rank in _ranks(float(guess.value), values)]
        if guess.value != (min if least else max)(values):
            guess.chance = max(_ELSEWHERE, guess.chance * _RUNNER_UP)
