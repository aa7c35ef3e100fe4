"""Labelling an archive and estimating trends, for questions."""

import csv
import io
import json
from collections import Counter

import numpy as np
import pytest
from django.core.management import call_command

from annotator.actions.annotations import open_annotation
from annotator.actions.studies import create_study
from annotator.features.archive import queries as archive
from annotator.jobs.worker import work_off
from annotator.models.archive import Audit
from classifier.questions import Form, Question, QuestionModel
from classifier.questions.model import Answer
from classifier.questions.quantification import estimator_for
from tests.annotator.features.moving.busy_study import moved
from tests.annotator.tasks.questions.answering import BIRADS, set_form
from tests.annotator.tasks.questions.archives import FORM, fill
from tests.factories import answer, client_of, make_report, make_sample

ARCHIVE, TRENDS, TASK = "/s/breast/archive/", "/s/breast/trends/", "?task=questions"


def post(client, address, **form):
    assert client.post(address + TASK, form).status_code == 302
    work_off()


def rows_of(client, address):
    return list(
        csv.DictReader(io.StringIO(b"".join(client.get(address).streaming_content).decode("utf-8-sig")))
    )


def agreed(client):
    """The page's figures and the download by report, once they are seen to agree."""
    page, rows = client.get(ARCHIVE + TASK).context, rows_of(client, f"{ARCHIVE}codes/{TASK}")
    assert dict(page["statuses"]) == Counter(row["status"] for row in rows)
    return page, {row["id"]: row for row in rows}


def quantify(*arguments, study="breast"):
    printed, warned = io.StringIO(), io.StringIO()
    call_command(
        "quantify", study, "--task", "questions", "--json", *arguments, stdout=printed, stderr=warned
    )
    result = json.loads(printed.getvalue())
    rows = {(row["question"], row["answer"], row["period"]): row for row in result["estimates"]}
    return result, rows, warned.getvalue()


def test_an_archive_is_answered_reviewed_and_audited(study, lead, reader, colleague):
    study.retrain = False
    study.save()
    clear, vague = fill(study, reader)
    client = client_of(lead)
    post(client, f"{ARCHIVE}start/")
    page, rows = agreed(client)
    assert (page["standing"], page["awaiting"], study.references.count()) == (0, 15, 24)
    assert [(each["name"], each["tested"]) for each in page["choices"][-1]["parts"]] == [
        ("Cyst", 24), ("Side", 24), ("Cyst size", 12),
    ]  # fmt: skip
    assert archive.coding_of(study, "codes") is None

    least = min(float(rows[report.identifier]["confidence"]) for report in clear)
    threshold = max(each["threshold"] for each in page["choices"] if each["threshold"] <= least)
    unsure = {each for each in vague if float(rows[each.identifier]["confidence"]) < threshold}
    post(client, f"{ARCHIVE}threshold/", threshold=threshold, readers=colleague.pk)
    review = archive.coding_of(study, "questions").review
    assert {each.report for each in review.assignments.filter(task="questions")} == unsure != set()
    reviewed = unsure.pop()
    answer(colleague, reviewed, answers={"Cyst": "yes"})
    page, rows = agreed(client)
    assert [rows[reviewed.identifier][name] for name in ("status", "Cyst", "Side", "Cyst (machine)")] == [
        "answered by a reader", "yes", "", "",
    ]  # fmt: skip
    for report, given in clear.items():
        row = rows[report.identifier]
        assert (row["status"], row["Cyst"], row["Side"]) == (
            "machine answers, unreviewed",
            given["Cyst"],
            given["Side"],
        )

    post(client, f"{ARCHIVE}audit/", size=4, readers=reader.pk)
    audit = Audit.objects.get()
    drawn = [entry.report for entry in audit.sample.entries.all()]
    assert open_annotation(member=reader, report=drawn[0], task="questions").suggested is None
    for report in drawn:
        given = dict(audit.suggestions[str(report.pk)]["answers"])
        if report == drawn[0]:
            del given["Side"]
        answer(reader, report, answers=given)
    page, rows = agreed(client)
    assert "right" not in page["audits"][0]
    assert {rows[each.identifier][name] for each in drawn for name in ("Cyst", "Cyst (machine)")} == {""}
    post(client, f"{ARCHIVE}audit/close/", audit=audit.pk)
    result = agreed(client)[0]["audits"][0]
    assert [result["right"]["value"], *(each["right"]["value"] for each in result["parts"][:2])] == [
        0.75,
        1,
        0.75,
    ]
    assert client.get(f"{ARCHIVE}?task=codes").context["audits"] == []
    assert study.annotations.filter(state="submitted").count() == 24 + 1 + 4

    copy = moved(study)
    assert archive.coding_of(copy, "questions").forecast == archive.coding_of(study, "questions").forecast
    assert archive.audit_result(archive.audits_of(copy, "questions").get()) == archive.audit_result(
        Audit.objects.get(pk=audit.pk)
    )

    set_form(study, *FORM, Question("Mass", "yes_no"))
    assert (agreed(client)[0]["standing"], archive.coding_of(study, "questions").threshold) == (0, None)


