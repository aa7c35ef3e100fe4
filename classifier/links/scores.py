"""How a model's selections compare with the references. An undefined figure is None."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np
import scipy

from classifier.agreement.bootstrap import Bootstrap
from classifier.links.instances import Instances

MEASURES = ("precision", "recall", "f", "kappa")


def pooled_scores(selected: np.ndarray, labels: np.ndarray) -> dict[str, Any]:
    """Precision, recall, F and Cohen's kappa of boolean rows, with the counts behind them."""
    pairs, chosen, linked = len(labels), int(selected.sum()), int(labels.sum())
    both = int((selected & labels).sum())
    return {
        "precision": _ratio(both, chosen),
        "recall": _ratio(both, linked),
        "f": _ratio(2 * both, chosen + linked),
        "kappa": _ratio(
            2 * (both * pairs - chosen * linked), chosen * (pairs - linked) + linked * (pairs - chosen)
        ),
        "pairs": pairs,
        "selected": chosen,
        "links": linked,
    }


def mean_scores(rows: Sequence[Mapping[str, Any]]) -> dict[str, float | None]:
    """The unweighted mean of each measure, over the rows in which it is defined."""
    defined = {name: [row[name] for row in rows if row[name] is not None] for name in MEASURES}
    return {name: fmean(values) if values else None for name, values in defined.items()}


def headline_scores(instances: Instances, selected: np.ndarray, labels: np.ndarray) -> dict[str, Any]:
    """Pooled scores on the unassisted references if there are enough, with a 95% interval for F.

    `assisted` says whether any reference behind the figures was made with suggestions on screen.
    """
    rows = instances.trusted()
    scored, selected, labels = instances.take(rows), selected[rows], labels[rows]
    reports, first, counts = _report_counts(scored, selected, labels)
    low = high = None
    if counts[:, 1].any():
        groups = [f"group {group}" for group in scored.group[first]]
        bootstrap = Bootstrap(groups, np.zeros(len(reports), int), np.bincount(scored.report)[reports])
        agreed, total = bootstrap.totals(counts)
        resampled = agreed / np.where(total > 0, total, np.nan)
        interval = bootstrap.estimate(resampled, np.ones(len(reports), dtype=bool), why="")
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
    reports, _, counts = _report_counts(instances, selected, labels)
    defined = counts[:, 1] > 0
    reports, f = reports[defined], counts[defined, 0] / counts[defined, 1]
    pairs = np.bincount(instances.report)[reports]
    _, first_of_conclusion = np.unique(instances.conclusion, return_index=True)
    conclusions = np.bincount(instances.report[first_of_conclusion])[reports]
    varied = len(f) > 2 and np.ptp(f) > 0 and np.ptp(pairs) > 0
    correlation = scipy.stats.pearsonr(pairs, f) if varied else None
    return {
        **_spread(f),
        "median": float(np.median(f)) if len(f) else None,
        "empty": int((~defined).sum()),
        "zero": int((f == 0).sum()),
        "perfect": int((f == 1).sum()),
        "indexes": reports.tolist(),
        "f": f.tolist(),
        "by_conclusions": [
            {"conclusions": int(count), **_spread(f[conclusions == count])}
            for count in np.unique(conclusions)
        ],
        "length_correlation": {"r": float(correlation.statistic), "p": float(correlation.pvalue)}
        if correlation
        else None,
    }


def _report_counts(
    instances: Instances, selected: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The reports, the first row of each, and the numerator and denominator of each one's F."""
    reports, first, members = np.unique(instances.report, return_index=True, return_inverse=True)
    agreed = 2 * np.bincount(members, selected & labels)
    return reports, first, np.column_stack([agreed, np.bincount(members, selected.astype(int) + labels)])


def _spread(values: np.ndarray) -> dict[str, Any]:
    return {
        "reports": len(values),
        "mean": float(values.mean()) if len(values) else None,
        "deviation": float(values.std(ddof=1)) if len(values) > 1 else None,
    }


def _ratio(numerator: int, denominator: int) -> float | None:
    return numerator / denominator if denominator else None
