"""Requests that are over a limit, and a disk that is full."""

import errno
import sqlite3
import tempfile
import uuid

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError, connection
from django.test import Client

from annotator.actions.annotations import open_annotation
from annotator.actions.studies import create_study
from annotator.models import User
from annotator.request_limits import UPLOAD_ROUTES
from tests.annotator.routes import ALLOWED, all_routes, url_of
from tests.factories import client_of, make_member

SCRIPTED = {"Accept": "application/json"}


def announce(client, url, size):
    return client.generic("POST", url, "-", "text/plain", CONTENT_LENGTH=str(size))


def test_a_large_study_file_is_taken_from_whoever_may_start_a_study(lead, reader):
    for client in (Client(), client_of(reader)):
        assert announce(client, "/new/open/", 3_000_000).status_code == 413
    assert announce(client_of(lead), "/new/open/", 3 << 30).url == "/new/"
    assert "4 GB" in announce(client_of(lead), "/new/open/", 5 << 30).text


@pytest.mark.parametrize("name", [name for name in UPLOAD_ROUTES if name != "open-study"])
def test_only_a_lead_may_send_much_and_only_as_an_upload(lead, reader, name):
    url = url_of(name, all_routes()[name], {"study": "breast", "task": "links"})
    assert set(ALLOWED[name, "POST"]) == {"lead"}
    other_lead, administrator = make_member(create_study(slug="other"), "lead-2", "lead"), Client()
    administrator.force_login(
        User.objects.create(username="admin", is_superuser=True), "django.contrib.auth.backends.ModelBackend"
    )
    for client in (Client(), client_of(reader), client_of(other_lead)):
        response = announce(client, url, 3_000_000)
        assert response.status_code == 413 and "Sign in as a lead" in response.text
    for client in (client_of(lead), administrator):
        assert "Choose a" in announce(client, url, 3 << 30).text
    assert "4 GB" in announce(client_of(lead), url, 5 << 30).text
    assert "2.5 MB" in announce(client_of(lead), "/s/breast/paste/", 3_000_000).text
    assert "2.5 MB" in announce(client_of(lead), "/api/v1/studies/", 3_000_000).json()["detail"]


@pytest.mark.parametrize(
    ("form", "said"),
    [
        (lambda: {"text": "x" * 17_000_000}, "16 MB of text"),
        (lambda: {"files": [SimpleUploadedFile(f"{n}.txt", b"Normal.") for n in range(1001)]}, "1,000 files"),
        (lambda: {"text": ["x"] * 10_001}, "10,000 values"),
    ],
)
def test_a_form_over_a_limit_is_told_which(lead, form, said):
    response = client_of(lead).post("/s/breast/import/", form())
    assert response.status_code == 413 and said in response.text


def test_the_preview_of_the_widest_table_can_be_sent(lead):
    client = client_of(lead)
    preview = client.post("/s/breast/import/", {"text": "FINDINGS: Normal."}).url
    columns = {"column": list(range(2000)), "role": ["metadata"] * 2000, "shown": ["metadata"] * 2000}
    assert client.post(preview, columns).status_code == 302


def test_an_unknown_address_and_a_broken_form_are_explained(client, db):
    assert "RADLOOM_URL" in client.get("/login/", headers={"Host": "elsewhere.example"}).text
    assert "could not be read" in client.generic("POST", "/login/", "-", "multipart/form-data").text


def no_room(*arguments, **options):
    """Fails as the database does on a full disk."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("DO $$ BEGIN RAISE disk_full; END $$")
    cause = sqlite3.OperationalError()
    cause.sqlite_errorcode = sqlite3.SQLITE_FULL
    raise OperationalError from cause


@pytest.mark.parametrize(
    "failing", ["annotator.actions.rows.update", "django.contrib.sessions.models.Session.save"]
)
def test_a_save_on_a_full_disk_says_so_and_can_be_sent_again(
    transactional_db, lead, reports, monkeypatch, settings, failing
):
    annotation, client = open_annotation(member=lead, report=reports[0], task="links"), client_of(lead)
    client.raise_request_exception, settings.ACTIVITY_INTERVAL = False, 0
    change = {"kind": "link", "finding": 0, "conclusion": 3, "linked": True, "revision": 1}
    change["token"] = uuid.uuid4().hex

    def send(**options):
        return client.post(f"/s/breast/answers/{annotation.pk}/", change, "application/json", **options)

    with monkeypatch.context() as patch:
        patch.setattr(failing, no_room)
        for response in (send(headers=SCRIPTED), send()):
            assert response.status_code == 507 and "disk is full" in response.text
    assert [0, 3] in send(headers=SCRIPTED).json()["links"]


def test_health_tries_to_write(client, db, monkeypatch):
    def full(**options):
        raise OSError(errno.ENOSPC, "No space left on device")

    assert client.get("/health/").json()["status"] == "ok"
    if connection.vendor == "sqlite":
        monkeypatch.setattr(tempfile, "TemporaryFile", full)
        expected = "disk full"
    else:
        # The nearest to a full disk that a session can ask for, though it has another error code.
        connection.cursor().execute("SET LOCAL temp_file_limit = '512kB'")
        expected = "no database"
    response = client.get("/health/")
    assert (response.status_code, response.json()) == (503, {"status": expected})
