"""Unweighted means of measures, over pairs or over questions."""

from collections.abc import Iterable

import numpy as np

from classifier.agreement.questions.measured import Measured, Measurement, Terms, is_constant
from classifier.metrics import ratio

Groups = int | list[int] | slice
"""The one group that all the rows are added to, or another group for each row."""


class _Mean:
    """Of one measure: in each resample, over the rows that are defined there."""

    def __init__(self, groups: int, draws: int, most: int) -> None:
        self._values = np.zeros((groups, draws + 1))
        self._gaps = np.zeros((groups, draws + 1), dtype=np.min_scalar_type(most))
        self._tallies = np.zeros((groups, 4))
        self._among: np.ndarray | None = None

    def add(self, terms: Terms, groups: Groups) -> None:
        self._values[groups] += terms.values
        self._tallies[groups] += terms.tallies
        if terms.gaps is not None:
            self._gaps[groups] += terms.gaps.astype(self._gaps.dtype)
        if terms.among is not None:
            if self._among is None:
                self._among = np.zeros((len(self._values), terms.among.shape[-1]), dtype=bool)
            self._among[groups] |= terms.among

    def result(self, reports: np.ndarray) -> Measured:
        """The rows' limits are averaged too if all have some, and if the resamples would give no better."""
        rows, with_limits, limits = self._tallies[:, 0], self._tallies[:, 1], self._tallies[:, 2:]
        found = Measured(ratio(self._values, rows[:, None] - self._gaps))
        limited = (rows > 0) & (with_limits == rows)
        limited[limited] = (rows[limited] == 1) | is_constant(found.values[limited])
        found.limits[limited] = limits[limited] / rows[limited, None]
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
        into_one = isinstance(groups, int)
        self._reports[groups] |= rows.reports.any(axis=0) if into_one else rows.reports
        for name in self._means.keys() & rows.measures.keys():
            measured = rows.measures[name]
            self._means[name].add(measured.summed_terms if into_one else measured.terms, groups)
            self._given.add(name)

    def result(self) -> Measurement:
        """A row for each group. Once rows have been added, a measure that none of them has is left out."""
        names = [name for name in self._means if name in self._given or not self._given]
        return Measurement(self._reports, {name: self._means[name].result(self._reports) for name in names})
