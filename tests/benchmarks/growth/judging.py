"""Whether a cost has grown faster than it needs to."""

from typing import NamedTuple

from tests.benchmarks.growth.sizes import TIMES


class Leeway(NamedTuple):
    factor: float
    amount: float


# A cost may be that factor above what its needs explain, and that amount more.
LEEWAY = {
    "seconds": Leeway(1.8, 0.03),
    "queries": Leeway(1.2, 3),
    "steps": Leeway(1.5, 2000),
    "rows": Leeway(1.5, 5000),
}
# A job reports its progress, and parts its writing, by the clock.
JOBS_QUERIES = Leeway(2, 30)
# SQLite works in the process whose time is measured.
SECONDS_A_STEP = 2e-7


def power_of(size, needs):
    """Of a size that is named twice, the higher."""
    named = (need.partition("^") for need in needs.split())
    return max((int(power or 1) for name, _, power in named if name == size), default=0)


def _least(runs):
    return {measure: min(run[measure] for run in runs) for measure in runs[0]}


def faults(probe, size, usual_runs, grown_runs):
    """Each in words. A text in place of the runs says why the work failed."""
    if failures := [runs for runs in (usual_runs, grown_runs) if isinstance(runs, str)]:
        return failures[:1]
    # A first run is not compared with a second, which finds the caches filled.
    usual, grown = _least(usual_runs[: len(grown_runs)]), _least(grown_runs[: len(usual_runs)])
    power, is_searched = power_of(size, probe.needs), size in probe.searches.split()
    found = []
    for measure, before in usual.items():
        times, (factor, amount) = TIMES**power, LEEWAY[measure]
        if measure == "queries" and not probe.repeatable:
            factor, amount = JOBS_QUERIES
        elif measure == "queries" and size not in probe.asks_for_each.split():
            times = 1
        elif measure == "seconds" and is_searched:
            amount += SECONDS_A_STEP * grown.get("steps", 0)
        elif measure in ("steps", "rows") and is_searched:
            times = max(times, TIMES)
        if grown[measure] > before * times * factor + amount:
            found.append(f"{measure} from {_shown(before)} to {_shown(grown[measure])}; it needs ×{times}")
    return found


def _shown(cost):
    return f"{cost:.3f}" if isinstance(cost, float) else f"{cost:,}"
