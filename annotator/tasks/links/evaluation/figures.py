"""The charts and tables of a stored evaluation of link models."""

from collections.abc import Iterator, Mapping
from typing import Any

from annotator.charts import Axis, Chart, Point, Rule, Series, histogram, line_chart, scatter_chart
from classifier.links.paper_features import FAMILIES
from classifier.links.scores import MEASURES

Data = Mapping[str, Any]

METHOD_TITLES = {"default": "Radloom’s model", "paper": "The paper’s method"}
_F = Axis("F-measure", 0, 1)
_WIDTH = 540
_MEASURE_TITLES = ["Precision", "Recall", "F", "Kappa"]


def charts(data: Data, method: str) -> dict[str, Chart]:
    per_report = data[method]["per_report"]
    return {
        "distribution": histogram(
            "F per report", per_report["f"], x=_F, y=Axis("Reports", whole=True), width=_WIDTH
        ),
        "conclusions": _by_conclusions(per_report),
        "curve": _learning_curve(data),
        "calibration": _calibration(data[method]["calibration"]),
    }


def _by_conclusions(per_report: Data) -> Chart:
    points = []
    for row in per_report["by_conclusions"]:
        mean, deviation = row["mean"], row["deviation"]
        ends = (None, None) if deviation is None else (max(mean - deviation, 0), min(mean + deviation, 1))
        points.append(Point(row["conclusions"], mean, *ends))
    return scatter_chart(
        "F by number of conclusion sentences",
        [Series("", points)],
        x=Axis("Conclusion sentences", low=0, whole=True),
        y=_F,
        rules=[] if per_report["mean"] is None else [Rule(per_report["mean"], "Mean")],
        width=_WIDTH,
        height=300,
    )


def _learning_curve(data: Data) -> Chart:
    series = [
        Series(
            title, [Point(p["trained_on"], p["f"], p["f_low"], p["f_high"]) for p in data[method]["curve"]]
        )
        for method, title in METHOD_TITLES.items()
    ]
    return line_chart(
        "Learning curve", series, x=Axis("Training reports", low=0, whole=True), y=_F, width=_WIDTH
    )


def _calibration(calibration: Data) -> Chart:
    points = [
        Point(point["predicted"], point["observed"], label=f"{point['pairs']:,} pairs")
        for point in calibration["points"]
    ]
    return line_chart(
        "Calibration",
        [Series("", points)],
        x=Axis("Probability given", 0, 1, percent=True),
        y=Axis("Share linked", 0, 1, percent=True),
        diagonal=True,
        width=_WIDTH,
    )


def summary(data: Data) -> list[tuple[str, Data]]:
    return [
        (METHOD_TITLES["default"], data["default"]),
        ("The paper’s method, features chosen within each fold", data["selection"]),
        ("The paper’s method, on the features chosen most often", data["paper"]),
    ]


def families(data: Data) -> list[dict[str, Any]]:
    folds = data["selection"]["by_fold"]
    return [
        {"name": name, "title": family.title, "folds": sum(name in fold["families"] for fold in folds)}
        for name, family in FAMILIES.items()
    ]


def transfer_rows(scores: Data) -> list[Data]:
    """The paper's Table 5: each annotator, the means, and the references."""
    summaries = {
        "readers": "Mean, without the designated annotator",
        "mean": "Mean",
        "reference": "References",
    }
    return [
        *scores["annotators"],
        *({**scores[key], "name": name, "summary": True} for key, name in summaries.items() if scores[key]),
    ]


def protocol_sheets(data: Data) -> dict[str, Iterator[list[Any]]]:
    return {
        "Scores": _score_rows(data),
        "Feature selection": _fold_rows(data),
        "Learning curve": _curve_rows(data),
    }


def transfer_sheet(data: Data) -> Iterator[list[Any]]:
    yield ["Method", "Test sample", "Against", "Origin", "Assisted", "Reports", *_MEASURE_TITLES]
    for method, title in METHOD_TITLES.items():
        for row in transfer_rows(data[method]):
            about = [row.get(key) for key in ("name", "origin", "assisted", "reports")]
            yield [title, data["test"], *about, *_measures(row)]


def _score_rows(data: Data) -> Iterator[list[Any]]:
    yield ["Method", "Reports", *_MEASURE_TITLES, "F low", "F high", "Assisted", "Model-labelled references"]
    for title, row in summary(data):
        caveats = [row["assisted"], data["model_labelled"]]
        yield [title, row["scored_reports"], *_measures(row), row["f_low"], row["f_high"], *caveats]


def _fold_rows(data: Data) -> Iterator[list[Any]]:
    selection = data["selection"]
    yield ["Outer fold", "Families in order of choice", *_MEASURE_TITLES]
    for row in selection["by_fold"]:
        yield [row["fold"], " ".join(row["families"]), *_measures(row)]
    yield [
        "Mean, most frequent set",
        " ".join(selection["optimal"]),
        *_measures(selection["mean_of_optimal"]),
    ]
    yield ["Mean, all folds", "", *_measures(selection["mean_of_all"])]


def _curve_rows(data: Data) -> Iterator[list[Any]]:
    yield ["Method", "Training reports", *_MEASURE_TITLES, "F low", "F high"]
    for method, title in METHOD_TITLES.items():
        for row in data[method]["curve"]:
            yield [title, row["trained_on"], *_measures(row), row["f_low"], row["f_high"]]


def _measures(row: Data) -> list[float | None]:
    return [row[name] for name in MEASURES]
