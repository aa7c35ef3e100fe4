import logging

import pytest
from django.test import Client

from annotator.actions import people
from annotator.actions.jobs import enqueue
from annotator.cli import explain
from annotator.hosting.logs import Discreet
from annotator.jobs import worker
from tests.factories import replace_job

# Put together here, because a traceback quotes the lines of code that it passes through.
SECRET = "".join(["pneumo", "thorax"])


def fail(*arguments, **options):
    try:
        {}[SECRET]
    except KeyError as error:
        raise ValueError(SECRET) from error


@pytest.fixture
def log(caplog):
    assert any(isinstance(handler.formatter, Discreet) for handler in logging.getLogger().handlers)
    caplog.handler.setFormatter(Discreet())
    return caplog


def test_a_failed_request_is_logged_without_its_address_or_message(db, log, monkeypatch):
    monkeypatch.setattr(people, "invitation_for", fail)
    assert Client(raise_request_exception=False).get(f"/welcome/{SECRET}/?q={SECRET}").status_code == 500
    assert "Status 500 for GET /welcome/<str:token>/" in log.text
    assert "ValueError" in log.text and "KeyError" in log.text and "in fail" in log.text
    assert SECRET not in log.text


def test_a_failed_job_is_logged_and_stored_without_its_message(study, log, monkeypatch):
    replace_job(monkeypatch, "training.train", fail)
    job = enqueue(study=study, kind="training.train", title="Training")
    worker.work_off()
    job.refresh_from_db()
    assert job.state == "failed" and f"Job {job.pk} (training.train) failed" in log.text
    assert SECRET not in log.text + job.error


def test_another_library_is_not_quoted(log):
    logging.getLogger("library").error(f"Bad text {SECRET}")
    assert "library" in log.text and SECRET not in log.text


def test_an_unexpected_failure_of_a_command_is_not_quoted():
    assert "KeyError" in explain(KeyError(SECRET)) and SECRET not in explain(KeyError(SECRET))
