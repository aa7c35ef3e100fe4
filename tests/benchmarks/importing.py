"""Importing a simulated archive, against its parts run bare, and exporting it again.

python -m tests.benchmarks.importing [--reports N]      (on PostgreSQL if DATABASE_URL is set)

The parts are the splitter and a raw bulk insert of the reports into the same table. Times are of this
process's CPU, and on PostgreSQL of the clock. Peak memory is the whole process's, and needs Unix.
"""

import argparse
import csv
import importlib
import json
import os
import subprocess
import sys
import time
from itertools import islice

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.conf import settings  # noqa: E402
from django.db import connection, transaction  # noqa: E402

from annotator.actions.studies import create_study  # noqa: E402
from annotator.features.importing.actions.storing import store_records  # noqa: E402
from annotator.formats.options import Reading  # noqa: E402
from annotator.formats.sources import path_sources, read_sources  # noqa: E402
from annotator.queries.export_tables import export_chunks  # noqa: E402
from classifier.text import split_report  # noqa: E402

COLUMNS = """study_id, identifier, label, digest, patient, language, date, revision, finding_count,
    conclusion_count, metadata, sentences, sections, text"""
ROW = "(%s, %s, '', %s, '', 'en', %s, 1, 0, 0, '{}', %s, %s, %s)"
clock = time.process_time if connection.vendor == "sqlite" else time.perf_counter


def peak_megabytes():
    if sys.platform == "win32":
        return float("nan")
    resource = importlib.import_module("resource")
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def bare(path, study):
    splitting = inserting = 0
    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file)
        while batch := list(islice(rows, 500)):
            start = clock()
            splits = [split_report(row["text"]) for row in batch]
            middle = clock()
            values = [
                value
                for row, split in zip(batch, splits, strict=True)
                for value in (
                    *(study.pk, row["id"], row["id"], row["date"]),
                    *(json.dumps(split.sentences), json.dumps(split.sections), row["text"]),
                )
            ]
            with transaction.atomic(), connection.cursor() as cursor:
                cursor.execute(
                    f"INSERT INTO annotator_report ({COLUMNS}) VALUES {', '.join([ROW] * len(batch))}", values
                )
            splitting, inserting = splitting + middle - start, inserting + clock() - middle
    return splitting, inserting


def measure(path, count):
    splitting, inserting = bare(path, create_study(slug="bare"))
    print(f"{count:,} reports on {connection.vendor}")
    print(f"bare: splitter {splitting:.1f} s, raw insert {inserting:.1f} s; peak {peak_megabytes():.0f} MB")
    study = create_study(slug="archive")
    for title, counted in (("import", "imported"), ("import again", "unchanged")):
        start = clock()
        batch = store_records(study=study, records=read_sources(path_sources([path]), Reading()))
        took = clock() - start
        assert getattr(batch, counted) == count
        ratio = took / (splitting + inserting)
        print(
            f"{title}: {took:.1f} s, {count / took:,.0f} a second, {ratio:.2f} x bare; peak {peak_megabytes():.0f} MB"
        )
    for form in ("jsonl", "csv"):
        start = clock()
        size = sum(map(len, export_chunks(study, None, form=form)))
        print(
            f"export {form}: {clock() - start:.1f} s, {size / 2**20:.0f} MB; peak {peak_megabytes():.0f} MB"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reports", type=int, default=244_064)
    count, path = parser.parse_args().reports, settings.HOME / "archive.csv"
    subprocess.run([sys.executable, "-m", "tests.benchmarks.archive", str(count), path], check=True)
    name = connection.settings_dict["NAME"]
    connection.creation.create_test_db(verbosity=0, serialize=False)
    try:
        measure(path, count)
    finally:
        connection.creation.destroy_test_db(name, verbosity=0)
        path.unlink()


if __name__ == "__main__":
    main()
