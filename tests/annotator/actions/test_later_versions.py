import io
import json
import random
from itertools import permutations

import pytest
from django.urls import reverse

from annotator.actions import annotations, imports, queues
from annotator.actions.adjudication import open_adjudication
from annotator.actions.annotations import OutOfDate
from annotator.actions.erasing import erase_report
from annotator.actions.imports import store_records
from annotator.actions.moving.opening import open_study
from annotator.actions.suggestions import suggestion_for
from annotator.formats.options import Reading
from annotator.formats.record import Record, Version
from annotator.formats.sources import bytes_source, read_sources
from annotator.models import Queue
from annotator.models.texts import OtherText
from annotator.queries.learning import version_in_use
from annotator.queries.moving.writing import study_file_chunks
from annotator.queries.schemes import scheme_of
from annotator.queries.search import matching
from annotator.queries.texts import waiting_texts
from tests.annotator.archives import train_on, work_off
from tests.annotator.importing import bring, mdm, oru, reasons, undo
from tests.factories import answer, client_of

FINDINGS = "FINDINGS: The heart is normal. A 7 mm nodule lies in the left upper lobe."
DRAFT = ("FINDINGS: A 6 mm nodule lies in the left upper lobe.", "IMPRESSION: Right upper lobe nodule.")
FINAL = (FINDINGS, "IMPRESSION: Left upper lobe nodule.")
CORRECTED = (FINDINGS, "IMPRESSION: Left upper lobe granuloma.")
DAY_1, DAY_2, DAY_3 = "20240301101500", "20240302101500", "20240303101500"
PRELIMINARY, SIGNED = oru("P", DAY_1, *DRAFT), oru("F", DAY_2, *FINAL)


def text(study):
    return study.reports.get().text


def table(status, impression, date="2024-03-01", code=""):
    return f'id,status,date,code,text\nA1,{status},{date},{code},"{FINDINGS}\nIMPRESSION: {impression}"\n'


def decide(lead, **choice):
    return client_of(lead).post(reverse("import-versions", args=["breast"]), choice, follow=True).text


def test_the_final_report_replaces_the_preliminary_one_of_an_earlier_import(study, lead):
    bring(study, PRELIMINARY)
    batch = bring(study, SIGNED)
    report = study.reports.get()
    assert (batch.imported, batch.replaced, batch.added, batch.rejected) == (1, 1, 0, 0)
    assert (report.text, report.metadata["status"], report.finding_count) == ("\n".join(FINAL), "final", 2)
    assert [matching(study.reports, word).count() for word in ("heart", "right")] == [1, 0]
    page = client_of(lead).get(reverse("reports-history", args=["breast", report.pk])).text
    assert "<del>Right</del>" in page
    assert "<ins>Left</ins>" in page


@pytest.mark.parametrize("order", permutations(range(3)), ids=str)
def test_the_latest_version_stands_in_whatever_order_they_come(study, order):
    versions = [PRELIMINARY, SIGNED, oru("C", DAY_3, *CORRECTED)]
    for number in order:
        bring(study, versions[number])
    assert text(study) == "\n".join(CORRECTED)
    again = bring(study, "".join(versions))
    assert (again.unchanged, again.imported, again.rejected) == (1, 0, 0)


def test_an_earlier_version_is_refused_with_its_cause(study):
    bring(study, SIGNED)
    assert "an earlier version" in reasons(bring(study, PRELIMINARY), rejected=True)


def test_times_are_compared_with_their_offsets(study):
    bring(study, oru("C", "20241027024000+0200", *FINAL))
    bring(study, oru("C", "20241027021000+0100", *CORRECTED))
    assert text(study) == "\n".join(CORRECTED)


@pytest.mark.parametrize(
    "other",
    [
        oru("F", DAY_2, *CORRECTED),
        oru("C", DAY_3, *CORRECTED, patient="800999"),
        oru("C", DAY_3, *CORRECTED, exam="MR2"),
    ],
    ids=["no sign", "another patient", "another examination"],
)
def test_a_different_text_that_is_no_later_version_is_a_conflict(study, other):
    bring(study, SIGNED)
    assert "Conflict" in reasons(bring(study, other), rejected=True)
    assert text(study) == "\n".join(FINAL)


@pytest.mark.parametrize("together", [True, False])
def test_the_procedure_may_change_before_the_report_is_signed(study, together):
    versions = [PRELIMINARY, oru("F", DAY_2, *FINAL, exam="CT2")]
    for content in ["".join(versions)] if together else versions:
        assert not bring(study, content).rejected
    assert text(study) == "\n".join(FINAL)


def test_a_report_stored_without_marks_goes_by_its_status(study):
    bring(study, PRELIMINARY)
    study.reports.update(marks=None)
    assert bring(study, SIGNED).replaced == 1


def test_signing_the_same_text_is_remembered(study):
    bring(study, oru("P", DAY_1, *FINAL))
    batch = bring(study, SIGNED)
    assert (batch.unchanged, batch.warned, study.reports.get().metadata["status"]) == (1, 1, "final")
    assert bring(study, oru("P", DAY_3, *DRAFT)).rejected == 1


