"""Every page, job and file reader on ten times the usual input. It fails if any grows faster than its job needs.

python -m tests.benchmarks.growth [--only PATTERN ...] [--grow SIZE ...] [--usual SIZE=N ...] [--json FILE]

Each of a study's sizes is grown alone. With DATABASE_URL, the studies are on PostgreSQL 15 or later.
"""

import argparse
import json
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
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


def main():
    options = _options()
    worker.set_up_django()
    from tests.benchmarks.growth.needs import PROBES

    probes = [probe for probe in PROBES if any(part in probe.name for part in options.only)]
    if not probes:
        sys.exit("Nothing has such a name.")
    usual = USUAL | dict(options.usual)
    studies = {"usual": usual} | {size: usual | {size: TIMES * usual[size]} for size in options.grow}
    names, costs, flagged = [probe.name for probe in probes], {}, 0
    with ProcessPoolExecutor(options.processes, multiprocessing.get_context("spawn")) as pool:
        running = {size: pool.submit(worker.study_costs, sizes, names) for size, sizes in studies.items()}
        costs["usual"] = running["usual"].result()
        for size in options.grow:
            costs[size] = running[size].result()
            print(f"{size}: {usual[size]:,} to {TIMES * usual[size]:,}", flush=True)
            for probe in probes:
                for fault in faults(probe, size, costs["usual"][probe.name], costs[size][probe.name]):
                    print(f"  {probe.name}: {fault}", flush=True)
                    flagged += 1
            if options.json:
                options.json.write_text(json.dumps(costs, indent=1), encoding="utf-8")
    print(f"{len(probes)} measured, {flagged} flagged")
    sys.exit(1 if flagged else 0)


if __name__ == "__main__":
    main()
