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


def powers(needs):
    """Of a size that is named twice, the higher."""
    found = {}
    for need in needs.split():
        size, _, power = need.partition("^")
        found[size] = max(found.get(size, 0), int(power or 1))
    return found


def faults(probe, size, usual, grown):
    """Each in words. A cost that is a text says why the work failed."""
    if failures := [cost for cost in (usual, grown) if isinstance(cost, str)]:
        return failures[:1]
    found = []
    for measure, before in usual.items():
        power = powers(probe.needs).get(size, 0)
        if measure == "queries" and not probe.queries_may_grow:
            power = 0
        if grown[measure] > before * TIMES**power * LEEWAY[measure].factor + LEEWAY[measure].amount:
            found.append(
                f"{measure} {before:,.6g} to {grown[measure]:,.6g}, where it needs {TIMES**power} times"
            )
    return found
