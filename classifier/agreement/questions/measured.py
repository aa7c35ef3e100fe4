"""A measure in every resample, its means and differences, and the interval that it is given."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from classifier.agreement.bootstrap import Bootstrap, undefined
from classifier.agreement.results import Estimate
from classifier.metrics import ratio, wilson
from classifier.translation import gettext as _
from classifier.translation import gettext_noop

FEW = 5
"""With fewer cases than this on one side of a share, resampling gives too narrow an interval, or none."""

_WILSON = gettext_noop(
    "Where fewer than five cases agree, or fewer than five differ, the interval is derived from Wilson’s."
)
_BY_CHANCE = gettext_noop("Every answer is the same, so chance alone explains it.")
_NONE_POSITIVE = gettext_noop("Neither side gave a positive answer.")
_NO_SPREAD = gettext_noop("The ICC needs two reports or more, and numbers that vary.")
_ONE_REPORT = gettext_noop("Limits of agreement need two reports or more.")
_WHY_UNDEFINED = {
    "positive": _NONE_POSITIVE,
    "f": _NONE_POSITIVE,
    "negative": gettext_noop("Neither side gave a negative answer."),
    "precision": gettext_noop("The first side gave no positive answer."),
    "recall": gettext_noop("The second side gave no positive answer."),
    "sensitivity": gettext_noop("Sensitivity needs a report whose reference is positive."),
    "specificity": gettext_noop("Specificity needs a report whose reference is negative."),
    "ppv": gettext_noop("The positive predictive value needs a positive answer."),
    "npv": gettext_noop("The negative predictive value needs a negative answer."),
    "icc": _NO_SPREAD,
    "icc_consistency": _NO_SPREAD,
    "lower_limit": _ONE_REPORT,
    "upper_limit": _ONE_REPORT,
}


class Measured(NamedTuple):
    """`values` (1 + draws) are NaN where undefined. `limits`, if given, replace the bootstrap's interval.

    `among` marks the reports of a share's denominator.
    """

    values: np.ndarray
    limits: tuple[float, float] | None = None
    among: np.ndarray | None = None

    @property
    def is_defined(self) -> bool:
        return not math.isnan(self.values[0])

    def through(self, rising: Callable[[np.ndarray], np.ndarray]) -> "Measured":
        limits = tuple(rising(np.array(self.limits)).tolist()) if self.limits else None
        return Measured(rising(self.values), limits, self.among)


Measures = dict[str, Measured]


class Measurement(NamedTuple):
    """One row of a table: the reports that it rests on, and its measures."""

    reports: np.ndarray
    measures: Measures


def wilson_limits(bootstrap: Bootstrap, observed: float, among: np.ndarray) -> tuple[float, float]:
    """A patient's reports count as one, which errs on the wide side."""
    low, high = wilson(np.array(observed), bootstrap.units_among(among))
    return min(float(low), observed), max(float(high), observed)


def share(bootstrap: Bootstrap, hits: np.ndarray, cases: np.ndarray, among: np.ndarray) -> Measured:
    values = ratio(hits, cases)
    is_lopsided = cases[0] > 0 and min(hits[0], cases[0] - hits[0]) < FEW
    return Measured(values, wilson_limits(bootstrap, float(values[0]), among) if is_lopsided else None, among)


def _is_constant(values: np.ndarray) -> bool:
    return bool(np.nanmax(values) - np.nanmin(values) < 1e-9)


class Mean:
    """The unweighted mean of the measures that are added, in each resample over those defined there."""

    def __init__(self, draws: int) -> None:
        self._sum, self._count = np.zeros(draws + 1), np.zeros(draws + 1)
        self._limits: list[tuple[float, float] | None] = []
        self._among: np.ndarray | None = None

    def add(self, measured: Measured) -> None:
        if measured.is_defined:
            defined = ~np.isnan(measured.values)
            np.add(self._sum, measured.values, out=self._sum, where=defined)
            self._count += defined
            self._limits.append(measured.limits)
            if measured.among is not None:
                self._among = measured.among if self._among is None else self._among | measured.among

    def result(self) -> Measured:
        values = ratio(self._sum, self._count)
        limits = [each for each in self._limits if each]
        if limits and limits == self._limits and (len(limits) == 1 or _is_constant(values)):
            low, high = np.mean(limits, axis=0).tolist()
            return Measured(values, (low, high), self._among)
        return Measured(values, None, self._among)


class Means:
    """The mean of rows, for each of the `names`."""

    def __init__(self, names: Iterable[str], reports: int, draws: int) -> None:
        self._reports = np.zeros(reports, dtype=bool)
        self._means = {name: Mean(draws) for name in names}
        self._given: set[str] = set()

    def add(self, row: Measurement) -> None:
        self._reports |= row.reports
        for name in self._means.keys() & row.measures.keys():
            self._means[name].add(row.measures[name])
            self._given.add(name)

    def result(self) -> Measurement:
        """Once there are rows, a measure that none of them has is left out."""
        names = [name for name in self._means if name in self._given or not self._given]
        return Measurement(self._reports, {name: self._means[name].result() for name in names})


def difference(bootstrap: Bootstrap, first: Measured, second: Measured) -> Measured:
    values = first.values - second.values
    if first.among is None or second.among is None:
        return Measured(values)
    among = first.among | second.among
    if values[0] == 0 and _is_constant(values):
        # They never differ, so the share on which they might is at most Wilson's limit for none.
        most = wilson_limits(bootstrap, 0, among)[1]
        return Measured(values, (-most, most), among)
    if (first.limits or second.limits) and not math.isnan(values[0]):
        return Measured(values, _newcombe_limits(first, second), among)
    return Measured(values, None, among)


def _newcombe_limits(first: Measured, second: Measured) -> tuple[float, float]:
    """Newcombe's way of joining two shares' intervals, with the correlation that the resamples show."""
    defined = ~np.isnan(first.values - second.values)
    a, b = first.values[defined], second.values[defined]
    correlation = 0 if _is_constant(a) or _is_constant(b) else np.corrcoef(a, b)[0, 1]
    first_down, first_up = np.abs((first.limits or np.percentile(a, [2.5, 97.5])) - a[:1])
    second_down, second_up = np.abs((second.limits or np.percentile(b, [2.5, 97.5])) - b[:1])

    def reach(one: float, other: float) -> float:
        return math.sqrt(max(one**2 + other**2 - 2 * correlation * one * other, 0))

    observed = float(a[0] - b[0])
    return observed - reach(first_down, second_up), observed + reach(first_up, second_down)


def estimates(bootstrap: Bootstrap, row: Measurement, if_no_reports: str) -> dict[str, Estimate]:
    if not row.reports.any():
        return {name: undefined(if_no_reports) for name in row.measures}
    found = {}
    for name, measured in row.measures.items():
        reports = row.reports if measured.among is None else measured.among
        count = int(np.count_nonzero(reports))
        if not measured.is_defined:
            found[name] = undefined(_(_WHY_UNDEFINED.get(name, _BY_CHANCE)), count)
        elif measured.limits:
            low, high = measured.limits
            value = float(measured.values[0])
            found[name] = Estimate(value=value, low=low, high=high, reports=count, why=_(_WILSON))
        else:
            found[name] = bootstrap.estimate(measured.values, reports, "")
    return found
