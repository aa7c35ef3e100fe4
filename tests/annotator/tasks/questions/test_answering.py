"""The form's page: its keys, what it saves, and a reader's evidence."""

import json
from dataclasses import replace

import pytest

from annotator.actions.adjudication import accept_unanimous
from annotator.actions.mending import NewSplit, replace_splits
from annotator.features.importing.actions.texts import take_later_texts
from annotator.tasks.questions.answering.keys import keys_of
from classifier.questions import Question
from tests.annotator.tasks.questions.answering import CYST, NODES, SIZE, Window, set_form, span_of, suggest
from tests.factories import client_of, make_report, make_sample

API = "/api/v1/studies/breast/"
SKIN = "The skin is normal."


@pytest.fixture
def report(study):
    set_form(study)
    report = make_report(study)
    suggest(study, report, {})
    return report


@pytest.mark.parametrize(
    ("options", "keys"),
    [
        ("0|1|4|4A|4B|6", "0 1 4 4a 4b 6"),
        ("BI-RADS 0|BI-RADS 2|BI-RADS 4C", "0 2 4c"),
        ("0: incomplete|1: negative|not stated", "0 1 9"),
        ("I|II|IIF|III|IV", "1 2 2f 3 4"),
        ("T0|T1a|T2", "0 1a 2"),
        ("a|b|c|d", "a b c d"),
        ("none|mild|severe", "1 2 3"),
        ("In place|Infected|Displaced", "1 2 3"),
        ("1-2 cm|2-5 cm|5-9 cm", "1 2 3"),
    ],
)
def test_a_grade_is_typed_as_its_own_number(options, keys):
    assert [each[0] for each in keys_of(Question("Q", "ordinal", tuple(options.split("|"))))] == keys.split()


def test_two_windows_and_a_retry_lose_nothing(reader, report):
    one, other = Window(reader, report), Window(reader, report)
    one.set("Cyst", "yes")
    one.set("Sides", ["left"], seen=[])
    one.set("Size", 4, token="first")
    other.set("Size", 5)
    other.set("Sides", ["right"], seen=[])
    other.send("rest", questions=["Cyst", "Enlarged nodes", "BI-RADS"], absent=True)
    both = {"Cyst": "yes", "Sides": ["left", "right"], "Size": 5, "Enlarged nodes": "absent"}
    assert one.set("Size", 4, token="first")["answers"] == both
    stale = one.send("submit", seen=both | {"Size": 4}, unanswered=["BI-RADS", "Density"])
    assert "another window" in stale["refused"] and stale["state"] == "draft"


def test_unanswered_questions_are_named_and_stay_unanswered(reader, report):
    window = Window(reader, report)
    window.set("Cyst", "yes")
    assert window.set("Cyst", None)["answers"] == {}
    assert "is unanswered" in window.send("submit", seen={}, unanswered=["Cyst"])["refused"]
    assert window.submit(Size=0)["state"] == "submitted"
    assert report.references.get().answer == {"Size": 0}


@pytest.mark.parametrize(
    "change",
    [
        {"kind": "value", "question": "Cyst", "value": ["yes"], "seen": []},
        {"kind": "value", "question": "Sides", "value": [{}], "seen": []},
        {"kind": "value", "question": "Size", "value": "4"},
        {"kind": "value", "question": "Size", "value": 4, "unit": "cm"},
        {"kind": "value", "question": "Other", "value": "yes"},
        {"kind": "point", "question": "Cyst", "span": [900, 950], "pointed": True},
    ],
)
def test_a_bad_change_is_refused(reader, report, change):
    reply = Window(reader, report).send(**change)
    assert reply["refused"] and (reply["answers"], reply["evidence"]) == ({}, {})


def test_a_form_edited_meanwhile_keeps_what_was_chosen_but_no_unseen_suggestion(study, reader, report):
    suggest(study, report, {"Cyst": "yes", "Enlarged nodes": "absent", "Size": 1})
    window = Window(reader, report)
    assert window.set("Cyst", "yes")["unconfirmed"] == ["Enlarged nodes", "Size"]
    set_form(
        study, replace(CYST, retired=True), replace(NODES, retired=True), SIZE, Question("New", "yes_no")
    )
    refused = window.submit()
    assert '"New" is unanswered' in refused["refused"] and refused["form"] != window.config["form"]
    assert Window(reader, report).submit()["answers"] == {"Cyst": "yes", "Size": 1}


