import threading
from contextlib import suppress
from datetime import timedelta

import pytest
from django.db import OperationalError
from django.utils import timezone

from annotator.actions import annotations, suggestions
from annotator.actions import training as training_actions
from annotator.actions.history import record_event
from annotator.actions.jobs import cancel_job, enqueue
from annotator.actions.queues import top_up
from annotator.actions.studies import create_study
from annotator.actions.work import open_work
from annotator.jobs import run, worker
from annotator.models import Job, Queue, Study, Suggestion
from classifier.text import split_report
from tests.factories import make_member, make_report, replace_job

LONG_AGO = timezone.now() - timedelta(hours=1)


@pytest.fixture
def job(study):
    return enqueue(study=study, kind="training.train", title="Training")


def test_a_held_job_is_not_claimed_until_its_lease_ends(job):
    assert worker.claim().attempt == 1
    assert worker.claim() is None
    Job.objects.update(lease_until=LONG_AGO)
    assert worker.claim().attempt == 2


@pytest.mark.parametrize("loss", ["taken up", "cancelled", "handed back"])
def test_a_run_that_has_lost_its_job_writes_nothing(job, loss):
    stale = run.Run(worker.claim())
    if loss == "taken up":
        Job.objects.update(lease_until=LONG_AGO)
        worker.claim()
    elif loss == "cancelled":
        cancel_job(job=job)
    else:
        stale.hand_back()
    with pytest.raises(run.Stopped), stale.writing():
        Study.objects.update(name="Written late")
    assert Study.objects.get().name == "Breast study"


def test_a_job_that_kills_three_workers_fails(job):
    for _ in range(3):
        assert worker.claim()
        Job.objects.update(lease_until=LONG_AGO)
    assert worker.claim() is None
    job.refresh_from_db()
    assert job.state == "failed" and "3 times" in job.error


def test_only_studies_that_changed_are_looked_at_for_retraining(study, monkeypatch):
    create_study(slug="quiet")
    asked = []
    monkeypatch.setattr(training_actions, "retrain_due", lambda study: asked.append(study.slug))
    latest = worker.follow_changes(0)
    assert sorted(asked) == ["breast", "quiet"]
    record_event(study=study, actor=None, kind="answer.submitted")
    worker.follow_changes(worker.follow_changes(latest))
    assert asked[2:] == ["breast"]


def test_suggestions_are_stored_as_soon_as_a_queue_is_new_moves_on_or_has_another_model(study, monkeypatch):
    monkeypatch.setattr(suggestions, "AHEAD", 8)
    made = [make_report(study).pk for _ in range(11)]
    member = make_member(study, "ada")
    member.assignments.all().delete()
    Queue.objects.all().delete()
    stored = Suggestion.objects.order_by("report").values_list("report", flat=True)
    marks = worker.follow_queues(set())
    top_up(member=member, task="links")
    for key, ahead in zip(made, [8, 8, 10], strict=False):
        marks = worker.follow_queues(marks)
        assert list(stored.all()) == made[:ahead]
        annotations.skip(
            annotation=open_work(member=member, task="links", report_id=key).annotation, reason="No"
        )
    asked = []
    monkeypatch.setattr(suggestions, "renew_due", lambda study: None)
    monkeypatch.setattr(suggestions, "suggest_reports", lambda version, reports: asked.append(version))
    marks = worker.follow_queues(marks)
    study.versions.filter(task="links").update(in_use=False)
    trained = study.versions.create(task="links", number=1, in_use=True)
    worker.follow_queues(worker.follow_queues(marks))
    assert asked == [trained]


def test_an_import_does_not_wait_for_a_training(transactional_db, job, monkeypatch):
    imported, stop = threading.Event(), threading.Event()

    def train(run):
        enqueue(study=job.study, kind="imports.store", title="Importing")
        overtaken = imported.wait(30)
        stop.set()
        return {"overtaken": overtaken}

    replace_job(monkeypatch, "training.train", train)
    replace_job(monkeypatch, "imports.store", lambda run: imported.set())
    for lane in worker.start_lanes(stop):
        lane.join()
    job.refresh_from_db()
    assert job.result == {"overtaken": True}


def test_health_tells_of_stalled_jobs_and_a_missing_database(job, client, monkeypatch):
    assert client.get("/health/").json() == {"status": "ok", "jobs": "ok"}
    Job.objects.update(created_at=LONG_AGO)
    assert client.get("/health/").json()["jobs"] == "stalled"
    worker.claim()
    assert client.get("/health/").json()["jobs"] == "ok"

    def away(*arguments, **options):
        raise OperationalError

    monkeypatch.setattr(Job.objects, "filter", away)
    assert client.get("/health/").status_code == 503


def test_a_cancelled_job_stops_within_a_report(job, monkeypatch):
    reached = []

    def read(_run):
        cancel_job(job=job)
        # As in a reader of files, which takes any error for the file's fault.
        with suppress(Exception):
            split_report("FINDINGS: A cyst.")
        reached.append("the next report")

    monkeypatch.setattr(run, "PROGRESS_INTERVAL", 0)
    replace_job(monkeypatch, job.kind, read)
    assert worker.work_one()
    job.refresh_from_db()
    assert (job.state, reached) == ("cancelled", [])
