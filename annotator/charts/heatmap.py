"""A table of numbers shaded by size."""

import math
from collections.abc import Sequence

from annotator.charts.data import Axis, Cell
from annotator.charts.frame import TURN, TURNED_WIDTH
from annotator.charts.shapes import Chart, shorten, text_width
from classifier.translation import gettext as _

LABEL_ROOM = 130
KEY_STEPS = 20


def heat_map(
    title: str,
    rows: Sequence[str],
    columns: Sequence[str],
    cells: Sequence[Sequence[Cell | None]],
    *,
    scale: Axis = Axis(low=0, high=1),  # noqa: B008  (frozen)
    description: str = "",
    width: int = 640,
) -> Chart:
    """`cells[row][column]`; None is left blank. `scale` gives the ends of the shading and its name."""
    values = [value for row in cells for cell in row if (value := _value(cell)) is not None]
    low = min(values, default=0) if scale.low is None else scale.low
    high = max(values, default=1) if scale.high is None else scale.high
    left = min(max(map(text_width, rows), default=0), LABEL_ROOM) + 12
    step = min(max((width - left - 30) / max(len(columns), 1), 38), 72)
    tall = min(step, 38)
    widest = min(max(map(text_width, columns), default=0), LABEL_ROOM)
    turned = widest > step - 4
    top = widest * 0.66 + 22 if turned else 24
    right = left + step * len(columns)
    bottom = top + tall * len(rows)
    overhang = max(widest * TURNED_WIDTH - step / 2, 0) if turned else 0
    if not description:
        description = _("{rows} rows by {columns} columns. Each cell holds its value.")
        description = description.format(rows=len(rows), columns=len(columns))
    full_width = max(right + overhang, left + 190) + 8
    chart = Chart(title, description, math.ceil(full_width), math.ceil(bottom + 48))

    for j, name in enumerate(columns):
        at, text = left + (j + 0.5) * step, shorten(name, LABEL_ROOM)
        anchor, turn = ("start", TURN) if turned else ("middle", 0)
        chart.write(at, top - 11, text, anchor=anchor, turn=turn, colour="ink", tip=name)
    for i, name in enumerate(rows):
        y = top + i * tall
        chart.write(left - 8, y + tall / 2, shorten(name, LABEL_ROOM), anchor="end", colour="ink", tip=name)
        for j, cell in enumerate(cells[i]):
            if cell is None:
                continue
            value = _value(cell)
            shade = 0.0 if value is None else _shade(_share(value, low, high))
            text = cell.text or ("–" if value is None else scale.show(value))
            chart.add(
                "rect",
                x=left + j * step + 1,
                y=y + 1,
                width=step - 2,
                height=tall - 2,
                rx=3,
                fill="accent",
                fill_opacity=shade,
                stroke="line" if value is None else "",
                tip=cell.note or f"{name}, {columns[j]}: {text}",
                href=cell.href,
            )
            colour = "surface" if shade > 0.66 else "ink"
            chart.write(left + (j + 0.5) * step, y + tall / 2, text, colour=colour, passive=True)

    _draw_key(chart, left, bottom, scale, low, high)
    return chart


def _draw_key(chart: Chart, left: float, bottom: float, scale: Axis, low: float, high: float) -> None:
    for k in range(KEY_STEPS):
        shade = _shade(k / (KEY_STEPS - 1))
        chart.add(
            "rect", x=left + 1 + 9 * k, y=bottom + 14, width=9, height=8, fill="accent", fill_opacity=shade
        )
    chart.write(left + 1, bottom + 34, scale.show(low), anchor="start", size=11)
    chart.write(left + 181, bottom + 34, scale.show(high), anchor="end", size=11)
    chart.write(left + 91, bottom + 34, scale.label, size=11)


def _value(cell: Cell | None) -> float | None:
    return cell.value if cell and cell.value is not None and math.isfinite(cell.value) else None


def _share(value: float, low: float, high: float) -> float:
    return (value - low) / (high - low) if high > low else 1


def _shade(share: float) -> float:
    return 0.05 + 0.95 * min(max(share, 0), 1) ** 1.6
