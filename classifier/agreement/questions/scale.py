"""What each kind of question provides for being compared."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from classifier.agreement.bootstrap import Bootstrap
from classifier.agreement.questions.measured import Measures
from classifier.agreement.questions.results import Cell, Option

REFERENCE = -1
"""The reference's place, after the annotators."""


def reports_of(counted: np.ndarray) -> np.ndarray:
    """Those with an answer among the `counted` (questions, reports)."""
    return np.asarray(counted.any(axis=0))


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

    @abstractmethod
    def compare(self, a: int, b: int, counted: np.ndarray, names: Sequence[str]) -> Measures:
        """The named measures of `a` against `b`."""

    @abstractmethod
    def together(self, readers: Sequence[int], counted: np.ndarray) -> Measures:
        """Of all the readers at once."""

    def table(self, a: int, b: int, counted: np.ndarray) -> list[Cell]:
        return []

    def options(self, a: int, counted: np.ndarray) -> list[Option]:
        """Each option against the rest, with the reference as the truth."""
        return []
