"""What surrounds the data: legend, grid, tick labels and axis titles."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from annotator.charts.data import Rule, Series
from annotator.charts.scales import Bands, Scale
from annotator.charts.shapes import Chart, series_colour, shorten, text_width

ROW = 20
# The slant of labels that do not fit side by side, and what it makes of their width.
TURN = -40
TURNED_HEIGHT, TURNED_WIDTH = 0.64, 0.77
_LONGEST_TURNED = 120

Symbol = Literal["bar", "line", "marker", "both"]


class LegendEntry(NamedTuple):
    series: Series
    colour: int
    symbol: Symbol


def coloured(series: Sequence[Series]) -> list[tuple[Series, int]]:
    return [(one, one.colour or place) for place, one in enumerate(series, start=1)]


def legend_entries(series: Sequence[Series], symbol: Symbol) -> list[LegendEntry]:
    return [LegendEntry(one, colour, symbol) for one, colour in coloured(series)]


def draw_legend(chart: Chart, entries: Sequence[LegendEntry]) -> float:
    """Returns the legend's height, by which the chart grows."""
    named = [entry for entry in entries if entry.series.name]
    if len(named) < 2 and not any(entry.series.href for entry in named):
        return 0
    x, y = 8.0, ROW / 2
    for series, colour, symbol in named:
        name = shorten(series.name, min(300, chart.width - 50))
        width = 28 + text_width(name) + 14
        if x > 8 and x + width > chart.width:
            x, y = 8, y + ROW
        if symbol == "bar":
            chart.add("rect", x=x + 8, y=y - 6, width=12, height=12, rx=2, fill=series_colour(colour))
        if symbol in ("line", "both"):
            chart.line([(x, y), (x + 22, y)], series_colour(colour), 2, series.dashed)
        if symbol in ("marker", "both"):
            chart.marker((x + 11, y), colour, size=3.5, hollow=series.hollow)
        tip = series.name if name != series.name else ""
        chart.write(x + 28, y, name, anchor="start", colour="ink", href=series.href, tip=tip)
        x += width
    chart.height += math.ceil(y + ROW / 2)
    return y + ROW / 2


def draw_axes(chart: Chart, x: Scale | Bands, y: Scale | Bands, top: float) -> None:
    """Draw both axes below `top`, and tell the scales their pixels."""
    widest = max((text_width(text) for _, text in y.labels), default=0)
    label_room = min(widest, chart.width * 0.42)
    x.start = label_room + 12 + (ROW + 2 if y.axis.label else 0)
    x.end = chart.width - 22
    turned = _needs_turning(x)
    drop = 0.0
    if turned:
        widths = [min(text_width(text), _LONGEST_TURNED) for _, text in x.labels]
        drop = max(widths) * TURNED_HEIGHT
        chart.height += math.ceil(drop)
        x.start = max(x.start, widths[0] * TURNED_WIDTH)
    bottom = chart.height - 26 - drop - (ROW if x.axis.label else 0)
    y.start, y.end = (top + 12, bottom) if isinstance(y, Bands) else (bottom, top + 12)

    for value, text in y.labels:
        if isinstance(y, Scale):
            chart.line([(x.start, y(value)), (x.end, y(value))], "line")
        short = shorten(text, label_room)
        colour = "ink" if isinstance(y, Bands) else "muted"
        tip = text if short != text else ""
        chart.write(x.start - 8, y(value), short, anchor="end", colour=colour, tip=tip)
    for value, text in _thinned(x, turned):
        reach = top + 12 if isinstance(y, Bands) else bottom
        chart.line([(x(value), reach), (x(value), bottom + 4)], "line" if isinstance(y, Bands) else "muted")
        if turned:
            chart.write(
                x(value), bottom + 12, shorten(text, _LONGEST_TURNED), anchor="end", turn=TURN, tip=text
            )
        else:
            chart.write(x(value), bottom + 15, text)
    chart.line([(x.start, bottom), (x.end, bottom)], "muted")
    if x.axis.label:
        chart.write((x.start + x.end) / 2, chart.height - 11, x.axis.label, colour="ink")
    if y.axis.label:
        chart.write(10, (top + 12 + bottom) / 2, y.axis.label, colour="ink", turn=-90)


def draw_rules(chart: Chart, rules: Sequence[Rule], x: Scale | Bands, y: Scale | Bands) -> None:
    for rule in rules:
        if isinstance(y, Bands):
            at = x(rule.value)
            chart.line([(at, y.start), (at, y.end)], "ink", dashed=True)
            if rule.label:
                chart.write(at, y.start - 7, rule.label, size=11)
        else:
            at = y(rule.value)
            chart.line([(x.start, at), (x.end, at)], "ink", dashed=True)
            if rule.label:
                chart.write(x.end, at - 8, rule.label, anchor="end", colour="ink", size=11)


def _needs_turning(x: Scale | Bands) -> bool:
    if isinstance(x, Scale) or not x.places:
        return False
    widest = max(text_width(text) for _, text in x.labels)
    # Many short labels are periods or bins, where every second or third is enough.
    may_be_thinned = len(x.places) > 10 and widest < 60
    return widest + 6 > x.step and not may_be_thinned


def _thinned(x: Scale | Bands, turned: bool) -> list[tuple[float | str, str]]:
    labels = x.labels
    if not labels:
        return []
    needed = 16 if turned else max(text_width(text) for _, text in labels) + 6
    every = max(1, math.ceil(needed * len(labels) / (x.end - x.start)))
    return labels[::every]
