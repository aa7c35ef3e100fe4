"""Charts of one value against another: lines with bands, and scatter plots."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from annotator.charts.data import PLAIN, Axis, Point, Rule, Series, describe, points_of, values_to_span
from annotator.charts.frame import coloured, draw_axes, draw_legend, draw_rules, legend_entries
from annotator.charts.scales import Bands, Scale
from annotator.charts.shapes import Chart, Position, path, series_colour, shorten, text_width

MOST_MARKERS = 40


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def holds(self, other: "Box") -> bool:
        across = self.left <= other.left and other.right <= self.right
        down = self.top <= other.top and other.bottom <= self.bottom
        return across and down

    def overlaps(self, other: "Box") -> bool:
        across = self.left < other.right and other.left < self.right
        down = self.top < other.bottom and other.top < self.bottom
        return across and down


def _box_around(x: float, y: float, half_width: float, half_height: float) -> Box:
    return Box(x - half_width, y - half_height, x + half_width, y + half_height)


def line_chart(
    title: str,
    series: Sequence[Series],
    *,
    x: Axis = PLAIN,
    y: Axis = PLAIN,
    rules: Sequence[Rule] = (),
    diagonal: bool = False,
    description: str = "",
    width: int = 640,
    height: int = 300,
) -> Chart:
    """Points with `low` and `high` get a band. A series' `href` links its legend entry and its points."""
    chart = Chart(title, description or _summary(series, x, y), width, height)
    top = draw_legend(chart, legend_entries(series, "both"))
    across, up = _frame(chart, points_of(series), x, y, rules, diagonal, top)
    for one, colour in coloured(series):
        _draw_band(chart, one, colour, across, up)
    for one, colour in coloured(series):
        _draw_line(chart, one, colour, across, up, 2)
        size = 3 if len(one.points) <= MOST_MARKERS else 1.5
        for point in one.points:
            if point.value is not None:
                at, tip = (across(point.x), up(point.value)), describe(one, point, x, y)
                chart.marker(at, colour, size=size, hollow=one.hollow, tip=tip, href=point.href or one.href)
    return chart


def scatter_chart(
    title: str,
    series: Sequence[Series],
    *,
    lines: Sequence[Series] = (),
    x: Axis = PLAIN,
    y: Axis = PLAIN,
    rules: Sequence[Rule] = (),
    diagonal: bool = False,
    description: str = "",
    width: int = 640,
    height: int = 360,
) -> Chart:
    """A point's `label` is written beside it where there is room. `lines` are drawn without markers."""
    chart = Chart(title, description or _summary(series, x, y), width, height)
    top = draw_legend(chart, legend_entries(series, "marker") + legend_entries(lines, "line"))
    across, up = _frame(chart, points_of(series), x, y, rules, diagonal, top)
    for one, colour in coloured(lines):
        _draw_line(chart, one, colour, across, up, 1.25)
    drawn = []
    for one, colour in coloured(series):
        size = 4.5 if len(one.points) <= MOST_MARKERS else 2.5
        for point in one.points:
            if point.value is None:
                continue
            at, tip = (across(point.x), up(point.value)), describe(one, point, x, y)
            if point.interval:
                chart.line([(across(point.x), up(end)) for end in point.interval], series_colour(colour))
            chart.marker(at, colour, size=size, hollow=one.hollow, tip=tip, href=point.href or one.href)
            drawn.append((at, point.label))
    _draw_labels(chart, drawn, Box(across.start, top, chart.width, up.start))
    return chart


def fitted_line(series: Series, *, name: str = "", colour: int | None = None) -> Series:
    """The least-squares line over the span of a series; empty if its points share one x."""
    known = [(float(point.x), point.value) for point in series.points if point.value is not None]
    xs = [x for x, _ in known]
    ends = []
    if len(set(xs)) > 1:
        slope, intercept = np.polyfit(xs, [y for _, y in known], 1)
        ends = [Point(x, float(intercept + slope * x)) for x in (min(xs), max(xs))]
    return Series(name, ends, dashed=True, colour=colour or series.colour)


def _frame(
    chart: Chart, points: list[Point], x: Axis, y: Axis, rules: Sequence[Rule], diagonal: bool, top: float
) -> tuple[Scale | Bands, Scale]:
    heights = values_to_span(points, rules)
    across: Scale | Bands
    if any(isinstance(point.x, str) for point in points):
        across = Bands(x, (point.x for point in points))
    else:
        places = [float(point.x) for point in points]
        if diagonal:
            places = heights = places + heights
        across = Scale(x, places)
    up = Scale(y, heights)
    draw_axes(chart, across, up, top)
    draw_rules(chart, rules, across, up)
    if diagonal and isinstance(across, Scale):
        ends = max(across.low, up.low), min(across.high, up.high)
        chart.line([(across(end), up(end)) for end in ends], "muted", dashed=True)
    return across, up


def _draw_line(chart: Chart, one: Series, colour: int, x: Scale | Bands, y: Scale, width: float) -> None:
    for _, run in groupby(one.points, key=lambda point: point.value is None):
        places = [(x(point.x), y(point.value)) for point in run if point.value is not None]
        if len(places) > 1:
            chart.line(places, series_colour(colour), width, one.dashed)


def _draw_band(chart: Chart, one: Series, colour: int, x: Scale | Bands, y: Scale) -> None:
    for _, run in groupby(one.points, key=lambda point: point.interval is None):
        spans = [(x(point.x), *point.interval) for point in run if point.interval]
        upper_edge = [(at, y(high)) for at, _, high in spans]
        lower_edge_back = [(at, y(low)) for at, low, _ in reversed(spans)]
        outline = upper_edge + lower_edge_back
        if len(spans) == 1:
            chart.line(outline, series_colour(colour))
        elif spans:
            fill = series_colour(colour)
            chart.add("polygon", points=path(outline), fill=fill, fill_opacity=0.16, pointer_events="none")


def _draw_labels(chart: Chart, drawn: list[tuple[Position, str]], inside: Box) -> None:
    """Put each label on the first side of its point where it covers nothing. The tooltip has the rest."""
    taken = [_box_around(x, y, 5, 5) for (x, y), _ in drawn]
    # Points that share a label and stand above one another need it once, on the highest.
    highest: dict[tuple[float, str], float] = {}
    for (x, y), label in drawn:
        if label:
            highest[x, label] = min(y, highest.get((x, label), y))
    for (x, label), y in list(highest.items())[:MOST_MARKERS]:
        text = shorten(label, 110)
        half = text_width(text) * 11 / 24
        for dx, dy in _label_offsets(half):
            box = _box_around(x + dx, y + dy, half, 6)
            if inside.holds(box) and not any(map(box.overlaps, taken)):
                taken.append(box)
                chart.write(x + dx, y + dy, text, colour="ink", size=11, passive=True)
                break


def _label_offsets(half_width: float) -> list[Position]:
    """Above, right, left and below, and then the corners."""
    side, corner = half_width + 8, half_width + 2
    return [
        (0, -13),
        (side, 0),
        (-side, 0),
        (0, 13),
        (corner, -12),
        (corner, 12),
        (-corner, -12),
        (-corner, 12),
    ]


def _summary(series: Sequence[Series], x: Axis, y: Axis) -> str:
    parts = []
    for one in series:
        known = [point for point in one.points if point.value is not None]
        shown = known if len(known) <= 12 else [known[0], known[len(known) // 2], known[-1]]
        parts += [describe(one, point, x, y) for point in shown]
    return "; ".join(parts)
