"""A form's figures in the shape that every task's analysis has.

Exact agreement, kappa and the coefficients are the means over questions. Precision, recall and F are those of the
findings pooled, and a selection is a positive answer to one of them.
"""

from collections.abc import Sequence

import numpy as np

from classifier.agreement.bootstrap import undefined
from classifier.agreement.panel import Panel
from classifier.agreement.questions.choices import Findings
from classifier.agreement.questions.results import FormAnalysis, Row
from classifier.agreement.questions.scale import REFERENCE, Scale
from classifier.agreement.results import Analysis, Average, Coefficients, Estimate, Pair, Scores
from classifier.translation import gettext as _


def _figure(row: Row | None, measure: str) -> Estimate:
    if row and measure in row["figures"]:
        return row["figures"][measure]
    return undefined(_("No question here is of a kind that has this figure."))


def _scores(reports: np.ndarray, mean: Row | None, findings: Row | None) -> Scores:
    return Scores(
        reports=int(reports.sum()),
        precision=_figure(findings, "precision"),
        recall=_figure(findings, "recall"),
        f=_figure(findings, "positive"),
        kappa=_figure(mean, "kappa"),
        exact=_figure(mean, "observed"),
    )


def whole_form(panel: Panel, own: FormAnalysis, scales: Sequence[Scale], pooled: Findings | None) -> Analysis:
    nothing = np.zeros((len(panel.names) + 1, 0, len(panel.read_twice)), dtype=bool)
    present = np.concatenate([nothing, *(scale.present for scale in scales)], axis=1)[:REFERENCE]
    read_twice = present[panel.readers].sum(axis=0) >= 2
    mean, findings = own["mean"], own["findings"]
    overall = mean["overall"] if mean else None
    analysis = Analysis(
        task="questions",
        basis=panel.basis,
        readers=[panel.names[reader] for reader in panel.readers],
        reports=int(read_twice.any(axis=0).sum()),
        items=int(read_twice.sum()),
        patients=panel.patients_among(read_twice.any(axis=0)),
        draws=panel.bootstrap.draws,
        seed=panel.seed,
        overall=_scores(read_twice.any(axis=0), overall, findings["overall"] if findings else None),
        annotators=[],
        pairs=[],
        outsiders=[],
        coefficients=Coefficients(
            fleiss=_figure(overall, "fleiss"), alpha=_figure(overall, "alpha"), ac1=_figure(overall, "ac1")
        ),
        levels=[],
        nearest=[],
        nearest_mean=None,
        confusions=[],
        own=dict(own),
    )
    if own["questions"]:
        answered, positive = (pooled.present, pooled.given == 0) if pooled else (nothing, nothing)
        analysis["annotators"] = _annotators(panel, own, present, positive)
        analysis["pairs"] = _pairs(panel, own, present, answered, positive)
    return analysis


def _annotators(panel: Panel, own: FormAnalysis, present: np.ndarray, positive: np.ndarray) -> list[Average]:
    found = []
    for a, annotator in enumerate(panel.annotators):
        others = present[[b for b in panel.readers if b != a]].any(axis=0)
        reports = (present[a] & others).any(axis=0)
        rows = [block["annotators"][a] if block else None for block in (own["mean"], own["findings"])]
        found.append(
            Average(
                **_scores(reports, *rows),
                name=annotator.name,
                origin=annotator.origin,
                reader=a in panel.readers,
                answered=int(present[a].any(axis=0).sum()),
                selected=int(positive[a].sum()),
                compared=int(positive[a][:, reports].sum()),
            )
        )
    return found


def _pairs(
    panel: Panel, own: FormAnalysis, present: np.ndarray, answered: np.ndarray, positive: np.ndarray
) -> list[Pair]:
    """`answered` and `positive` are of the findings only."""
    found = []
    for place, (a, b) in enumerate(panel.pairs):
        shared = present[a] & present[b]
        first, second = positive[a] & answered[b], positive[b] & answered[a]
        rows = [block["pairs"][place] if block else None for block in (own["mean"], own["findings"])]
        found.append(
            Pair(
                **_scores(shared.any(axis=0), *rows),
                a=panel.names[a],
                b=panel.names[b],
                items=int(shared.sum()),
                both=int((first & second).sum()),
                only_a=int((first & ~second).sum()),
                only_b=int((second & ~first).sum()),
                empty_reports=int((shared.any(axis=0) & ~(first | second).any(axis=0)).sum()),
            )
        )
    return found
