import csv
import io

import pytest
from django.urls import reverse

from annotator.actions import archive as actions
from annotator.actions import miscoded as miscoded_actions
from annotator.actions.annotations import open_annotation
from annotator.actions.jobs import cancel_job, resume_job
from annotator.actions.samples import close_sample
from annotator.actions.suggestions import compute_suggestions
from annotator.actions.training import train_model
from annotator.actions.versions import drop_old_files
from annotator.jobs import archive as jobs
from annotator.jobs.run import Stopped
from annotator.models import Job, Sample, Task
from annotator.models.archive import Audit
from annotator.queries import archive, miscoded
from classifier.errors import InputError
from tests.annotator.archives import add_archive, train_on, work_off
from tests.factories import answer, client_of, make_sample

SURE = 0.6


@pytest.fixture
def version(study):
    return train_on(study)[1]


@pytest.fixture
def coded(study, version):
    found = add_archive(study)
    work_off(actions.start_coding(study=study))
    return found


def let_stand(study, threshold, readers):
    work_off(actions.set_threshold(study=study, threshold=threshold, readers=readers))
    return archive.coding_of(study).review


def queued(reader):
    return {assignment.report for assignment in reader.assignments.filter(task=Task.CODES, finished=False)}


def downloaded(lead):
    response = client_of(lead).get(reverse("archive-codes", args=[lead.study.slug]))
    rows = csv.DictReader(io.StringIO(b"".join(response.streaming_content).decode("utf-8-sig")))
    return {row["id"]: row for row in rows}


def test_machine_codes_are_the_usual_suggestions_and_never_answers(study, version, coded):
    clear, vague, short = coded
    stored = {each.report: each for each in archive.machine_codes(version)}
    assert {report: stored[report].code for report in clear} == clear
    for usual in compute_suggestions(version=version, reports=[*clear, *vague, short]):
        found = version.suggestions.get(report_id=usual.report_id)
        assert (found.data, found.confidence, found.basis) == (usual.data, usual.confidence, usual.basis)
    assert (study.references.count(), study.annotations.count()) == (60, 60)
    forecast = archive.coding_of(study).forecast
    assert (forecast["coded"], forecast["too_short"], forecast["tested"]) == (16, 1, 60)


def test_the_titles_alone_may_not_code_an_archive(study, lead, reports):
    assert "Train a coder first" in client_of(lead).get(reverse("archive", args=[study.slug])).text
    with pytest.raises(InputError, match="Train or import"):
        actions.start_coding(study=study)


def test_a_cancelled_job_keeps_its_work_and_goes_on_from_there(study, version, monkeypatch):
    add_archive(study)
    monkeypatch.setattr(jobs, "BATCH", 5)
    monkeypatch.setattr(jobs, "effective_n_jobs", lambda _: 1)
    job = actions.start_coding(study=study)
    with pytest.raises(Stopped):
        work_off(job, watch=lambda done, total: done == 10 and cancel_job(job=Job.objects.get(pk=job.pk)))
    assert archive.still_to_code(version).count() == 7
    assert archive.coding_of(study) is None
    resume_job(job=job)
    steps = []
    assert work_off(job, watch=lambda *step: steps.append(step))["reports"] == 16
    assert steps == [(10, 17), (15, 17), (17, 17)]


def test_sure_codes_stand_and_the_rest_is_dealt_once(study, lead, reader, colleague, coded):
    clear, vague, short = coded
    assert {downloaded(lead)[report.identifier]["code"] for report in clear} == {""}
    sample = let_stand(study, SURE, [reader, colleague])
    assert (sample.purpose, sample.size) == (Sample.Purpose.REVIEW, 4)
    assert (len(queued(reader)), queued(reader) | queued(colleague)) == (2, set(vague))
    done = queued(reader).pop()
    answer(reader, done, code="60.11")
    rows = downloaded(lead)
    assert {report: rows[report.identifier]["code"] for report in clear} == clear
    assert (rows[done.identifier]["code"], rows[done.identifier]["status"]) == ("60.11", "coded by a reader")
    assert rows[queued(colleague).pop().identifier]["status"] == "awaiting review"
    assert rows[short.identifier]["status"] == "too short to code"
    assert "1 of 4" in client_of(lead).get(reverse("archive", args=[study.slug])).text