def test_trends_count_references_and_estimate_the_rest(study, lead, reader, colleague):
    clear, vague = fill(study, reader, train=False)
    result, rows, warned = quantify("--by", "year")
    assert {each["rests_on"] for each in result["questions"]} == {"corrected"}
    assert [rows["Cyst", "yes", "2023"][name] for name in ("low", "share", "high")] == [0.5] * 3
    later = rows["Cyst", "yes", "2024"]
    assert later["low"] <= 0.75 <= later["high"] and later["share"] == pytest.approx(0.75, abs=0.06)
    assert later["share"] + rows["Cyst", "no", "2024"]["share"] == pytest.approx(1)
    sizes = [given["Cyst size"] for given in clear.values() if "Cyst size" in given]
    assert rows["Cyst size", None, "2024"]["mean"] == pytest.approx(np.mean(sizes))
    assert "3 reports have no date" in warned

    make_sample(study, vague[:1], [colleague], task="questions", blind=True)
    client = client_of(lead)
    post(client, f"{TRENDS}estimate/")
    address = f"{TASK}&question=Side&by=year"
    shown = client.get(TRENDS + address).context["shown"]
    assert (shown.overall.group.known, shown.overall.group.estimated, shown.ungrouped) == (24, 14, 2)
    on_page = [row.shares[at] for at in (0, 1) for row in shown.grouped]
    in_file = rows_of(client, f"{TRENDS}shares.csv{address}")
    assert [tuple(float(row[name]) for name in ("share", "low", "high")) for row in in_file] == on_page
    assert on_page[0].share == pytest.approx(1 / 3)
    for name in ("", "figure.svg", "shares.xlsx"):
        for by in ("month", "all"):
            assert client.get(f"{TRENDS}{name}{TASK}&question=Cyst+size&by={by}&all").status_code == 200
    assert client.get(f"{TRENDS}shares.csv").status_code == 404


def test_trends_say_when_they_rest_on_the_starter_which_has_the_studys_terms(study, lead):
    client = client_of(lead)
    assert "task=questions" not in client.get(TRENDS).text + client.get(ARCHIVE).text
    study.settings["terms"] = [{"term": "blob", "language": "en", "concept": "cyst"}]
    study.save()
    set_form(study, *FORM)
    make_report(study, "FINDINGS: Skin is normal. There is a blob.")
    _result, rows, warned = quantify("--method", "paper")
    assert rows["Cyst", "yes", None]["share"] == 1 and "untrained starter" in warned
    post(client, f"{TRENDS}estimate/")
    assert "rests on the untrained starter" in client.get(TRENDS).text
    assert b"untrained estimate" in client.get(f"{TRENDS}figure.svg{TASK}").content
    assert "No report has an answer" in client.get(f"{TRENDS}{TASK}&question=Side").text
    assert client.post(f"{ARCHIVE}start/{TASK}").status_code == 400


def test_another_studys_model_corrects_the_questions_that_it_knows(study, reader):
    fill(study, reader)
    other = create_study(slug="other", name="Other")
    sides = Question("Sides", "several", ("right", "left"))
    set_form(other, FORM[0], Question("Mass", "presence"), sides, BIRADS)
    for text in (
        "A cyst in the left and right breast. No mass. BI-RADS 2.",
        "A mass in the left breast. BI-RADS 5.",
    ):
        make_report(other, text)
    result, rows, _warned = quantify("--model-from", "breast", study="other")
    assert [each["rests_on"] for each in result["questions"]] == ["corrected", *["starter"] * 3]
    halves = [("Cyst", "yes"), ("Mass", "present"), ("Mass", "absent"), ("Sides", "right"), ("BI-RADS", "5")]
    assert [rows[(*each, None)]["share"] for each in halves] == pytest.approx([0.5] * 5, abs=0.2)
    said = QuestionModel(Form((sides,))).suggest([report.document for report in other.reports.all()])
    chance = np.mean([each.by_question["Sides"].probabilities["left"] for each in said])
    assert rows["Sides", "left", None]["share"] == pytest.approx(chance)


def test_a_mean_is_moved_by_the_models_mean_error():
    record = [(Answer(10, 1, [], {}), 11 + number % 3) for number in range(12)]
    estimator = estimator_for(FORM[2], 5, record)
    estimator.add_reference(0, 20)
    for row in (1, 2, 3):
        estimator.add_suggestion(row, Answer(4, 1, [], {}))
    found = estimator.estimate(np.arange(5))
    assert (found.known, found.estimated, found.shares["paper"].share[0]) == (1, 3, 8)
    # Three quarters of t(11) = 2.201 times the errors' 0.853 times the root of 1/12 + 1/3.
    assert np.ravel(found.shares["default"]) == pytest.approx([9.5, 8.591, 10.409], abs=1e-3)
