"""The share of every code in groups of reports, of which people have coded only some."""

import datetime
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from classifier.code_lists import all_codes, nodes_over
from classifier.codes.confusion import thin
from classifier.codes.model import Model
from classifier.codes.quantifier import Counts, Quantifier
from classifier.codes.scheme import CODE, Scheme
from classifier.codes.several.coder import SetCoder
from classifier.codes.several.quantifier import SetQuantifier
from classifier.codes.suggestion import Coder
from classifier.document import Document
from classifier.metrics import Z, wilson

CORRECTED = "default"
COUNTED = "paper"
METHODS = (CORRECTED, COUNTED)
PERIODS = ("month", "quarter", "year")

_TINY = 1e-6


class Readings(NamedTuple):
    """What a coder says of some reports on one axis, small enough to keep for an archive."""

    probabilities: sparse.csr_array
    first_choices: np.ndarray


class Shares(NamedTuple):
    """A share with its 95% interval, for each node of an axis."""

    share: np.ndarray
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True)
class GroupEstimate:
    known: int
    estimated: int
    known_below: dict[str, np.ndarray]
    """For each axis, how many of the known reports fall under each node."""
    shares: dict[str, dict[str, Shares]]
    """By method, then by axis."""


def read(coder: Coder, documents: Sequence[Document]) -> dict[str, Readings]:
    """Pass a few thousand reports at a time, and `join` the results."""
    return {
        axis: Readings(thin(found), found.argmax(axis=1))
        for axis, found in coder.probabilities(documents).items()
    }


def join(batches: Sequence[Mapping[str, Readings]]) -> dict[str, Readings]:
    if not batches:
        return {}
    return {
        axis: Readings(
            sparse.vstack([batch[axis].probabilities for batch in batches], format="csr"),
            np.concatenate([batch[axis].first_choices for batch in batches]),
        )
        for axis in batches[0]
    }


def period_of(day: datetime.date, by: str) -> str:
    """2024-03, 2024-Q1 or 2024. These sort in the order of time."""
    within = {"month": f"-{day.month:02}", "quarter": f"-Q{(day.month + 2) // 3}", "year": ""}[by]
    return f"{day.year:04}{within}"


def periods_between(first: str, last: str, by: str) -> list[str]:
    """Every period from `first` to `last`, both included."""
    years = range(int(first[:4]), int(last[:4]) + 1)
    periods = (period_of(datetime.date(year, month, 1), by) for year in years for month in range(1, 13))
    return [period for period in dict.fromkeys(periods) if first <= period <= last]


def add_up(parts: Shares) -> Shares:
    """The sum of the shares of disjoint nodes (the first dimension), taking their errors as independent."""
    share = np.minimum(parts.share.sum(axis=0), 1)
    down = np.linalg.norm(parts.low - parts.share, axis=0)
    up = np.linalg.norm(parts.high - parts.share, axis=0)
    return Shares(share, np.maximum(share - down, 0), np.minimum(share + up, 1))


def with_chance(shares: Shares, reports: int | np.ndarray) -> Shares:
    """Widen intervals for these very reports into intervals for the rate that gave rise to them."""
    low, high = wilson(shares.share, reports)
    down = np.hypot(shares.share - shares.low, shares.share - low)
    up = np.hypot(shares.high - shares.share, high - shares.share)
    return Shares(shares.share, np.maximum(shares.share - down, 0), np.minimum(shares.share + up, 1))


def with_bounds(
    counts: Counts, reports: int, examples: float, places: list[int], nodes: int
) -> dict[str, np.ndarray]:
    """By method, (3, nodes): numbers of reports, and their lower and upper bounds.

    `counts` are of the nodes at `places`, by a model whose errors are known from `examples` reports.
    """
    corrected, counted = np.zeros(nodes), np.zeros(nodes)
    corrected[places] = np.clip(counts.corrected, 0, reports)
    counted[places] = counts.counted

    # Wilson's interval, at the sample size that has the same variance, leans the right way near 0
    # and 1. A node that the coder has never seen can be as frequent as its absence from training allows.
    size = np.full(len(corrected), 1 / (1 / reports + 1 / examples))
    inside = corrected[places]
    size[places] = (inside + _TINY) * (reports - inside + _TINY) / (counts.variance + _TINY)
    low, high = np.multiply(wilson(corrected / reports, size), reports)
    # Where the variance dwarfs a number near zero, that sample size is near zero too and says nothing.
    reach = np.full(len(corrected), Z**2 * (1 + reports / examples))
    reach[places] += 2 * Z * np.sqrt(counts.variance)
    # The true number is whole, so each bound moves to the nearest whole number.
    low = np.round(np.maximum(low, corrected - reach))
    high = np.round(np.minimum(high, corrected + reach))
    # A plain count is biased, so its interval is the corrected one, stretched to reach it.
    return {
        method: np.array([number, np.minimum(low, number), np.maximum(high, number)])
        for method, number in ((CORRECTED, corrected), (COUNTED, counted))
    }


