"""Sets the stored results of the two learners side by side, as tables and figures."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from annotator.charts import Axis, Chart, Point, Series, bar_chart, line_chart
from annotator.queries.staleness import Staleness
from annotator.tasks.codes.scheme.place import Place
from classifier.codes.measures import FREQUENCY_LIMITS, frequency_range

Result = dict[str, Any]

LEARNERS = {"default": "Radloom’s coder", "paper": "The paper’s learner"}
COUNTINGS = {"usual": "Usual counting", "paper": "The paper’s counting"}
RANGES = [frequency_range(examples) for examples in (*FREQUENCY_LIMITS, FREQUENCY_LIMITS[-1] + 1)]
MOST_BARS = 12

COUNT, SCORE, SHARE, SMALL_SHARE = "{:,.0f}", "{:.3f}", "{:.0%}", "{:.2%}"


class Column(NamedTuple):
    name: str
    form: str
    learner: str = ""


class Table(NamedTuple):
    """Each row is a label and then a number, or None, for each column."""

    title: str
    caption: str
    corner: str
    columns: list[Column]
    rows: list[list[Any]]

    @property
    def learners(self) -> list[tuple[str, int]]:
        """The upper header: each learner with the number of columns that it spans."""
        names = [column.learner for column in self.columns]
        return [(name, names.count(name)) for name in dict.fromkeys(names)] if any(names) else []

    @property
    def shown(self) -> Iterator[tuple[str, list[str]]]:
        for label, *values in self.rows:
            cells = zip(self.columns, values, strict=True)
            yield label, ["–" if value is None else column.form.format(value) for column, value in cells]

    @property
    def sheet(self) -> list[list[Any]]:
        header = [": ".join(filter(None, (column.learner, column.name))) for column in self.columns]
        return [[self.corner, *header], *self.rows]


@dataclass(frozen=True)
class Comparison:
    """`results` are by method and share their reports and folds. `counting` is a key of COUNTINGS."""

    results: dict[str, Result]
    place: Place
    counting: str
    stale: Staleness

    @property
    def first(self) -> Result:
        return next(iter(self.results.values()))

    @property
    def summary(self) -> Table:
        measures = [("top1", "First choice right", SHARE), ("top5", "In the best five", SHARE)]
        measures += [("micro_f1", "Micro F1", SCORE), ("macro_f1", "Macro F1", SCORE)]
        rows: dict[str, Callable[..., Result]] = {
            axis.capitalize(): lambda result, axis=axis: result[axis] | result[axis][self.counting]
            for axis in self.first["axes"]
        }
        if len(rows) > 1:
            rows["Whole code"] = lambda result: {"top1": result["accuracy"]}
        caption = (
            "The first choice and the best five are taken before an unsure coder stops at a shallower code. "
            "F1 judges the code that it suggests in the end, and only the exact code counts."
        )
        return self._side_by_side("Summary", caption, "Axis", measures, rows)

    @property
    def corpus(self) -> Table:
        axes = self.first["axes"] if len(self.first["axes"]) > 1 else []
        names = ["Codes", *(f"{axis.capitalize()} codes" for axis in axes), "Words per report", "Reports"]
        rows = [
            [
                "Total" if row["area"] is None else self.place.scheme.name(self.place.axis, row["area"]),
                row["codes"],
                *(row["nodes"][axis] for axis in axes),
                row["words"],
                row["reports"],
            ]
            for row in self.first["corpus"]
        ]
        return Table(
            "The coded reports",
            "As the paper’s Table 1.",
            "First level",
            [Column(n, COUNT) for n in names],
            rows,
        )

    @property
    def code_numbers(self) -> Table:
        kinds = {
            "In the study’s scheme": "scheme_codes",
            "That a report may be given": "legal_codes",
            "Given to a report": "assigned_codes",
            "In a training set, on average": "trained_codes",
        }
        axes = self.first["axes"]
        rows = [[label, *(self.first[axis][key] for axis in axes)] for label, key in kinds.items()]
        columns = [Column(axis.capitalize(), COUNT) for axis in axes]
        return Table("Numbers of codes", "As the paper’s Table 2.", "Codes", columns, rows)

    def axis_tables(self, axis: str) -> list[Table]:
        f1 = [("codes", "Codes", COUNT), ("micro_f1", "Micro F1", SCORE), ("macro_f1", "Macro F1", SCORE)]
        gaps = [("codes", "Codes", COUNT), ("average", "Average", SMALL_SHARE)]
        gaps += [("maximum", "Maximum", SMALL_SHARE), ("relative", "Relative", SHARE)]

        def lookup(part: str, table: str, key: str, value: Any) -> Callable[[Result], Result]:
            return lambda result: next((row for row in result[axis][part][table] if row[key] == value), {})

        def by_frequency(part: str) -> dict[str, Callable[[Result], Result]]:
            rows = {name: lookup(part, "by_frequency", "range", name) for name in RANGES}
            return rows | {"All": lambda result: result[axis][part]}

        deepest = max(len(result[axis][self.counting]["by_depth"]) for result in self.results.values())
        by_depth = {
            str(depth): lookup(self.counting, "by_depth", "depth", depth) for depth in range(1, deepest + 1)
        }
        return [
            self._side_by_side(
                "F1 by training examples",
                "As the paper’s Table 3. Micro F1 weighs every report alike, and macro F1 every code.",
                "Examples of the code",
                f1,
                by_frequency(self.counting),
            ),
            self._side_by_side(
                "F1 by depth",
                "As the paper’s Table 4. At each depth, a code is right if it is right that far down.",
                "Depth",
                f1,
                by_depth,
            ),
            self._side_by_side(
                "Error in shares",
                "As the paper’s Table 5: how far a code’s share of the first choices is from its true share, in "
                "percentage points. Rare codes dilute the average; the relative error is a part of the true share.",
                "Examples of the code",
                gaps,
                by_frequency("discrepancy"),
            ),
        ]

    @property
    def tables(self) -> list[Table]:
        return self.axis_tables(self.place.axis)

    @cached_property
    def shares_chart(self) -> Chart | None:
        """The paper's Fig. 1, for the children of the page's node."""
        place = self.place
        shares = {method: result[place.axis]["shares"] for method, result in self.results.items()}
        true = {node: pair[0] for found in shares.values() for node, pair in found.items()}
        inner = {step for node in true for step in place.scheme.path(place.axis, node)[:-1]}
        nodes = sorted(sorted(place.children_among(list(true)), key=lambda node: -true[node])[:MOST_BARS])

        def series(name: str, values: dict[str, float], colour: int) -> Series:
            links = {node: place.href(node) + "#shares" for node in nodes if node in inner}
            points = [
                Point(place.scheme.name(place.axis, n), values.get(n, 0), href=links.get(n, ""))
                for n in nodes
            ]
            return Series(name, points, colour=colour)

        bars = [series("True", true, 3)]
        bars += [
            series(LEARNERS[m], {n: pair[1] for n, pair in found.items()}, _colour(m))
            for m, found in shares.items()
        ]
        title = "True and predicted shares" + (f" below {place.name}" if place.node else "")
        return (
            bar_chart(title, bars, y=Axis("Share of reports", percent=True), horizontal=True)
            if nodes
            else None
        )

    @cached_property
    def reliability_chart(self) -> Chart:
        series = [
            Series(
                LEARNERS[method],
                [
                    Point(b["confidence"], b["accuracy"], label=f"{b['reports']:,} reports")
                    for b in result["reliability"]
                ],
                colour=_colour(method),
            )
            for method, result in self.results.items()
        ]
        x, y = (Axis(label, 0, 1, percent=True) for label in ("Confidence", "Right"))
        return line_chart("Reliability of the confidence", series, x=x, y=y, diagonal=True, height=400)

    @property
    def reliability_caption(self) -> str:
        gaps = [
            f"{100 * r['calibration_error']:.0f} points for {LEARNERS[m].replace('The', 'the')}"
            for m, r in self.results.items()
        ]
        return (
            "On the dashed line, suggestions are right as often as they claim; one that stops short on the way "
            f"to the true code counts as right. The average gap is {' and '.join(gaps)}."
        )

    def sheets(self) -> dict[str, list[list[Any]]]:
        about = [["Protocol", self.first["protocol"]], ["Reports tested", self.first["tested"]]]
        about += [["F1", COUNTINGS[self.counting]], *(["Note", note] for note in self.first["notes"])]
        sheets = {table.title: table.sheet for table in (self.summary, self.corpus, self.code_numbers)}
        for axis in self.first["axes"]:
            for number, table in enumerate(self.axis_tables(axis), 3):
                sheets[f"Table {number}, {axis}"] = table.sheet
        return sheets | {"About": [["Item", "Value"], *self.stale.rows, *about]}

    def _side_by_side(
        self,
        title: str,
        caption: str,
        corner: str,
        measures: list[tuple[str, str, str]],
        rows: dict[str, Callable[[Result], Result]],
    ) -> Table:
        """`rows` finds, for each label, the row's figures in a result. Empty rows are left out."""
        columns = [
            Column(name, form, LEARNERS[method]) for method in self.results for _, name, form in measures
        ]
        cells = {
            label: [find(result).get(key) for result in self.results.values() for key, _, _ in measures]
            for label, find in rows.items()
        }
        filled = [[label, *values] for label, values in cells.items() if any(v is not None for v in values)]
        return Table(title, caption, corner, columns, filled)


def _colour(method: str) -> int:
    return list(LEARNERS).index(method) + 1
