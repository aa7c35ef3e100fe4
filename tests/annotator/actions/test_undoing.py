import pytest

from annotator.actions import annotations, queues
from annotator.actions.undoing import start_undo, undo_import
from annotator.formats.record import Answer
from annotator.jobs.worker import work_off
from annotator.models import Annotation, Queue
from classifier.errors import InputError
from tests.annotator.actions.test_imports import record, store
from tests.factories import answer, make_sample


def undo(batch):
    start_undo(batch=batch, actor=None)
    work_off()
    batch.refresh_from_db()


def test_undoing_leaves_the_study_as_it_was(study, reader, reports):
    batch = store(study, record(Answer("a", links=[(0, 2)], sample="old"), Answer(code="05.31")))
    sample = make_sample(study, list(study.reports.all()), [reader], blind=True)
    annotations.open_annotation(member=reader, report=study.reports.get(identifier="00123"), task="links")
    undo(batch)
    sample.refresh_from_db()
    study.refresh_from_db()
    assert (batch.state, list(study.reports.order_by("pk")), study.report_count) == ("undone", reports, 4)
    assert (list(study.members.all()), list(study.samples.all())) == ([reader], [sample])
    assert (sample.size, Queue.objects.get(annotator=reader).total) == (4, 4)
    assert not study.references.exists()


def test_undoing_takes_back_answers_that_were_added_to_earlier_reports(study, reader):
    first = store(study, record(Answer("a", links=[(0, 2)])))
    queues.top_up(member=reader, task="links")
    second = store(study, record(Answer(reader.name, links=[])))
    with pytest.raises(InputError, match="Undo that one first"):
        undo(first)
    undo(second)
    assert (study.references.get().links, Queue.objects.get(annotator=reader).remaining) == ([[0, 2]], 1)


@pytest.mark.parametrize("brought", [[], [Answer("reader-1", links=[])]], ids=["new answer", "edited answer"])
def test_an_import_that_someone_has_worked_on_stays(study, reader, brought):
    batch = store(study, record(*brought))
    answer(reader, study.reports.get(), links=[(0, 2)])
    with pytest.raises(InputError, match="annotated since, by reader-1"):
        undo(batch)


def test_an_answer_given_while_undoing_keeps_its_report(study, reader):
    batch = store(study, record(id="a"), record(id="b"))
    start_undo(batch=batch, actor=None)
    answer(reader, study.reports.get(identifier="b"), links=[(0, 2)])
    undo_import(batch=batch, actor=None)
    assert (study.reports.get().identifier, Annotation.objects.count()) == ("b", 1)
