"""The question model in a study: its commands, its evaluation page, and changes to the form under it."""

import io
import json
from dataclasses import replace

import openpyxl
import pytest
from django.core.management import CommandError, call_command

from annotator.actions.annotations import open_annotation
from annotator.actions.studies import create_study
from annotator.jobs.worker import work_off
from annotator.models import Suggestion
from annotator.queries.learning import version_in_use
from annotator.tasks.questions.hiding.actions import set_hidden
from classifier.questions import Question
from tests.annotator.tasks.questions.answering import set_form, suggest
from tests.factories import answer, client_of, make_report, make_sample

PAGE = "/s/breast/evaluation/questions/"
CYST = Question("Cyst", "yes_no")
MARKED = Question("Q1 & more", "yes_no")
SIDE = Question("Side", "one", ("left", "right"))


def run(command, *arguments, study="breast"):
    printed = io.StringIO()
    call_command(command, study, "--task", "questions", "--json", *arguments, stdout=printed)
    return json.loads(printed.getvalue())


def stored(report):
    return version_in_use(report.study, "questions").suggestions.get(report=report)


@pytest.fixture
def answered(study, reader):
    set_form(study, CYST, MARKED, SIDE)
    reports = []
    for number in range(20):
        text = f"A left cyst of {number} mm. " + ("A clip is seen." if number % 2 else "Skin is normal.")
        reports.append(make_report(study, text, metadata={"Fold": number % 4 // 2}))
        answer(reader, reports[-1], answers={"Cyst": "yes", MARKED.name: "yes" if number % 2 else "no"})
    return reports


def test_suggesting_needs_no_training_and_uses_the_studys_terms(study):
    set_form(study, CYST)
    report = make_report(study, "FINDINGS: Skin is normal. There is a blob.")
    assert run("suggest")["reports"] == 1
    assert stored(report).data["answers"] == {"Cyst": "no"}
    study.settings["terms"] = [{"term": "blob", "language": "en", "concept": "cyst"}]
    study.save()
    Suggestion.objects.all().delete()
    run("suggest")
    assert stored(report).data["evidence"] == {"Cyst": [[26, 42]]}
    assert stored(report).data["answers"] == {"Cyst": "yes"}


def test_a_trained_model_keeps_the_studys_terms_and_serves_another_study(study, answered):
    study.settings["terms"] = [{"term": "blob", "language": "en", "concept": "cyst"}]
    study.save()
    assert run("train")["reports"] == 20
    assert stored(answered[1]).basis == Suggestion.Basis.OUT_OF_FOLD
    other = create_study(slug="other", name="Other")
    set_form(other, Question("Mass", "yes_no"))
    with pytest.raises(CommandError, match="none of this study's questions"):
        run("suggest", "--model-from", "breast", study="other")
    set_form(other, MARKED, Question("Cyst", "presence"))
    report = make_report(other, "There is a possible blob. A clip is seen.")
    run("suggest", "--model-from", "breast", study="other")
    assert stored(report).data["answers"] == {MARKED.name: "yes", "Cyst": "uncertain"}


def test_after_a_change_of_the_form_nothing_illegal_or_retired_is_suggested(study, answered, colleague):
    run("train")
    fresh = make_report(study, "A right cyst. A clip is seen.")
    run("suggest")
    assert stored(answered[1]).data["answers"] == {"Cyst": "yes", MARKED.name: "yes", "Side": "left"}
    set_form(study, replace(CYST, retired=True), MARKED, Question("Side", "several", SIDE.options))
    run("suggest")
    assert stored(fresh).data["answers"] == {MARKED.name: "yes", "Side": ["right"]}
    assert stored(answered[1]).data["answers"] == {MARKED.name: "yes"}
    assert stored(answered[1]).basis == Suggestion.Basis.OUT_OF_FOLD
    work_off()
    assert stored(answered[1]).data["answers"] == {MARKED.name: "yes", "Side": ["left"]}


def test_a_suggestion_stored_under_an_earlier_form_puts_nothing_illegal_in_a_draft(study, reader):
    set_form(study, CYST, SIDE)
    report = make_report(study)
    suggest(study, report, {"Cyst": "yes", "Side": "both", "Gone": "no"})
    draft = open_annotation(member=reader, report=report, task="questions")
    assert draft.answer == draft.suggested["answers"] == {"Cyst": "yes"}


def test_the_command_evaluates_by_folds_or_a_column(study, answered, colleague):
    result = run("evaluate", "--fold-column", "fold")
    assert (result["folds"], result["reports"], result["f"]) == (2, 20, 1)
    assert result["untrained"]["recall"] == pytest.approx(20 / 30)
    assert result["questions"]["Side"]["reports"] == 0
    with pytest.raises(CommandError, match="There are: Fold"):
        run("evaluate", "--fold-column", "part")
    with pytest.raises(CommandError, match="no method"):
        run("evaluate", "--method", "paper")
    make_sample(study, answered[:4], [colleague], task="questions", blind=True)
    for report in answered[:4]:
        answer(colleague, report, answers={"Cyst": "yes"})
    result = run("evaluate", "--folds", "3")
    assert (result["folds"], result["reports"]) == (3, 16)
    assert result["notes"] == [
        "Reports left out until their blind sample is closed: 4.",
        "Reports answered with suggestions on screen, which flatters these scores: 16.",
    ]


def test_the_page_has_each_question_and_says_when_it_is_out_of_date(study, lead, answered):
    client = client_of(lead)
    assert "Not evaluated yet" in client.get(PAGE).text
    client.post(f"{PAGE}start/", {"protocol": "column:Fold"})
    work_off()
    page = client.get(PAGE)
    assert [row.get("name") for row in page.context["rows"]] == ["Cyst", MARKED.name, "Side", None]
    assert "?question=Q1%20%26%20more" in page.text
    assert "out of date" not in page.text
    choices = client.get(PAGE, {"question": MARKED.name}).context["choices"]
    assert [(each["reference"], each["recall"]) for each in choices] == [(10, 1), (10, 1)]
    assert client.get(PAGE, {"question": "Side"}).context["chart"] is None
    assert client.get(f"{PAGE}figure.svg", {"question": "Cyst"}).status_code == 200
    book = openpyxl.load_workbook(io.BytesIO(client.get(f"{PAGE}tables.xlsx").getvalue()))
    assert [cell.value for cell in book["Questions"][2]][:3] == ["Cyst", 20, 20]
    set_form(study, CYST, MARKED)
    assert "Changed since: form" in client.get(PAGE).text


def test_what_is_hidden_from_readers_is_hidden_from_the_evaluation(study, reader):
    set_form(study, CYST)
    for number in range(4):
        report = make_report(study, f"FINDINGS: Skin of {number} mm.\nIMPRESSION: A cyst.")
        answer(reader, report, answers={"Cyst": "yes"})
    assert run("evaluate")["untrained"]["recall"] == 1
    set_hidden(study=study, sections=["conclusion"], categories=[])
    assert run("evaluate")["untrained"]["recall"] == 0
