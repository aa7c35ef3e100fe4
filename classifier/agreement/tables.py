"""The tables that links and codes have in common."""

import numpy as np

from classifier.agreement.comparison import Comparison
from classifier.agreement.results import Analysis, Average, Colleague, Outsider


def common_tables(task: str, comparison: Comparison, reference: str | None) -> Analysis:
    """`reference` names the designated annotator, who counts as a reader like any other."""
    panel = comparison.panel
    comparison.measures(pair for pair in panel.pairs if panel.shared(*pair).any())
    items = comparison.count(0, 0).items[panel.read_twice].sum() if panel.names else 0
    return Analysis(
        task=task,
        basis=panel.basis,
        readers=[panel.names[reader] for reader in panel.readers],
        reports=int(panel.read_twice.sum()),
        items=int(items),
        patients=panel.patients,
        draws=panel.bootstrap.draws,
        seed=panel.seed,
        overall=comparison.average(
            [pair for a, b in panel.reader_pairs for pair in ((a, b), (b, a))],
        ),
        annotators=[_average(comparison, a) for a in range(len(panel.names))],
        pairs=[comparison.pair(a, b) for a, b in panel.pairs],
        outsiders=[_outsider(comparison, a, reference) for a in panel.outsiders],
        coefficients=comparison.coefficients(),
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
    wanted = []
    reports = np.zeros_like(panel.read_twice)
    for a, b in panel.reader_pairs:
        shared = panel.shared(a, b) & panel.present[model]
        if shared.any():
            wanted += [(model, a, shared), (model, b, shared), (a, b, shared)]
            reports |= shared
    f = np.reshape([sums.f for sums in comparison.resample(wanted)], (-1, 3, panel.bootstrap.draws + 1))
    # A pair of readers counts on both sides or on neither.
    f = np.where(np.isnan(f).any(axis=1, keepdims=True), np.nan, f)
    with_model, between = comparison.mean(list(f[:, :2].mean(axis=1))), comparison.mean(list(f[:, 2]))
    name = panel.names[model]
    why = f"No report was answered by two readers and by {name}."
    if wanted:
        why = f"Too few {comparison.selection}s were given on the shared reports."
    difference = panel.bootstrap.estimate(with_model - between, reports, why)
    low, high = difference["low"], difference["high"]
    if low is None or high is None:
        verdict = "undefined"
    else:
        verdict = "better" if low > 0 else "worse" if high < 0 else "inconclusive"
    return Colleague(
        name=name,
        model=panel.bootstrap.estimate(with_model, reports, why),
        readers=panel.bootstrap.estimate(between, reports, why),
        difference=difference,
        verdict=verdict,
    )


def _average(comparison: Comparison, a: int) -> Average:
    panel = comparison.panel
    pairs = [(a, b) for b in panel.readers if b != a]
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
    others = [(a, b) for b in panel.readers if panel.names[b] != reference]
    return Outsider(
        name=panel.names[a],
        origin=panel.annotators[a].origin,
        trained=panel.annotators[a].trained,
        pairs=[comparison.pair(a, b) for b in panel.readers],
        others=comparison.average(others) if 1 < len(others) < len(panel.readers) else None,
        mean=comparison.average([(a, b) for b in panel.readers]),
        colleague=as_a_colleague(comparison, a),
    )
