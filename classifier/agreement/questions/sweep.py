"""Going through a form's tables, a few rows at a time and in all its questions at once.

So a mean over questions is made as soon as its rows are, and the resamples of all pairs are never held together.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from operator import methodcaller

import numpy as np

from classifier.agreement.panel import Panel
from classifier.agreement.questions.blocks import Comparisons, Helpers, Key, Rows
from classifier.agreement.questions.choices import Findings
from classifier.agreement.questions.means import Means
from classifier.agreement.questions.measured import Measurement
from classifier.agreement.questions.numbers import Numbers
from classifier.agreement.questions.results import Block

_PAIRS_AT_ONCE = 64
_AVERAGED = {
    "overall": (*Findings.mean_measures, *Findings.together_measures),
    "annotator": Findings.mean_measures,
    "pair": Findings.pair_measures,
    "accuracy": Findings.accuracy_measures,
    "difference": Findings.difference_measures,
}
"""By table, the measures that are averaged over those questions that have them."""


class Sweep:
    """Fills the `rows` of each question's comparisons and of the findings `pooled`, and makes the mean's."""

    def __init__(self, panel: Panel, questions: Sequence[Comparisons], pooled: Comparisons | None) -> None:
        self._panel, self._questions, self._pooled = panel, questions, pooled
        self._all = [*questions, *([pooled] if pooled else ())]
        self._averaged = [one for one in questions if not isinstance(one.scale, Numbers)]
        self._mean = Rows(panel)

    def among_readers(self) -> None:
        """Only the figures among the readers."""
        for a, others in self._batches(self._panel.overlapping_readers):
            for comparisons in self._all:
                comparisons.pairs(a, others)
        self._record([("overall", 0, 0)], Comparisons.overall)

    def everything(self, differences: Iterable[tuple[int, int]], *, of_questions: bool) -> None:
        """Without `of_questions`, only the findings pooled and the mean get rows for pairs and differences."""
        panel = self._panel
        for a, others in self._batches(panel.pairs):
            self._record([("pair", a, b) for b in others], methodcaller("pairs", a, others), of_questions)
        if apart := [("pair", a, b) for a, b in panel.pairs if not panel.overlap(a, b)]:
            # All who share no report have the same row.
            _table, a, b = apart[0]
            self._record(apart, methodcaller("pairs", a, [b]), of_questions)
        self._record([("annotator", a, 0) for a in range(len(panel.names))], Comparisons.annotators)
        self._record([("overall", 0, 0)], Comparisons.overall)
        self._record([("accuracy", a, 0) for a in range(len(panel.names))], Comparisons.accuracy)
        for a, others in self._batches(differences):
            keys = [("difference", a, b) for b in others]
            self._record(keys, methodcaller("differences", a, others), of_questions)

    def mean(self, helpers: Helpers) -> Block | None:
        if not self._averaged:
            return None
        places = [place for place, one in enumerate(self._questions) if one in self._averaged]
        scored = np.concatenate([one.scored for one in self._averaged], axis=1)
        return self._mean.block(helpers.of(places), scored)

    def _batches(self, pairs: Iterable[tuple[int, int]]) -> Iterator[tuple[int, list[int]]]:
        """Of the pairs that share a report: an annotator, and some others who are all readers or all not."""
        readers = set(self._panel.readers)
        overlapping = (pair for pair in pairs if self._panel.overlap(*pair))
        for (a, _are_readers), run in groupby(overlapping, lambda pair: (pair[0], pair[1] in readers)):
            others = [b for _a, b in run]
            for start in range(0, len(others), _PAIRS_AT_ONCE):
                yield a, others[start : start + _PAIRS_AT_ONCE]

    def _record(
        self, keys: Sequence[Key], measure: Callable[[Comparisons], Measurement], of_questions: bool = True
    ) -> None:
        if not keys:
            return
        means: Means | None = None
        for comparisons in self._all:
            found = measure(comparisons)
            if of_questions or comparisons is self._pooled:
                comparisons.rows.record(keys, found)
            if comparisons in self._averaged:
                means = means or self._means(keys[0][0], found)
                means.add(found, slice(None))
        if means:
            self._mean.record(keys, means.result())

    def _means(self, table: str, first: Measurement) -> Means:
        (rows, reports), draws = first.reports.shape, self._panel.bootstrap.draws
        return Means(_AVERAGED[table], rows, reports=reports, draws=draws, most=len(self._averaged))
