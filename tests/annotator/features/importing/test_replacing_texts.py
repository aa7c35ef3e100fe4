"""What becomes of answers and models when a text is replaced, and when that is undone."""

import io

import pytest
from django.urls import reverse

from annotator.actions import annotations, queues
from annotator.actions.adjudication import open_adjudication
from annotator.actions.annotations import OutOfDate
from annotator.actions.erasing import erase_report
from annotator.actions.suggestions import suggestion_for
from annotator.features.importing.actions.storing import store_records
from annotator.features.moving.actions.opening import open_study
from annotator.features.moving.queries.writing import study_file_chunks
from annotator.formats.record import Record, Version
from annotator.models import Queue
from annotator.models.texts import OtherText
from annotator.queries.learning import version_in_use
from annotator.queries.texts import waiting_texts
from annotator.tasks.codes.scheme.queries import scheme_of
from tests.annotator.archives import train_on, work_off
from tests.annotator.importing import (
    CORRECTED,
    DAY_1,
    DAY_2,
    DAY_3,
    DRAFT,
    FINAL,
    FINDINGS,
    PRELIMINARY,
    SIGNED,
    addendum,
    bring,
    bring_all,
    oru,
    reasons,
    table,
    text,
    undo,
)
from tests.factories import answer, client_of
from tests.interleaving import after_the_first_plan


def decide(lead, **choice):
    return client_of(lead).post(reverse("import-versions", args=["breast"]), choice, follow=True).text


def test_the_later_version_brings_its_code_and_undoing_takes_both_back(study):
    bring(study, table("Preliminary", "BI-RADS 3.", code="60.21"), "a.csv")
    batch = bring(study, table("Final", "BI-RADS 4.", code="60.32"), "b.csv")
    assert (study.references.get().code, study.reports.get().metadata["birads"]) == ("60.32", "4")
    undo(batch)
    report = study.reports.get()
    assert (study.references.get().code, report.metadata) == (
        "60.21",
        {"status": "Preliminary", "birads": "3"},
    )
    assert report.text.endswith("BI-RADS 3.")
    assert not OtherText.objects.exclude(text="").exists()


@pytest.fixture
def answered(study, reader):
    bring(study, PRELIMINARY)
    report = study.reports.get()
    for task in ("links", "codes"):
        queues.top_up(member=reader, task=task)
    answer(reader, report, links=[(0, 1)])
    answer(reader, report, code="60.21")
    return report


def answers(report):
    return list(report.annotations.order_by("task").values_list("state", "value", "code"))


def test_an_answered_report_waits_for_the_lead_and_then_its_answers_follow(study, lead, reader, answered):
    batch = bring(study, SIGNED)
    assert (batch.waiting, batch.imported, batch.unchanged, text(study)) == (1, 0, 0, "\n".join(DRAFT))
    assert "waits for your decision" in client_of(lead).get(reverse("study", args=["breast"])).text
    assert "2 answers went back" in decide(lead, take=OtherText.objects.get().pk)
    assert text(study) == "\n".join(FINAL)
    assert answers(answered) == [("draft", [], "60.21"), ("draft", [[1, 2]], "")]
    assert [queue.remaining for queue in Queue.objects.filter(annotator=reader)] == [1, 1]
    assert not study.references.exists()
    assert (
        "A later version" in client_of(reader).get(reverse("code-report", args=["breast", answered.pk])).text
    )


@pytest.mark.parametrize(
    ("impression", "warning"),
    [("IMPRESSION: Old granuloma.", "1 answer would lose links"), ("", "lose its links")],
)
def test_the_lead_is_told_before_links_are_lost(study, lead, answered, impression, warning):
    bring(study, oru("F", DAY_2, FINDINGS, impression))
    assert warning in client_of(lead).get(reverse("import-versions", args=["breast"])).text


def test_a_declined_version_is_not_asked_about_again_but_can_still_be_taken(study, lead, answered):
    bring(study, SIGNED)
    assert bring(study, SIGNED).waiting == OtherText.objects.count() == 1
    assert bring(study, PRELIMINARY).unchanged == 1
    decide(lead, keep=(later := OtherText.objects.get().pk))
    assert "chosen to keep" in reasons(bring(study, SIGNED), rejected=True)
    assert [state for state, *_ in answers(answered)] == ["submitted"] * 2
    decide(lead, take=later)
    assert text(study) == "\n".join(FINAL)


