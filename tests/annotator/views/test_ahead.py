"""A report that is fetched ahead counts as opened when it has been shown, and not before."""

import json
import re

import pytest
from django.apps import apps
from django.contrib.sessions.models import Session
from django.utils.html import strip_tags

from annotator.actions import annotations, queues, samples
from annotator.actions.ahead import Ticket
from annotator.actions.erasing import erase_report
from annotator.actions.mending import NewSplit, replace_splits
from annotator.events import SPLIT_FLAGGED
from annotator.middleware import LAST_ACTIVE
from annotator.models import Access, Sample, Suggestion
from annotator.tasks.base import TASKS
from annotator.tasks.codes.scheme.actions import replace_scheme
from annotator.tasks.questions.hiding.actions import set_hidden
from classifier.codes import Scheme
from tests.annotator.tasks.questions.answering import CYST, NODES, set_form
from tests.factories import answer, client_of, make_sample

SUGGESTED = {
    "links": {"links": [[0, 3]]},
    "codes": {"code": "00.31", "confidence": 0.6, "ranked": {"anatomy": [["00", 0.8]], "pathology": []}},
    "questions": {
        "answers": {"Cyst": "yes"},
        "confidence": {"Cyst": 0.8},
        "evidence": {},
        "probabilities": {},
    },
}
ONE_TREE = Scheme.from_rows([{"code": "A", "title": "Cyst"}])
every_task = pytest.mark.parametrize("task", SUGGESTED)


def config_of(page):
    return json.loads(re.search(r'<script id="config"[^>]*>(.*?)</script>', page)[1])


def progress_in(queue):
    return re.search(r"\d+ of \d+ done(, \d+ skipped)?", strip_tags(queue))[0]


class Window:
    """A page that has fetched the next report, as its script uses it."""

    def __init__(self, member, task, report):
        self.client = client_of(member)
        self.config = config_of(self.client.get(f"/s/breast/{TASKS[task].route}/{report.pk}/").text)

    def fetch(self, query="", **headers):
        response = self.client.get(self.config["ahead"] + query, headers=headers)
        self.copy = response.json() if response.status_code == 200 else None
        return response

    def post(self, url, **change):
        return self.client.post(url, change, "application/json", headers={"Accept": "application/json"})

    def send(self, kind, **change):
        return self.post(self.config["save"], kind=kind, revision=self.config["revision"], **change)

    def show(self):
        self.config = config_of(self.copy["page"])
        return self.post(self.copy["open"], kind="open", ticket=self.copy["ticket"]).json()


@pytest.fixture
def window(study, reader, reports):
    def window(task="links", fetched=True):
        if task == "questions":
            set_form(study, CYST, NODES)
        version = study.versions.get(task=task)
        for report in reports:
            Suggestion.objects.get_or_create(version=version, report=report, data=SUGGESTED[task])
        queues.top_up(member=reader, task=task)
        made = Window(reader, task, reports[0])
        if fetched:
            made.fetch()
        return made

    return window


def everything_stored():
    models = [Session, *apps.get_app_config("annotator").get_models()]
    return {model.__name__: list(model.objects.order_by("pk").values()) for model in models}


def logged(report):
    return [row.action for row in Access.objects.order_by("pk") if report.identifier in row.reports]


@every_task
def test_fetching_stores_only_that_the_report_was_sent(window, reader, reports, task):
    page = window(task, fetched=False)
    session = page.client.session
    session[LAST_ACTIVE] = 0
    session.save()
    before = everything_stored()
    response = page.fetch()
    assert [name for name, rows in everything_stored().items() if rows != before[name]] == ["Access"]
    assert logged(reports[1]) == ["sent ahead"]
    assert "2 mm cyst" in page.copy["page"]
    assert response["Cache-Control"] == "no-store"
    ticket = repr(Ticket.read(reader, page.copy["ticket"]))
    assert "breast" not in ticket and reports[1].identifier not in ticket


@every_task
def test_showing_stores_what_loading_would_have_with_the_suggestions_that_were_sent(
    window, reader, colleague, reports, task
):
    page = window(task)
    queues.top_up(member=colleague, task=task)
    loaded = Window(colleague, task, reports[1])
    Suggestion.objects.update(data={})
    reply = page.show()
    assert "instead" not in reply and page.show() == reply
    own, theirs = (each.annotations.filter(report=reports[1]).values().get() for each in (reader, colleague))
    differing = {name for name in own if own[name] != theirs[name]}
    assert differing <= {"id", "annotator_id", "updated_at", "finished_at"}
    assert (own["assisted"], own["suggested"], own["seconds"]) == (True, SUGGESTED[task], 0)
    assert {key for key in page.config if page.config[key] != loaded.config[key]} == {"save", "reader"}
    assert reply["save"] == f"/s/breast/answers/{own['id']}/"
    assert list(
        Access.objects.filter(username=reader.name).order_by("pk").values_list("action", "reports")
    ) == [
        ("opened", ["r1"]),
        ("sent ahead", ["r2"]),
        ("opened", ["r2"]),
    ]


def test_changes_are_taken_only_after_the_opening(window, reader, reports):
    page = window()
    change = {"kind": "link", "finding": 1, "conclusion": 3, "linked": True, "revision": 1}
    address = config_of(page.copy["page"])["save"]
    assert page.post(address, **change).status_code == 400
    page.show()
    assert page.post(address, **change).json()["links"] == [[0, 3], [1, 3]]


