"""Hidden words reach those who answer by no route."""

import io

import pytest

from annotator.features.moving.actions.opening import open_study
from annotator.features.moving.queries.writing import study_file_chunks
from annotator.features.terms.actions import add_term
from annotator.queries.hiding import hidden_in
from annotator.tasks.questions.hiding.actions import set_hidden
from classifier.lexicon.additions import Addition
from tests.annotator.routes import ALLOWED, all_routes, url_of
from tests.annotator.tasks.questions.answering import Window, set_form, span_of, suggest
from tests.factories import answer, client_of, make_member, make_report

TEXT = (
    "FINDINGS: The breasts are extremely dense. There is a mass on the left.\n\n"
    "IMPRESSION: Quokka tumour on the left. Left mass, BI-RADS 5: highly suggestive of malignancy."
)
API = "/api/v1/studies/breast/"


@pytest.fixture
def report(study):
    set_form(study)
    return make_report(study, TEXT, metadata={"original": "BI-RADS 5"})


def hide(study, sections=(), categories=()):
    set_hidden(study=study, sections=sections, categories=categories)


def everything_shown_to(member, report):
    """By address, each page and resource that the member's role may fetch."""
    client, shown = client_of(member), {}
    for name, arguments in all_routes().items():
        is_of_the_study = "study" in arguments and set(arguments) <= {"study", "report_id", "task"}
        if is_of_the_study and member.role in ALLOWED.get((name, "GET"), ()) and "download" not in name:
            for task in ("links", "questions") if "task" in arguments or "agreement" in name else ("",):
                url = url_of(name, arguments, {"study": "breast", "report_id": report.pk, "task": task})
                url += f"?task={task}" if task else ""
                reply = client.get(url, follow=True)
                assert reply.status_code < 500
                shown[url] = b"".join(reply).decode(errors="replace")
    return shown


@pytest.mark.parametrize(
    ("role", "hidden", "words"),
    [
        (
            "annotator",
            {"categories": ["assessment", "density"]},
            ["BI-RADS 5", "suggestive", "extremely dense"],
        ),
        ("adjudicator", {"sections": ["conclusion"]}, ["Quokka", "BI-RADS 5"]),
    ],
)
def test_no_route_gives_the_hidden_words(study, lead, colleague, report, role, hidden, words):
    member = make_member(study, "asking", role)
    report.other_texts.create(study=study, state="earlier", revision=1, text=TEXT + " Draft.")
    for each, grade, links in ((member, "4A", [(1, 2)]), (colleague, "5", [(0, 3)])):
        answer(each, report, links=links)
        window = Window(each, report)
        window.point("BI-RADS", span_of(report, "tumour on the left. Left mass"))
        window.submit(**{"BI-RADS": grade})
    hide(study, **hidden)
    shown = everything_shown_to(member, report)
    assert [(url, word) for url, page in shown.items() for word in words if word in page] == []
    assert sum("There is a mass on the left." in page for page in shown.values()) >= 5

    reading = client_of(lead).get(f"/s/breast/reports/{report.pk}/").text
    assert all(word in reading for word in words)
    assert not any(word in Window(lead, report, "adjudicate/questions").page.text for word in words)


def test_search_is_no_way_round(study, reader, report):
    hide(study, categories=["assessment"])
    client = client_of(reader)
    for address in ("/s/breast/reports/", API + "reports/", API + "suggestions/"):
        assert [client.get(address, {"q": words}).status_code for words in ("rads 5", "rads 2")] == [400, 400]
    report.label = "0a1b2c3d"
    report.save()
    assert client.get("/s/breast/reports/", {"q": report.label}).context["page"].rows == [report]


def test_suggestions_from_the_whole_text_are_taken_away(study, reader, colleague, report):
    suggest(study, report, {"BI-RADS": "5"})
    assert Window(reader, report).set("Cyst", "no")["answers"] == {"BI-RADS": "5", "Cyst": "no"}
    hide(study, categories=["assessment"])
    assert Window(reader, report).config["answers"] == {"Cyst": "no"}
    assert Window(colleague, report).config["answers"].get("BI-RADS") != "5"
    found = client_of(colleague).get(f"{API}reports/{report.pk}/suggestions/").json()
    assert (found["questions"], found["withheld"]) == (None, ["questions"])


def test_a_hidden_section_closes_the_other_tasks_until_it_is_shown_again(study, lead, reader, report):
    client, linking = client_of(reader), f"/s/breast/link/{report.pk}/"
    client_of(lead).post("/s/breast/form/hiding/", {"sections": "conclusion"})
    assert "<mark>Quokka" in client_of(lead).get("/s/breast/form/hiding/").text
    assert client.get(linking).status_code == 403
    assert client.get("/").url == "/s/breast/answer/"
    client_of(lead).post("/s/breast/form/hiding/", {})
    assert "Quokka" in client.get(linking).text


def test_a_studys_own_term_for_a_density_is_hidden(study, lead, reader, report):
    other = make_report(study, "FINDINGS: Snowstorm look. There is a cyst.")
    hide(study, categories=["density"])
    assert "Snowstorm" in Window(reader, other).page.text
    add_term(study=study, actor=lead, addition=Addition("snowstorm look", "en", "extremely_dense"))
    assert "Snowstorm" not in Window(reader, other).page.text


def test_what_is_hidden_and_readers_evidence_move_with_the_study_file(study, reader, report):
    hide(study, ["conclusion"], ["density"])
    evidence = Window(reader, report).point("Cyst", span_of(report, "a mass"))["evidence"]
    file = io.BytesIO(b"".join(study_file_chunks(study, None)))
    moved = open_study(file=file, slug="moved")
    assert hidden_in(moved) == ("questions", ["conclusion"], ["density"])
    assert moved.annotations.get().evidence == evidence != {}
