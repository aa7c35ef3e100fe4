import csv
import io
import json
from pathlib import Path

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.urls import reverse

from annotator.actions.history import log_access
from annotator.actions.jobs import enqueue, store_analysis
from annotator.actions.studies import create_study
from annotator.actions.training import train_model
from annotator.actions.versions import begin_version
from annotator.jobs import run, worker
from annotator.models import Access, ModelFile, ModelVersion, Report, Study, User
from annotator.models.imports import Import, Upload, UploadChunk
from annotator.queries.learning import model_bytes, version_in_use
from classifier import modelfile
from tests.factories import TEXT, answer, client_of, make_member, make_report, make_sample

RARE = "zyxwvut"


@pytest.fixture
def rare(study):
    return make_report(study, TEXT.format(size=9).replace("cyst", RARE), "00123")


def erase(lead, report, **fields):
    url = reverse("reports-erase", args=["breast", report.pk])
    return client_of(lead).post(url, {"typed": report.label, "models": "on", **fields})


def traces():
    """The tables that hold the rare word, and on SQLite the files, whatever is free or indexed in them."""
    found = [model.__name__ for model in apps.get_models() if RARE in str(list(model.objects.values_list()))]
    if connection.vendor == "sqlite":
        database = Path(connection.settings_dict["NAME"])
        files = database.parent.glob(f"{database.name}*")
        return found + [path.name for path in files if "shm" not in path.name and holds(path)]
    return found


def holds(path):
    # The index stores only what a word does not share with the one before it.
    return RARE[1:].encode() in path.read_bytes()


def upload(study, state):
    stored = Upload.objects.create(
        batch=Import.objects.create(study=study, state=state), name="a.csv", size=7
    )
    UploadChunk.objects.create(upload=stored, position=0, data=RARE.encode())


def test_an_erased_report_leaves_no_trace_and_the_counts_hold(transactional_db, lead, reader, reports, rare):
    study = lead.study
    sample = make_sample(study, [*reports, rare], [reader])
    for report in [*reports, rare]:
        answer(reader, report, links=[[0, 3]])
    learned = train_model(study=study, task="links")
    store_analysis(study=study, kind="mining", data={"word": RARE})
    upload(study, Import.State.PREVIEW)
    assert {"Report", "Analysis"} <= set(traces())

    assert erase(lead, rare).status_code == 302
    assert worker.work_off() == 2
    assert traces() == []
    for row in (study, sample, learned):
        row.refresh_from_db()
    queue = reader.queues.get(task="links")
    assert (study.report_count, sample.size, queue.total, queue.finished) == (4, 4, 4, 4)
    assert not learned.usable and not learned.pieces.exists()
    relearned = modelfile.training_texts(model_bytes(version_in_use(study, "links")))
    assert relearned == {report.digest for report in reports}
    assert Access.objects.get(action="erased").reports == ["00123"]


def test_the_lead_may_keep_the_models(transactional_db, lead, reader, reports, rare):
    for report in [*reports, rare]:
        answer(reader, report, links=[[0, 3]])
    learned = train_model(study=lead.study, task="links")
    client_of(lead).post(reverse("reports-erase", args=["breast", rare.pk]), {"typed": rare.label})
    assert worker.work_off() == 1
    assert version_in_use(lead.study, "links") == learned and ModelFile.objects.exists()


def test_a_model_being_written_is_dropped_only_if_it_was_begun_before(transactional_db, lead, rare):
    def begin():
        version = ModelVersion(study=lead.study, task="links", source="trained")
        begin_version(version=version, data=b"the first piece")
        version.pieces.update(data=b"the first")
        return version

    stale = begin()
    erase(lead, rare)
    fresh = begin()
    worker.work_off()
    assert (stale.pieces.count(), fresh.pieces.count()) == (0, 1)


def test_a_job_that_has_read_the_report_cannot_store_its_result(lead, rare):
    job = enqueue(study=lead.study, kind="mining.mine", title="Mining")
    running = run.Run(worker.claim())
    erase(lead, rare)
    with pytest.raises(run.Stopped), running.writing():
        pass
    assert worker.claim() == job


def test_erasing_needs_a_lead_the_right_word_and_no_unfinished_import(lead, reader, rare):
    assert erase(reader, rare).status_code == 403
    assert "Nothing was erased" in erase(lead, rare, typed="yes").text
    upload(lead.study, Import.State.RUNNING)
    assert "unfinished import" in erase(lead, rare).text
    assert client_of(lead).post("/s/breast/settings/erase/", {"typed": "Breast study"}).status_code == 200
    assert Report.objects.count() == 1 and not lead.study.jobs.exists()


def test_an_erased_study_leaves_only_logins_and_its_access_log(transactional_db, lead, reader, reports, rare):
    other = create_study(slug="other")
    kept = make_report(other)
    make_sample(lead.study, reports, [reader])
    for report in [*reports, rare]:
        answer(reader, report, links=[[0, 3]])
    train_model(study=lead.study, task="links")
    upload(lead.study, Import.State.RUNNING)
    log_access(member=reader, action="opened", reports=[rare])

    client_of(lead).post("/s/breast/settings/erase/", {"typed": "breast"})
    assert client_of(reader).get("/s/breast/").status_code == 404
    worker.work_off()
    assert (list(Study.objects.all()), list(Report.objects.all()), User.objects.count()) == (
        [other],
        [kept],
        2,
    )
    assert traces() == [] and not ModelFile.objects.exists()

    printed = io.StringIO()
    call_command("access_log", "--json", stdout=printed)
    assert [(row["action"], row["report"]) for row in json.loads(printed.getvalue())] == [
        ("erased", ""),
        ("opened", "00123"),
    ]
    successor = make_member(create_study(slug="breast"), "lead-2", "lead")
    assert "00123" not in client_of(successor).get("/s/breast/access/").text


def test_the_access_log_is_filtered_and_downloaded(lead, reader, colleague, rare):
    formula = make_report(lead.study, identifier="=1+è")
    client_of(reader).get(reverse("reports-read", args=["breast", rare.pk]))
    log_access(member=colleague, action="listed", reports=[rare, formula])
    log_access(member=lead, action="exported", detail="2 reports")
    client = client_of(lead)

    def people(**filters):
        return [row.username for row in client.get("/s/breast/access/", filters).context["page"].rows]

    assert people(report="00123") == ["lead", "reader-2", "reader-1"]
    assert people(report="=1+è") == ["lead", "reader-2"]
    assert people(report="123") == ["lead"]
    assert people(person="reader-1", since="0001-01-01", until="9999-12-31") == ["reader-1"]
    assert people(until="2020-01-01") == people(since="soon") == people(report="\0") == []

    download = client.get("/s/breast/access/", {"csv": 1, "person": "reader-2"})
    rows = list(csv.DictReader(io.StringIO(download.getvalue().decode("utf-8-sig"))))
    assert [row["report"] for row in rows] == ["00123", "'=1+è"]
    assert client_of(reader).get("/s/breast/access/").status_code == 403
