"""Questions that are answered with a number: intraclass correlation, and Bland and Altman's limits."""

from collections.abc import Sequence

import numpy as np

from classifier.agreement.bootstrap import Bootstrap
from classifier.agreement.questions.measured import Measured, Measures, share
from classifier.agreement.questions.results import Dot
from classifier.agreement.questions.scale import Scale
from classifier.metrics import Z, ratio

MOST_POINTS = 400
_GRID = 40


def intraclass(bootstrap: Bootstrap, values: np.ndarray) -> Measures:
    """Shrout and Fleiss' ICC(2,1) and ICC(3,1), from `values` (readers, reports) that are NaN where missing.

    The variances of reports, readers and error are estimated by Henderson's first method. It allows missing
    answers, and is the two-way analysis of variance when none is missing.
    """
    present = ~np.isnan(values)
    # Centring keeps the sums of squares from swamping their differences.
    centred = np.where(present, values - np.median(values[present]), 0)
    raters, squares = present.sum(axis=0), (centred**2).sum(axis=0)
    within = (np.where(present, centred - centred.sum(axis=0) / np.maximum(raters, 1), 0) ** 2).sum(axis=0)
    columns = [raters > 0, raters**2, squares, within]
    sums = bootstrap.totals(np.vstack([*columns, present, centred]).T)
    reports, raters_squared, total_squares, within_reports = sums[: len(columns)]
    counts, totals = np.split(sums[len(columns) :], 2)

    answers, readers = counts.sum(axis=0), (counts > 0).sum(axis=0)
    reader_and_error = ratio(within_reports, answers - reports)
    report_and_error = ratio(
        total_squares - (totals**2 / np.maximum(counts, 1)).sum(axis=0), answers - readers
    )
    spread = total_squares - ratio(totals.sum(axis=0) ** 2, answers)
    of_reports = answers - ratio(raters_squared, answers)
    of_readers = answers - ratio((counts**2).sum(axis=0), answers)
    explained = of_reports * report_and_error + of_readers * reader_and_error - spread
    error = ratio(explained, of_reports + of_readers - answers + 1)

    # Rounding must not pass for variance.
    least = 1e-6 * ratio(total_squares, answers)
    report, everything = report_and_error - error, report_and_error + reader_and_error - error
    return {
        "icc": Measured(ratio(report, np.where(everything > least, everything, 0))),
        "icc_consistency": Measured(ratio(report, np.where(report_and_error > least, report_and_error, 0))),
    }


def bland_altman(bootstrap: Bootstrap, differences: np.ndarray) -> Measures:
    """`differences` (reports) are NaN where missing."""
    present = ~np.isnan(differences)
    middle = np.median(differences[present])
    centred, sizes = np.where(present, differences - middle, 0), np.nan_to_num(np.abs(differences))
    columns = np.column_stack([present, centred, centred**2, sizes, differences == 0])
    count, total, squares, absolute, equal = bootstrap.totals(columns)
    bias = middle + ratio(total, count)
    deviation = np.sqrt(ratio(np.maximum(squares - ratio(total**2, count), 0), np.maximum(count - 1, 0)))
    return {
        "bias": Measured(bias),
        "lower_limit": Measured(bias - Z * deviation),
        "upper_limit": Measured(bias + Z * deviation),
        "absolute_difference": Measured(ratio(absolute, count)),
        "observed": share(bootstrap, equal[None], count[None], present[None]),
    }


def plotted(first: np.ndarray, second: np.ndarray) -> list[Dot]:
    """Each different mean and difference, and how often it occurs. Where they are many, neighbours are joined."""
    points = np.column_stack([(first + second) / 2, first - second])
    places = points
    if len(np.unique(points, axis=0)) > MOST_POINTS:
        spans = np.ptp(points, axis=0)
        places = np.round(points / np.where(spans > 0, spans, 1) * _GRID)
    _places, chosen, counts = np.unique(places, axis=0, return_index=True, return_counts=True)
    return [
        Dot(mean=mean, difference=difference, reports=count)
        for (mean, difference), count in zip(points[chosen].tolist(), counts.tolist(), strict=True)
    ]


class Numbers(Scale):
    """`values` (annotators and the reference, reports) are NaN where unanswered."""

    pair_measures = ("observed", "icc", "bias", "lower_limit", "upper_limit", "absolute_difference")
    mean_measures = ("icc", "absolute_difference")
    together_measures = ("icc", "icc_consistency")
    accuracy_measures = pair_measures
    difference_measures = ("icc", "absolute_difference")

    def __init__(self, bootstrap: Bootstrap, values: np.ndarray) -> None:
        super().__init__(bootstrap, ~np.isnan(values)[:, None])
        self.values = values

    def _compare(self, a: list[int], b: list[int], counted: np.ndarray, names: Sequence[str]) -> Measures:
        both = np.where(counted[0], self.values[[*a, *b]], np.nan)
        found = intraclass(self.bootstrap, both) | bland_altman(self.bootstrap, both[0] - both[1])
        return {name: found[name] for name in names}

    def together(self, readers: Sequence[int], counted: np.ndarray) -> Measures:
        return intraclass(self.bootstrap, np.where(counted, self.values[list(readers)], np.nan))
