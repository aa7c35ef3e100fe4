"""A study file carries the work of any task, to an installation that has that task."""

import io

import pytest
from django.urls import reverse

from annotator.actions import annotations, samples, training
from annotator.features.importing.actions.storing import store_records
from annotator.features.importing.actions.texts import take_later_texts
from annotator.features.moving.actions.opening import open_study
from annotator.features.moving.queries.writing import study_file_chunks
from annotator.formats.record import Record, Version
from annotator.models import Study
from annotator.models.mending import EarlierAnswer
from annotator.queries.texts import waiting_texts
from classifier.errors import InputError
from tests.annotator.features.moving.busy_study import moved
from tests.annotator.features.moving.test_moving import OLD_FILES, opened_from, rows_of
from tests.annotator.tasks.test_third_task import Urgency, study  # noqa: F401
from tests.annotator.test_import_export import exported
from tests.factories import TEXT, client_of, make_sample

pytestmark = pytest.mark.django_db


def triage(member, report, given):
    annotation = annotations.open_annotation(member=member, report=report, task="urgency")
    annotations.submit(annotation=annotation, answer=given)


@pytest.fixture
def triaged(lead, reader, colleague, reports):
    """With a dispute, a revised answer, a model, suggestions, and an answer to a text that has been replaced."""
    busy = lead.study
    sample = make_sample(busy, reports, [reader, colleague], task="urgency", blind=True)
    for member, answers in ((reader, "yes yes no no"), (colleague, "yes no no no")):
        for report, given in zip(reports, answers.split(), strict=True):
            triage(member, report, given)
    samples.close_sample(sample=sample)
    triage(colleague, reports[0], "no")
    triage(colleague, reports[1], "yes")
    client_of(lead).post(reverse("agreement-freeze", args=[busy.slug]) + "?task=urgency", {"name": "Table 1"})
    training.train_model(study=busy, task="urgency")
    store_records(study=busy, records=[Record(TEXT.format(size=8), "v", version=Version("preliminary"))])
    later = busy.reports.get(identifier="v")
    make_sample(busy, [later], [reader], task="urgency", name="S2")
    triage(reader, later, "yes")
    store_records(study=busy, records=[Record(TEXT.format(size=9), "v", version=Version("final"))])
    take_later_texts(actor=lead, ids=[waiting_texts(busy).get().pk])
    assert EarlierAnswer.objects.get().fields["value"] == "yes"
    return busy


def test_its_work_arrives_as_it_was(triaged):
    before, after = rows_of(triaged), rows_of(moved(triaged))
    assert all(
        before[name] for name in ("Annotation", "Reference", "Dispute", "Suggestion", "ModelFile", "Analysis")
    )
    assert any(row["independent"] for row in before["Annotation"])
    assert after["Event"].pop()["kind"] == "study.opened"
    del after["Exposure"][len(before["Exposure"]) :]
    assert after == before
    assert exported("moved") == exported("breast")


@pytest.mark.parametrize("open_tasks", [["urgency"], []])
def test_it_is_refused_where_the_task_is_not_installed(triaged, settings, open_tasks):
    Study.objects.update(open_tasks=open_tasks)
    content = b"".join(study_file_chunks(triaged, None))
    installed = settings.TASKS
    settings.TASKS = [path for path in installed if not path.endswith(Urgency.__name__)]
    with pytest.raises(InputError) as raised:
        open_study(file=io.BytesIO(content))
    assert str(raised.value) == (
        'The study uses the task "urgency", which this installation does not have. Nothing was stored. '
        "Upgrade Radloom, or ask IT to install that task."
    )
    assert list(Study.objects.all()) == [triaged]


def test_an_answer_that_its_task_does_not_accept_is_refused(triaged):
    triaged.annotations.update(value="maybe")
    with pytest.raises(InputError, match="Annotation: Answer yes or no"):
        moved(triaged)
    assert list(Study.objects.all()) == [triaged]


def test_a_file_from_before_the_task_was_added_opens_ready_for_it(lead):
    old = opened_from(OLD_FILES[0], lead=lead.user)
    assert old.versions.get(task="urgency", in_use=True).is_starter
    assert "Urgency model" in client_of(lead).get(f"/s/{old.slug}/models/").text
