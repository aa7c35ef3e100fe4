"""Every two annotators compared in every resample, and the averages of those comparisons."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from classifier.agreement.coefficients import beyond_chance, ratio
from classifier.agreement.panel import Panel
from classifier.agreement.results import Coefficients, Pair, Scores

MEASURES = ("precision", "recall", "f", "kappa", "exact")
NOTHING_SHARED = "No report was submitted by both."
NOBODY_TO_COMPARE = "No report has been submitted by two readers."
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
    def f(self) -> np.ndarray:
        return ratio(2 * self.both, self.first + self.second)


class Comparison(ABC):
    """What links and codes share. A subclass says how to count one report and what chance would give."""

    selection: str
    """What an annotator selects, for messages: "link" or "code"."""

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
        """Each of `MEASURES` for each pair, in every resample."""
        pairs = list(pairs)
        missing = sorted({(min(pair), max(pair)) for pair in pairs if pair not in self._measures})
        wanted = [(a, b, self.panel.shared(a, b)) for a, b in missing]
        for (a, b), sums in zip(missing, self.resample(wanted), strict=True):
            exact = ratio(sums.same, sums.items)
            precision, recall = ratio(sums.both, sums.first), ratio(sums.both, sums.second)
            common = {"f": sums.f, "exact": exact, "kappa": beyond_chance(exact, self.chance(a, b, sums))}
            self._measures[a, b] = {**common, "precision": precision, "recall": recall}
            self._measures[b, a] = {**common, "precision": recall, "recall": precision}
        return [self._measures[pair] for pair in pairs]

    def average(self, pairs: Sequence[Places]) -> Scores:
        """The unweighted mean over the pairs for which a measure is defined."""
        panel = self.panel
        overlapping = [pair for pair in pairs if panel.shared(*pair).any()]
        measures = self.measures(overlapping)
        reports = self.reports_of(overlapping)
        found = {
            name: panel.bootstrap.estimate(
                self.mean([one[name] for one in measures]), reports, self._why(name, pairs, bool(overlapping))
            )
            for name in MEASURES
        }
        return Scores(
            reports=int(reports.sum()),
            precision=found["precision"],
            recall=found["recall"],
            f=found["f"],
            kappa=found["kappa"],
            exact=found["exact"],
        )

    def pair(self, a: int, b: int) -> Pair:
        shared, counts = self.panel.shared(a, b), self.count(a, b)
        both, first, second, _, items = (int(column[shared].sum()) for column in counts)
        return Pair(
            **self.average([(a, b)]),
            a=self.panel.names[a],
            b=self.panel.names[b],
            items=items,
            both=both,
            only_a=first - both,
            only_b=second - both,
            empty_reports=int((shared & (counts.first + counts.second == 0)).sum()),
        )

    def coefficients(self) -> Coefficients:
        reports, estimate = self.panel.read_twice, self.panel.bootstrap.estimate
        why = "Every answer is the same, so chance alone explains it." if reports.any() else NOBODY_TO_COMPARE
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

    def _why(self, measure: str, pairs: Sequence[Places], overlap: bool) -> str:
        if not overlap:
            return NOTHING_SHARED if len(pairs) == 1 else NOBODY_TO_COMPARE
        if measure in ("kappa", "exact"):
            return "Every answer on the shared reports is the same, so chance alone explains it."
        sides = {"precision": (0,), "recall": (1,), "f": (0, 1)}[measure]
        names = list(dict.fromkeys(self.panel.names[pair[side]] for pair in pairs for side in sides))
        who = " and ".join(names) if len(names) <= 2 else "The readers"
        return f"{who} gave no {self.selection} on the shared reports."
