"""From values to pixels, with round numbers for the ticks."""

import math
from collections.abc import Iterable

from annotator.charts.data import Axis


class Scale:
    """A numeric axis. `start` and `end` are the pixels of its low and high ends."""

    def __init__(self, axis: Axis, values: Iterable[float], *, from_zero: bool = False) -> None:
        self.axis = axis
        self.start, self.end = 0.0, 1.0
        found = [v for v in values if math.isfinite(v) and (v > 0 or not axis.log)]
        if from_zero and not axis.log:
            found.append(0)
        found = found or [1.0]
        low = min(found) if axis.low is None else axis.low
        high = max(found) if axis.high is None else axis.high
        if axis.log:
            first = math.floor(math.log10(low)) if low > 0 else math.floor(math.log10(min(found)))
            last = max(math.ceil(math.log10(high)), first + 1)
            self.ticks = [10.0**power for power in range(first, last + 1)]
            self.low, self.high = self.ticks[0], self.ticks[-1]
            return
        if high - low <= 1e-9 * max(abs(low), 1e-3):
            room = abs(low) / 10 or 1
            low, high = (low if from_zero or axis.low is not None else low - room), low + room
        step = _round_step((high - low) / 6, axis.whole)
        self.low = math.floor(low / step + 1e-9) * step if axis.low is None else low
        self.high = math.ceil(high / step - 1e-9) * step if axis.high is None else high
        steps = range(math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9) + 1)
        self.ticks = [i * step for i in steps]

    def __call__(self, value: float | str) -> float:
        """Values beyond the ends are drawn at the ends."""
        inside = min(max(float(value), self.low), self.high)
        if self.axis.log:
            share = math.log(inside / self.low) / math.log(self.high / self.low)
        else:
            share = (inside - self.low) / (self.high - self.low)
        return self.start + share * (self.end - self.start)

    @property
    def labels(self) -> list[tuple[float | str, str]]:
        """Ticks with their text, all to the same number of decimals."""
        if self.axis.log or len(self.ticks) < 2:
            return [(tick, self.axis.show(tick)) for tick in self.ticks]
        factor, unit = (100, "%") if self.axis.percent else (1, "")
        decimals = max(0, -math.floor(math.log10((self.ticks[1] - self.ticks[0]) * factor) + 1e-6))
        return [(t, f"{t * factor:,.{decimals}f}{unit}".replace("-", "−")) for t in self.ticks]


class Bands:
    """An axis of categories, in the order in which they first appear."""

    def __init__(self, axis: Axis, names: Iterable[float | str]) -> None:
        self.axis = axis
        self.start, self.end = 0.0, 1.0
        self.places = {name: place for place, name in enumerate(dict.fromkeys(names))}

    @property
    def step(self) -> float:
        return (self.end - self.start) / max(len(self.places), 1)

    def __call__(self, name: float | str) -> float:
        return self.start + (self.places[name] + 0.5) * self.step

    @property
    def labels(self) -> list[tuple[float | str, str]]:
        return [(name, name if isinstance(name, str) else self.axis.show(name)) for name in self.places]


def _round_step(rough: float, whole: bool) -> float:
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough * (1 - 1e-9))
    return max(step, 1) if whole else step
