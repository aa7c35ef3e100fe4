"""Which Bland-Altman plots a number gets, and their points."""

from typing import Literal

import numpy as np

from classifier.agreement.questions.blocks import Comparisons
from classifier.agreement.questions.numbers import plotted
from classifier.agreement.questions.results import Plot
from classifier.agreement.questions.scale import REFERENCE
from classifier.metrics import Z, ratio

MOST_PAIRS = 10
"""With more, each annotator is plotted against the mean of the other readers."""


def plots_of(comparisons: Comparisons, values: np.ndarray) -> list[Plot]:
    """`values` are those of `Numbers`. Nobody is plotted against a reference that is all their own."""
    panel, plots = comparisons.panel, []

    def add(
        a: int, others: np.ndarray, against: Literal["annotator", "readers", "reference"], b: str
    ) -> None:
        both = ~np.isnan(values[a] - others)
        if not both.any():
            return
        differences = (values[a] - others)[both]
        bias = float(differences.mean())
        reach = Z * float(differences.std(ddof=1)) if len(differences) > 1 else None
        plots.append(
            Plot(
                a=panel.names[a],
                b=b,
                against=against,
                reports=len(differences),
                points=plotted(values[a, both], others[both]),
                bias=bias,
                lower=None if reach is None else bias - reach,
                upper=None if reach is None else bias + reach,
            )
        )

    pairs = [
        (a, b) for a, b in panel.pairs if (comparisons.scale.present[a] & comparisons.scale.present[b]).any()
    ]
    if len(pairs) <= MOST_PAIRS:
        for a, b in pairs:
            add(a, values[b], "annotator", panel.names[b])
    else:
        for a in range(len(panel.names)):
            others = values[[b for b in panel.readers if b != a]]
            add(a, ratio(np.nansum(others, axis=0), (~np.isnan(others)).sum(axis=0)), "readers", "")
    for a, scored in enumerate(comparisons.scored):
        if (scored & ~comparisons.helpers.alone[a]).any():
            add(a, np.where(scored[0], values[REFERENCE], np.nan), "reference", "")
    return plots
