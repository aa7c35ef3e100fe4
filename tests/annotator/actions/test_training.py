import io
import json

import pytest
from django.core.management import call_command

from annotator.actions import training, versions
from annotator.actions.annotations import open_annotation
from annotator.actions.studies import create_study
from annotator.actions.suggestions import suggestion_for
from annotator.jobs.worker import work_off
from annotator.models import Suggestion
from annotator.queries.learning import examples, model_bytes, version_in_use
from classifier.errors import InputError, TooLittleData
from tests.factories import answer, client_of, make_member, make_report, make_sample

CASES = {
    "00.311": "FINDINGS: An oval breast mass of {} mm with smooth margins.\nIMPRESSION: Fibroadenoma.",
    "45.41": "FINDINGS: A {} mm lucent line crosses a bone of the knee.\nIMPRESSION: Knee fracture.",
}


def code_reports(member, count, start=0):
    made = []
    for number in range(start, start + count):
        code = list(CASES)[number % 2]
        made.append(make_report(member.study, CASES[code].format(number)))
        answer(member, made[-1], code=code)
    return made


@pytest.fixture
def trained(study, reader):
    code_reports(reader, 10)
    return training.train_model(study=study, task="codes")


def test_with_no_references_the_message_says_what_to_do(study):
    with pytest.raises(TooLittleData, match="readers have finished"):
        training.train_model(study=study, task="links")


def test_training_reports_get_out_of_fold_suggestions_and_their_copies_are_never_scored(study, trained):
    assert trained.in_use and trained.reports == 10
    assert trained.scores["comparison"]["new"] == pytest.approx(trained.scores["accuracy"])
    assert set(trained.suggestions.values_list("basis", flat=True)) == {Suggestion.Basis.OUT_OF_FOLD}
    copy, new = (make_report(study, CASES["45.41"].format(size)) for size in (1, 99))
    assert suggestion_for(version=trained, report=copy).basis == Suggestion.Basis.SEEN
    fresh = suggestion_for(version=trained, report=new)
    assert (fresh.basis, fresh.code) == (Suggestion.Basis.UNSEEN, "45.41")


def test_held_out_reports_their_patients_and_their_copies_do_not_train(study, reader):
    kept, held = code_reports(reader, 2)
    study.reports.filter(pk=held.pk).update(patient="p")
    for twin in (make_report(study, held.text), make_report(study, patient="p")):
        answer(reader, twin, code="45.41")
    make_sample(study, [held], [], task="codes", held_out=True)
    assert examples(study, "codes").reports == [kept]
    assert len(examples(study, "codes", held_out=True)) == 4


def test_a_worse_version_does_not_replace_the_one_in_use_but_can_be_chosen(
    monkeypatch, study, reader, trained
):
    real = training._fit

    def spoiled(*arguments):
        result = real(*arguments)
        for suggestion in result.out_of_fold[:3]:
            suggestion.data["ranked"] = {"anatomy": [["99", 1]], "pathology": [["999", 1]]}
        return result

    monkeypatch.setattr(training, "_fit", spoiled)
    code_reports(reader, 2, start=10)
    worse = training.train_model(study=study, task="codes")
    assert version_in_use(study, "codes") == trained
    assert "0.750 against 1.000 for model 1" in worse.remark
    versions.use_version(version=worse)
    assert version_in_use(study, "codes") == worse


@pytest.mark.parametrize(
    ("start", "method", "why"),
    [
        (0, "default", "could not be compared"),
        (0, "paper", "could not be compared"),
        (4, "default", "1.000 against 1.000 for model 1, on the same 2 reports. That does not show"),
    ],
)
def test_an_imported_model_is_not_replaced_without_evidence(study, trained, start, method, why):
    other = create_study(slug="other")
    imported = versions.borrow_model(study=other, task="codes", source=study)
    versions.use_version(version=imported)
    code_reports(make_member(other, "reader-3"), 8, start)
    # The second time, the version that has learned these references is found again.
    for _ in range(2):
        assert why in training.train_model(study=other, task="codes", method=method).remark
        assert version_in_use(other, "codes") == imported


def test_a_model_chosen_during_training_stays_in_use(study, reader, trained):
    code_reports(reader, 2, start=10)
    starter = study.versions.get(task="codes", number=0)
    training.train_model(study=study, task="codes", progress=lambda *_: versions.use_version(version=starter))
    assert version_in_use(study, "codes") == starter


@pytest.mark.django_db(transaction=True)
def test_the_same_references_are_learned_once_and_the_page_and_command_say_so(study, lead, reader):
    code_reports(reader, 10)
    client, said = client_of(lead), []
    for _ in range(2):
        client.post("/s/breast/models/codes/train/", {"method": "paper"})
        work_off()
        page = client.get("/s/breast/models/").text
        said.append("nothing new to learn" in page)
    assert (said, study.versions.filter(task="codes").count()) == ([False, True], 2)
    assert '<option value="paper" selected>' in page
    output = io.StringIO()
    call_command("train", "breast", "--task", "codes", "--method", "paper", stdout=output)
    assert output.getvalue().startswith("Nothing new to learn: model 1")


@pytest.mark.django_db(transaction=True)
def test_retraining_starts_by_itself_once_enough_answers_have_come(study, reader):
    code_reports(reader, 9)
    assert training.retrain_due(study=study) == []
    code_reports(reader, 1, start=9)
    assert len(training.retrain_due(study=study)) == 1
    assert training.retrain_due(study=study) == []
    assert work_off() == 1
    assert study.versions.get(task="codes", number=1).reports == 10
    code_reports(reader, 4, start=10)
    assert training.retrain_due(study=study) == []
    code_reports(reader, 1, start=14)
    assert len(training.retrain_due(study=study)) == 1


def test_a_sample_keeps_to_its_pinned_version(study, colleague, trained):
    starter, report = study.versions.get(task="codes", number=0), make_report(study)
    make_sample(study, [report], [colleague], task="codes", pinned=starter)
    assert open_annotation(member=colleague, report=report, task="codes").suggested_by == starter


def test_a_model_file_goes_to_another_study_and_a_wrong_one_is_refused(trained):
    other = create_study(slug="other")
    report = make_report(other, CASES["00.311"].format(77))
    output = io.StringIO()
    call_command("suggest", "other", "--task", "codes", "--model-from", "breast", "--json", stdout=output)
    assert json.loads(output.getvalue())["reports"] == 1
    assert version_in_use(other, "codes").suggestions.get(report=report).code == "00.311"
    for task, data in (("links", model_bytes(trained)), ("codes", b"not a model")):
        with pytest.raises(InputError):
            versions.import_model(study=other, task=task, data=data, remark="From a file")


def test_old_files_are_dropped_but_not_those_in_use(monkeypatch, study, reader, trained):
    monkeypatch.setattr(versions, "KEPT_VERSIONS", 0)
    code_reports(reader, 2, start=10)
    newer = training.train_model(study=study, task="codes")
    trained.refresh_from_db()
    assert (trained.usable, trained.pieces.count(), trained.suggestions.count()) == (False, 0, 0)
    assert newer.in_use and newer.pieces.exists()
