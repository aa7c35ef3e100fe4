"""The figures of the agreement report."""

from statistics import fmean
from typing import Literal, NamedTuple

import numpy as np

from annotator import charts
from annotator.charts import Axis, Cell, Chart, Point, Rule, Series
from annotator.presentation.agreement.grid import LinkTo, counted, interval_of
from annotator.tasks.links import LINKS
from classifier.agreement.results import MODEL, Analysis, Average, Estimate, Pair

WIDTH = 540
Measure = Literal["precision", "recall", "f", "kappa"]


class Figure(NamedTuple):
    chart: Chart
    caption: str


def figures(analysis: Analysis, link: LinkTo) -> dict[str, Figure]:
    """By the name of its file, each figure that there are data for."""
    links = analysis["task"] == LINKS
    f_name = "F" if links else "Agreement"
    found = {
        "pairs-f": _matrix(analysis, "f", f_name, link),
        "selections" if links else "depths": (_selections if links else _depths)(analysis, link),
        "pairs-kappa": _matrix(analysis, "kappa", "Kappa", link),
        "readers": _readers(analysis, f_name, link),
    }
    return {name: figure for name, figure in found.items() if figure}


def _matrix(analysis: Analysis, measure: Measure, name: str, link: LinkTo) -> Figure | None:
    pairs = {frozenset((pair["a"], pair["b"])): pair for pair in analysis["pairs"]}
    sizes = sorted({pair["reports"] for pair in pairs.values()} - {0})
    if not sizes:
        return None
    names = analysis["readers"] + [outsider["name"] for outsider in analysis["outsiders"]]

    def cell(pair: Pair) -> Cell:
        found = pair[measure]
        value = found["value"]
        said = found["why"] if value is None else f"{value:.3f} on {counted(pair['reports'], 'report')}"
        interval = f" ({interval_of(found)})" if interval_of(found) else ""
        href = link(a=pair["a"], b=[pair["b"]]) if pair["reports"] else ""
        text = "" if value is None else f"{value:.2f}".replace("-", "−")
        return Cell(value, text, f"{pair['a']} and {pair['b']}: {said}{interval}", href)

    cells = [[None if a == b else cell(pairs[frozenset((a, b))]) for b in names] for a in names]
    extent = counted(sizes[0], "report") if len(sizes) == 1 else f"{sizes[0]:,} to {sizes[-1]:,} reports"
    caption = f"Each cell rests on the {extent} that both submitted."
    if any(pair[measure]["value"] is None for pair in pairs.values()):
        caption += " A dash is undefined; the table of every pair says why."
    title = f"{name} for every pair"
    return Figure(charts.heat_map(title, names, names, cells, scale=Axis(name, 0, 1), width=WIDTH), caption)


def _selections(analysis: Analysis, link: LinkTo) -> Figure | None:
    """Fig. 2 of Sevenster et al."""
    rows = [row for row in analysis["annotators"] if row["reports"] and row["f"]["value"] is not None]
    readers = [row for row in rows if row["reader"]]
    if len(readers) < 2:
        return None
    models = [row for row in rows if not row["reader"] and row["origin"] == MODEL]
    even = len({row["reports"] for row in readers + models}) == 1

    def series(name: str, group: list[Average], measure: Measure, hollow: bool = False) -> Series:
        points = [
            Point(
                row["compared"] if even else _links_per_report(analysis, row["name"]),
                row[measure]["value"],
                label=row["name"],
                href=link(a=row["name"]),
            )
            for row in group
        ]
        return Series(name, points, colour=1 if measure == "precision" else 2, hollow=hollow)

    precision, recall = series("Precision", readers, "precision"), series("Recall", readers, "recall")
    fits = [charts.fitted_line(precision), charts.fitted_line(recall)] if len(readers) > 2 else []
    lines = [*fits, _implied_f(*fits)] if fits and all(fit.points for fit in fits) else []
    chart = charts.scatter_chart(
        "Links drawn against precision and recall",
        [precision, recall, series("", models, "precision", True), series("", models, "recall", True)],
        lines=lines,
        x=Axis("Links drawn" if even else "Links drawn per report", whole=even),
        y=Axis("Mean against the readers"),
        width=WIDTH,
    )
    caption = f"Two marks for each annotator; the readers share {counted(analysis['reports'], 'report')}."
    if lines:
        caption += " Straight lines are least-squares fits to the readers."
    return Figure(chart, caption + (" Open marks are models." if models else ""))


def _links_per_report(analysis: Analysis, name: str) -> float:
    """Averaged over the readers as precision and recall are, so that a point's two sides count the same reports."""
    return fmean(
        (pair["both"] + only) / pair["reports"]
        for pair in analysis["pairs"]
        for own, other, only in (
            (pair["a"], pair["b"], pair["only_a"]),
            (pair["b"], pair["a"], pair["only_b"]),
        )
        if own == name and other in analysis["readers"] and pair["reports"]
    )


def _implied_f(precision: Series, recall: Series) -> Series:
    ends = [[float(point.x) for point in line.points] for line in (precision, recall)]
    places = np.linspace(max(end[0] for end in ends), min(end[1] for end in ends), 25)
    p, r = (
        np.interp(places, end, [point.y or 0 for point in line.points])
        for end, line in zip(ends, (precision, recall), strict=True)
    )
    points = [Point(x, 2 * a * b / (a + b)) for x, a, b in zip(places, p, r, strict=True) if min(a, b) > 0]
    return Series("F from the two fits", points, dashed=True, colour=6)


def _point(name: str, estimate: Estimate, href: str) -> Point:
    return Point(name, estimate["value"], estimate["low"], estimate["high"], href=href)


def _depths(analysis: Analysis, link: LinkTo) -> Figure | None:
    levels = analysis["levels"]
    if not analysis["reports"] or len(levels) < 2:
        return None
    exact = [_point(level["title"], level["exact"], link(level=level["key"])) for level in levels]
    kappa = [_point(level["title"], level["kappa"], link(level=level["key"])) for level in levels]
    series = [Series("Exact agreement", exact), Series("Kappa", kappa)]
    chart = charts.interval_chart("Agreement by axis and depth", series, y=Axis(high=1), width=WIDTH)
    return Figure(
        chart, f"{counted(analysis['reports'], 'report')}; means over pairs of readers, with 95% intervals."
    )


def _readers(analysis: Analysis, f_name: str, link: LinkTo) -> Figure | None:
    overall = analysis["overall"]["f"]["value"]
    if overall is None:
        return None
    rows = [row for row in analysis["annotators"] if row["reports"]]
    f = [_point(row["name"], row["f"], link(a=row["name"])) for row in rows]
    kappa = [_point(row["name"], row["kappa"], link(a=row["name"])) for row in rows]
    chart = charts.interval_chart(
        "Each annotator against the readers",
        [Series(f_name, f), Series("Kappa", kappa)],
        rules=[Rule(overall, f"{f_name} among readers")],
        width=WIDTH,
    )
    return Figure(
        chart, f"Means with 95% intervals. The readers share {counted(analysis['reports'], 'report')}."
    )
