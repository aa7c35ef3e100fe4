"""Every comparison of one question: among the readers, of each pair, and against the reference."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np

from classifier.agreement.panel import Panel
from classifier.agreement.questions.means import Means
from classifier.agreement.questions.measured import (
    Measured,
    Measurement,
    Measures,
    all_undefined,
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


@dataclass
class Helpers:
    """Who had a part in each reference, and who made it alone: (annotators, questions, reports)."""

    helped: np.ndarray
    alone: np.ndarray

    def of(self, questions: Sequence[int]) -> "Helpers":
        return Helpers(self.helped[:, list(questions)], self.alone[:, list(questions)])


class Rows:
    """A block's rows with their intervals. The resamples behind them are not kept."""

    def __init__(self, panel: Panel) -> None:
        self._panel = panel
        self._rows: dict[Key, Row] = {}

    def record(self, keys: Sequence[Key], measurement: Measurement) -> None:
        """The keys are of one table. A single row may stand for all of them."""
        if_no_reports = {
            "overall": _("No report has an answer to this from two readers."),
            "annotator": _("No report has an answer to this from them and from another reader."),
            "pair": _("No report has an answer to this from both."),
            "accuracy": _("None of their answers to this has a reference that can be counted."),
            "difference": _("No report has an answer to this from both, and a reference."),
        }
        found = estimates(self._panel.bootstrap, measurement, if_no_reports[keys[0][0]])
        counts = measurement.reports.sum(axis=1).tolist()
        rows = [Row(reports=count, figures=figures) for count, figures in zip(counts, found, strict=True)]
        self._rows.update(zip(keys, cycle(rows)))

    def block(self, helpers: Helpers, scored: np.ndarray) -> Block:
        """As yet without cross-tabulations."""
        overall = Row(reports=0, figures={})
        block = Block(choices=[], overall=overall, annotators=[], pairs=[], accuracy=[], differences=[])
        names = self._panel.names
        for (table, a, b), row in sorted(self._rows.items()):
            if table == "overall":
                block["overall"] = row
            elif table == "annotator":
                block["annotators"].append(Named(**row, name=names[a]))
            elif table == "pair":
                block["pairs"].append(Pair(**row, a=names[a], b=names[b], table=[]))
            elif table == "accuracy":
                helped = int((scored[a] & helpers.helped[a]).any(axis=0).sum())
                alone = row["reports"] - int((scored[a] & ~helpers.alone[a]).any(axis=0).sum())
                block["accuracy"].append(
                    Accuracy(**row, name=names[a], helped=helped, alone=alone, table=[], options=[])
                )
            elif row["reports"]:
                block["differences"].append(Between(**row, a=names[a], b=names[b]))
        return block


class Comparisons:
    """`scored` (annotators, questions, reports) marks the answers that are compared with the reference.

    First all `pairs` are asked for, then `annotators` and `overall`, then `accuracy`, and last any `differences`.
    """

    def __init__(self, panel: Panel, scale: Scale, helpers: Helpers, count_helped: bool) -> None:
        self.panel, self.scale, self.helpers = panel, scale, helpers
        self.scored = scale.present[:REFERENCE] & scale.present[REFERENCE]
        if not count_helped:
            self.scored &= ~helpers.helped
        self.rows = Rows(panel)
        self._readers = set(panel.readers)
        self._overall = self._means(groups=1, most=len(panel.names) ** 2)
        self._annotators = self._means(groups=len(panel.names), most=len(panel.names))
        self._accuracy: Measures = {}

    def _means(self, groups: int, most: int) -> Means:
        reports, draws = len(self.panel.read_twice), self.panel.bootstrap.draws
        return Means(self.scale.mean_measures, groups, reports=reports, draws=draws, most=most)

    def pairs(self, a: int, others: Sequence[int]) -> Measurement:
        """`a` with each of the `others`, in order, who are all readers or all not. They are added to the means."""
        scale = self.scale
        shared = scale.present[a] & scale.present[list(others)]
        found = scale.compare([a] * len(others), others, shared, scale.pair_measures)
        is_reader, are_readers = a in self._readers, others[0] in self._readers
        has_direction = "precision" in scale.mean_measures
        if are_readers:
            self._annotators.add(found, a)
        if is_reader:
            in_a_run = others[-1] - others[0] == len(others) - 1
            self._annotators.add(
                _turned(found), slice(others[0], others[-1] + 1) if in_a_run else list(others)
            )
        if is_reader and are_readers:
            self._overall.add(found, 0)
            if has_direction:
                self._overall.add(_turned(found), 0)
        return found

    def annotators(self) -> Measurement:
        found = self._annotators.result()
        del self._annotators
        return found

    def overall(self) -> Measurement:
        panel, scale, mean = self.panel, self.scale, self._overall.result()
        read_twice = scale.present[panel.readers].sum(axis=0) >= 2
        together = all_undefined(scale.together_measures, 1, panel.bootstrap.draws)
        if read_twice.any():
            together = scale.together(panel.readers, read_twice)
        for name, twin in _PAIRWISE_TWIN.items():
            if name in together and together[name].values[0, 0] > 1 - 1e-9:
                # With no disagreement, these say the same as their twins.
                together[name] = Measured(together[name].values, mean.measures[twin].limits)
        return Measurement(mean.reports, mean.measures | together)

    def accuracy(self) -> Measurement:
        found = self._against_reference(range(len(self.scored)), self.scored, self.scale.accuracy_measures)
        self._accuracy = {name: found.measures[name] for name in self.scale.difference_measures}
        return found

    def differences(self, a: int, others: Sequence[int]) -> Measurement:
        """The accuracy of `a` minus that of each of the `others`."""
        both = self.scored[a] & self.scored[list(others)]
        first, second = self._accuracy_on([a] * len(others), both), self._accuracy_on(list(others), both)
        measures = {name: difference(self.panel.bootstrap, first[name], second[name]) for name in first}
        return Measurement(reports_of(both), measures)

    def _accuracy_on(self, annotators: list[int], counted: np.ndarray) -> Measures:
        if np.array_equal(counted, self.scored[annotators]):
            return {name: measured.rows(annotators) for name, measured in self._accuracy.items()}
        return self._against_reference(annotators, counted, self.scale.difference_measures).measures

    def _against_reference(
        self, annotators: Sequence[int], counted: np.ndarray, names: Sequence[str]
    ) -> Measurement:
        return self.scale.compare(annotators, [REFERENCE] * len(annotators), counted, names)

    def block(self) -> Block:
        scale, place = self.scale, {name: place for place, name in enumerate(self.panel.names)}
        block = self.rows.block(self.helpers, self.scored)
        block["choices"] = list(scale.choices)
        for pair in block["pairs"]:
            a, b = place[pair["a"]], place[pair["b"]]
            pair["table"] = scale.table(a, b, scale.present[a] & scale.present[b]) if pair["reports"] else []
        for row in block["accuracy"]:
            a = place[row["name"]]
            row["table"] = scale.table(a, REFERENCE, self.scored[a])
            row["options"] = scale.options(a, self.scored[a]) if row["reports"] else []
        return block


def _turned(pair: Measurement) -> Measurement:
    return Measurement(pair.reports, {_TURNED.get(name, name): one for name, one in pair.measures.items()})