def test_a_decision_on_an_overtaken_version_does_nothing(study, lead, answered):
    bring(study, SIGNED)
    seen = OtherText.objects.get().pk
    bring(study, oru("C", DAY_3, *CORRECTED))
    assert "a still later version" in decide(lead, take=seen)
    assert (text(study), waiting_texts(study).get().text) == ("\n".join(DRAFT), "\n".join(CORRECTED))


def test_undoing_gives_readers_their_submitted_answers_back(study, answered):
    before = answers(answered)
    undo(bring(study, SIGNED, replace_answered=True))
    assert (text(study), answers(answered)) == ("\n".join(DRAFT), before)
    assert study.references.count() == 2


def test_answers_stand_where_only_the_signature_differs(study, answered):
    before = answers(answered)
    bring(study, oru("F", DAY_2, "TECHNIQUE: Helical CT.", *DRAFT), replace_answered=True)
    assert (text(study)[:9], answers(answered)) == ("TECHNIQUE", before)


def test_an_addendum_sends_back_the_code_but_not_the_links(study, answered):
    bring(study, oru("F", DAY_2, *DRAFT, "ADDENDUM: Biopsy shows a hamartoma."), replace_answered=True)
    assert [state for state, *_ in answers(answered)] == ["draft", "submitted"]


def test_a_code_chosen_on_the_earlier_text_is_refused(study, reader):
    bring(study, PRELIMINARY)
    opened = annotations.open_annotation(member=reader, report=study.reports.get(), task="codes")
    assert bring(study, SIGNED).replaced == 1
    with pytest.raises(OutOfDate, match="later version"):
        annotations.submit(annotation=opened, answer="60.21", revision=1)


def test_an_answer_given_between_the_plan_and_the_writing_holds_the_text(study, reader, monkeypatch):
    bring(study, PRELIMINARY)
    after_the_first_plan(monkeypatch, lambda: answer(reader, study.reports.get(), code="60.21"))
    assert (bring(study, SIGNED).waiting, text(study)) == (1, "\n".join(DRAFT))


def test_a_stored_report_that_is_deleted_later_is_put_to_the_lead(study, lead):
    bring(study, SIGNED)
    batch = bring(study, oru("C", DAY_3, *(("CT&GDT", "", line, "D") for line in FINAL)))
    assert (batch.rejected, waiting_texts(study).count(), study.reports.count()) == (1, 1, 1)
    assert "cancelled or deleted this report" in decide(lead, take=OtherText.objects.get().pk)
    assert text(study) == "\n".join(FINAL)


def test_the_splits_of_an_earlier_text_are_not_offered_for_mending(study):
    bring(study, PRELIMINARY)
    bring(study, SIGNED)
    assert (study.reports.get().old_splits.count(), study.reports.get().splits_of_this_text.count()) == (1, 0)


@pytest.mark.django_db(transaction=True)
def test_a_model_that_learned_the_earlier_text_is_not_scored_on_it_and_goes_with_it(study, lead):
    bring(study, table("Preliminary", "Old.", code="60.21"), "a.csv")
    train_on(study, {})
    bring(study, table("Final", "New.", code="60.21"), "b.csv")
    report, version = study.reports.get(identifier="A1"), version_in_use(study, "codes")
    assert suggestion_for(version=version, report=report).basis == "seen"
    work_off(erase_report(report=report, actor=lead))
    version.refresh_from_db()
    assert (version.checksum, OtherText.objects.count()) == ("", 0)


def test_the_code_of_a_waiting_version_is_not_given_to_the_stored_text(study, reader):
    bring(study, table("Preliminary", "Old."), "a.csv")
    answer(reader, study.reports.get(), links=[(0, 2)])
    assert "Import it again" in reasons(
        bring(study, table("Final", "New.", code="60.32"), "b.csv"), rejected=False
    )
    assert not study.annotations.filter(task="codes").exists()


