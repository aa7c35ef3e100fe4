"""Charts of one value against another: lines with bands, and scatter plots."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from annotator.charts.data import Axis, Point, Rule, Series, describe
from annotator.charts.frame import coloured, draw_axes, draw_legend, draw_rules
from annotator.charts.scales import Bands, Scale
from annotator.charts.shapes import Chart, Position, path, series_colour, shorten, text_width

PLAIN = Axis()
MOST_MARKERS = 40

Box = tuple[float, float, float, float]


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
    top = draw_legend(chart, [(one, colour, "both") for one, colour in coloured(series)])
    across, up = _frame(chart, [p for one in series for p in one.points], x, y, rules, diagonal, top)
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
    entries = [(one, colour, "marker") for one, colour in coloured(series)]
    top = draw_legend(chart, entries + [(one, colour, "line") for one, colour in coloured(lines)])
    across, up = _frame(chart, [p for one in series for p in one.points], x, y, rules, diagonal, top)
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
                chart.line([(at[0], up(end)) for end in point.interval], series_colour(colour))
            chart.marker(at, colour, size=size, hollow=one.hollow, tip=tip, href=point.href or one.href)
            drawn.append((at, point.label))
    _draw_labels(chart, drawn, (across.start, top, chart.width, up.start))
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
    heights = [value for point in points for value in point.values] + [rule.value for rule in rules]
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
        outline = [(at, y(high)) for at, _, high in spans] + [(at, y(low)) for at, low, _ in spans[::-1]]
        if len(spans) == 1:
            chart.line(outline, series_colour(colour))
        elif spans:
            fill = series_colour(colour)
            chart.add("polygon", points=path(outline), fill=fill, fill_opacity=0.16, pointer_events="none")


def _draw_labels(chart: Chart, drawn: list[tuple[Position, str]], inside: Box) -> None:
    """Put each label on the first side of its point where it covers nothing. The tooltip has the rest."""
    taken: list[Box] = [(x - 5, y - 5, x + 5, y + 5) for (x, y), _ in drawn]
    # Points that share a label and stand above one another need it once, on the highest.
    highest: dict[tuple[float, str], float] = {}
    for (x, y), label in drawn:
        if label:
            highest[x, label] = min(y, highest.get((x, label), y))
    for (x, label), y in list(highest.items())[:MOST_MARKERS]:
        text = shorten(label, 110)
        half = text_width(text) * 11 / 24
        beside = half + 8
        sides = [(0, -13), (beside, 0), (-beside, 0), (0, 13)]
        for dx, dy in sides + [(dx * (half + 2), dy) for dx in (1, -1) for dy in (-12, 12)]:
            box = (x + dx - half, y + dy - 6, x + dx + half, y + dy + 6)
            fits = inside[0] <= box[0] and inside[1] <= box[1] and box[2] <= inside[2] and box[3] <= inside[3]
            if fits and not any(_overlap(box, other) for other in taken):
                taken.append(box)
                chart.write(x + dx, y + dy, text, colour="ink", size=11, passive=True)
                break


def _overlap(a: Box, b: Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def _summary(series: Sequence[Series], x: Axis, y: Axis) -> str:
    parts = []
    for one in series:
        known = [point for point in one.points if point.value is not None]
        shown = known if len(known) <= 12 else [known[0], known[len(known) // 2], known[-1]]
        parts += [describe(one, point, x, y) for point in shown]
    return "; ".join(parts)
