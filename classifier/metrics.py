"""Precision, recall, F and calibration, as the learners' scores and the agreement tables all count them."""

import math
from collections.abc import Hashable, Iterable, Sequence, Set
from typing import Generic, NamedTuple, TypeVar

import numpy as np

Z = 1.96
"""95% of a normal distribution lies within so many standard deviations of its mean."""

Number = TypeVar("Number", float, np.ndarray)
"""One number, or an array with one for each report or resample."""


def ratio(above: Number, below: Number) -> Number:
    """NaN where `below` is zero."""
    if isinstance(below, np.ndarray):
        below = below.astype(float, copy=False)
        return above / (below if below.all() else np.where(below == 0, np.nan, below))
    return above / below if below else math.nan


def defined(value: float) -> float | None:
    """None in place of NaN, which JSON cannot hold."""
    return None if math.isnan(value) else float(value)


def wilson(share: np.ndarray, reports: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's 95% interval for a share observed among so many reports."""
    shrinkage = Z**2 / reports
    centre = (share + shrinkage / 2) / (1 + shrinkage)
    half = np.sqrt(shrinkage * share * (1 - share) + shrinkage**2 / 4) / (1 + shrinkage)
    return np.maximum(centre - half, 0), np.minimum(centre + half, 1)


class Overlap(NamedTuple, Generic[Number]):
    """How many links or codes two sides share, and how many each gave. The second side is the reference.

    A measure with nothing to divide by is NaN.
    """

    both: Number
    first: Number
    second: Number

    @property
    def precision(self) -> Number:
        return ratio(self.both, self.first)

    @property
    def recall(self) -> Number:
        return ratio(self.both, self.second)

    @property
    def f(self) -> Number:
        return ratio(2 * self.both, self.first + self.second)


def pooled_f(answers: Iterable[tuple[Set[Hashable], Set[Hashable]]]) -> float | None:
    """F from two sides' links in each of some reports. None if neither side has any."""
    both = first = second = 0
    for one, other in answers:
        both += len(one & other)
        first += len(one)
        second += len(other)
    return defined(Overlap(both, first, second).f)


class Bin(NamedTuple):
    """The probabilities from `low` to `high`: how many, their mean, and the share that came true."""

    low: float
    high: float
    size: int
    predicted: float
    observed: float


def calibration_bins(probabilities: np.ndarray, outcomes: np.ndarray, bins: int = 10) -> list[Bin]:
    """Those of some equally wide bins that are not empty."""
    places = np.minimum((probabilities * bins).astype(int), bins - 1)
    found = []
    for place in np.unique(places).tolist():
        inside = places == place
        found.append(
            Bin(
                low=place / bins,
                high=(place + 1) / bins,
                size=int(inside.sum()),
                predicted=float(probabilities[inside].mean()),
                observed=float(outcomes[inside].mean()),
            )
        )
    return found


def calibration_error(bins: Sequence[Bin]) -> float | None:
    """The expected calibration error: the mean gap between predicted and observed. None with no bins."""
    gaps = sum(each.size * abs(each.predicted - each.observed) for each in bins)
    return defined(ratio(gaps, sum(each.size for each in bins)))
