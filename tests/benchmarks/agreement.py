"""The agreement page from database to HTML, against its statistics alone; and its time and size with many readers.

python -m tests.benchmarks.agreement [--kinds links codes several questions] [--cases archive crowd sparse]
    [--reports N] [--crowd READERS] [--assisted] [--runs N] [--profile]

It uses PostgreSQL where DATABASE_URL is set. Nothing of a page is cached, so every showing is a first one.
"""

import argparse
import cProfile
import os
import pstats
import time
import tracemalloc
from contextlib import contextmanager
from functools import partial
from statistics import median
from typing import NamedTuple

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

import numpy as np  # noqa: E402
from django.db import connection  # noqa: E402
from django.test.utils import override_settings  # noqa: E402
from sklearn.metrics import cohen_kappa_score  # noqa: E402

from classifier.agreement.bootstrap import DRAWS  # noqa: E402
from tests.annotator.agreement.simulated import KINDS, simulated_study  # noqa: E402
from tests.factories import client_of, make_member  # noqa: E402

READERS = 10
CROWD_REPORTS = 100
SPARSE_REPORTS = 2000


class Seconds(NamedTuple):
    """`clock` takes in a database server's time too."""

    processor: float
    clock: float

    def __str__(self):
        return f"{self.processor:.2f} s ({self.clock:.2f} s by the clock)"


def seconds(work):
    processor, clock = time.process_time(), time.perf_counter()
    work()
    return Seconds(time.process_time() - processor, time.perf_counter() - clock)


def median_of(times):
    return Seconds(*map(median, zip(*times, strict=True)))


def peak_megabytes(work):
    """Of what Python and NumPy allocate meanwhile."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def pages_of(simulated):
    """A function that fetches an agreement page as the study's lead."""
    slug = simulated.study.slug
    client = client_of(make_member(simulated.study, f"lead-{slug}", "lead"))
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")

    def get(path="", **query):
        response = client.get(f"/s/{slug}/agreement/{path}", {"task": simulated.task, **query})
        assert response.status_code == 200
        return response.text

    return get


def archive(kind, options):
    simulated = simulated_study(kind, READERS, options.reports, assisted=options.assisted)
    get = pages_of(simulated)
    # By turns, so that a machine whose speed drifts slows both alike.
    turns = [(seconds(simulated.statistics), seconds(get)) for _ in range(options.runs)]
    bare, page = map(median_of, zip(*turns, strict=True))
    if kind == "links":
        times = by_library(simulated) / bare.processor
        print(f"scikit-learn's kappa for each pair and resample would take {times:,.0f} times as long")
    assert f"<b>{options.reports:,}</b>" in get()
    print(
        f"{kind:10}statistics {bare}, page {page}: "
        f"{page.processor / bare.processor:.2f} times ({page.clock / bare.clock:.2f})\n"
        f"{'':10}with its detail {seconds(partial(get, detail=1))}, "
        f"the reports behind it {seconds(partial(get, 'reports/'))}",
        flush=True,
    )
    return get


def by_library(simulated):
    """One call is timed, and multiplied."""
    reports, annotators = simulated.statistics.args
    items = sum(one.is_conclusion.count(True) * one.is_conclusion.count(False) for one in reports)
    call = partial(cohen_kappa_score, *(np.random.default_rng(0).random((2, items)) < 0.05))
    return seconds(call).processor * len(annotators) * (len(annotators) - 1) / 2 * DRAWS


def crowd(kind, options, reports=CROWD_REPORTS, each=None):
    get = pages_of(simulated_study(kind, options.crowd, reports, each=each, slug=f"{kind}-{reports}"))
    pages = []
    page = seconds(lambda: pages.append(get()))
    print(
        f"{kind:10}page {page}, {peak_megabytes(get):.0f} MB at most, {len(pages[0].encode()) / 1e3:,.0f} kB of HTML; "
        f"with one reader's pairs {seconds(partial(get, pairs='reader-7'))}",
        flush=True,
    )
    return get


@contextmanager
def database():
    name = connection.creation.create_test_db(verbosity=0, autoclobber=True)
    try:
        with override_settings(ALLOWED_HOSTS=["testserver"]):
            yield
    finally:
        connection.creation.destroy_test_db(name, verbosity=0)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument(
        "--cases", nargs="+", choices=("archive", "crowd", "sparse"), default=["archive", "crowd"]
    )
    parser.add_argument("--reports", type=int, default=5000)
    parser.add_argument("--crowd", type=int, default=100, metavar="READERS")
    parser.add_argument("--assisted", action="store_true")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--profile", action="store_true")
    options = parser.parse_args()
    cases = {
        "archive": (archive, f"{READERS} readers and a model on {options.reports:,} reports"),
        "crowd": (crowd, f"{options.crowd} readers and a model on {CROWD_REPORTS} reports"),
        "sparse": (
            partial(crowd, reports=SPARSE_REPORTS, each=2),
            f"2 of {options.crowd} readers and a model on each of {SPARSE_REPORTS:,} reports",
        ),
    }
    with database():
        for kind in options.kinds:
            # Loads the code and the templates.
            pages_of(simulated_study(kind, 3, 10, slug=f"first-{kind}"))()
        for case in options.cases:
            measure, title = cases[case]
            print(f"{title}, on {connection.vendor}, in processor time")
            for kind in options.kinds:
                get = measure(kind, options)
                if options.profile:
                    profile = cProfile.Profile(time.process_time)
                    profile.runcall(get)
                    pstats.Stats(profile).sort_stats("tottime").print_stats(15)


if __name__ == "__main__":
    main()
