"""The trends and scheme pages on a large coded archive, against the trends page of an empty study.

python -m tests.benchmarks.trends_pages [--reports N]

These pages read no text but a few examples', so the reports are stored without theirs.
"""

import argparse
import datetime
import os
import statistics
import time

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.db import connection  # noqa: E402
from django.test.utils import setup_test_environment  # noqa: E402

from annotator.actions.studies import create_study  # noqa: E402
from annotator.jobs.run import run_now  # noqa: E402
from annotator.models import Reference, Report  # noqa: E402
from annotator.tasks.codes.scheme.actions import grow_scheme  # noqa: E402
from tests.benchmarks.coded_archive import simulate  # noqa: E402
from tests.factories import client_of, make_member  # noqa: E402

PAGES = {
    "Trends by month, first level": "trends/?by=month",
    "Trends by month, a pathology": "trends/?by=month&axis=pathology&code=70",
    "Trends by a column": "trends/?by=column:scanner&axis=pathology&code=7",
    "Its xlsx file": "trends/shares.xlsx?by=month&axis=pathology&code=70",
    "Scheme, with examples": "scheme/?axis=pathology&code=7",
    "Scheme, search": "scheme/?axis=pathology&q=frac",
}


def fill(study, codes):
    first = datetime.date(2015, 1, 1)
    reports = Report.objects.bulk_create(
        Report(
            study=study,
            identifier=str(n),
            date=first + datetime.timedelta(n % 3650),
            metadata={"scanner": n % 8},
        )
        for n in range(len(codes))
    )
    Reference.objects.bulk_create(
        Reference(study=study, report_id=report.pk, task="codes", source=Reference.Source.LEGACY, code=code)
        for report, code in zip(reports, codes, strict=True)
    )
    grow_scheme(study=study, coded=((0, code) for code in codes))


def median_seconds(client, address):
    def once():
        start = time.perf_counter()
        assert client.get(address).status_code == 200
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(7))


def measure(reports):
    empty = client_of(make_member(create_study(slug="empty"), "reader-1", "lead"))
    study = create_study(slug="archive")
    fill(study, simulate(reports)[1])
    start = time.process_time()
    run_now(study=study, kind="trends.estimate", title="Estimating trends")
    print(f"{reports:,} coded reports; the job took {time.process_time() - start:.0f} s of processor time")
    client, floor = (
        client_of(make_member(study, "reader-2", "lead")),
        median_seconds(empty, "/s/empty/trends/"),
    )
    for name, address in PAGES.items():
        taken = median_seconds(client, f"/s/archive/{address}")
        print(f"{name:<32}{taken * 1000:>6.0f} ms{taken / floor:>6.0f} times the empty page")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--reports", type=int, default=244_064)
    reports, name = parser.parse_args().reports, connection.settings_dict["NAME"]
    setup_test_environment()
    connection.creation.create_test_db(verbosity=0, serialize=False)
    try:
        measure(reports)
    finally:
        connection.creation.destroy_test_db(name, verbosity=0)


if __name__ == "__main__":
    main()
