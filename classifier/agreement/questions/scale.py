"""What each kind of question provides for being compared."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from classifier.agreement.bootstrap import Bootstrap
from classifier.agreement.questions.measured import Measurement, Measures, all_undefined, stacked
from classifier.agreement.questions.results import Cell, Option

REFERENCE = -1
"""The reference's place, after the annotators."""


def reports_of(counted: np.ndarray) -> np.ndarray:
    """Those with an answer among the `counted` (rows, questions, reports)."""
    return np.asarray(counted.any(axis=1))


class Scale(ABC):
    """`present` (annotators and the reference, questions, reports) marks what was answered.

    There is one question, unless several are pooled. `counted` (questions, reports) marks the answers to compare.
    """

    choices: Sequence[str] = ()
    pair_measures: Sequence[str]
    mean_measures: Sequence[str]
    """Those of a pair that can be averaged over pairs."""
    together_measures: Sequence[str]
    accuracy_measures: Sequence[str]
    difference_measures: Sequence[str]

    def __init__(self, bootstrap: Bootstrap, present: np.ndarray) -> None:
        self.bootstrap, self.present = bootstrap, present

    @property
    def rows_at_once(self) -> int:
        return 1

    def compare(
        self, a: Sequence[int], b: Sequence[int], counted: np.ndarray, names: Sequence[str]
    ) -> Measurement:
        """The named measures of each of `a` against the one of `b` beside it. Here `counted` has a row for each."""
        parts, step = [], self.rows_at_once
        for start in range(0, max(len(a), 1), step):
            rows = slice(start, start + step)
            if counted[rows].any():
                parts.append(self._compare(list(a[rows]), list(b[rows]), counted[rows], names))
            else:
                parts.append(all_undefined(names, len(a[rows]), self.bootstrap.draws))
        return Measurement(reports_of(counted), stacked(parts, counted.shape[2]))

    @abstractmethod
    def _compare(self, a: list[int], b: list[int], counted: np.ndarray, names: Sequence[str]) -> Measures:
        """The same for no more than `rows_at_once`, with something counted."""

    @abstractmethod
    def together(self, readers: Sequence[int], counted: np.ndarray) -> Measures:
        """Of all the readers at once."""

    def table(self, a: int, b: int, counted: np.ndarray) -> list[Cell]:
        return []

    def options(self, a: int, counted: np.ndarray) -> list[Option]:
        """Each option against the rest, with the reference as the truth."""
        return []