def test_a_ruling_on_an_imported_code_stands(study, lead):
    bring(study, table("Preliminary", "Old.", code="60.21"), "a.csv")
    ruling = open_adjudication(member=lead, report=study.reports.get(), task="codes")
    annotations.submit(annotation=ruling, answer="60.32")
    bring(study, table("Final", "New.", code="60.21"), "b.csv", replace_answered=True)
    assert study.references.get().code == "60.32"


def test_a_report_that_was_only_opened_gets_the_suggestions_for_its_new_text(study, reader):
    bring(study, oru("P", DAY_1, "FINDINGS: The heart is normal.", "IMPRESSION: Rib fracture."))
    assert annotations.open_annotation(member=reader, report=study.reports.get(), task="links").answer == []
    bring(
        study,
        oru(
            "F", DAY_2, "FINDINGS: There is a large pleural effusion.", "IMPRESSION: Large pleural effusion."
        ),
    )
    assert study.annotations.get().answer == [[0, 1]]


@pytest.mark.parametrize("turn", [1, -1], ids=["oldest first", "newest first"])
def test_two_replacements_can_be_undone(study, turn):
    for batch in bring_all(study, [PRELIMINARY, SIGNED, oru("C", DAY_3, *CORRECTED)], False)[1:][::turn]:
        undo(batch)
    assert text(study) == "\n".join(DRAFT)


@pytest.mark.parametrize(
    ("second", "undone"), [(SIGNED, 0), (oru("C", DAY_3, *CORRECTED), 1)], ids=["again", "overtaken"]
)
def test_undoing_leaves_what_another_import_has_waiting(study, answered, second, undone):
    undo(bring_all(study, [SIGNED, second], False)[undone])
    assert waiting_texts(study).get().text == "\n".join(FINAL)


def test_undoing_takes_away_the_names_that_only_that_import_brought(study):
    rows = "id,status,patient name,site,text\nA1,{0},Testa Example,North,Testa Example. {0}.\n"
    rows += "A2,F,Testa Example,North,Clear.\n"
    first = bring(study, rows.format("P"), "a.csv")
    bring(study, rows.format("F"), "b.csv", drop_identifying=True)
    undo(first)
    assert [report.metadata for report in study.reports.all()] == [{"status": "F", "site": "North"}] * 2
    assert "Testa" not in str([*study.reports.values(), *OtherText.objects.values()])


def test_undoing_takes_away_the_branch_of_a_later_code(study):
    bring(study, table("Preliminary", "Old.", code="60.21"), "a.csv")
    batch = bring(study, table("Final", "New.", code="6822.21"), "b.csv")
    study.refresh_from_db()
    assert scheme_of(study).has("anatomy", "6822")
    undo(batch)
    study.refresh_from_db()
    assert not scheme_of(study).has("anatomy", "6822")


def test_a_model_that_learned_an_undone_text_is_not_scored_on_the_report(study):
    bring(study, table("Preliminary", "Old.", code="60.21"), "a.csv")
    batch = bring(study, table("Final", "New.", code="60.21"), "b.csv")
    train_on(study, {})
    undo(batch)
    report = study.reports.get(identifier="A1")
    assert suggestion_for(version=version_in_use(study, "codes"), report=report).basis == "seen"


def test_the_api_refuses_a_code_for_the_earlier_text(study, reader):
    bring_all(study, [PRELIMINARY, SIGNED], False)
    queues.top_up(member=reader, task="codes")
    url = f"/api/v1/studies/breast/reports/{study.reports.get().pk}/answers/codes/"
    replies = [
        client_of(reader).put(url, {"code": "60.21", "revision": n}, content_type="application/json")
        for n in (1, 2)
    ]
    assert [reply.status_code for reply in replies] == [409, 200]


def test_a_study_with_versions_of_every_kind_can_be_moved(study, answered):
    bring(study, SIGNED + addendum(DAY_3, "Stable."))
    store_records(
        study=study, records=[Record("Diameter: 4 mm", "A2", version=Version("final", stands_in=True))]
    )
    moved = open_study(file=io.BytesIO(b"".join(study_file_chunks(study, None))), slug="moved")
    assert waiting_texts(moved).get().marks == waiting_texts(study).get().marks
    assert moved.reports.get(identifier="A2").marks == {"status": "final", "stands_in": True}
