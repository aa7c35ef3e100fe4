"""Writing a form in the pages and through the API, alone and beside another lead."""

import io
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.core.management.base import CommandError

from annotator.features.terms.actions import add_term
from annotator.models import Study
from annotator.presentation.events import in_words
from annotator.tasks.questions.form import actions
from annotator.tasks.questions.form.queries import form_of
from classifier.errors import InputError
from classifier.lexicon.additions import Addition
from classifier.questions import Form, Question
from tests.annotator.api.conftest import Caller
from tests.factories import answer, client_of, make_sample

LIST, EDITOR = "/s/breast/form/", "/s/breast/form/question/"
CYST, GRADE = Question("Cyst", "yes_no"), Question("Grade", "ordinal", ("1", "2"))
NO_FORM = "This study has no questions yet"


@pytest.fixture
def client(lead):
    return client_of(lead)


@pytest.fixture
def form(study):
    actions.store_form(study=study, form=Form((CYST, GRADE)))


def stored(study):
    study.refresh_from_db()
    return list(form_of(study))


def opened(client, name):
    """What the editor of a question would send unchanged."""
    page = client.get(EDITOR, {"name": name})
    return resent(page)


def resent(page):
    fields = page.context["fields"]
    return {"seen": page.context["sealed"], **{field.name: field.value() or "" for field in fields}}


def history(study):
    events = study.events.filter(kind__regex="^(form|question)").order_by("pk")
    return [" ".join(in_words(event.kind, event.detail)).strip() for event in events]


def test_a_lead_writes_a_form_and_history_says_what_changed(study, client):
    client.post(EDITOR, {"name": " Side ", "kind": "one", "options": "left\r\nright\r\n", "unit": "hidden"})
    client.post(EDITOR, {"name": "Size", "kind": "number", "unit": "mm", "options": "hidden"})
    assert stored(study) == [
        Question("Side", "one", ("left", "right")),
        Question("Size", "number", unit="mm"),
    ]
    client.post(EDITOR, opened(client, "Size") | {"name": "Large", "kind": "yes_no", "terms": "big"})
    for change in ({"before": "Side"}, {"retired": "yes"}, {"retired": "no"}, {"remove": "yes"}):
        client.post(f"{LIST}change/", {"name": "Large", **change})
    assert history(study) == [
        "Added to the form: Side.",
        "Added to the form: Size.",
        "Renamed the question “Size” to “Large”.",
        "Changed the kind of “Large”. Before: A number. Now: Yes or no.",
        "Changed the unit of “Large”. Before: mm. Now: none.",
        "Changed the terms of “Large”. added: big; removed: none",
        "Changed the order of the questions.",
        "Retired from the form: Large.",
        "Restored to the form: Large.",
        "Removed from the form: Large.",
    ]


def test_each_arrow_moves_its_question_by_one(study, client):
    actions.store_form(study=study, form=Form(tuple(Question(name, "yes_no") for name in "ABC")))
    moves = [(up, down) for _row, up, down in client.get(LIST).context["asked"]]
    assert moves == [(None, "C"), ("A", ""), ("B", None)]
    client.post(f"{LIST}change/", {"name": "B", "before": ""})
    assert [question.name for question in stored(study)] == ["A", "C", "B"]


def test_two_leads_at_once_lose_nothing(study, client, form):
    one, other, late = (opened(client, "Cyst") for _ in range(3))
    client.post(EDITOR, one | {"terms": "water bag"})
    client.post(EDITOR, other | {"prompt": "Simple ones"})
    assert stored(study)[0] == Question("Cyst", "yes_no", terms=("water bag",), prompt="Simple ones")

    page = client.post(EDITOR, late | {"prompt": "Any"})
    assert "while you were editing" in page.text and "Simple ones" in page.text
    client.post(EDITOR, resent(page))
    assert stored(study)[0] == Question("Cyst", "yes_no", terms=("water bag",), prompt="Any")

    actions.remove_question(study=study, name="Cyst")
    page = client.post(EDITOR, late | {"prompt": "Mine"})
    assert "renamed or removed" in page.text
    client.post(EDITOR, resent(page))
    assert stored(study) == [GRADE, Question("Cyst", "yes_no", prompt="Mine")]


def test_an_answered_question_is_retired_and_replaced(study, client, form, reader, reports):
    wanted = opened(client, "Grade") | {"options": "1\n2\n3"}
    answer(reader, reports[0], answers={"Grade": "2"})
    page = client.post(EDITOR, wanted)
    assert "has been answered" in page.text and 'name="replace"' in page.text
    assert "Give the new question another" in client.post(EDITOR, wanted | {"replace": "yes"}).text
    client.post(EDITOR, wanted | {"replace": "yes", "name": "Stage"})
    assert [(each.name, each.options, each.retired) for each in stored(study)[1:]] == [
        ("Grade", ("1", "2"), True),
        ("Stage", ("1", "2", "3"), False),
    ]
    assert client.post(f"{LIST}change/", {"name": "Grade", "remove": "yes"}).status_code == 400
    assert reports[0].references.get().answer == {"Grade": "2"}


