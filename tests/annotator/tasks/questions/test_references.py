"""A form's reference is decided question by question, and editing the form leaves answers their meaning."""

from dataclasses import replace

import pytest

from annotator.actions import adjudication, annotations
from annotator.features.importing.actions.storing import store_records
from annotator.formats.record import Answer, Record
from annotator.tasks.questions.form.actions import store_form
from annotator.tasks.questions.form.queries import form_of
from classifier.errors import InputError
from classifier.questions import Form, Question
from tests.factories import client_of

EFFUSION = Question("Effusion", "yes_no")
GRADE = Question("Grade", "ordinal", ("1", "2", "3"))


@pytest.fixture
def form(study):
    store_form(study=study, form=Form((EFFUSION, GRADE)))


@pytest.fixture
def report(reports):
    return reports[0]


def give(member, report, **answers):
    annotation = annotations.open_annotation(member=member, report=report, task="questions")
    annotations.submit(annotation=annotation, answer=answers)


def rule(member, report, **answers):
    annotation = adjudication.open_adjudication(member=member, report=report, task="questions")
    annotations.submit(annotation=annotation, answer=answers)


def test_a_tie_on_one_question_leaves_the_others_their_reference(form, lead, reader, colleague, report):
    give(reader, report, Effusion="yes", Grade="1")
    give(colleague, report, Effusion="yes", Grade="2")
    assert report.references.get().answer == {"Effusion": "yes"}
    assert report.disputes.get().score == 0.5

    rule(lead, report, Effusion="no")
    assert report.references.get().answer == {"Effusion": "no"}
    assert not report.disputes.get().settled

    rule(lead, report, Grade="3")
    assert report.references.get().answer == {"Effusion": "yes", "Grade": "3"}
    assert report.disputes.get().settled


def test_an_answered_question_can_be_retired_but_not_changed(study, form, reader, report):
    give(reader, report, Grade="2")
    for changed in (replace(GRADE, options=("1", "2", "2b", "3")), replace(GRADE, name="Stage")):
        with pytest.raises(InputError, match='"Grade" has been answered'):
            store_form(study=study, form=Form((EFFUSION, changed)))
    store_form(study=study, form=Form((replace(EFFUSION, kind="presence"), replace(GRADE, retired=True))))
    assert [(each.name, each.kind) for each in form_of(study).asked] == [("Effusion", "presence")]


def test_the_task_is_offered_only_with_a_form(study, lead):
    assert "/s/breast/answer/" not in client_of(lead).get("/s/breast/").text
    store_form(study=study, form=Form((EFFUSION,)))
    assert "/s/breast/answer/" in client_of(lead).get("/s/breast/").text


def test_imported_labels_are_the_reference_for_an_imported_model(study, form):
    given = [
        Answer("", "answers", {"Effusion": "yes"}),
        Answer("gpt", "answers", {"Effusion": "no"}, "model"),
    ]
    store_records(study=study, records=[Record("Small left effusion.", "r9", annotations=given)])
    assert list(study.references.values_list("value", "source")) == [({"Effusion": "yes"}, "legacy")]
