"""The model that answers a form: each question's rules, and what training has added to them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from classifier import modelfile
from classifier.document import Document
from classifier.errors import BadModelFile
from classifier.questions.features import Features
from classifier.questions.form import LISTED, NO, NUMBER, SEVERAL, YES, YES_NO, Answers, Form, Question, Value
from classifier.questions.numbers import NumberRule
from classifier.questions.options import OptionRule
from classifier.questions.phrases import PhraseReader, spaced
from classifier.questions.reading import Reading
from classifier.questions.regression import BIAS, Weights, total
from classifier.questions.rules import FindingRule, Guess, Rule
from classifier.questions.seeking import DOUBTFUL, PERHAPS
from classifier.questions.vocabulary import TOPICS
from classifier.text.split import read_document
from classifier.text.status import Status
from classifier.translation import gettext as _
from classifier.word_lists import WordLists, installed

KIND = "questions"
ENOUGH_TO_GUESS = 5
"""With this many answers, a question is answered even where its name and terms find nothing."""
_MOST_EVIDENCE = 3
_LEAST_SUPPORT = 0.5
_LEAST_FOR_A_NUMBER = 0.25
_MOST_ODDS = 9
_PROBE = "Opening a model tries it on this 5 mm nodule."

Span = tuple[int, int]


class Answer(NamedTuple):
    """What is suggested for one question."""

    value: Value
    confidence: float
    evidence: list[Span]
    probabilities: dict[str, float]


@dataclass(frozen=True)
class QuestionSuggestion:
    """By question. One with nothing to go on is left out."""

    by_question: Mapping[str, Answer]

    @property
    def answers(self) -> Answers:
        return {name: answer.value for name, answer in self.by_question.items()}

    @property
    def confidence(self) -> float:
        """The chance that all of it is right."""
        return math.prod(answer.confidence for answer in self.by_question.values())

    def to_json(self) -> dict[str, Any]:
        each = self.by_question.items()
        return {
            "answers": self.answers,
            "confidence": {name: answer.confidence for name, answer in each},
            "evidence": {name: [list(span) for span in answer.evidence] for name, answer in each},
            "probabilities": {name: answer.probabilities for name, answer in each if answer.probabilities},
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "QuestionSuggestion":
        return cls(
            {
                name: Answer(
                    value,
                    stored.get("confidence", {}).get(name, 0.0),
                    [(start, end) for start, end in stored.get("evidence", {}).get(name, ())],
                    stored.get("probabilities", {}).get(name, {}),
                )
                for name, value in stored.get("answers", {}).items()
            }
        )


@dataclass(frozen=True)
class Learned:
    """What the answers to one question have taught."""

    weights: Mapping[str, Weights] = field(default_factory=dict)
    """By choice. The guesses at a number share the blank one."""
    answers: int = 0
    sharpness: float = 1
    """Multiplies the log-odds, to calibrate them. It changes no answer."""


def head_of(guess: Guess) -> str:
    return guess.value if isinstance(guess.value, str) else ""


def log_odds(chance: float) -> float:
    return math.log(chance / (1 - chance))


def chances_of(question: Question, odds: np.ndarray, sharpness: float | np.ndarray) -> np.ndarray:
    """Of each guess, with a row for each sharpness of a column. Those of a single choice add up to one."""
    if question.kind in (YES_NO, SEVERAL, NUMBER):
        return expit(np.clip(odds * sharpness, -_MOST_ODDS, _MOST_ODDS))
    raised = expit(np.clip(odds, -_MOST_ODDS, _MOST_ODDS)) ** sharpness
    return raised / raised.sum(axis=-1, keepdims=True)


class QuestionModel:
    """Answers the form's questions. With nothing `learned`, it goes by their names, options and terms."""

    method = "default"

    def __init__(
        self, form: Form, word_lists: WordLists | None = None, learned: Mapping[str, Learned] | None = None
    ) -> None:
        self.form = form
        self.word_lists = (word_lists or installed()).only(TOPICS)
        self.learned = dict(learned or {})
        self._rules: dict[str, dict[str, Rule]] = {}
        self._other: QuestionModel | None = None

    def for_form(self, form: Form) -> "QuestionModel":
        """The model of another form, or of this one after a change. It keeps what was learned of the same questions."""
        if form == self.form:
            return self
        other = self._other
        if other is None or other.form != form:
            kept = {name: self.learned[name] for name in self.learned_of(form)}
            other = self._other = QuestionModel(form, self.word_lists, kept)
        return other

    def learned_of(self, form: Form) -> list[str]:
        """The questions of `form` of which it has learned something."""
        names = [question.name for question in form.asked if question.name in self.learned]
        return [name for name in names if form[name].keeps_meaning_of(self.form[name])]

    def phrase_reader(self, language: str) -> PhraseReader:
        return PhraseReader(
            self.word_lists, language, ", ".join(spaced(each.name) for each in self.form.asked)
        )

    def rules(self, language: str) -> dict[str, Rule]:
        """By question, for the reports of a language."""
        if language not in self._rules:
            asked, reader = self.form.asked, self.phrase_reader(language)
            apart = {
                thing.concept
                for each in asked
                for phrase in reader.read(each.name)
                for thing in phrase.things
            }
            self._rules[language] = {each.name: _rule_class(each)(each, reader, apart) for each in asked}
        return self._rules[language]

    def suggest(self, documents: Sequence[Document | str]) -> list[QuestionSuggestion]:
        return [self._suggestion(Features(self.read(document))) for document in documents]

    def read(self, document: Document | str) -> Reading:
        return Reading(read_document(document) if isinstance(document, str) else document, self.word_lists)

    def _suggestion(self, features: Features) -> QuestionSuggestion:
        reading, found = features.reading, {}
        for name, rule in self.rules(reading.language).items():
            learned = self.learned.get(name, Learned())
            if answer := answer_of(rule, learned, rule.guesses(reading), features):
                found[name] = answer
        return QuestionSuggestion(found)

    def to_bytes(self) -> bytes:
        header = {
            "form": self.form.to_json(),
            "word_lists": self.word_lists.to_json(),
            "learned": {name: vars(each) for name, each in self.learned.items()},
        }
        return modelfile.pack(KIND, header, {})


