"""The link starter in a study: it reads by the study's terms, and learns from its unlabelled reports."""

import io

import pytest
from django.core.management import call_command

from annotator.actions.annotations import open_annotation
from annotator.actions.erasing import erase_report
from annotator.actions.suggestions import suggest_reports, suggestion_for
from annotator.actions.training import train_model
from annotator.features.terms.actions import add_term
from annotator.jobs.worker import follow_changes, work_off
from annotator.queries.house_style import house_style_file, house_style_pieces, texts_read
from annotator.queries.learning import open_model, version_in_use
from annotator.tasks.base import TASKS
from classifier.lexicon.additions import Addition
from tests.annotator.features.moving.busy_study import moved
from tests.factories import answer, make_report

BLEB = Addition("blorvel", "en", "cyst")


def suggestion(report):
    return suggestion_for(version=version_in_use(report.study, "links"), report=report).data


def reports_read(study):
    return len(texts_read(house_style_file(study, "links")))


def catch_up():
    follow_changes(0)
    return work_off()


@pytest.fixture
def reports(study, monkeypatch):
    monkeypatch.setattr(TASKS["links"].learner, "unlabelled_sizes", (4, 8))
    return [make_report(study) for _ in range(5)]


def test_an_added_term_reaches_the_starter(study, lead):
    report = make_report(study, "FINDINGS: There is a nodule. There is a blorvel.\nIMPRESSION: Cyst.")
    assert suggestion(report)["links"] != [[1, 2]]
    add_term(study=study, actor=lead, addition=BLEB)
    report.study.refresh_from_db()
    assert suggestion(report)["links"] == [[1, 2]]


def test_an_added_term_is_a_reason_to_train_again_and_reaches_the_model(study, lead):
    for _ in range(3):
        answer(lead, make_report(study), links=[[0, 3], [2, 4]])
    first = train_model(study=study, task="links")
    add_term(study=study, actor=lead, addition=BLEB)
    study.refresh_from_db()
    second = train_model(study=study, task="links")
    before, after = (open_model(version).model for version in (first, second))
    knows = [
        "blorvel" in each.word_lists.lexicon.terms("cyst", "en") for each in (before, after, after.starter)
    ]
    assert knows == [False, True, True]


def test_the_worker_reads_the_reports_again_only_as_the_study_grows(study, reports):
    assert (catch_up(), reports_read(study)) == (1, 4)
    for text in (None, None, reports[0].text, "FINDINGS: No conclusion follows."):
        make_report(study, text)
    assert catch_up() == 0
    make_report(study)
    assert (catch_up(), reports_read(study)) == (1, 8)


def test_it_renews_the_suggestions_that_nobody_has_seen(study, lead, reports):
    seen, unseen = reports[:2]
    suggest_reports(version=version_in_use(study, "links"), reports=study.reports.all())
    open_annotation(member=lead, report=seen, task="links")
    before = [suggestion(seen), suggestion(unseen)]
    call_command("suggest", study.slug, "--task", "links", stdout=io.StringIO())
    assert suggestion(seen) == before[0]
    assert suggestion(unseen)["probabilities"] != before[1]["probabilities"]
    assert suggestion(unseen)["links"] == before[1]["links"] == [[0, 3], [2, 4]]
    assert not study.versions.filter(suggestions__basis="seen").exists()


def test_what_it_learned_from_a_report_is_erased_with_it(study, lead, reports):
    catch_up()
    read = texts_read(house_style_file(study, "links"))
    unread, erased, *_ = sorted(reports, key=lambda report: report.digest in read)
    erase_report(report=unread, actor=lead)
    assert reports_read(study) == 4
    erase_report(report=erased, actor=lead)
    assert not house_style_pieces(study).exists()
    assert open_model(version_in_use(study, "links")).model.house_style is None


def test_a_damaged_file_is_passed_over_and_made_again(study, reports):
    catch_up()
    house_style_pieces(study).update(data=b"damaged")
    assert TASKS["links"].learner.starter(study).house_style is None
    assert (catch_up(), reports_read(study)) == (1, 4)


def test_a_moved_study_learns_the_same_again(study, lead, reports):
    catch_up()
    copy = moved(study)
    assert not house_style_pieces(copy).exists()
    catch_up()
    assert house_style_file(copy, "links") == house_style_file(study, "links")
