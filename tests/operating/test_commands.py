import json
import os
import socket
import stat

import pytest

from tests.operating.conftest import SERVER
from tests.operating.site import write_reports

pytestmark = pytest.mark.slow


@pytest.mark.one_database
def test_help_leads_with_our_commands_and_makes_no_database(new_site):
    site = new_site(sqlite=True)
    commands = [line.split()[0] for line in site.run("--help").splitlines() if line.startswith("  ")]
    assert commands[:4] == ["demo", "serve", "import_reports", "export"]
    assert {"train", "suggest", "evaluate", "agreement", "quantify", "worker", "backup", "restore"} < {
        *commands
    }
    assert "makemigrations" not in commands
    assert not (site.home / "radloom.sqlite3").exists()


def test_starting_loads_no_library_that_only_some_analyses_need(site):
    script = "import sys, annotator.urls, annotator.jobs.worker; print(*sys.modules)"
    loaded = site.run("shell", "--no-imports", "-c", script).split()
    # Together they would double the time that it takes.
    assert {"sklearn", "scipy.stats", "scipy.optimize"}.isdisjoint(loaded) and "annotator.urls" in loaded


def test_commands_started_together_share_one_new_private_database(new_site):
    site = new_site()
    reports = write_reports(site.folder / "reports.jsonl", 3)
    started = [site.start("import_reports", name, reports, "--json") for name in ("a", "b", "c")]
    printed = [process.communicate()[0] for process in started]
    assert site.log.read_text() == ""
    assert [json.loads(each)["imported"] for each in printed] == [3, 3, 3]
    if os.name == "posix":
        assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in [site.home, *site.home.iterdir()]} == {
            0
        }


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("variables", "named"),
    [
        ({"DATABASE_URL": "mysql://user:hunter2@host/db"}, "DATABASE_URL"),
        ({"RADLOOM_HOME": __file__}, "RADLOOM_HOME"),
        ({"RADLOOM_OIDC_ISSUER": "http://127.0.0.1"}, "RADLOOM_OIDC_CLIENT_ID"),
    ],
)
def test_a_bad_setting_gets_one_plain_line(new_site, variables, named):
    done = new_site(sqlite=True).attempt("backup", "out", **variables)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
    assert named in done.stderr and "hunter2" not in done.stderr


@pytest.mark.one_database
def test_a_damaged_database_gets_one_plain_line(new_site):
    site = new_site(sqlite=True)
    site.home.mkdir()
    (site.home / "radloom.sqlite3").write_bytes(b"not a database" * 100)
    done = site.attempt("backup", "out")
    assert (done.returncode, done.stderr) == (1, "The database failed: file is not a database\n")


def test_a_busy_port_gets_one_plain_line(site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = site.attempt("serve", "--port", port)
    assert done.returncode == 1
    assert done.stderr.startswith(f"Port {port} is in use") and len(done.stderr.splitlines()) == 1


@pytest.mark.one_database
def test_deployment_checks_are_clean_over_tls(new_site):
    site, check = new_site(sqlite=True), ("check", "--deploy", "--fail-level", "WARNING")
    assert "no issues" in site.run(*check, RADLOOM_URL="https://hospital.example/radloom/")
    assert "SESSION_COOKIE_SECURE" in site.attempt(*check).stderr


def test_a_database_of_a_newer_version_is_left_alone(site):
    site.query(
        "INSERT INTO django_migrations (app, name, applied) VALUES ('annotator', '9999_x', '2030-01-01')"
    )
    assert "newer Radloom" in site.attempt("export", "breast", "--format", "jsonl").stderr


@pytest.mark.skipif(bool(SERVER), reason="only an SQLite database is backed up before an upgrade")
def test_an_upgrade_is_preceded_by_a_backup_that_restores(site, new_site):
    before = site.export()
    assert not (site.home / "backups").exists()
    site.query("DROP TABLE django_session")
    site.query("DELETE FROM django_migrations WHERE app = 'sessions'")
    assert site.export() == before
    assert site.value("SELECT count(*) FROM django_session") == 0
    (backup,) = (site.home / "backups").iterdir()
    assert b"django_session" not in backup.read_bytes()
    restored = new_site()
    restored.run("restore", backup)
    assert restored.export() == before
