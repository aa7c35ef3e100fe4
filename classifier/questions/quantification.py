"""The share of each answer to a question, or its mean, in groups of reports of which people have answered only some."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import stdtrit

from classifier.codes.quantification import CORRECTED, COUNTED, METHODS, Shares, with_bounds, with_chance
from classifier.codes.quantifier import Counts
from classifier.codes.several.quantifier import SetQuantifier
from classifier.questions.form import NUMBER, SEVERAL, Question, Value
from classifier.questions.model import Answer

FEWEST_TO_CORRECT = 10
MEAN = "mean"
_UNANSWERED, _KNOWN, _ESTIMATED = range(3)

Record = Sequence[tuple[Answer, Value]]
"""What a model said of reports that it had not seen, each with the reference."""


class Estimate(NamedTuple):
    known: int
    estimated: int
    shares: dict[str, Shares]
    """By method, with intervals for these very reports."""
    rates: dict[str, Shares]
    """The same, with intervals that allow for chance as well."""


class Estimator(ABC):
    """One question in some `reports`, each a row. A row that is given no answer is outside the denominator."""

    def __init__(self, question: Question, reports: int, record: Record) -> None:
        self.question = question
        self.nodes = list(question.choices) or [MEAN]
        self.is_corrected = len(record) >= FEWEST_TO_CORRECT
        self._state = np.full(reports, _UNANSWERED, np.int8)

    def add_reference(self, row: int, value: Value) -> None:
        self._state[row] = _KNOWN
        self._put(row, value, {})

    def add_suggestion(self, row: int, answer: Answer) -> None:
        self._state[row] = _ESTIMATED
        self._put(row, answer.value, answer.probabilities)

    def estimate(self, rows: np.ndarray) -> Estimate:
        """All is NaN where none of the rows has an answer."""
        known, estimated = rows[self._state[rows] == _KNOWN], rows[self._state[rows] == _ESTIMATED]
        if not len(known) and not len(estimated):
            nothing = dict.fromkeys(METHODS, Shares(*np.full((3, len(self.nodes)), np.nan)))
            return Estimate(0, 0, nothing, nothing)
        return Estimate(len(known), len(estimated), *self._figures(known, estimated))

    @abstractmethod
    def _put(self, row: int, value: Value, probabilities: dict[str, float]) -> None: ...

    @abstractmethod
    def _figures(
        self, known: np.ndarray, estimated: np.ndarray
    ) -> tuple[dict[str, Shares], dict[str, Shares]]:
        """An estimate's `shares` and `rates`."""


class _Choices(Estimator):
    """Each choice is corrected against its absence, as a code is where a report may have several."""

    def __init__(self, question: Question, reports: int, record: Record) -> None:
        super().__init__(question, reports, record)
        self._chosen = np.zeros((reports, len(self.nodes)), bool)
        self._chances = np.zeros((reports, len(self.nodes)), np.float32)
        self._quantifier = None
        if self.is_corrected:
            held_out = [self._chances_of(answer.value, answer.probabilities) for answer, _given in record]
            true = np.sum([self._marks(given) for _answer, given in record], axis=0)
            numbers = dict(zip(self.nodes, true.tolist(), strict=True))
            self._quantifier = SetQuantifier(
                self.nodes, lambda choice: [choice], sparse.csr_array(np.array(held_out)), numbers, 0.5
            )

    def _marks(self, value: Value) -> list[bool]:
        return [node in value if isinstance(value, list) else node == value for node in self.nodes]

    def _chances_of(self, value: Value, probabilities: dict[str, float]) -> Sequence[float]:
        return [probabilities.get(node, 0.0) for node in self.nodes] if probabilities else self._marks(value)

    def _put(self, row: int, value: Value, probabilities: dict[str, float]) -> None:
        self._chosen[row], self._chances[row] = self._marks(value), self._chances_of(value, probabilities)

    def _counts(self, rows: np.ndarray) -> Counts:
        chances, counted = self._chances[rows].astype(float), self._chosen[rows].sum(axis=0)
        if self._quantifier:
            found = self._quantifier.estimate(sparse.csr_array(chances), chances.argmax(axis=1))
            order = [self._quantifier.nodes.index(node) for node in self.nodes]
            numbers, variance = found.corrected[order], found.variance[order]
        else:
            numbers = chances.sum(axis=0)
            variance = (chances * (1 - chances)).sum(axis=0) + (numbers - counted) ** 2
        if self.question.kind != SEVERAL and numbers.any():
            numbers = numbers * len(rows) / numbers.sum()
        return Counts(numbers, variance, counted)

    def _figures(
        self, known: np.ndarray, estimated: np.ndarray
    ) -> tuple[dict[str, Shares], dict[str, Shares]]:
        size, everyone = len(self.nodes), len(known) + len(estimated)
        rest = dict.fromkeys(METHODS, np.zeros((3, size)))
        if len(estimated):
            examples = self._quantifier.examples if self._quantifier else math.inf
            rest = with_bounds(self._counts(estimated), len(estimated), examples, list(range(size)), size)
        counted = self._chosen[known].sum(axis=0)
        shares = {method: Shares(*((counted + numbers) / everyone)) for method, numbers in rest.items()}
        return shares, {method: with_chance(each, everyone) for method, each in shares.items()}


class _Numbers(Estimator):
    """The model's numbers are moved by its mean error, and the spread of its errors makes the interval."""

    def __init__(self, question: Question, reports: int, record: Record) -> None:
        super().__init__(question, reports, record)
        self._values = np.zeros(reports)
        self._errors = np.array([given for _, given in record]) - np.array([each.value for each, _ in record])

    def _put(self, row: int, value: Value, probabilities: dict[str, float]) -> None:
        self._values[row] = value

    def _figures(
        self, known: np.ndarray, estimated: np.ndarray
    ) -> tuple[dict[str, Shares], dict[str, Shares]]:
        values = self._values[np.concatenate([known, estimated])]
        plain = mean = float(values.mean())
        doubt = 0.0
        if self.is_corrected and len(estimated):
            part, tested = len(estimated) / len(values), len(self._errors)
            mean += part * float(self._errors.mean())
            doubt = part * math.hypot(_margin(self._errors, tested), _margin(self._errors, len(estimated)))

        def within(margin: float) -> dict[str, Shares]:
            # A plain mean is biased, so its interval is the corrected one, stretched to reach it.
            ends = np.array([[mean - margin], [mean + margin]])
            return {
                method: Shares(np.array([each]), np.minimum(ends[0], each), np.maximum(ends[1], each))
                for method, each in ((CORRECTED, mean), (COUNTED, plain))
            }

        return within(doubt), within(math.hypot(doubt, _margin(values, len(values))))


def _margin(sample: np.ndarray, size: int) -> float:
    """Half of Student's 95% interval for a mean of `size` values that spread like `sample`."""
    if len(sample) < 2:
        return math.nan
    return float(stdtrit(len(sample) - 1, 0.975) * sample.std(ddof=1) / math.sqrt(size))


def estimator_for(question: Question, reports: int, record: Record = ()) -> Estimator:
    """With too short a `record`, the model's probabilities and numbers are taken as they are."""
    return (_Numbers if question.kind == NUMBER else _Choices)(question, reports, record)