def test_names_and_terms_are_understood_by_the_studys_own_lexicon(study, client, lead):
    def understood():
        page = client.post(f"{LIST}understood/", {"name": "Enlarged heart", "terms": "Pleuraerguss\nwibble"})
        return re.findall("<dd[^>]*>(.*?)</dd>", page.text)

    assert understood() == ["cardiomegaly", "pleural effusion", "Its own words"]
    add_term(study=study, actor=lead, addition=Addition("wibble", "en", "pneumothorax"))
    assert understood()[2] == "pneumothorax"


def test_a_file_is_previewed_and_never_overwrites_a_change_made_since(study, client, form):
    def preview():
        file = SimpleUploadedFile("form.csv", b"name,kind\nMass,presence\nCyst,yes_no\n")
        return client.post(f"{LIST}preview/", {"file": file})

    page = preview()
    assert "they go: Grade" in page.text and stored(study) == [CYST, GRADE]
    actions.add_question(study=study, question=Question("Theirs", "yes_no"))
    refused = client.post(f"{LIST}import/", {"previewed": page.context["sealed"]}, follow=True)
    assert "changed the form meanwhile" in refused.text
    client.post(f"{LIST}import/", {"previewed": preview().context["sealed"]})
    assert stored(study) == [Question("Mass", "presence"), CYST]
    assert "has this form already" in preview().text


def test_a_new_study_starts_with_the_ready_forms_that_were_ticked(client):
    client.post("/new/", {"name": "Mammo", "language": "it", "ready_forms": ["birads", "follow_up"]})
    study = Study.objects.get(slug="mammo")
    assert {"BI-RADS category", "Follow-up recommended"} <= {question.name for question in form_of(study)}
    assert "questions" in study.open_tasks
    assert actions.add_ready_form(study=study, name="birads") == 0


def test_the_task_opens_with_its_first_question_and_closes_with_its_last(study, reader, reports):
    assert study.open_tasks == ["links", "codes"]
    actions.add_question(study=study, question=CYST)
    assert client_of(reader).get("/").url == "/s/breast/answer/"
    assert reader.assignments.filter(task="questions").count() == len(reports)
    actions.remove_question(study=study, name="Cyst")
    assert study.open_tasks == ["links", "codes"] and not reader.assignments.filter(task="questions")

    actions.add_question(study=study, question=CYST)
    make_sample(study, reports[:1], [reader], task="questions")
    actions.add_question(study=study, question=GRADE)
    assert study.open_tasks == ["links", "codes"]
    with pytest.raises(InputError, match="no question to answer"):
        actions.store_form(study=study, form=Form())


def test_without_a_form_every_way_to_the_task_says_so(study, client, lead, reports):
    paths = f"answer/ answer/{reports[0].pk}/ agreement/?task=questions adjudicate/?task=questions"
    for path in paths.split():
        assert NO_FORM in client.get(f"/s/breast/{path}").text, path
    assert NO_FORM in client.post("/s/breast/models/questions/import/").text
    api = Caller(lead)
    for reply in (
        api.get("agreement/", task="questions"),
        api.post("jobs/", {"start": "train", "task": "questions"}),
        api.put(f"reports/{reports[0].pk}/answers/questions/", {"answers": {}}),
    ):
        assert reply.status_code == 400 and NO_FORM in reply.json()["detail"]
    assert api.rows("suggestions/", page_size=1)[0]["questions"] is None
    for command in ("train", "suggest", "evaluate", "agreement"):
        with pytest.raises(CommandError, match=NO_FORM):
            call_command(command, "breast", "--task", "questions", stdout=io.StringIO())


def test_the_api_sets_the_form_and_takes_answers(study, lead, reader, reports):
    api, questions = Caller(lead), [{"name": "Cyst", "kind": "yes_no", "hint": "Any"}]
    stale = api.get("form/").json()["revision"]
    shown = api.put("form/", {"questions": questions, "revision": stale}).json()
    assert stored(study) == [Question("Cyst", "yes_no", prompt="Any")]
    assert api.put("form/", shown).json() == shown == Caller(reader).get("form/").json()
    assert api.put("form/", {"questions": [], "revision": stale}).status_code == 409

    route = f"reports/{reports[0].pk}/answers/questions/"
    assert "is no answer" in api.put(route, {"answers": {"Cyst": "maybe"}}).json()["detail"]
    assert api.put(route, {"answers": {"Cyst": "no"}}).json()["answers"] == {"Cyst": "no"}
    assert api.rows("references/", task="questions")[0]["answers"] == {"Cyst": "no"}
    assert "has been answered" in api.put("form/", {"questions": []}).json()["detail"]


def test_the_api_suggests_answers_with_their_evidence_but_not_in_a_blind_sample(
    study, lead, reader, form, reports
):
    api, report = Caller(lead), reports[0]
    stored_one = api.get(f"reports/{report.pk}/suggestions/").json()["questions"]
    assert stored_one == api.post("suggest/", {"text": report.text}).json()["questions"]
    assert stored_one["answers"] == {"Cyst": "yes"}
    assert all("cyst" in report.text[start:end] for start, end in stored_one["evidence"]["Cyst"])
    make_sample(study, [report], [reader], task="questions", blind=True)
    for reply in (api.get(f"reports/{report.pk}/suggestions/"), api.post("suggest/", {"text": report.text})):
        assert (reply.json()["questions"], reply.json()["withheld"]) == (None, ["questions"])
