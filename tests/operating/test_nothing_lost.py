import json
import sqlite3
import threading
from contextlib import closing, suppress
from pathlib import Path

import pytest
import requests

from tests.operating.conftest import SERVER
from tests.operating.site import Person, eventually, write_reports

pytestmark = pytest.mark.slow

LEASE_OVER = "UPDATE annotator_job SET lease_until = '2020-01-01 00:00:00' WHERE state = 'running'"
QUEUE_IMPORT = """
from pathlib import Path
from annotator.features.importing.actions import uploads
from annotator.formats.sources import path_sources
from annotator.models import Member
lead = Member.objects.get(name="lead")
batch = uploads.receive_upload(member=lead, sources=path_sources([Path("more.jsonl")]))
uploads.start_import(batch=batch, actor=lead)
"""
ARCHIVE = 4000
# The process ends, with no tidying up, at the moment when its copy of the database is complete.
KILLED = """
import os, pathlib
from annotator.hosting import backups
backups._contents = backups._make_way = lambda argument: os._exit(9)
backups.{}(pathlib.Path("good"))
"""


class Reader(threading.Thread):
    """Saves as fast as the server answers, and remembers what was acknowledged."""

    def __init__(self, url, name):
        super().__init__(name=name, daemon=True)
        self.person, self.acknowledged, self.done = Person(url).sign_in(name), [], threading.Event()
        self.start()

    def run(self):
        with suppress(requests.RequestException):
            page = self.person.open_next()
            while not self.done.is_set():
                number = len(self.acknowledged)
                token = f"{self.name}-{number}"
                self.person.save(page, "link", finding=0, conclusion=3, linked=number % 2 == 1, token=token)
                self.acknowledged.append(token)


def readers_at_work(server):
    readers = [Reader(server.told["url"], name) for name in ("reader-1", "reader-2")]
    eventually(lambda: all(len(reader.acknowledged) > 5 for reader in readers), "both readers are saving")
    return readers


def stored_tokens(site):
    return {token for (token,) in site.query("SELECT token FROM annotator_event")}


def acknowledged(readers):
    # A reader's first save may change nothing, which leaves no event.
    return {token for reader in readers for token in reader.acknowledged[1:]}


def queue_import(site):
    write_reports(site.folder / "more.jsonl", ARCHIVE, answers=True)
    site.run("shell", "--no-imports", "-c", QUEUE_IMPORT)


def import_is_under_way(site):
    eventually(lambda: site.value("SELECT count(*) FROM annotator_report") > 60, "the import has begun")


def assert_imported_once(site):
    eventually(lambda: site.value("SELECT state FROM annotator_job") == "done", "the import is done")
    counts = "SELECT imported, unchanged, rejected FROM annotator_import ORDER BY id DESC"
    assert site.query(counts)[0] == (ARCHIVE - 60, 60, 0)
    assert site.value("SELECT count(*) FROM annotator_report") == ARCHIVE
    assert site.value("SELECT report_count FROM annotator_study") == ARCHIVE
    assert site.value("SELECT count(*) FROM annotator_reference") == 2 * ARCHIVE


def test_killing_server_and_worker_during_saves_and_an_import_loses_nothing(site):
    readers = readers_at_work(server := site.serve("--no-worker"))
    queue_import(site)
    worker = site.start("worker")
    import_is_under_way(site)
    worker.kill()
    server.kill()
    for reader in readers:
        reader.join()
    assert site.value("SELECT count(*) FROM annotator_report") < ARCHIVE
    assert acknowledged(readers) <= stored_tokens(site)

    assert site.json("worker", "--once") == {"jobs": 0}
    site.query(LEASE_OVER)
    rivals = [site.start("worker", "--once", "--json") for _ in range(2)]
    assert sorted(json.loads(rival.communicate()[0])["jobs"] for rival in rivals) == [0, 1]
    assert_imported_once(site)
    assert site.value("SELECT attempt FROM annotator_job") == 2


def test_a_worker_whose_server_is_killed_hands_its_job_back_at_once(site):
    queue_import(site)
    server = site.serve()
    import_is_under_way(site)
    server.kill()
    eventually(lambda: site.value("SELECT state FROM annotator_job") != "running", "the job is handed back")
    assert site.query("SELECT state, tries FROM annotator_job") == [("queued", 0)]
    assert site.json("worker", "--once") == {"jobs": 1}
    assert_imported_once(site)


