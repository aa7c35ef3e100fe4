from annotator.actions import annotations, people, samples
from annotator.actions.adjudication import accept_unanimous, open_adjudication
from annotator.actions.queues import top_up
from annotator.actions.studies import update_study
from annotator.queries.adjudication import later_ruling
from tests.factories import answer, make_member, make_sample


def reference(report, task="codes"):
    found = report.references.filter(task=task).first()
    return found and (found.source, found.answer)


def test_the_majority_waits_for_every_assigned_reader(study, reader, colleague, reports):
    third = make_member(study, "reader-3")
    make_sample(study, reports, [reader, colleague, third])
    answer(reader, reports[0], links=[(0, 3), (1, 3)])
    answer(colleague, reports[0], links=[(0, 3), (1, 3)])
    assert reference(reports[0], "links") is None
    answer(third, reports[0], links=[(0, 3), (2, 4)])
    assert reference(reports[0], "links") == ("majority", [[0, 3], [1, 3]])


def test_an_idle_reader_of_an_open_task_holds_nothing_up(reader, colleague, reports):
    top_up(member=colleague, task="codes")
    answer(reader, reports[0], code="05.311")
    assert reference(reports[0]) == ("single", "05.311")


def test_a_tie_has_no_reference_until_it_is_adjudicated(lead, reader, colleague, reports):
    own = answer(reader, reports[0], links=[(0, 3), (1, 3)])
    answer(colleague, reports[0], links=[(0, 3)])
    assert reference(reports[0], "links") is None
    ruling = open_adjudication(member=lead, report=reports[0], task="links")
    assert ruling.answer == [[0, 3]]
    annotations.submit(annotation=ruling, answer=[(2, 4)])
    own.refresh_from_db()
    assert reference(reports[0], "links") == ("adjudicated", [[2, 4]])
    assert own.answer == [[0, 3], [1, 3]]
    assert reports[0].disputes.get().settled


def test_people_outvote_models_and_legacy_codes(study, reader, reports):
    answer(people.annotator_named(study=study, name="imported"), reports[0], code="00.19")
    assert reference(reports[0]) == ("legacy", "00.19")
    answer(people.annotator_named(study=study, name="reference", origin="model"), reports[0], code="00.31")
    assert reference(reports[0]) == ("designated", "00.31")
    assert reports[0].references.get().model_labelled
    answer(reader, reports[0], code="05.311")
    assert reference(reports[0]) == ("single", "05.311")


def test_designating_an_annotator_changes_the_references_already_made(study, reader, colleague, reports):
    answer(reader, reports[0], code="05.311")
    answer(colleague, reports[0], code="00.32")
    settings = {"name": study.name, "language": "", "open_tasks": study.open_tasks, "retrain": True}
    update_study(study=study, actor=None, designated=colleague, **settings)
    assert reference(reports[0]) == ("designated", "00.32")


def test_practice_never_counts(study, lead, reader, reports):
    answer(lead, reports[0], code="05.311")
    make_sample(study, reports[:1], [reader], task="codes", purpose="practice")
    answer(reader, reports[0], code="00.32")
    assert reference(reports[0]) == ("single", "05.311")
    assert not study.disputes.exists()


def test_unanimous_reports_are_accepted_in_bulk_and_disputed_ones_left(lead, reader, colleague, reports):
    for report, code in zip(reports, ["05.311", "05.311", "00.32"], strict=False):
        answer(reader, report, code="05.311")
        answer(colleague, report, code=code)
    open_adjudication(member=lead, report=reports[0], task="codes")
    assert accept_unanimous(member=lead, task="codes") == 2
    assert [reference(report) for report in reports] == [("adjudicated", "05.311")] * 2 + [None] * 2
    assert reports[0].events.last().kind == "answer.accepted"


def test_a_note_does_not_bring_back_an_overruled_ruling(study, lead, reports):
    rulings = []
    for member, code in ((make_member(study, "adjudicator", "adjudicator"), "00.32"), (lead, "05.311")):
        rulings.append(open_adjudication(member=member, report=reports[0], task="codes"))
        annotations.submit(annotation=rulings[-1], answer=code)
    annotations.set_note(annotation=rulings[0], note="I still think so")
    assert reference(reports[0]) == ("adjudicated", "05.311")
    assert [later_ruling(ruling) for ruling in rulings] == [rulings[1], None]


def test_adjudication_starts_from_the_peoples_majority(study, lead, reader, colleague, reports):
    for name in ("model-1", "model-2"):
        answer(people.annotator_named(study=study, name=name, origin="model"), reports[0], links=[])
    for member in (reader, colleague):
        answer(member, reports[0], links=[(0, 3)])
    assert open_adjudication(member=lead, report=reports[0], task="links").answer == [[0, 3]]


def test_a_report_opened_before_it_became_practice_is_practice_and_the_reverse(study, lead, reader, reports):
    top_up(member=reader, task="codes")
    draft = annotations.open_annotation(member=reader, report=reports[0], task="codes")
    sample = make_sample(study, reports[:1], [reader], task="codes", purpose="practice")
    draft.refresh_from_db()
    assert draft.practice
    samples.delete_sample(sample=sample)
    answer(reader, reports[0], code="00.32")
    assert reference(reports[0]) == ("single", "00.32")