def test_practice_shows_the_reference_only_afterwards(study, lead, reader, report):
    Window(lead, report).submit(Cyst="yes", Size=1)
    make_sample(study, [report], [reader], task="questions", purpose="practice")
    window = Window(reader, report)
    assert not any(each["opinions"] for each in window.config["questions"])
    assert window.submit(Cyst="yes", Size=2)["next"] == f"/s/breast/answer/{report.pk}/"
    assert "on 1 of 2 questions" in Window(reader, report).page.text


def test_an_adjudicator_has_the_disputed_first_with_each_readers_evidence(
    study, lead, reader, colleague, report
):
    agreed = make_report(study)
    for member, size in ((reader, 1), (colleague, 10)):
        window = Window(member, report)
        window.point("Size", span_of(report, "skin" if size == 1 else "axillary"))
        window.submit(Cyst="yes", Size=size)
        window = Window(member, agreed)
        window.point("Cyst", span_of(agreed, "skin" if size == 1 else "axillary"))
        window.submit(Cyst="yes")
    ruling = Window(lead, report, "adjudicate/questions")
    first = ruling.page.context["rows"][0]
    assert {each.label: each.quotes[0][1] for each in first.opinions} == {
        "1 mm": SKIN,
        "10 mm": "No enlarged axillary nodes.",
    }
    ruling.submit(Size=1)
    assert report.references.get().answer == {"Cyst": "yes", "Size": 1}
    # Different evidence is no dispute.
    assert accept_unanimous(member=lead, task="questions") == 1
    history = client_of(lead).get(f"/s/breast/reports/{report.pk}/history/").text
    assert "Answered “Size”: 10." in history and f">{SKIN}</q>" in history


def test_evidence_can_be_any_sentence_and_is_counted_in_code_points(study, reader, report):
    other = make_report(study, "FINDINGS: 𝛼 cyst.\n\nRECOMMENDATION: See again. Return in 6 months.")
    window = Window(reader, other)
    assert window.point("Size", span_of(other, "months"))["evidence"] == {"Size": [[46, 65]]}
    assert window.point("Size", [46, 65], pointed=False)["evidence"] == {}


def test_evidence_outlasts_a_mending_but_not_another_text(study, lead, reader, report):
    window = Window(reader, report)
    evidence = window.point("Cyst", span_of(report, SKIN))["evidence"]
    window.submit(Cyst="yes")
    replace_splits(
        study=study, changes=[NewSplit(report, report.document.sentences[1:], [])], actor=lead, kind="x"
    )
    assert Window(reader, report).config["evidence"] == evidence
    later = report.other_texts.create(
        study=study, state="waiting", text="TECHNIQUE: Ultrasound.\n" + report.text
    )
    take_later_texts(actor=lead, ids=[later.pk])
    stored = reader.annotations.get()
    assert (stored.answer, stored.evidence) == ({"Cyst": "yes"}, {})


def test_evidence_is_given_through_the_api_exported_and_blinded(lead, reader, colleague, report):
    address, evidence = f"{API}reports/{report.pk}/answers/questions/", {"Cyst": [[10, 20]]}

    def put(evidence):
        body = {"answers": {"Cyst": "yes"}, "evidence": evidence}
        return client_of(reader).put(address, body, content_type="application/json")

    assert [put(bad).status_code for bad in ({"Cyst": [[10, 999]]}, {"Size": [[10, 20]]})] == [400, 400]
    assert put(evidence).json()["evidence"] == evidence
    assert client_of(colleague).get(API + "annotations/").json()["results"] == []
    exported = b"".join(client_of(lead).get("/s/breast/export/file/", {"file": "jsonl"}))
    assert json.loads(exported)["annotations"][0]["evidence"] == evidence
    assert b"[[10, 20]]" in b"".join(client_of(lead).get("/s/breast/export/file/", {"file": "questions.csv"}))