def test_the_queue_is_shown_as_it_will_stand(window, reports):
    page = window()
    counts = {kind: progress_in(queue) for kind, queue in page.copy["queues"].items()}
    assert counts == {"submit": "1 of 4 done", "skip": "0 of 4 done, 1 skipped"}
    skip, foreseen = page.config["save"], page.copy["queues"]["skip"]
    first, page.config = page.copy, config_of(page.copy["page"])
    for arrives in (lambda: None, lambda: page.post(skip, kind="skip", reason="Later")):
        arrives()
        page.fetch(f"&skip={reports[0].pk}")
        assert progress_in(page.copy["queues"]["submit"]) == "1 of 4 done, 1 skipped"
    page.copy = first
    assert page.show()["queue"] == foreseen


def test_nothing_is_sent_at_the_end_of_a_queue_or_to_other_scripts_or_another_login(window, reader, reports):
    page = window(fetched=False)
    assert page.fetch("0").status_code == 204
    assert page.fetch(**{"X-Reader": "0"}).status_code == 401
    for report in reports[2:]:
        answer(reader, report, links=[])
    assert page.fetch(f"&submit={reports[1].pk}").status_code == 204
    answer(reader, reports[1], links=[])
    assert page.fetch().status_code == 204
    assert logged(reports[1]) == []


def test_practice_goes_on_to_its_feedback(study, reader, reports):
    make_sample(study, reports, [reader], purpose=Sample.Purpose.PRACTICE)
    assert Window(reader, "links", reports[0]).config["ahead"] is None


def test_a_blind_sample_and_hidden_words_stay_out_of_the_copy(window, study, reader, reports):
    window("questions")
    set_hidden(study=study, sections=["conclusion"], categories=[])
    make_sample(study, reports[2:], [reader], "questions", blind=True)
    first = reader.assignments.filter(task="questions").earliest("position").report
    page = Window(reader, "questions", first)
    page.fetch()
    assert "skin is normal" in page.copy["page"] and "adenopathy" not in page.copy["page"]
    assert "instead" not in page.show()
    assert not reader.annotations.get(report=page.config["report"]).assisted
    assert page.config["answers"] == page.config["suggested"]["answers"] == {}


@every_task
def test_suggestions_shown_as_a_sample_turns_blind_count_as_seen_and_are_taken_away(
    window, study, reader, reports, task
):
    page = window(task)
    make_sample(study, reports[1:], [reader], task, blind=True)
    reply = page.show()
    assert reply["instead"] == page.copy["url"] and reply["notice"]
    own = reader.annotations.get(report=reports[1])
    assert (own.assisted, own.suggested, own.answer) == (True, None, TASKS[task].blank)


def mend(study, reader, report):
    split = NewSplit(report, report.document.sentences[1:], [])
    replace_splits(study=study, changes=[split], actor=None, kind=SPLIT_FLAGGED)


def finish_elsewhere(study, reader, report):
    annotations.skip(annotation=answer(reader, report, links=[]), reason="Later")


@pytest.mark.parametrize(
    ("task", "change"),
    [
        ("links", mend),
        ("links", finish_elsewhere),
        ("codes", lambda study, *_: replace_scheme(study=study, scheme=ONE_TREE)),
        ("questions", lambda study, *_: set_form(study, NODES)),
        ("questions", lambda study, *_: set_hidden(study=study, sections=["conclusion"], categories=[])),
    ],
)
def test_a_copy_that_is_out_of_date_gives_way_to_the_true_page(window, study, reader, reports, task, change):
    page = window(task)
    change(study, reader, reports[1])
    reply = page.show()
    assert reply["instead"] == page.copy["url"] and reply["notice"]
    assert logged(reports[1]) == ["sent ahead", "opened"]
    own = reader.annotations.get(report=reports[1])
    assert own.assisted and own.revision == reports[1].revision
    assert page.client.get(reply["instead"]).status_code == 200


def test_a_code_that_adds_a_branch_outdates_nothing_and_is_among_the_recent(window, study):
    page, revision = window("codes"), study.scheme_revision
    page.send("submit", code="05.98765", seen="00.31")
    study.refresh_from_db()
    assert study.scheme_revision != revision
    assert "05.98765" in page.show()["parts"]["recent"]


def test_an_erased_report_is_logged_as_opened_and_its_reader_told(window, lead, reports):
    page = window()
    erase_report(report=reports[1], actor=lead)
    instead = page.show()["instead"]
    assert logged(reports[1]) == ["sent ahead", "erased", "opened"]
    assert page.send("note", note="Which cyst?").status_code == 404
    assert "has been removed" in page.client.get(instead, follow=True).text


def test_work_on_a_report_that_was_given_to_a_colleague_is_kept(window, study, reader, colleague, reports):
    page = window()
    make_sample(study, reports[1:], [colleague])
    instead = page.show()["instead"]
    assert page.send("link", finding=1, conclusion=3, linked=True).json()["links"] == [[0, 3], [1, 3]]
    assert "taken off your list" in page.client.get(instead, follow=True).text
    assert not reader.assignments.filter(report=reports[1]).exists()


def test_a_warning_about_the_report_before_is_not_swallowed(window, study, reader, reports):
    sample = make_sample(study, reports[:1], [reader])
    make_sample(study, reports[1:], [reader], name="S2")
    page = window()
    samples.close_sample(sample=sample)
    page.send("submit", seen=[[0, 3]])
    copy = page.copy
    assert page.fetch().status_code == 204
    page.copy = copy
    assert "will not count" in page.client.get(page.show()["instead"]).text


def test_a_ticket_serves_only_its_reader(window, colleague, reports):
    page = window()
    page.client = client_of(colleague)
    for ticket in (page.copy["ticket"], "", None):
        assert page.post(page.copy["open"], ticket=ticket).status_code == 400
    assert logged(reports[1]) == ["sent ahead"] and not colleague.annotations.exists()
