"""Agreement on hierarchical codes: the whole code, each axis and each depth."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from classifier.agreement.bootstrap import DRAWS, undefined
from classifier.agreement.comparison import NOBODY_TO_COMPARE, NoneGiven
from classifier.agreement.nominal import Categories, numbered
from classifier.agreement.panel import Panel
from classifier.agreement.results import Analysis, Annotator, Confusion, Estimate, Level
from classifier.agreement.tables import common_tables
from classifier.codes.scheme import ANATOMY, CODE, PATHOLOGY, Scheme
from classifier.metrics import Overlap
from classifier.translation import gettext as _
from classifier.translation import gettext_noop

UNCODABLE = ""
"""The answer "cannot be coded". It is an answer like any other, and disagrees with every code."""
UNCODABLE_LABEL = gettext_noop("cannot be coded")
MOST_CONFUSIONS = 10

_TITLES = {ANATOMY: gettext_noop("Anatomy"), PATHOLOGY: gettext_noop("Pathology"), CODE: gettext_noop("Code")}
_DEPTH_TITLES = {
    ANATOMY: gettext_noop("Anatomy, depth {depth}"),
    PATHOLOGY: gettext_noop("Pathology, depth {depth}"),
    CODE: gettext_noop("Code, depth {depth}"),
}
_NO_CODE = NoneGiven(
    by_one=gettext_noop("{name} gave no code on the shared reports."),
    by_two=gettext_noop("{first} and {second} gave no code on the shared reports."),
    by_the_readers=gettext_noop("The readers gave no code on the shared reports."),
    too_few=gettext_noop("Too few codes were given on the shared reports."),
)
_NO_CODE_THIS_DEEP = NoneGiven(
    by_one=gettext_noop("{name} gave no code this deep on the shared reports."),
    by_two=gettext_noop("{first} and {second} gave no code this deep on the shared reports."),
    by_the_readers=gettext_noop("The readers gave no code this deep on the shared reports."),
    too_few=gettext_noop("Too few codes this deep were given on the shared reports."),
)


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
        if not self.axis:
            return "whole"
        return f"{self.axis}-{self.depth}" if self.depth else self.axis

    @property
    def title(self) -> str:
        if not self.axis:
            return _("Whole code")
        if not self.depth:
            return _(_TITLES[self.axis])
        return _(_DEPTH_TITLES[self.axis]).format(depth=self.depth)

    def node(self, scheme: Scheme, code: str) -> str:
        """What is left of a code. One that stops above the depth stays as it is."""
        if not self.axis or code == UNCODABLE:
            return code
        node = scheme.parts(code)[self.axis]
        return scheme.path(self.axis, node)[: self.depth][-1] if self.depth else node

    def reaches(self, scheme: Scheme, node: str) -> bool:
        return not self.depth or (node != UNCODABLE and len(scheme.path(self.axis, node)) == self.depth)

    def label(self, scheme: Scheme, node: str) -> str:
        return _(UNCODABLE_LABEL) if node == UNCODABLE else scheme.label(self.axis, node)

    def name(self, scheme: Scheme, node: str) -> str:
        """The scheme's title for a node, or those of a whole code's parts."""
        if node == UNCODABLE:
            return ""
        parts = {self.axis: node} if self.axis else scheme.parts(node)
        titles = [scheme.title(axis, part) for axis, part in parts.items()]
        return ": ".join(title for title in titles if title)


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
            shallowest = 2 if axis == PATHOLOGY else 1
            found += [Cut(axis, depth) for depth in range(shallowest, deepest + 1)]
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
    answers, patients = [report.answers for report in reports], [report.patient for report in reports]
    panel = Panel(annotators, answers, patients, np.ones(len(reports)), draws, seed)
    codes, given = numbered(panel, answers)
    whole = _Codes(panel, scheme, Cut(), codes, given)
    analysis = common_tables("codes", whole, reference)
    if not detail:
        return analysis
    compared = np.unique(given[panel.readers][:, panel.read_twice])
    for cut in cuts(scheme, [codes[number] for number in compared]):
        level = _Codes(panel, scheme, cut, codes, given) if cut.axis else whole
        scores = level.average(panel.reader_pairs)
        analysis["levels"].append(Level(**scores, key=cut.key, title=cut.title, macro_f1=level.macro_f1()))
        if not cut.depth:
            analysis["confusions"] += level.confusions()
    return analysis


class _Codes(Categories):
    def __init__(self, panel: Panel, scheme: Scheme, cut: Cut, codes: list[str], given: np.ndarray) -> None:
        """`given` (annotators, reports) indexes `codes`."""
        node_of_code = [cut.node(scheme, code) for code in codes]
        nodes = sorted(set(node_of_code))
        numbers = {node: number for number, node in enumerate(nodes)}
        given = np.array([numbers[node] for node in node_of_code])[given]
        self._deep = np.array([cut.reaches(scheme, node) for node in nodes])
        super().__init__(panel, nodes, given, selected=self._deep[given] & panel.present)
        self.none_given = _NO_CODE_THIS_DEEP if cut.depth else _NO_CODE
        self._scheme, self._cut = scheme, cut

    def macro_f1(self) -> Estimate:
        """F1 averaged over the codes that either of two readers used, then over the pairs of readers."""
        scores = []
        for a, b in self.panel.overlapping_readers:
            first, second = self._given[[a, b]][:, self.panel.shared(a, b)]
            overlap = Overlap(
                both=np.bincount(first[first == second], minlength=len(self._categories)),
                first=np.bincount(first, minlength=len(self._categories)),
                second=np.bincount(second, minlength=len(self._categories)),
            )
            used = (overlap.first + overlap.second > 0) & self._deep
            if used.any():
                scores.append(float(overlap.f[used].mean()))
        reports = int(self.panel.read_twice.sum())
        if not reports:
            return undefined(_(NOBODY_TO_COMPARE))
        if not scores:
            why = (
                _("The readers gave no code this deep.")
                if self._cut.depth
                else _("The readers gave no code.")
            )
            return undefined(why, reports)
        why = _("Macro-F1 has no interval: resamples lose the rare codes, which biases it.")
        return Estimate(value=fmean(scores), low=None, high=None, reports=reports, why=why)

    def confusions(self) -> list[Confusion]:
        """The two codes most often given to one report by different readers."""
        # Each disagreement is packed into one number, which is much quicker to count than a tuple.
        size, reports = len(self._categories), max(len(self.panel.read_twice), 1)
        packed = [np.zeros(0, dtype=int)]
        for a, b in self.panel.overlapping_readers:
            differing = np.flatnonzero(self.panel.shared(a, b) & (self._given[a] != self._given[b]))
            first, second = self._given[a, differing], self._given[b, differing]
            code_pairs = np.minimum(first, second) * size + np.maximum(first, second)
            packed.append(code_pairs * reports + differing)
        disagreements = np.concatenate(packed)
        times = Counter((disagreements // reports).tolist())
        in_reports = Counter((np.unique(disagreements) // reports).tolist())
        commonest_first = sorted(times, key=lambda key: (-in_reports[key], -times[key], key))
        confusions = []
        for key in commonest_first[:MOST_CONFUSIONS]:
            nodes = [self._categories[number] for number in divmod(key, size)]
            confusions.append(
                Confusion(
                    level=self._cut.key,
                    codes=nodes,
                    labels=[self._cut.label(self._scheme, node) for node in nodes],
                    titles=[self._cut.name(self._scheme, node) for node in nodes],
                    times=times[key],
                    reports=in_reports[key],
                )
            )
        return confusions
