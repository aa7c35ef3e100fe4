"""Unweighted means of measures, over pairs or over questions."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from classifier.agreement.questions.measured import Measured, Measurement, is_constant
from classifier.metrics import ratio

Groups = int | list[int] | slice
"""The one group that all the rows are added to, or another group for each row."""


class _Terms(NamedTuple):
    """What each row adds to a mean, or the sums of that for each group. A row that is undefined adds nothing."""

    values: np.ndarray
    defined: np.ndarray
    without_limits: np.ndarray
    limits: np.ndarray


def _terms(measured: Measured) -> _Terms:
    is_defined, defined = measured.is_defined, ~np.isnan(measured.values)
    defined[~is_defined] = False
    values = measured.values if defined.all() else np.where(defined, measured.values, 0)
    has_limits = is_defined & measured.has_limits
    return _Terms(
        values, defined, is_defined & ~has_limits, np.where(has_limits[:, None], measured.limits, 0)
    )


def _add(sums: np.ndarray, groups: Groups, rows: np.ndarray) -> None:
    """Marks are added by "or"."""
    if isinstance(groups, int):
        # Row after row, so that rounding does not depend on how many come at once.
        sums[groups] = np.concatenate([sums[groups, None], rows]).sum(axis=0, dtype=sums.dtype)
    else:
        sums[groups] += rows


class _Mean:
    """Of one measure: in each resample, over the rows that are defined there."""

    def __init__(self, groups: int, draws: int, most: int) -> None:
        shape = (groups, draws + 1)
        counts = np.zeros(shape, dtype=np.min_scalar_type(most))
        self._sums = _Terms(np.zeros(shape), counts, np.zeros(groups, dtype=bool), np.zeros((groups, 2)))
        self._among: np.ndarray | None = None

    def add(self, measured: Measured, groups: Groups) -> None:
        for sums, rows in zip(self._sums, _terms(measured), strict=True):
            _add(sums, groups, rows)
        if measured.among is not None:
            if self._among is None:
                self._among = np.zeros((len(self._sums.values), measured.among.shape[1]), dtype=bool)
            _add(self._among, groups, measured.among & measured.is_defined[:, None])

    def result(self, reports: np.ndarray) -> Measured:
        """The rows' limits are averaged too if all have some, and if the resamples would give no better."""
        sums = self._sums
        found, rows = Measured(ratio(sums.values, sums.defined)), sums.defined[:, 0]
        limited = (rows > 0) & ~sums.without_limits
        limited[limited] = (rows[limited] == 1) | is_constant(found.values[limited])
        found.limits[limited] = sums.limits[limited] / rows[limited, None]
        if self._among is not None:
            found.among = np.where(rows[:, None] > 0, self._among, reports)
        return found


class Means:
    """For each of the `names` and in each of some groups, the mean of `most` rows or fewer."""

    def __init__(self, names: Iterable[str], groups: int, *, reports: int, draws: int, most: int) -> None:
        self._reports = np.zeros((groups, reports), dtype=bool)
        self._means = {name: _Mean(groups, draws, most) for name in names}
        self._given: set[str] = set()

    def add(self, rows: Measurement, groups: Groups) -> None:
        _add(self._reports, groups, rows.reports)
        for name in self._means.keys() & rows.measures.keys():
            self._means[name].add(rows.measures[name], groups)
            self._given.add(name)

    def result(self) -> Measurement:
        """A row for each group. Once rows have been added, a measure that none of them has is left out."""
        names = [name for name in self._means if name in self._given or not self._given]
        return Measurement(self._reports, {name: self._means[name].result(self._reports) for name in names})
