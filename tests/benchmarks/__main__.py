"""The speed of the whole application on simulated archives, one benchmark after another.

python -m tests.benchmarks [--sizes 2400 24000 244064] [--only NAME ...] [--keep FOLDER]

Each runs in a process of its own, so that its peak memory is its own.
"""

import argparse
import subprocess
import sys


def runs(sizes, keep):
    largest = ["--reports", sizes[-1]]
    yield "pages", ["--sizes", *sizes, *(["--keep", keep] if keep else [])]
    for size in sizes:
        yield "importing", ["--reports", size]
        yield "archive_coding", ["--reports", size]
    yield "agreement", []
    yield "question_agreement", []
    yield "search", largest
    yield "trends_pages", largest
    yield "crowd", ["--sizes", sizes[0], sizes[len(sizes) // 2]]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sizes", nargs="+", default=["2400", "24000", "244064"])
    parser.add_argument("--only", nargs="+", metavar="NAME")
    parser.add_argument(
        "--keep", metavar="FOLDER", help="keep the studies of `pages` here, and use them again"
    )
    options = parser.parse_args()
    failed = []
    for name, arguments in runs(options.sizes, options.keep):
        if not options.only or name in options.only:
            print(f"\n== {name}", *arguments, flush=True)
            if subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}", *arguments]).returncode:
                failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