@pytest.mark.parametrize("order", [(0, 1), (1, 0), (0, 1, 1, 0)], ids=str)
def test_an_addendum_that_comes_alone_is_added_once(study, order):
    versions = [SIGNED, oru("A", DAY_3, ("CT&ADT", "", "Stable since 2019.", "F"))]
    for number in order:
        bring(study, versions[number])
    assert text(study) == "\n".join(FINAL) + "\n\nADDENDUM:\nStable since 2019."


def bring_all(study, messages, together):
    return [bring(study, content) for content in (["".join(messages)] if together else messages)]


LINES = (
    ("CT&GDT", "1", "FINDINGS: The heart is normal."),
    ("CT&GDT", "2", "A 7 mm nodule."),
    ("CT&GDT", "3", "No effusion."),
    ("CT&IMP", "1", "Right nodule."),
    ("CT&IMP", "2", "No change."),
)
WHOLE = (
    "FINDINGS: The heart is normal.\nA 7 mm nodule.\nNo effusion.\n\nIMPRESSION:\nRight nodule.\nNo change."
)


@pytest.mark.parametrize("together", [True, False], ids=["one import", "two"])
@pytest.mark.parametrize(
    ("resent", "old", "new"),
    [
        ([("CT&GDT", "2", "A 9 mm nodule.")], "7 mm", "9 mm"),
        ([("CT&IMP", "1", "Left nodule.")], "Right", "Left"),
        ([("CT&IMP", "2", "It has grown.")], "No change.", "It has grown."),
        ([("CT&GDT", "2", "", "D")], "A 7 mm nodule.\n", ""),
        ([("CT&IMP", "1", "", "D")], "Right nodule.\n", ""),
        (
            [("CT&IMP", "2", "No change."), ("CT&IMP", "3", "CT in a year.")],
            "change.",
            "change.\nCT in a year.",
        ),
        (
            [LINES[0], LINES[1], LINES[3]],
            WHOLE,
            WHOLE.replace("\nNo effusion.", "").replace("\nNo change.", ""),
        ),
    ],
    ids=["finding", "first conclusion", "second", "deleted", "deleted first", "added", "whole but shorter"],
)
def test_a_correction_changes_only_the_observations_that_it_resends(study, together, resent, old, new):
    messages = [oru("F", DAY_2, *LINES), oru("C", DAY_3, *resent)]
    bring_all(study, messages, together)
    assert text(study) == WHOLE.replace(old, new)
    assert bring(study, messages[1]).unchanged == 1


@pytest.mark.parametrize(
    "message",
    [oru("X", DAY_3, (*LINES[0], "D")), oru("C", DAY_3, *((*line, "D") for line in LINES))],
    ids=["cancelled", "all deleted"],
)
def test_a_report_that_is_withdrawn_whole_stays_out(study, message):
    batch = bring(study, oru("F", DAY_2, *LINES) + message)
    assert ("cancelled, deleted" in reasons(batch, rejected=True), study.reports.count()) == (True, 0)


def test_where_observations_have_no_names_a_correction_replaces_its_sections(study):
    bring_all(study, [SIGNED, oru("C", DAY_3, CORRECTED[1])], together=False)
    assert text(study) == "\n".join(CORRECTED)


@pytest.mark.parametrize("together", [True, False], ids=["one import", "three"])
@pytest.mark.parametrize("accession", ["", "A1"])
def test_documents_that_replace_each_other_are_one_report(study, together, accession):
    messages = [
        mdm("T02", DAY_1, "D1", "First.", accession=accession),
        mdm("T10", DAY_2, "D2", "Second.", "D1", accession),
        mdm("T10", DAY_3, "D3", "Third.", "D2", accession),
    ]
    bring_all(study, messages, together)
    assert (study.reports.get().identifier, text(study)) == (accession or "D1", "Third.")


def test_a_document_that_is_obsolete_does_not_withdraw_its_replacement(study):
    obsolete = mdm("T04", DAY_3, "D1", "First.", availability="OB")
    bring(study, mdm("T10", DAY_2, "D2", "Second.", "D1") + obsolete)
    assert text(study) == "Second."


@pytest.mark.parametrize(
    ("first", "second", "options", "wins"),
    [
        (("Preliminary", "2024-03-01"), ("Final", "2024-03-01"), {}, True),
        (("Final", "2024-03-01"), ("Amended", "2024-03-01"), {}, True),
        (("Final", "2024-03-01"), ("Preliminary", "2024-03-02"), {"repeats": "latest"}, False),
        (("Final", "2024-03-01"), ("Final", "2024-03-02"), {}, False),
        (("Final", "2024-03-01"), ("Final", "2024-03-02"), {"repeats": "latest"}, True),
        (("", "2024-03-01"), ("", "2024-03-02"), {"repeats": "latest"}, True),
        (("", "2024-03-01 09:00"), ("", "2024-03-01 10:00"), {"repeats": "latest"}, True),
        (("", "2024-03-01"), ("", "2024-03-01"), {"repeats": "latest"}, False),
        (("Preliminary", "2024-03-01"), ("Final", "2024-03-02"), {"repeats": "first"}, False),
    ],
)
def test_rows_of_tables_are_versions_too(study, first, second, options, wins):
    bring(study, table(first[0], "Old.", first[1]), "a.csv")
    batch = bring(study, table(second[0], "New.", second[1]), "b.csv", **options)
    assert (text(study)[-4:], batch.replaced, batch.rejected) == (("New.", 1, 0) if wins else ("Old.", 0, 1))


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
    return list(report.annotations.order_by("task").values_list("state", "links", "code"))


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
        annotations.submit_code(annotation=opened, code="60.21", revision=1)


