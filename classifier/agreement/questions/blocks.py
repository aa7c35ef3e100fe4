"""Every comparison of one question: among the readers, of each pair, and against the reference."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from classifier.agreement.panel import Panel
from classifier.agreement.questions.measured import (
    Means,
    Measured,
    Measurement,
    Measures,
    difference,
    estimates,
)
from classifier.agreement.questions.results import Accuracy, Between, Block, Named, Pair, Row
from classifier.agreement.questions.scale import REFERENCE, Scale, reports_of
from classifier.translation import gettext as _

_TURNED = {"precision": "recall", "recall": "precision"}
_PAIRWISE_TWIN = {"fleiss": "kappa", "alpha": "kappa", "ac1": "ac1"}

Key = tuple[str, int, int]
"""A row's table, and its annotators' places. One that it lacks is 0."""
OVERALL: Key = ("overall", 0, 0)


@dataclass
class Helpers:
    """Who had a part in each reference, and who made it alone: (annotators, questions, reports)."""

    helped: np.ndarray
    alone: np.ndarray

    def of(self, questions: Sequence[int]) -> "Helpers":
        return Helpers(self.helped[:, list(questions)], self.alone[:, list(questions)])


class Comparisons:
    """`scored` (annotators, questions, reports) marks the answers that are compared with the reference."""

    def __init__(self, panel: Panel, scale: Scale, helpers: Helpers, count_helped: bool) -> None:
        self.panel, self.scale = panel, scale
        self.scored = scale.present[:REFERENCE] & scale.present[REFERENCE]
        if not count_helped:
            self.scored &= ~helpers.helped
        self.rows: dict[Key, Measurement] = {}

    def among_readers(self) -> None:
        panel, scale = self.panel, self.scale
        pairs = [self._pair(a, b) for a, b in panel.reader_pairs]
        if "precision" in scale.mean_measures:
            pairs += [_turned(pair) for pair in pairs]
        mean = self._mean(pairs)
        read_twice = scale.present[panel.readers].sum(axis=0) >= 2
        together = self._undefined(scale.together_measures)
        if read_twice.any():
            together = scale.together(panel.readers, read_twice)
        for name, twin in _PAIRWISE_TWIN.items():
            if name in together and together[name].values[0] > 1 - 1e-9:
                # With no disagreement, these say the same as their twins.
                together[name] = together[name]._replace(limits=mean.measures[twin].limits)
        self.rows[OVERALL] = Measurement(mean.reports, mean.measures | together)

    def each_annotator(self) -> None:
        for a, b in self.panel.pairs:
            self._pair(a, b)
        for a in range(len(self.panel.names)):
            others = [b for b in self.panel.readers if b != a]
            pairs = [self._pair(a, b) if a < b else _turned(self._pair(b, a)) for b in others]
            self.rows["annotator", a, 0] = self._mean(pairs)

    def against_reference(self) -> None:
        scale = self.scale
        for a, scored in enumerate(self.scored):
            self.rows["accuracy", a, 0] = self._compare(a, REFERENCE, scored, scale.accuracy_measures)
        for a, b in combinations(range(len(self.scored)), 2):
            both = self.scored[a] & self.scored[b]
            first, second = self._accuracy_on(a, both), self._accuracy_on(b, both)
            measures = {
                name: difference(scale.bootstrap, first[name], second[name])
                for name in scale.difference_measures
            }
            self.rows["difference", a, b] = Measurement(reports_of(both), measures)

    def _accuracy_on(self, a: int, counted: np.ndarray) -> Measures:
        if np.array_equal(counted, self.scored[a]):
            return self.rows["accuracy", a, 0].measures
        return self._compare(a, REFERENCE, counted, self.scale.difference_measures).measures

    def _pair(self, a: int, b: int) -> Measurement:
        if ("pair", a, b) not in self.rows:
            shared = self.scale.present[a] & self.scale.present[b]
            self.rows["pair", a, b] = self._compare(a, b, shared, self.scale.pair_measures)
        return self.rows["pair", a, b]

    def _compare(self, a: int, b: int, counted: np.ndarray, names: Sequence[str]) -> Measurement:
        measures = self.scale.compare(a, b, counted, names) if counted.any() else self._undefined(names)
        return Measurement(reports_of(counted), measures)

    def _undefined(self, names: Sequence[str]) -> Measures:
        return dict.fromkeys(names, Measured(np.full(self.panel.bootstrap.draws + 1, np.nan)))

    def _mean(self, pairs: Iterable[Measurement]) -> Measurement:
        means = Means(self.scale.mean_measures, len(self.panel.read_twice), self.panel.bootstrap.draws)
        for pair in pairs:
            means.add(pair)
        return means.result()

    def block(self, helpers: Helpers) -> Block:
        scale, place = self.scale, self.panel.names.index
        block = block_of(self.panel, self.rows, helpers, self.scored)
        block["choices"] = list(scale.choices)
        for pair in block["pairs"]:
            a, b = place(pair["a"]), place(pair["b"])
            pair["table"] = scale.table(a, b, scale.present[a] & scale.present[b])
        for row in block["accuracy"]:
            a = place(row["name"])
            row["table"] = scale.table(a, REFERENCE, self.scored[a])
            row["options"] = scale.options(a, self.scored[a]) if row["reports"] else []
        return block


def _turned(pair: Measurement) -> Measurement:
    return Measurement(pair.reports, {_TURNED.get(name, name): one for name, one in pair.measures.items()})


def block_of(panel: Panel, rows: dict[Key, Measurement], helpers: Helpers, scored: np.ndarray) -> Block:
    """As yet without cross-tabulations."""
    if_no_reports = {
        "overall": _("No report has an answer to this from two readers."),
        "annotator": _("No report has an answer to this from them and from another reader."),
        "pair": _("No report has an answer to this from both."),
        "accuracy": _("None of their answers to this has a reference that can be counted."),
        "difference": _("No report has an answer to this from both, and a reference."),
    }
    overall = Row(reports=0, figures={})
    block = Block(choices=[], overall=overall, annotators=[], pairs=[], accuracy=[], differences=[])
    names = panel.names
    for (table, a, b), measurement in sorted(rows.items()):
        figures = estimates(panel.bootstrap, measurement, if_no_reports[table])
        row = Row(reports=int(measurement.reports.sum()), figures=figures)
        if table == "overall":
            block["overall"] = row
        elif table == "annotator":
            block["annotators"].append(Named(**row, name=names[a]))
        elif table == "pair":
            block["pairs"].append(Pair(**row, a=names[a], b=names[b], table=[]))
        elif table == "accuracy":
            helped = int((scored[a] & helpers.helped[a]).any(axis=0).sum())
            alone = int((measurement.reports & ~(scored[a] & ~helpers.alone[a]).any(axis=0)).sum())
            block["accuracy"].append(
                Accuracy(**row, name=names[a], helped=helped, alone=alone, table=[], options=[])
            )
        elif row["reports"]:
            block["differences"].append(Between(**row, a=names[a], b=names[b]))
    return block
