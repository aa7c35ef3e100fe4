"""Every two annotators compared in every resample, and the averages of those comparisons."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from classifier.agreement.coefficients import beyond_chance
from classifier.agreement.panel import Panel
from classifier.agreement.results import Coefficients, Estimate, Pair, Scores
from classifier.metrics import Overlap, ratio
from classifier.translation import gettext as _
from classifier.translation import gettext_noop

NOTHING_SHARED = gettext_noop("No report was submitted by both.")
NOBODY_TO_COMPARE = gettext_noop("No report has been submitted by two readers.")
PAIRS_AT_ONCE = 64

Places = tuple[int, int]


class Counts(NamedTuple):
    """Selections of both, of the first and of the second, equal answers, and all items."""

    both: np.ndarray
    first: np.ndarray
    second: np.ndarray
    same: np.ndarray
    items: np.ndarray

    @property
    def overlap(self) -> Overlap[np.ndarray]:
        return Overlap(self.both, self.first, self.second)


class NoneGiven(NamedTuple):
    """The untranslated reasons why a figure is undefined for want of links or codes."""

    by_one: str
    """With the field `name`."""
    by_two: str
    """With the fields `first` and `second`."""
    by_the_readers: str
    too_few: str


class Comparison(ABC):
    """What links and codes share. A subclass says how to count one report and what chance would give."""

    none_given: NoneGiven

    def __init__(self, panel: Panel) -> None:
        self.panel = panel
        self._measures: dict[Places, dict[str, np.ndarray]] = {}

    @abstractmethod
    def count(self, a: int, b: int) -> Counts:
        """Counts for each report. They are ignored where either annotator did not answer."""

    @abstractmethod
    def chance(self, a: int, b: int, sums: Counts) -> np.ndarray:
        """The share of equal answers that chance would give, in every resample."""

    @abstractmethod
    def selections(self, a: int) -> np.ndarray:
        """How much an annotator selected in each report."""

    @abstractmethod
    def many_readers(self) -> dict[str, np.ndarray]:
        """See `coefficients.many_readers`."""

    def resample(self, wanted: Sequence[tuple[int, int, np.ndarray]]) -> list[Counts]:
        """The sums for each (a, b, reports). Many go into one product, which is where the speed is."""
        sums = []
        for start in range(0, len(wanted), PAIRS_AT_ONCE):
            batch = wanted[start : start + PAIRS_AT_ONCE]
            columns = [column * reports for a, b, reports in batch for column in self.count(a, b)]
            totals = self.panel.bootstrap.totals(np.array(columns, dtype=np.float32).T)
            sums += [Counts(*block) for block in totals.reshape(len(batch), len(Counts._fields), -1)]
        return sums

    def measures(self, pairs: Iterable[Places]) -> list[dict[str, np.ndarray]]:
        """Each measure of `Scores` for each pair, in every resample."""
        pairs = list(pairs)
        missing = sorted({(min(pair), max(pair)) for pair in pairs if pair not in self._measures})
        wanted = [(a, b, self.panel.shared(a, b)) for a, b in missing]
        for (a, b), sums in zip(missing, self.resample(wanted), strict=True):
            exact = ratio(sums.same, sums.items)
            overlap = sums.overlap
            precision, recall = overlap.precision, overlap.recall
            common = {"f": overlap.f, "exact": exact, "kappa": beyond_chance(exact, self.chance(a, b, sums))}
            self._measures[a, b] = {**common, "precision": precision, "recall": recall}
            self._measures[b, a] = {**common, "precision": recall, "recall": precision}
        return [self._measures[pair] for pair in pairs]

    def average(self, pairs: Sequence[Places]) -> Scores:
        """The unweighted mean over the pairs for which a measure is defined."""
        panel = self.panel
        overlapping = [pair for pair in pairs if panel.shared(*pair).any()]
        measures = self.measures(overlapping)
        reports = self.reports_of(overlapping)

        def estimate(measure: str) -> Estimate:
            values = self.mean([one[measure] for one in measures])
            why = self._why_undefined(measure, pairs) if overlapping else _why_not_compared(pairs)
            return panel.bootstrap.estimate(values, reports, why)

        return Scores(
            reports=int(reports.sum()),
            precision=estimate("precision"),
            recall=estimate("recall"),
            f=estimate("f"),
            kappa=estimate("kappa"),
            exact=estimate("exact"),
        )

    def pair(self, a: int, b: int) -> Pair:
        shared, counts = self.panel.shared(a, b), self.count(a, b)
        both, first, second = (int(column[shared].sum()) for column in counts.overlap)
        return Pair(
            **self.average([(a, b)]),
            a=self.panel.names[a],
            b=self.panel.names[b],
            items=int(counts.items[shared].sum()),
            both=both,
            only_a=first - both,
            only_b=second - both,
            empty_reports=int((shared & (counts.first + counts.second == 0)).sum()),
        )

    def coefficients(self) -> Coefficients:
        reports, estimate = self.panel.read_twice, self.panel.bootstrap.estimate
        why = _("Every answer is the same, so chance alone explains it.")
        if not reports.any():
            why = _(NOBODY_TO_COMPARE)
        found = {name: estimate(values, reports, why) for name, values in self.many_readers().items()}
        return Coefficients(fleiss=found["fleiss"], alpha=found["alpha"], ac1=found["ac1"])

    def reports_of(self, pairs: Iterable[Places]) -> np.ndarray:
        reports = np.zeros(self.panel.present.shape[1], dtype=bool)
        for pair in pairs:
            reports |= self.panel.shared(*pair)
        return reports

    def mean(self, rows: Sequence[np.ndarray]) -> np.ndarray:
        """The mean in every resample of the rows that are defined there."""
        values = np.reshape(rows, (len(rows), self.panel.bootstrap.draws + 1))
        return ratio(np.nansum(values, axis=0), (~np.isnan(values)).sum(axis=0))

    def _why_undefined(self, measure: str, pairs: Sequence[Places]) -> str:
        if measure in ("kappa", "exact"):
            return _("Every answer on the shared reports is the same, so chance alone explains it.")
        if measure == "precision":
            divided_by = [a for a, b in pairs]
        elif measure == "recall":
            divided_by = [b for a, b in pairs]
        else:
            divided_by = [place for pair in pairs for place in pair]
        names = list(dict.fromkeys(self.panel.names[place] for place in divided_by))
        if len(names) == 1:
            return _(self.none_given.by_one).format(name=names[0])
        if len(names) == 2:
            return _(self.none_given.by_two).format(first=names[0], second=names[1])
        return _(self.none_given.by_the_readers)


def _why_not_compared(pairs: Sequence[Places]) -> str:
    return _(NOTHING_SHARED) if len(pairs) == 1 else _(NOBODY_TO_COMPARE)
