"""In a study with a form, pages open on questions and speak of answers."""

from annotator.actions.annotations import open_annotation
from annotator.features.importing.actions.storing import store_records
from annotator.formats.record import Answer, Record
from tests.annotator.tasks.questions.answering import set_form
from tests.factories import answer, client_of


def test_pages_open_on_the_task_that_the_lead_set_up(study, lead, reader, reports):
    client = client_of(lead)

    def opened():
        return [
            client.get("/s/breast/samples/new/").context["form"]["task"].value(),
            client.get("/s/breast/adjudicate/").context["task"],
            client.get("/s/breast/agreement/").context["scope"].task,
        ]

    assert opened() == ["links"] * 3
    set_form(study)
    open_annotation(member=reader, report=reports[0], task="links")
    assert opened() == ["questions"] * 3
    answer(reader, reports[0], links=[])
    assert opened() == ["questions", "questions", "links"]


def test_imported_answers_are_not_called_codes(study, lead):
    set_form(study)
    given = [
        Answer("imported", "answers", {"Cyst": "yes"}),
        Answer("gpt", "answers", {"Cyst": "no"}, "model"),
    ]
    store_records(study=study, records=[Record(where="a", text="A cyst.", annotations=given)])
    client = client_of(lead)
    history = client.get(f"/s/breast/reports/{study.reports.get().pk}/history/").text
    assert "Imported with the report" in history
    page = client.get("/s/breast/agreement/?task=questions").text
    assert "including 1 model and imported answers" in page
    assert "imported code" not in page.lower()
