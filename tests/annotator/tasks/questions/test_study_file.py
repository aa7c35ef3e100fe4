"""A form and its answers in a study file, and when their reports are erased or their import is undone."""

import pytest

from annotator.actions import annotations
from annotator.actions.erasing import erase_report
from annotator.actions.suggestions import suggest_reports
from annotator.features.importing.actions.storing import store_records
from annotator.formats.record import Answer, Record
from annotator.models import Annotation, Event, Study, Suggestion
from annotator.tasks.questions.form import actions
from annotator.tasks.questions.form.queries import answered_among, form_of
from classifier.errors import InputError
from classifier.questions import Form, Question
from tests.annotator.features.moving.busy_study import moved
from tests.annotator.features.moving.test_moving import rows_of
from tests.annotator.importing import undo
from tests.factories import TEXT, answer, client_of

FORM = Form(
    (
        Question("Cyst", "presence"),
        Question("Side", "several", ("left", "right")),
        Question("Cyst size", "number", unit="mm"),
        Question("Skin thickening", "yes_no"),
    )
)


@pytest.fixture
def answered(study, reader, colleague, reports):
    """With a dispute, a retired question, and a suggestion for one that has been removed since."""
    actions.store_form(study=study, form=FORM)
    for member, size in ((reader, 1), (colleague, 1.5)):
        answer(member, reports[0], answers={"Cyst": "present", "Side": [], "Cyst size": size})
    annotations.open_annotation(member=reader, report=reports[1], task="questions")
    actions.set_retired(study=study, name="Side", retired=True)
    actions.remove_question(study=study, name="Skin thickening")
    suggest_reports(version=study.versions.get(task="questions"), reports=study.reports.all())
    return study


def test_the_form_and_its_work_arrive_as_they_were(answered):
    copy = moved(answered)
    before, after = rows_of(answered), rows_of(copy)
    assert form_of(copy) == form_of(answered)
    assert after["Event"].pop()["kind"] == "study.opened"
    for name in ("Annotation", "Reference", "Dispute", "Suggestion", "Event"):
        assert after[name] == before[name] != [], name


def test_what_does_not_fit_the_form_is_refused(answered):
    twice = {"questions": answered.settings["questions"] * 2}
    for rows, damage, said in (
        (Event.objects.filter(kind="answer.submitted"), {"detail": {"answers": {"Cyst": {}}}}, "Event"),
        (Annotation.objects, {"value": {"Cyst": "maybe"}}, '"maybe" is no answer to "Cyst"'),
        (Suggestion.objects, {"data": {"answers": {}, "evidence": {"Cyst": [[1]]}}}, "Suggestion"),
        (Study.objects, {"settings": twice}, 'Two questions are named "Cyst"'),
    ):
        assert rows.update(**damage)
        with pytest.raises(InputError, match=said):
            moved(answered)
        assert Study.objects.count() == 1


def test_an_erased_reports_answers_leave_no_trace_and_free_their_questions(answered, lead, reports):
    erase_report(report=reports[0], actor=lead)
    assert not answered.references.exists() and not answered.events.filter(kind="answer.submitted").exists()
    actions.remove_question(study=answered, name="Cyst")
    assert "Removed from the form: Cyst." in client_of(lead).get("/s/breast/history/").text


def test_undoing_an_import_takes_its_answers_and_keeps_the_form(study):
    actions.store_form(study=study, form=FORM)
    record = Record(TEXT.format(size=9), "a", annotations=[Answer("other", "answers", {"Cyst": "present"})])
    batch = store_records(study=study, records=[record])
    assert answered_among(study, ["Cyst"])
    undo(batch)
    study.refresh_from_db()
    assert not answered_among(study, ["Cyst"]) and form_of(study) == FORM
