"""Agreement on hierarchical codes: the whole code, each axis and each depth."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from classifier.agreement.bootstrap import DRAWS, undefined
from classifier.agreement.coefficients import many_readers, ratio
from classifier.agreement.comparison import NOBODY_TO_COMPARE, Comparison, Counts
from classifier.agreement.panel import Panel
from classifier.agreement.results import Analysis, Annotator, Confusion, Estimate, Level
from classifier.agreement.tables import common_tables
from classifier.codes.scheme import PATHOLOGY, Scheme

UNCODABLE = ""
"""The answer "cannot be coded". It is an answer like any other, and disagrees with every code."""
UNCODABLE_LABEL = "cannot be coded"
MOST_CONFUSIONS = 10


class CodedReport(NamedTuple):
    """`answers` holds the whole code of each annotator who submitted."""

    answers: Mapping[str, str]
    patient: Hashable | None = None


class Cut(NamedTuple):
    """A way to read a code: whole, on one axis, or on one axis down to a depth."""

    axis: str = ""
    depth: int = 0

    @property
    def key(self) -> str:
        return f"{self.axis}-{self.depth}" if self.depth else self.axis or "whole"

    @property
    def title(self) -> str:
        name = self.axis.capitalize() or "Whole code"
        return f"{name}, depth {self.depth}" if self.depth else name

    def node(self, scheme: Scheme, code: str) -> str:
        """What is left of a code. One that stops above the depth stays as it is."""
        if not self.axis or code == UNCODABLE:
            return code
        node = scheme.parts(code)[self.axis]
        return scheme.path(self.axis, node)[: self.depth][-1] if self.depth else node

    def reaches(self, scheme: Scheme, node: str) -> bool:
        return not self.depth or (node != UNCODABLE and len(scheme.path(self.axis, node)) == self.depth)

    def label(self, scheme: Scheme, node: str) -> str:
        return UNCODABLE_LABEL if node == UNCODABLE else scheme.label(self.axis, node)

    def name(self, scheme: Scheme, node: str) -> str:
        """The scheme's title for a node, or those of a whole code's parts."""
        if node == UNCODABLE:
            return ""
        parts = {self.axis: node} if self.axis else scheme.parts(node)
        return ": ".join(filter(None, (scheme.title(axis, part) for axis, part in parts.items())))


def cuts(scheme: Scheme, codes: Iterable[str]) -> list[Cut]:
    """The whole code, then each axis with each depth that the codes reach."""
    parts = [scheme.parts(code) for code in set(codes) - {UNCODABLE}]
    found = [Cut()]
    for axis in scheme.axes:
        deepest = max((len(scheme.path(axis, part[axis])) for part in parts), default=0)
        if len(scheme.axes) > 1:
            found.append(Cut(axis))
        if deepest > 1:
            # The first level of pathology is the macro-area, which anatomy has already.
            found += [Cut(axis, depth) for depth in range(1 + (axis == PATHOLOGY), deepest + 1)]
    return found


def code_agreement(
    reports: Sequence[CodedReport],
    annotators: Sequence[Annotator],
    scheme: Scheme,
    *,
    reference: str | None = None,
    draws: int = DRAWS,
    seed: int = 0,
    detail: bool = True,
) -> Analysis:
    """The whole analysis; without `detail`, the whole code alone.

    With one code a report, precision, recall and micro-averaged F1 all equal exact agreement. At a
    depth, F1 counts only the codes that reach it, and so parts from exact agreement.
    """
    patients = [report.patient for report in reports]
    panel = Panel(
        annotators, [report.answers for report in reports], patients, np.ones(len(reports)), draws, seed
    )
    numbers = {UNCODABLE: 0}
    given = np.array(
        [
            [numbers.setdefault(r.answers.get(name, ""), len(numbers)) for r in reports]
            for name in panel.names
        ],
        dtype=int,
    ).reshape(panel.present.shape)
    codes = list(numbers)
    whole = _Codes(panel, scheme, Cut(), codes, given)
    analysis = common_tables("codes", whole, reference)
    compared = np.unique(given[panel.readers][:, panel.read_twice])
    for cut in cuts(scheme, [codes[number] for number in compared]) if detail else ():
        level = _Codes(panel, scheme, cut, codes, given) if cut.axis else whole
        scores = level.average(panel.reader_pairs)
        analysis["levels"].append(Level(**scores, key=cut.key, title=cut.title, macro_f1=level.macro_f1()))
        if not cut.depth:
            analysis["confusions"] += level.confusions()
    return analysis


class _Codes(Comparison):
    def __init__(self, panel: Panel, scheme: Scheme, cut: Cut, codes: list[str], given: np.ndarray) -> None:
        """`given` (annotators, reports) indexes `codes`."""
        super().__init__(panel)
        self.selection = "code this deep" if cut.depth else "code"
        self._scheme, self._cut = scheme, cut
        nodes = [cut.node(scheme, code) for code in codes]
        self._nodes = sorted(set(nodes))
        numbers = {node: number for number, node in enumerate(self._nodes)}
        self._given = np.array([numbers[node] for node in nodes])[given]
        self._deep = np.array([cut.reaches(scheme, node) for node in self._nodes])
        self._selected = self._deep[self._given] & panel.present
        self._totals: dict[int, np.ndarray] = {}

    def selections(self, a: int) -> np.ndarray:
        return self._selected[a]

    def count(self, a: int, b: int) -> Counts:
        same = self._given[a] == self._given[b]
        first, second = self._selected[a], self._selected[b]
        return Counts(same & first, first, second, same, np.ones_like(same))

    def chance(self, a: int, b: int, sums: Counts) -> np.ndarray:
        first, second = self._marginal(a, b), self._marginal(b, a)
        products = np.einsum("cd,cd->d", first, second).astype(float)
        products[0] = first[:, 0].astype(float) @ second[:, 0]
        # Rounding must not hide a resample in which both always gave the one code.
        return ratio(np.where(products > sums.items**2 * (1 - 2e-7), sums.items**2, products), sums.items**2)

    def _marginal(self, a: int, b: int) -> np.ndarray:
        """How often `a` gave each code on the reports shared with `b`, in every resample."""
        totals, count = self.panel.bootstrap.class_totals, len(self._nodes)
        shared = self.panel.shared(a, b)
        alone = self.panel.present[a] & ~shared
        if alone.sum() > shared.sum():
            return totals(self._given[a], count, shared)
        # Readers mostly share their reports, so taking away the others is much less work.
        if a not in self._totals:
            self._totals[a] = totals(self._given[a], count, self.panel.present[a])
        return self._totals[a] - totals(self._given[a], count, alone) if alone.any() else self._totals[a]

    def many_readers(self) -> dict[str, np.ndarray]:
        panel = self.panel
        readers, reports = np.nonzero(panel.present[panel.readers] & panel.read_twice)
        used, category = np.unique(self._given[panel.readers][readers, reports], return_inverse=True)
        shape = (len(panel.read_twice), max(len(used), 1))
        votes = csr_array((np.ones(len(reports)), (reports, category)), shape=shape)
        return many_readers(votes, panel.bootstrap.sparse_totals)

    def macro_f1(self) -> Estimate:
        """F1 averaged over the codes that either of two readers used, then over the pairs of readers."""
        scores = []
        for a, b in self.panel.reader_pairs:
            first, second = self._given[[a, b]][:, self.panel.shared(a, b)]
            both = np.bincount(first[first == second], minlength=len(self._nodes))
            either = np.bincount(np.concatenate([first, second]), minlength=len(self._nodes))
            if (used := (either > 0) & self._deep).any():
                scores.append(float((2 * both[used] / either[used]).mean()))
        reports = int(self.panel.read_twice.sum())
        if not scores:
            return undefined(
                f"The readers gave no {self.selection}." if reports else NOBODY_TO_COMPARE, reports
            )
        why = "Macro-F1 has no interval: resamples lose the rare codes, which biases it."
        return Estimate(value=fmean(scores), low=None, high=None, reports=reports, why=why)

    def confusions(self) -> list[Confusion]:
        """The two codes most often given to one report by different readers."""
        size, reports = len(self._nodes), len(self.panel.read_twice)
        found = [np.zeros(0, dtype=int)]
        for a, b in self.panel.reader_pairs:
            where = np.flatnonzero(self.panel.shared(a, b) & (self._given[a] != self._given[b]))
            low, high = np.sort(self._given[[a, b]][:, where], axis=0)
            found.append((low * size + high) * reports + where)
        events = np.concatenate(found)
        times = Counter((events // max(reports, 1)).tolist())
        spread = Counter((np.unique(events) // max(reports, 1)).tolist())
        confusions = []
        for key in sorted(times, key=lambda key: (-spread[key], -times[key], key))[:MOST_CONFUSIONS]:
            nodes = [self._nodes[number] for number in divmod(key, size)]
            confusions.append(
                Confusion(
                    level=self._cut.key,
                    codes=nodes,
                    labels=[self._cut.label(self._scheme, node) for node in nodes],
                    titles=[self._cut.name(self._scheme, node) for node in nodes],
                    times=times[key],
                    reports=spread[key],
                )
            )
        return confusions
