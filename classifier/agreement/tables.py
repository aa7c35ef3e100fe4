"""The tables that links and codes have in common."""

import numpy as np

from classifier.agreement.bootstrap import undefined
from classifier.agreement.comparison import PAIRS_AT_ONCE, Comparison, Places, RunningMean
from classifier.agreement.panel import Panel
from classifier.agreement.results import Analysis, Average, Coefficients, Colleague, Estimate, Outsider
from classifier.translation import gettext as _


def common_tables(
    task: str, comparison: Comparison, reference: str | None, *, all_at_once: bool = True
) -> Analysis:
    """`reference` names the designated annotator, who counts as a reader like any other.

    Without `all_at_once` the coefficients of all readers are left undefined.
    """
    panel = comparison.panel
    items = comparison.count(0, 0).items[panel.read_twice].sum() if panel.names else 0
    both_ways = []
    for a, b in panel.reader_pairs:
        both_ways += [(a, b), (b, a)]
    groups = [both_ways, panel.reader_pairs, *([pair] for pair in panel.pairs)]
    groups += [_against_readers(panel, a) for a in range(len(panel.names))]
    for a in panel.outsiders:
        groups += [_against_readers(panel, a, but=reference), *([(a, b)] for b in panel.readers)]
    comparison.prepare(groups)
    none = undefined("")
    return Analysis(
        task=task,
        basis=panel.basis,
        readers=[panel.names[reader] for reader in panel.readers],
        reports=int(panel.read_twice.sum()),
        items=int(items),
        patients=panel.patients,
        draws=panel.bootstrap.draws,
        seed=panel.seed,
        overall=comparison.average(both_ways),
        annotators=[_average(comparison, a) for a in range(len(panel.names))],
        pairs=[comparison.pair(a, b) for a, b in panel.pairs],
        outsiders=[_outsider(comparison, a, reference) for a in panel.outsiders],
        coefficients=comparison.coefficients()
        if all_at_once
        else Coefficients(fleiss=none, alpha=none, ac1=none),
        levels=[],
        nearest=[],
        nearest_mean=None,
        confusions=[],
    )


def as_a_colleague(comparison: Comparison, model: int) -> Colleague:
    """Model-to-reader F minus reader-to-reader F (Baccianella et al. 2013, section 4.2).

    For each two readers, all three F are taken on the reports that both and the model answered, so
    that neither side is measured on easier reports.
    """
    panel = comparison.panel
    pairs = [
        (a, b) for a, b in panel.overlapping_readers if (panel.shared(a, b) & panel.present[model]).any()
    ]
    reports = comparison.reports_of(pairs) & panel.present[model]
    means = RunningMean((2, panel.bootstrap.draws + 1))
    for start in range(0, len(pairs), PAIRS_AT_ONCE):
        wanted = []
        for a, b in pairs[start : start + PAIRS_AT_ONCE]:
            shared = panel.shared(a, b) & panel.present[model]
            wanted += [(model, a, shared), (model, b, shared), (a, b, shared)]
        f = comparison.f_on(wanted)
        sides = np.stack([(f[0::3] + f[1::3]) / 2, f[2::3]], axis=1)
        # A pair of readers counts on both sides or on neither.
        for both_sides in np.where(np.isnan(sides).any(axis=1, keepdims=True), np.nan, sides):
            means.add(both_sides)
    model_f, readers_f = means.values
    name = panel.names[model]
    if pairs:
        why = _(comparison.none_given.too_few)
    else:
        why = _("No report was answered by two readers and by {name}.").format(name=name)
    difference = panel.bootstrap.estimate(model_f - readers_f, reports, why)
    return Colleague(
        name=name,
        model=panel.bootstrap.estimate(model_f, reports, why),
        readers=panel.bootstrap.estimate(readers_f, reports, why),
        difference=difference,
        verdict=_verdict(difference),
    )


def _verdict(difference: Estimate) -> str:
    low, high = difference["low"], difference["high"]
    if low is None or high is None:
        return "undefined"
    if low > 0:
        return "better"
    if high < 0:
        return "worse"
    return "inconclusive"


def _against_readers(panel: Panel, a: int, but: str | None = None) -> list[Places]:
    return [(a, b) for b in panel.readers if b != a and panel.names[b] != but]


def _average(comparison: Comparison, a: int) -> Average:
    panel = comparison.panel
    pairs = _against_readers(panel, a)
    selections = comparison.selections(a)
    return Average(
        **comparison.average(pairs),
        name=panel.names[a],
        origin=panel.annotators[a].origin,
        reader=a in panel.readers,
        answered=int(panel.present[a].sum()),
        selected=int(selections.sum()),
        compared=int(selections[comparison.reports_of(pairs)].sum()),
    )


def _outsider(comparison: Comparison, a: int, reference: str | None) -> Outsider:
    panel = comparison.panel
    others = _against_readers(panel, a, but=reference)
    worth_showing = 1 < len(others) < len(panel.readers)
    return Outsider(
        name=panel.names[a],
        origin=panel.annotators[a].origin,
        trained=panel.annotators[a].trained,
        pairs=[comparison.pair(a, b) for b in panel.readers],
        others=comparison.average(others) if worth_showing else None,
        mean=comparison.average(_against_readers(panel, a)),
        colleague=as_a_colleague(comparison, a),
    )