class Archive:
    """Estimates shares in any group of an archive's reports.

    `known_codes` are the answers that people gave. `readings` are what `model`, which must come
    from `train`, says of the other reports; leave both out where there is nothing to estimate.
    `nodes` has each axis's nodes in the order of every result.
    """

    def __init__(
        self,
        scheme: Scheme,
        known_codes: Iterable[str],
        model: Model | None = None,
        readings: Mapping[str, Readings] | None = None,
    ) -> None:
        # A plain tree's path to an unlisted code depends on the codes around it, so all go in at once.
        modelled = model.codes[CODE] if model and not scheme.is_acr else ()
        self.scheme, self._readings = scheme.with_codes([*all_codes(known_codes), *modelled]), readings or {}
        self._quantifiers: dict[str, Quantifier | SetQuantifier] = {}
        if model and readings:
            for axis in scheme.axes:
                truth, probabilities = model.held_out[axis]
                path = partial(self.scheme.path, axis)
                if isinstance(model.learner, SetCoder):
                    under, threshold = model.learner.reports_under[axis], model.learner.habits.threshold
                    self._quantifiers[axis] = SetQuantifier(
                        model.codes[axis], path, probabilities, under, threshold
                    )
                else:
                    self._quantifiers[axis] = Quantifier(model.codes[axis], path, probabilities, truth)
        self.nodes: dict[str, list[str]] = {}
        for axis in scheme.axes:
            learned = self._quantifiers[axis].nodes if self._quantifiers else []
            self.nodes[axis] = sorted({*self.scheme.nodes(axis), *learned})
        self._places = {axis: {node: i for i, node in enumerate(nodes)} for axis, nodes in self.nodes.items()}

    def estimate(self, known_codes: Iterable[str], rows: Sequence[int] | np.ndarray = ()) -> GroupEstimate:
        """For a group, not empty, of reports with known codes and of rows of the readings."""
        tally, rows = Counter(known_codes), np.asarray(rows, dtype=int)
        everyone = tally.total() + len(rows)
        known = {axis: self.count_below(axis, tally) for axis in self.nodes}
        shares: dict[str, dict[str, Shares]] = {method: {} for method in METHODS}
        counts = self._count_rest(rows)
        for axis, nodes in self.nodes.items():
            nothing = dict.fromkeys(METHODS, np.zeros((3, len(nodes))))
            rest = self._with_bounds(axis, counts[axis], len(rows)) if counts else nothing
            for method, numbers in rest.items():
                share, low, high = (known[axis] + numbers) / everyone
                shares[method][axis] = Shares(share, low, high)
        return GroupEstimate(tally.total(), len(rows), known, shares)

    def count_below(self, axis: str, tally: Counter[str]) -> np.ndarray:
        numbers, place = [0] * len(self.nodes[axis]), self._places[axis]
        for answer, reports in tally.items():
            for node in nodes_over(self.scheme, axis, answer):
                numbers[place[node]] += reports
        return np.array(numbers)

    def _count_rest(self, rows: np.ndarray) -> dict[str, Counts]:
        if not len(rows):
            return {}
        counts = {
            axis: self._quantifiers[axis].estimate(probabilities[rows], first_choices[rows])
            for axis, (probabilities, first_choices) in self._readings.items()
        }
        if self.scheme.is_acr:
            self._agree_on_areas(counts)
        return counts

    def _agree_on_areas(self, counts: dict[str, Counts]) -> None:
        """Both axes have the same macro-areas, so each takes the mean of their two estimates."""
        tops = {axis: np.unique(self._quantifiers[axis].areas) for axis in counts}
        names = [[self._quantifiers[axis].nodes[top] for top in tops[axis]] for axis in counts]
        if any(areas != names[0] for areas in names):
            return
        numbers = np.array([counts[axis].corrected[top] for axis, top in tops.items()])
        variances = np.array([counts[axis].variance[top] for axis, top in tops.items()])
        mean = numbers.mean(axis=0)
        for (axis, top), own in zip(tops.items(), numbers, strict=True):
            area_of_node = np.searchsorted(top, self._quantifiers[axis].areas)
            counts[axis].corrected[:] *= (mean / np.maximum(own, _TINY))[area_of_node]
            counts[axis].corrected[top] = mean
            counts[axis].variance[top] = variances.mean(axis=0) + numbers.var(axis=0)

    def _with_bounds(self, axis: str, counts: Counts, reports: int) -> dict[str, np.ndarray]:
        quantifier = self._quantifiers[axis]
        places = [self._places[axis][node] for node in quantifier.nodes]
        return with_bounds(counts, reports, quantifier.examples, places, len(self.nodes[axis]))