def test_another_threshold_adds_and_releases_reports_but_keeps_work(study, reader, colleague, coded):
    clear, vague, _ = coded
    let_stand(study, SURE, [reader])
    answer(reader, vague[0], code="60.11")
    assert let_stand(study, 1.0, [colleague]).size == 16
    assert (queued(reader), queued(colleague)) == (set(), {*clear, *vague[1:]})
    sample = let_stand(study, 0.0, [])
    assert (sample.size, queued(colleague)) == (1, set())
    assert study.references.get(report=vague[0]).code == "60.11"


@pytest.mark.parametrize("form", [{}, {"threshold": "nan"}, {"threshold": "7"}, {"threshold": "0.9"}])
def test_a_bad_choice_is_refused_and_changes_nothing(study, lead, coded, form):
    assert client_of(lead).post(reverse("archive-threshold", args=[study.slug]), form).status_code == 400
    assert archive.coding_of(study).threshold is None


def test_an_audit_is_blind_and_counts_the_readers_codes(study, lead, reader, coded):
    clear, _, _ = coded
    let_stand(study, SURE, [lead])
    client, page = client_of(lead), reverse("archive", args=[study.slug])
    client.post(reverse("archive-audit", args=[study.slug]), {"size": 5, "readers": reader.pk})
    audit, drawn = Audit.objects.get(), list(queued(reader))
    assert (len(drawn), set(drawn) <= set(clear), audit.standing, audit.sample.held_out) == (
        5,
        True,
        12,
        True,
    )
    assert open_annotation(member=reader, report=drawn[0], task=Task.CODES).suggested is None
    assert downloaded(lead)[drawn[0].identifier]["machine_code"] == ""
    for report in drawn[:3]:
        answer(reader, report, code=clear[report])
    answer(reader, drawn[3], code="05.311")
    assert "right" not in client.get(page).context["audits"][0]
    client.post(reverse("archive-audit-close", args=[study.slug]), {"audit": audit.pk})
    result = client.get(page).context["audits"][0]
    assert (result["read"], result["right"]["value"]) == (4, 0.75)
    # Wilson's interval for 3 of 4.
    assert (result["right"]["low"], result["right"]["high"]) == pytest.approx((0.301, 0.954), abs=1e-3)


def test_an_audit_is_read_before_the_review_queue(study, reader, coded):
    let_stand(study, SURE, [reader])
    actions.draw_audit(study=study, size=2, readers=[reader])
    purposes = reader.assignments.order_by("position").values_list("sample__purpose", flat=True)
    assert list(purposes) == ["audit"] * 2 + ["review"] * 4


def test_answers_from_the_review_queue_give_no_error_rate(study, reader, version, coded):
    _, vague, _ = coded
    sample = let_stand(study, SURE, [reader])
    for report in vague:
        answer(reader, report, code="05.311")
    study.annotations.update(assisted=False)
    close_sample(sample=sample)
    retrained = train_model(study=study, task=Task.CODES)
    assert retrained.reports == 64
    assert archive.forecast(version)["tested"] == archive.forecast(retrained)["tested"] == 60


def test_taking_the_models_advice_does_not_raise_its_expected_accuracy(study, lead):
    reports, version = train_on(study, {0: "81.21"})
    before = archive.forecast(version)["choices"][0]
    doubt = miscoded.doubts(lead, version).get(report=reports[0])
    miscoded_actions.settle_doubt(member=lead, suggestion=doubt, seen="81.21", code="45.41")
    assert before["right"]["value"] < 1
    assert archive.forecast(version)["choices"][0] == before


def test_reports_of_an_open_blind_sample_do_not_count_in_the_forecast(study, reader, version):
    make_sample(study, study.reports.all()[:7], [reader], task=Task.CODES, blind=True)
    assert archive.forecast(version)["tested"] == 53


def test_the_archives_model_is_kept_but_does_not_keep_its_study(study, version, coded, monkeypatch):
    monkeypatch.setattr("annotator.actions.versions.KEPT_VERSIONS", 0)
    study.versions.update(in_use=False)
    drop_old_files(study=study, task=Task.CODES)
    assert archive.machine_codes(version).count() == 16
    study.delete()
    assert archive.coding_of(version.study_id) is None
