"""How a model's selections compare with the references. An undefined figure is None."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np
import scipy

from classifier.agreement.bootstrap import Bootstrap
from classifier.agreement.coefficients import cohen_kappa
from classifier.links.instances import Instances
from classifier.metrics import Overlap, defined

MEASURES = ("precision", "recall", "f", "kappa")


def pooled_scores(selected: np.ndarray, labels: np.ndarray) -> dict[str, Any]:
    """Precision, recall, F and Cohen's kappa of boolean rows, with the counts behind them."""
    pairs, chosen, linked = len(labels), int(selected.sum()), int(labels.sum())
    both = int((selected & labels).sum())
    overlap = Overlap(both, chosen, linked)
    table = [[both, chosen - both], [linked - both, pairs - chosen - linked + both]]
    return {
        "precision": defined(overlap.precision),
        "recall": defined(overlap.recall),
        "f": defined(overlap.f),
        "kappa": cohen_kappa(table),
        "pairs": pairs,
        "selected": chosen,
        "links": linked,
    }


def mean_scores(rows: Sequence[Mapping[str, Any]]) -> dict[str, float | None]:
    """The unweighted mean of each measure, over the rows in which it is defined."""
    means = {}
    for name in MEASURES:
        values = [row[name] for row in rows if row[name] is not None]
        means[name] = fmean(values) if values else None
    return means


def headline_scores(instances: Instances, selected: np.ndarray, labels: np.ndarray) -> dict[str, Any]:
    """Pooled scores on the unassisted references if there are enough, with a 95% interval for F.

    `assisted` says whether any reference behind the figures was made with suggestions on screen.
    """
    rows = instances.trusted()
    scored, selected, labels = instances.take(rows), selected[rows], labels[rows]
    reports, first, overlap = _by_report(scored, selected, labels)
    low = high = None
    if selected.any() or labels.any():
        bootstrap = Bootstrap(
            patients=[f"group {group}" for group in scored.group[first]],
            strata=np.zeros(len(reports), int),
            sizes=np.bincount(scored.report)[reports],
        )
        resampled = Overlap(*bootstrap.totals(np.column_stack(overlap)))
        interval = bootstrap.estimate(resampled.f, np.ones(len(reports), dtype=bool), why="")
        low, high = interval["low"], interval["high"]
    return {
        **pooled_scores(selected, labels),
        "f_low": low,
        "f_high": high,
        "reports": len(np.unique(instances.report)),
        "scored_reports": len(reports),
        "assisted_reports": len(np.unique(instances.report[instances.assisted])),
        "assisted": bool(scored.assisted.any()),
    }


def report_scores(instances: Instances, selected: np.ndarray, labels: np.ndarray) -> dict[str, Any]:
    """F for each report and how it varies with length (the paper's Figs. 3 and 4).

    A report on which neither side has a link has no F, and is counted apart as `empty`.
    """
    reports, _, overlap = _by_report(instances, selected, labels)
    empty = np.isnan(overlap.f)
    reports, f = reports[~empty], overlap.f[~empty]
    pairs = np.bincount(instances.report)[reports]
    _, first_of_conclusion = np.unique(instances.conclusion, return_index=True)
    conclusions = np.bincount(instances.report[first_of_conclusion])[reports]
    return {
        **_spread(f),
        "median": float(np.median(f)) if len(f) else None,
        "empty": int(empty.sum()),
        "zero": int((f == 0).sum()),
        "perfect": int((f == 1).sum()),
        "indexes": reports.tolist(),
        "f": f.tolist(),
        "by_conclusions": [
            {"conclusions": int(count), **_spread(f[conclusions == count])}
            for count in np.unique(conclusions)
        ],
        "length_correlation": _correlation(pairs, f),
    }


def _correlation(pairs: np.ndarray, f: np.ndarray) -> dict[str, float] | None:
    both_vary = len(f) > 2 and np.ptp(f) > 0 and np.ptp(pairs) > 0
    if not both_vary:
        return None
    found = scipy.stats.pearsonr(pairs, f)
    return {"r": float(found.statistic), "p": float(found.pvalue)}


def _by_report(
    instances: Instances, selected: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray, Overlap[np.ndarray]]:
    """The reports, the first row of each, and each one's counts of links."""
    reports, first, members = np.unique(instances.report, return_index=True, return_inverse=True)
    overlap = Overlap(
        both=np.bincount(members, selected & labels),
        first=np.bincount(members, selected),
        second=np.bincount(members, labels),
    )
    return reports, first, overlap


def _spread(values: np.ndarray) -> dict[str, Any]:
    return {
        "reports": len(values),
        "mean": float(values.mean()) if len(values) else None,
        "deviation": float(values.std(ddof=1)) if len(values) > 1 else None,
    }
