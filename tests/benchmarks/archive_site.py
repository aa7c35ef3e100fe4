"""What the benchmarks of import, coding, backup and erasing share: one imported archive, and timing a command."""

import argparse
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from tests.benchmarks.installation import installation

STUDY = "archive"


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The most that a process and its children held at one time, each counted in full."""

    def __str__(self):
        return f"{self.seconds:7.1f} s {self.megabytes:6.0f} MB"


def parser_for(description):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--reports", type=int, default=24_000)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the archive here, and use it again")
    return parser


def cost_of(work, pid=None):
    """Of calling `work`, while the memory of this process or another is watched."""
    root, peak, over = psutil.Process(pid), 0, threading.Event()

    def watch():
        nonlocal peak
        while not over.wait(0.2):
            with suppress(psutil.Error):
                peak = max(
                    peak, sum(each.memory_info().rss for each in [root, *root.children(recursive=True)])
                )

    watcher = threading.Thread(target=watch)
    watcher.start()
    start = time.perf_counter()
    try:
        work()
        return Cost(time.perf_counter() - start, peak / 2**20)
    finally:
        over.set()
        watcher.join()


def timed(site, *arguments, **variables):
    """The cost of a command, its start included."""
    process = site.start(*arguments, **variables)

    def wait():
        while process.stdout.read(2**20):
            pass
        assert process.wait() == 0, site.log.read_text()

    return cost_of(wait, process.pid)


def is_on_postgresql(site):
    return "DATABASE_URL" in site.variables


def heading(site, reports):
    return f"{reports:,} reports on {'PostgreSQL' if is_on_postgresql(site) else 'SQLite'}"


@contextmanager
def empty_site(keep=None, checkout=None):
    with installation(keep) as site:
        if checkout:
            site.program[-1] = str(checkout.resolve() / "manage.py")
        yield site


def simulated(site, reports):
    path = site.folder / "archive.csv"
    if not path.exists():
        draft = path.with_suffix(".draft")
        subprocess.run(
            [sys.executable, Path(__file__).with_name("archive.py"), str(reports), draft], check=True
        )
        draft.replace(path)
    return path


def kept_in(options):
    """Each size has an installation of its own."""
    if options.keep:
        (options.keep / f"archive-{options.reports}").mkdir(parents=True, exist_ok=True)
        return options.keep / f"archive-{options.reports}"
    return None


def stored_reports(site):
    return sum(
        count for (count,) in site.query(f"SELECT report_count FROM annotator_study WHERE slug = '{STUDY}'")
    )


@contextmanager
def archive_site(options):
    """An installation with the simulated archive, which is imported unless it is there."""
    with empty_site(kept_in(options)) as site:
        timed(site, "migrate")
        if stored_reports(site) < options.reports:
            timed(site, "import_reports", STUDY, simulated(site, options.reports))
        yield site