def test_a_backup_made_while_people_annotate_holds_every_earlier_save(site, new_site):
    readers = readers_at_work(site.serve("--no-worker"))
    before = acknowledged(readers)
    backup = site.json("backup", site.folder)["path"]
    assert acknowledged(readers) > before and all(reader.is_alive() for reader in readers)
    for reader in readers:
        reader.done.set()
        reader.join()
    restored = new_site()
    assert restored.json("restore", backup)["reports"] == 60
    assert before <= stored_tokens(restored)
    # One moment of all tables: each answer has had as many changes as it has events.
    events = "SELECT count(*) FROM annotator_event WHERE kind IN ('links.linked', 'links.unlinked')"
    assert restored.value(events) == restored.value(
        "SELECT sum(version) FROM annotator_annotation WHERE state = 'draft'"
    )
    assert restored.value("SELECT count(*) FROM django_session") == 0


def test_a_restored_site_exports_the_same_and_goes_on_working(site, new_site):
    site.run("train", "breast", "--task", "links")
    site.run("backup", backup := site.folder / "first.radloom")
    if SERVER:
        # There and back again: from PostgreSQL to SQLite, and on to PostgreSQL.
        between = new_site(sqlite=True)
        between.run("restore", backup)
        between.run("backup", backup := site.folder / "second.radloom")
    restored = new_site()
    restored.run("restore", backup)
    assert restored.export() == site.export()
    assert restored.json("import_reports", "breast", write_reports(site.folder / "r", 62))["imported"] == 2
    lead = Person(restored.serve("--no-worker").told["url"]).sign_in("lead")
    assert lead.open_next()["suggested"]
    assert "00007" in lead.get("s/breast/reports/", params={"q": '"9 mm"'}).text


def test_restore_replaces_only_when_told_and_keeps_what_was_there(site):
    site.run("backup", "good")
    site.query("UPDATE annotator_study SET name = 'Renamed'")
    assert "--replace" in site.attempt("restore", "good").stderr
    assert site.value("SELECT name FROM annotator_study") == "Renamed"
    kept = site.json("restore", "good", "--replace")["replaced"]
    assert site.value("SELECT name FROM annotator_study") == "breast"
    assert b"Renamed" in Path(kept).read_bytes()


@pytest.mark.parametrize("command", ["serve", "worker"])
def test_nothing_is_replaced_under_a_running_server_or_worker(site, command):
    site.run("backup", "good")
    site.query("UPDATE annotator_study SET name = 'Renamed'")
    if command == "serve":
        running = site.serve("--no-worker")
    else:
        running = site.start("worker")
        eventually(lambda: "Waiting for jobs" in site.log.read_text(), "the worker has started")
    assert "Stop them all" in site.attempt("restore", "good", "--replace").stderr
    assert site.value("SELECT name FROM annotator_study") == "Renamed"
    running.kill()
    running.wait()
    site.run("restore", "good", "--replace")
    assert site.value("SELECT name FROM annotator_study") == "breast"


def test_the_copy_that_a_killed_backup_or_restore_leaves_is_removed(site):
    def copies_after_killing(step):
        assert site.attempt("shell", "--no-imports", "-c", KILLED.format(step)).returncode == 9
        return [path for path in site.folder.rglob("*.partial") if b"9 mm" in path.read_bytes()]

    lead = Person(site.serve().told["url"]).sign_in("lead")
    site.run("backup", "good")
    (of_restore,) = copies_after_killing("restore")
    (of_backup,) = copies_after_killing("back_up")
    assert (of_restore.parent, of_backup.parent) == (site.home, site.folder)
    report, label = site.query("SELECT id, label FROM annotator_report")[0]
    assert lead.post(f"s/breast/reports/{report}/erase/", data={"typed": label}).ok
    eventually(lambda: site.value("SELECT state FROM annotator_job") == "done", "the report is erased")
    assert not of_backup.exists() and (site.folder / "good").exists()


def test_a_damaged_backup_changes_nothing(site):
    site.run("backup", backup := site.folder / "backup")
    data = backup.read_bytes()
    for damaged in (data[: len(data) // 2], b"PK" + data, data.replace(b" 3 mm", b" 7 mm", 1)):
        backup.write_bytes(damaged)
        done = site.attempt("restore", backup, "--replace")
        assert done.returncode == 1 and "not a Radloom backup" in done.stderr
    assert site.value("SELECT count(*) FROM annotator_report WHERE text LIKE '% 3 mm%'") == 1


def test_a_backup_overwrites_only_an_earlier_backup(site):
    (notes := site.folder / "notes.txt").write_text("mine")
    with closing(sqlite3.connect(registry := site.folder / "registry.sqlite3")) as database:
        database.execute("CREATE TABLE patients (name)")
    for path in (notes, registry):
        before = path.read_bytes()
        assert "another name" in site.attempt("backup", path).stderr
        assert path.read_bytes() == before
    site.run("backup", nightly := site.folder / "nightly")
    site.query("UPDATE annotator_study SET name = 'Renamed'")
    site.run("backup", nightly)
    assert b"Renamed" in nightly.read_bytes()
