"""Every page, job and file reader on ten times the usual input. It fails if any grows faster than its job needs.

python -m tests.benchmarks.growth [--only NAME ...] [--grow SIZE ...] [--usual SIZE=N ...] [--json FILE]

Each size is grown alone. `needs.py` says what may grow with which.
With DATABASE_URL, the studies are on PostgreSQL 15 or later.
"""

import argparse
import json
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

from tests.benchmarks.growth import worker
from tests.benchmarks.growth.judging import faults
from tests.benchmarks.growth.sizes import TIMES, USUAL


def _size(given):
    name, _, number = given.partition("=")
    if name not in USUAL or not number.isdecimal():
        raise argparse.ArgumentTypeError(f"write SIZE=N, with one of {', '.join(USUAL)}")
    return name, int(number)


def _options():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "--only", nargs="+", default=[""], metavar="NAME", help="those whose names hold one of these"
    )
    parser.add_argument("--grow", nargs="+", choices=list(USUAL), default=list(USUAL))
    parser.add_argument(
        "--usual", nargs="+", type=_size, default=[], metavar="SIZE=N", help=f"in place of {USUAL}"
    )
    parser.add_argument("--processes", type=int, default=min(os.cpu_count() or 1, 6))
    parser.add_argument("--json", type=Path, metavar="FILE", help="write every cost here")
    return parser.parse_args()


def _measuring(pool, options):
    """For each size: its usual number, what is measured, and the costs to come at that and at ten times that."""
    from tests.benchmarks.growth.files import FILES
    from tests.benchmarks.growth.needs import PROBES

    @cache
    def started(measure, given, names):
        return pool.submit(measure, dict(given), names)

    usual = USUAL | dict(options.usual)
    for size in options.grow:
        listed, measure = (FILES, worker.file_costs) if size == "repeats" else (PROBES, worker.study_costs)
        if probes := [probe for probe in listed if any(part in probe.name for part in options.only)]:
            names = tuple(probe.name for probe in probes)
            both = (usual, usual | {size: TIMES * usual[size]})
            yield size, usual[size], probes, [started(measure, tuple(sizes.items()), names) for sizes in both]


def main():
    options = _options()
    worker.set_up_django()
    costs, flagged = {}, 0
    with ProcessPoolExecutor(options.processes, multiprocessing.get_context("spawn")) as pool:
        for size, number, probes, running in list(_measuring(pool, options)):
            usual, grown = costs[size] = [each.result() for each in running]
            print(f"{size} from {number:,} to {TIMES * number:,}: {len(probes)} measured", flush=True)
            for probe in probes:
                for fault in faults(probe, size, usual[probe.name], grown[probe.name]):
                    print(f"  {probe.name}: {fault}", flush=True)
                    flagged += 1
            if options.json:
                options.json.write_text(json.dumps(costs, indent=1), encoding="utf-8")
    if not costs:
        sys.exit("Nothing has such a name.")
    print(f"{flagged} flagged")
    sys.exit(1 if flagged else 0)


if __name__ == "__main__":
    main()