def test_an_answer_given_between_the_plan_and_the_writing_holds_the_text(study, reader, monkeypatch):
    bring(study, PRELIMINARY)
    monkeypatch.setattr(imports.time, "sleep", lambda _: answer(reader, study.reports.get(), code="60.21"))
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


def random_history(rng):
    """A report's messages in the order of their sending, each as a status and its observations."""

    def whole(number):
        return [(code, part, f"{line} v{number}.") for code, part, line in LINES]

    kinds = (
        ["draft"] * rng.randint(0, 1)
        + ["final"]
        + rng.choices(["whole", "part", "addendum"], k=rng.randint(1, 3))
    )
    for number, kind in enumerate(kinds):
        yield {
            "draft": ("P", whole(number)),
            "final": ("F", whole(number)),
            "whole": ("C", whole(number)),
            "part": ("C", [rng.choice(whole(number))]),
            "addendum": ("A", [("CT&ADT", "", f"Note {number}.", "F")]),
        }[kind]


def test_messages_give_one_text_whether_they_come_together_or_one_by_one_in_any_order(study):
    rng, imports_in_turn = random.Random(11), [[] for _ in range(10)]
    for case in range(30):
        history = list(enumerate(random_history(rng), 1))
        together = [(0, each) for each in history]
        twice_mixed = enumerate(rng.sample(history * 2, 2 * len(history)))
        for way, arrivals in {"together": together, "apart": twice_mixed}.items():
            for turn, (day, (status, observations)) in arrivals:
                imports_in_turn[turn].append(
                    oru(status, f"2024030{day}", *observations, accession=f"{way}{case}")
                )
    for messages in filter(None, imports_in_turn):
        bring(study, "".join(messages))
    texts = dict(study.reports.values_list("identifier", "text"))
    assert [texts[f"apart{case}"] for case in range(30)] == [texts[f"together{case}"] for case in range(30)]


def addendum(time, words):
    return oru("A", time, ("CT&ADT", "", words, "F"))


def test_an_addendum_is_added_even_if_it_repeats_the_words_before_it(study):
    bring(
        study,
        oru("F", DAY_1, "No nodule.")
        + addendum(DAY_2, "No nodule <4 mm.")
        + addendum(DAY_3, "No nodule >4 mm."),
    )
    assert text(study) == "No nodule.\n\nADDENDUM:\nNo nodule <4 mm.\n\nADDENDUM:\nNo nodule >4 mm."


def test_an_addendum_after_a_cancellation_builds_on_the_report(study):
    bring_all(
        study, [oru("F", DAY_1, *FINAL), oru("X", DAY_2, "Cancelled."), addendum(DAY_3, "Stable.")], False
    )
    assert text(study) == "\n".join(FINAL) + "\n\nADDENDUM:\nStable."


def test_a_deleted_observation_can_come_back(study):
    changes = [oru("C", DAY_2, ("CT&IMP", "1", "", "D")), oru("C", DAY_3, ("CT&IMP", "1", "Left nodule."))]
    bring_all(study, [oru("F", DAY_1, *LINES), *changes], False)
    assert text(study) == WHOLE.replace("Right", "Left")


def test_links_that_come_with_a_later_version_follow_it(study):
    bring(study, PRELIMINARY)
    links = {"id": "A1", "text": text(study), "annotations": [{"annotator": "a", "links": [[0, 1]]}]}
    sources = [bytes_source("a.jsonl", json.dumps(links).encode()), bytes_source("b.hl7", SIGNED.encode())]
    store_records(study=study, records=read_sources(sources, Reading()))
    assert study.references.get().links == [[1, 2]]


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
    annotations.submit_code(annotation=ruling, code="60.32")
    bring(study, table("Final", "New.", code="60.21"), "b.csv", replace_answered=True)
    assert study.references.get().code == "60.32"


def test_a_report_that_was_only_opened_gets_the_suggestions_for_its_new_text(study, reader):
    bring(study, oru("P", DAY_1, "FINDINGS: The heart is normal.", "IMPRESSION: Rib fracture."))
    assert annotations.open_annotation(member=reader, report=study.reports.get(), task="links").links == []
    bring(
        study,
        oru(
            "F", DAY_2, "FINDINGS: There is a large pleural effusion.", "IMPRESSION: Large pleural effusion."
        ),
    )
    assert study.annotations.get().links == [[0, 1]]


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
    rows = 'id,status,patient name,site,text\nA1,{0},Testa Example,North,"Testa Example. {0}."\nA2,F,Testa Example,North,Clear.\n'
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
