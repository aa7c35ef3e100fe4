"""The speed of the whole application on simulated archives, one benchmark after another.

python -m tests.benchmarks [--sizes 2400 24000 244064] [--only NAME ...] [--keep FOLDER]

Each runs in a process of its own, so that its peak memory is its own. With DATABASE_URL they use PostgreSQL.
"""

import argparse
import subprocess
import sys
import tempfile
import time


def runs(sizes, keep):
    largest, kept = ["--reports", sizes[-1]], ["--keep", keep]
    # The comparisons that repeat an import are made at the size before the largest.
    yield "importing", ["--reports", sizes[-2:][0]]
    yield "importing", [*largest, *kept, "--skip", "one", "again", "export"]
    yield "backup_erasing", [*largest, *kept]
    yield "pages", ["--sizes", *sizes, "--keep", f"{keep}/archive-{sizes[-1]}"]
    yield "archive_coding", [*largest, *kept]
    yield "next_report", []
    yield "crowd", []
    yield "agreement", []
    yield "search", largest
    yield "trends_pages", largest
    yield "long_texts", []
    yield "growth", []


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sizes", nargs="+", default=["2400", "24000", "244064"])
    parser.add_argument("--only", nargs="+", metavar="NAME")
    parser.add_argument("--keep", metavar="FOLDER", help="keep the archives here, and use them again")
    options = parser.parse_args()
    failed = []
    with tempfile.TemporaryDirectory() as scratch:
        for name, arguments in runs(options.sizes, options.keep or scratch):
            if not options.only or name in options.only:
                print(f"\n== {name}", *arguments, flush=True)
                began = time.monotonic()
                if subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}", *arguments]).returncode:
                    failed.append(name)
                print(f"== {name} took {time.monotonic() - began:.0f} s", flush=True)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
