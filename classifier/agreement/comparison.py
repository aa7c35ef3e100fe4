"""Every two annotators compared in every resample, and the averages of those comparisons."""

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from classifier.agreement.bootstrap import undefined
from classifier.agreement.coefficients import beyond_chance
from classifier.agreement.panel import Panel
from classifier.agreement.results import Coefficients, Estimate, Pair, Scores
from classifier.metrics import Overlap, ratio
from classifier.translation import gettext as _
from classifier.translation import gettext_noop

NOTHING_SHARED = gettext_noop("No report was submitted by both.")
NOBODY_TO_COMPARE = gettext_noop("No report has been submitted by two readers.")
PAIRS_AT_ONCE = 64
_MEASURES = ("precision", "recall", "f", "kappa", "exact")
_TURNED = [1, 0, 2, 3, 4]
"""The measures of the second against the first, as places among those of the first against the second."""

Places = tuple[int, int]
Group = tuple[Places, ...]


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


class RunningMean:
    """The mean, in every resample, of those of the added arrays that are defined there."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._sum, self._count = np.zeros(shape), np.zeros(shape, dtype=np.int32)
        self._wholly_defined = 0

    def add(self, values: np.ndarray) -> None:
        missing = np.isnan(values)
        if missing.any():
            self._sum += np.where(missing, 0, values)
            self._count += ~missing
        else:
            self._sum += values
            self._wholly_defined += 1

    @property
    def values(self) -> np.ndarray:
        return ratio(self._sum, self._count + self._wholly_defined)


class Comparison(ABC):
    """What links and codes share. A subclass says how to count one report and what chance would give."""

    none_given: NoneGiven

    def __init__(self, panel: Panel) -> None:
        self.panel = panel
        self._averages: dict[Group, Scores] = {}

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

    def _summed(self, counts: Sequence[Sequence[np.ndarray]], reports: Sequence[np.ndarray]) -> np.ndarray:
        """(rows, k, 1 + draws), from k counts a row. Many go into one product, which is where the speed is."""
        columns = np.array(counts, dtype=np.float32)
        columns *= np.array(reports)[:, None]
        totals = self.panel.bootstrap.whole_totals(columns.reshape(-1, columns.shape[2]))
        return totals.reshape(*columns.shape[:2], -1)

    def f_on(self, wanted: Sequence[tuple[int, int, np.ndarray]]) -> np.ndarray:
        """F of each (a, b, reports), in every resample."""
        counts = [self.count(a, b).overlap for a, b, reports in wanted]
        return Overlap(*self._summed(counts, [reports for a, b, reports in wanted]).swapaxes(0, 1)).f

    def _measured(self, pairs: Sequence[Places]) -> Iterator[np.ndarray]:
        """For each pair, the `_MEASURES` in every resample."""
        for start in range(0, len(pairs), PAIRS_AT_ONCE):
            batch = pairs[start : start + PAIRS_AT_ONCE]
            shared = [self.panel.shared(*pair) for pair in batch]
            totals = self._summed([self.count(*pair) for pair in batch], shared)
            chance = [self.chance(a, b, Counts(*one)) for (a, b), one in zip(batch, totals, strict=True)]
            sums = Counts(*totals.swapaxes(0, 1))
            overlap, exact = sums.overlap, ratio(sums.same, sums.items)
            kappa = beyond_chance(exact, np.array(chance))
            yield from np.stack([overlap.precision, overlap.recall, overlap.f, kappa, exact], axis=1)

    def prepare(self, groups: Iterable[Sequence[Places]]) -> None:
        """Work out the `average` of each group of pairs, measuring every pair only once.

        A pair's resamples are dropped once its groups have them: a hundred readers' would take 200 MB.
        """
        wanted = [group for group in dict.fromkeys(map(tuple, groups)) if group not in self._averages]
        uses: defaultdict[Places, list[tuple[int, bool]]] = defaultdict(list)
        awaited = [0] * len(wanted)
        for number, group in enumerate(wanted):
            for a, b in group:
                if self.panel.overlap(a, b):
                    uses[min(a, b), max(a, b)].append((number, a > b))
                    awaited[number] += 1
            if not awaited[number]:
                self._averages[group] = _not_compared(group)
        shape = (len(_MEASURES), self.panel.bootstrap.draws + 1)
        means: defaultdict[int, RunningMean] = defaultdict(lambda: RunningMean(shape))
        pairs = sorted(uses)
        for pair, measures in zip(pairs, self._measured(pairs), strict=True):
            turned = measures[_TURNED]
            for number, is_turned in uses[pair]:
                group, values = wanted[number], turned if is_turned else measures
                awaited[number] -= 1
                if len(group) > 1:
                    means[number].add(values)
                if not awaited[number]:
                    mean = means.pop(number).values if len(group) > 1 else values
                    self._averages[group] = self._scores(group, mean)

    def average(self, pairs: Sequence[Places]) -> Scores:
        """The unweighted mean over the pairs for which a measure is defined."""
        if tuple(pairs) not in self._averages:
            self.prepare([pairs])
        return self._averages[tuple(pairs)]

    def _scores(self, pairs: Group, measures: np.ndarray) -> Scores:
        reports, estimates = self.reports_of(pairs), []
        for name, values in zip(_MEASURES, measures, strict=True):
            why = self._why_undefined(name, pairs) if math.isnan(values[0]) else ""
            estimates.append(self.panel.bootstrap.estimate(values, reports, why))
        return _as_scores(estimates)

    def pair(self, a: int, b: int) -> Pair:
        both = first = second = items = empty = 0
        if self.panel.overlap(a, b):
            shared = self.panel.shared(a, b)
            counts = Counts(*(column[shared] for column in self.count(a, b)))
            both, first, second, items = (int(column.sum()) for column in (*counts.overlap, counts.items))
            empty = int(np.count_nonzero(counts.first + counts.second == 0))
        return Pair(
            **self.average([(a, b)]),
            a=self.panel.names[a],
            b=self.panel.names[b],
            items=items,
            both=both,
            only_a=first - both,
            only_b=second - both,
            empty_reports=empty,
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
            if self.panel.overlap(*pair):
                reports |= self.panel.shared(*pair)
        return reports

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


def _as_scores(estimates: Sequence[Estimate]) -> Scores:
    precision, recall, f, kappa, exact = estimates
    return Scores(reports=f["reports"], precision=precision, recall=recall, f=f, kappa=kappa, exact=exact)


def _not_compared(pairs: Group) -> Scores:
    why = _(NOTHING_SHARED) if len(pairs) == 1 else _(NOBODY_TO_COMPARE)
    return _as_scores([undefined(why) for _measure in _MEASURES])
