"""Whether reading a report takes time in step with its length, for every reader and many repetitive texts.

    python -m tests.benchmarks.long_texts [--size 20000] [--shape NAME] [--reader NAME] [--all]

Each text is read at `size` characters and at a quarter of that. Linear time gives a ratio near 4, and quadratic
near 16. The exit status is 1 if any is flagged.
"""

import argparse
import gc
import sys
import time

from classifier.caches import forgetting
from classifier.checks.messages import TOO_MUCH_TO_COMPARE
from tests.long_texts import READERS, SHAPES, Report

FLAGGED_RATIO = 7
# Below this, in seconds, a ratio says more of the machine than of the code.
NOTICEABLE = 0.04
ABOVE, AT_ITS_BOUND = "above linear", "quadratic up to its bound, which it has reached"
ORDINARY = "FINDINGS: A 9 mm nodule in the left lung. No effusion.\nIMPRESSION: Lung nodule."


def seconds(read, report):
    with forgetting():
        started = time.process_time()
        read(report)
        return time.process_time() - started


def is_cut_short(report):
    return any(note.message == TOO_MUCH_TO_COMPARE for note in READERS["completeness"](report))


def chosen(named, wanted):
    return {name: each for name, each in named.items() if not wanted or name in wanted}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--size", type=int, default=20_000)
    parser.add_argument("--shape", action="append", choices=SHAPES, metavar="NAME")
    parser.add_argument("--reader", action="append", choices=READERS, metavar="NAME")
    parser.add_argument("--all", action="store_true", help="print every pair, not only the flagged")
    options = parser.parse_args()
    shapes, readers = chosen(SHAPES, options.shape), chosen(READERS, options.reader)
    for language in {shape.language for shape in shapes.values()}:
        for read in readers.values():
            read(Report.of(ORDINARY, language))
    gc.freeze()
    slowest, flagged = dict.fromkeys(readers, (0.0, "")), 0
    for name, shape in shapes.items():
        reports = [Report.of(shape.text(size), shape.language) for size in (options.size // 4, options.size)]
        # A text is of whole units, so the longer one is not just four times as long.
        scale = len(reports[1].document.text) / len(reports[0].document.text) / 4
        for reader, read in readers.items():
            short, long = (seconds(read, report) for report in reports)
            most = max(NOTICEABLE, FLAGGED_RATIO * scale * short)
            if long > most:
                long = min(long, seconds(read, reports[1]))
            remark = ""
            if long > most:
                remark = AT_ITS_BOUND if reader == "completeness" and is_cut_short(reports[1]) else ABOVE
            flagged += remark == ABOVE
            slowest[reader] = max(slowest[reader], (long, name))
            if remark or options.all:
                ratio = long / scale / max(short, 1e-4)
                print(f"{name:30} {reader:20} {long:6.2f} s {ratio:5.1f}x  {remark}", flush=True)
    print(f"\nThe slowest of {len(shapes)} texts of {options.size:,} characters:")
    for reader, (long, name) in slowest.items():
        print(f"{reader:20} {long:6.2f} s  {name}")
    print(f"\n{flagged} of {len(shapes) * len(readers)} above linear")
    sys.exit(bool(flagged))


if __name__ == "__main__":
    main()