def _rule_class(question: Question) -> type[Rule]:
    return NumberRule if question.kind == NUMBER else OptionRule if question.kind in LISTED else FindingRule


def odds_of(guess: Guess, learned: Learned, features: Features) -> float:
    odds = log_odds(guess.chance)
    if weights := learned.weights.get(head_of(guess)):
        shared = features.all if head_of(guess) else ()
        odds += total(weights, {BIAS}, features.of_guess(guess), shared)
    return odds


def answer_of(rule: Rule, learned: Learned, guesses: Sequence[Guess], features: Features) -> Answer | None:
    question = rule.question
    if not guesses or not features.reading.passages:
        return None
    if learned.answers < ENOUGH_TO_GUESS and not rule.has_grounds(guesses):
        return None
    odds = np.array([odds_of(guess, learned, features) for guess in guesses])
    chances = chances_of(question, odds, learned.sharpness).tolist()
    best = int(odds.argmax())
    probabilities = {
        str(guess.value): round(chance, 4) for guess, chance in zip(guesses, chances, strict=True)
    }
    value: Value = guesses[best].value
    chosen, confidence = [guesses[best]], chances[best]
    if question.kind == NUMBER:
        if odds[best] < log_odds(_LEAST_FOR_A_NUMBER):
            return None
        probabilities = {}
    elif question.kind in (YES_NO, SEVERAL):
        chosen = [guess for guess, chance in zip(guesses, chances, strict=True) if chance > 0.5]
        confidence = math.prod(max(chance, 1 - chance) for chance in chances)
        value = [str(guess.value) for guess in chosen]
        if question.kind == YES_NO:
            value = YES if chosen else NO
            probabilities[NO] = round(1 - chances[0], 4)
    if not rule.subject.is_reversed:
        speaking = [] if value == question.negative else chosen
        places = [place for guess in speaking for place in _support(guess, learned, features)]
    else:
        places = _support(guesses[0], Learned(), features) if value == question.negative else []
    passages = [features.reading.passages[place] for place in dict.fromkeys(places or _denials(guesses))]
    evidence = [(passage.start, passage.end) for passage in passages]
    return Answer(question.check(value), round(confidence, 4), evidence, probabilities)


def _support(guess: Guess, learned: Learned, features: Features) -> list[int]:
    """The passages that speak most for a guess, the strongest first."""
    support: dict[int, float] = {}
    for hit in guess.hits:
        if hit.status != Status.DENIED and (hit.strength >= DOUBTFUL or not head_of(guess)):
            weight = hit.strength * (4 if hit.status in (Status.STATED, Status.UNCERTAIN) else 1)
            support[hit.passage] = max(support.get(hit.passage, 0), weight, _LEAST_SUPPORT)
    if head_of(guess) and (weights := learned.weights.get(head_of(guess))):
        speaking_for = {name for name, weight in weights.items() if weight > 0}
        for place, present in enumerate(features.by_passage):
            support[place] = support.get(place, 0) + sum(
                weights[name] for name in sorted(speaking_for & present)
            )
    least = max(_LEAST_SUPPORT, max(support.values(), default=0) / 2)
    ranked = sorted(support, key=lambda place: (-support[place], place))
    return [place for place in ranked[:_MOST_EVIDENCE] if support[place] >= least]


def _denials(guesses: Sequence[Guess]) -> list[int]:
    """The passages that deny the thing, or put it in the past."""
    hits = (hit for guess in guesses for hit in guess.hits if hit.strength >= PERHAPS)
    return sorted({hit.passage for hit in hits if hit.status in (Status.DENIED, Status.PAST)})[
        :_MOST_EVIDENCE
    ]


def load_model(data: bytes) -> QuestionModel:
    header, _arrays = modelfile.unpack(data)
    if header.get("kind") != KIND:
        raise BadModelFile(_("This model file does not hold a model for questions."))
    with modelfile.refusing_damage():
        form = Form.from_json(header["form"])
        learned = {form[name].name: _checked(Learned(**each)) for name, each in header["learned"].items()}
        model = QuestionModel(form, modelfile.word_lists(header, TOPICS), learned)
        for language in model.word_lists.lexicon.languages:
            model.suggest([read_document(_PROBE, language)])
    return model


def _checked(learned: Learned) -> Learned:
    weights = [weight for each in learned.weights.values() for weight in each.values()]
    modelfile.require(all(isinstance(each, int | float) and abs(each) < 1e6 for each in weights))
    modelfile.require(isinstance(learned.answers, int) and 0.1 <= learned.sharpness <= 10)
    return learned
