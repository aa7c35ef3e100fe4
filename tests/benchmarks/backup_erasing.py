"""Backup, restore and erasing, each against the database's own way of doing about the same.

    python -m tests.benchmarks.backup_erasing [--reports N] [--keep FOLDER]

It erases in the restored copy, so a kept archive stays whole. Times are of the clock, and include a command's
start, which the ratios leave out. With DATABASE_URL it is on PostgreSQL, and needs pg_dump and pg_restore.
"""

import sqlite3
import subprocess
import time
from contextlib import closing

from tests.benchmarks.archive_site import (
    STUDY,
    archive_site,
    empty_site,
    heading,
    is_on_postgresql,
    parser_for,
    stored_reports,
    timed,
)

PREAMBLE = f"""
from annotator.actions import erasing
from annotator.jobs.worker import work_one
from annotator.models import Member, Study
study = Study.objects.get(slug="{STUDY}")
lead, _ = Member.objects.get_or_create(study=study, name="lead")
"""
ERASE_REPORT = """
job = erasing.erase_report(report=study.reports.latest("pk"), actor=lead)
work_one()
assert study.jobs.get(pk=job.pk).state == "done"
"""
ERASE_STUDY = """
erasing.begin_erasing_study(actor=lead)
work_one()
assert not Study.objects.filter(pk=study.pk).exists()
"""
TABLES = ("suggestion", "reference", "annotation", "repeat")


def seconds_of(*steps):
    start = time.perf_counter()
    for step in steps:
        step()
    return time.perf_counter() - start


class SQLite:
    backup, restore, rewrite = "VACUUM INTO", "copying the file by SQLite's backup", "VACUUM"

    def dump(self, site, path):
        site.query(f"VACUUM INTO '{path}'")

    def load(self, site, path):
        site.home.mkdir()
        with (
            closing(sqlite3.connect(path)) as dumped,
            closing(sqlite3.connect(site.home / "radloom.sqlite3")) as new,
        ):
            dumped.backup(new)


class PostgreSQL:
    backup, restore, rewrite = "pg_dump, uncompressed", "pg_restore", "VACUUM FULL"

    def dump(self, site, path):
        subprocess.run(["pg_dump", "-Fc", "-Z0", "-f", path, site.variables["DATABASE_URL"]], check=True)

    def load(self, site, path):
        subprocess.run(["pg_restore", "-d", site.variables["DATABASE_URL"], path], check=True)


def delete_bare(site):
    study = site.value(f"SELECT id FROM annotator_study WHERE slug = '{STUDY}'")
    reports = f"SELECT id FROM annotator_report WHERE study_id = {study}"
    for table in TABLES:
        site.query(f"DELETE FROM annotator_{table} WHERE report_id IN ({reports})")
    site.query(f"DELETE FROM annotator_report WHERE study_id = {study}")


def main():
    options = parser_for(__doc__).parse_args()
    with archive_site(options) as site, empty_site() as copy, empty_site() as bare:
        own = PostgreSQL() if is_on_postgresql(site) else SQLite()
        backup, dump = copy.folder / "backup.radloom", bare.folder / "dump"
        start = timed(site, "shell", "-c", PREAMBLE)
        print(f"{heading(site, options.reports)}. A command that does nothing: {start}")

        def show(title, cost, yardstick, seconds):
            ratio = (cost.seconds - start.seconds) / seconds
            print(f"{title:16}{cost} {ratio:6.1f} x {yardstick} ({seconds:.1f} s)", flush=True)

        show("backup", timed(site, "backup", backup), own.backup, seconds_of(lambda: own.dump(site, dump)))
        timed(copy, "migrate")
        show("restore", timed(copy, "restore", backup), own.restore, seconds_of(lambda: own.load(bare, dump)))
        assert stored_reports(copy) == options.reports
        backup.unlink()
        dump.unlink()

        def rewrite():
            bare.query(own.rewrite)

        show(
            "erase a report",
            timed(copy, "shell", "-c", PREAMBLE + ERASE_REPORT),
            own.rewrite,
            seconds_of(rewrite),
        )
        assert stored_reports(copy) == options.reports - 1
        cost = timed(copy, "shell", "-c", PREAMBLE + ERASE_STUDY)
        show(
            "erase the study",
            cost,
            f"DELETE and {own.rewrite}",
            seconds_of(lambda: delete_bare(bare), rewrite),
        )
        assert stored_reports(copy) == 0


if __name__ == "__main__":
    main()
