"""A mending that drops links: the lead is asked first, nothing is lost for good, and no reader is stranded."""

import json

import pytest
from django.urls import reverse

from annotator.actions import annotations, queues, samples
from annotator.features.headers.actions import set_headers
from annotator.jobs.run import run_now
from annotator.models import Assignment, State
from classifier.text import mending
from tests.annotator.actions.test_mending import cut_first_finding, pieces, set_section
from tests.factories import answer, client_of, make_report, make_sample


@pytest.fixture
def report(study):
    return make_report(study)


def post_mend(lead, report, word, kind, whole_section=True, **more):
    edited = mending.set_kind(pieces(report), report.text.index(word), kind, whole_section=whole_section)
    form = {"steps": json.dumps([edited]), "revision": report.revision, **more}
    reply = client_of(lead).post(reverse("splits-mend", args=["breast", report.pk]), form)
    report.refresh_from_db()
    return reply


@pytest.mark.parametrize("section", ["IMPRESSION", "FINDINGS"])
@pytest.mark.parametrize("links", [[], [(0, 3)]])
def test_emptying_answers_needs_the_leads_word(lead, reader, report, section, links):
    answer(reader, report, links=links)
    assert "Saving empties 1 answer " in post_mend(lead, report, section, "other").text
    assert report.revision == 1
    assert post_mend(lead, report, section, "other", accept_loss=1).status_code == 302
    assert report.why_unlinkable


def test_only_a_sentence_with_links_needs_it_and_again_if_more_answers_have_come(
    lead, reader, colleague, report
):
    answer(reader, report, links=[(0, 3), (0, 4), (2, 4)])
    assert post_mend(lead, report, "The skin", "other", whole_section=False).status_code == 302
    answer(colleague, report, links=[(0, 2)])
    page = post_mend(lead, report, "There is", "other", whole_section=False, accept_loss=1)
    assert "Saving drops 3 links from 2 answers" in page.text


def test_a_lead_who_reads_blind_learns_nothing_from_the_warning(study, lead, reader, report):
    make_sample(study, [report], [lead, reader], blind=True)
    answer(reader, report, links=[(0, 3)])
    for word in ("There is", "The skin"):
        page = post_mend(lead, report, word, "other", whole_section=False)
        assert "may drop links from 1 answer," in page.text


def test_links_come_back_after_other_mendings_and_a_late_note(lead, reader, report):
    own = answer(reader, report, links=[(0, 3), (2, 4)])
    assert set_section(report, lead, "IMPRESSION", "other") == 0
    annotations.set_note(annotation=own, note="Sent late")
    cut_first_finding(report, lead)
    assert set_section(report, lead, "IMPRESSION", "conclusion") == 1
    own.refresh_from_db()
    assert (own.answer, own.state, own.note) == ([[0, 4], [1, 4], [3, 5]], State.DRAFT, "Sent late")


def test_an_answer_given_since_is_not_replaced_by_the_earlier_one(lead, reader, report):
    answer(reader, report, links=[(0, 3)])
    cut_first_finding(report, lead)
    own = answer(reader, report, links=[(2, 5)])
    set_section(report, lead, "IMPRESSION", "other")
    set_section(report, lead, "IMPRESSION", "conclusion")
    own.refresh_from_db()
    assert (own.answer, own.state) == ([[2, 5]], State.SUBMITTED)


def test_a_closed_samples_reading_comes_back_with_its_report(study, lead, reader, report):
    sample = make_sample(study, [report], [reader])
    answer(reader, report, links=[(0, 3)])
    samples.close_sample(sample=sample)
    for kind in ("other", "conclusion"):
        set_section(report, lead, "IMPRESSION", kind)
    assert list(sample.assignments.values_list("annotator", "state")) == [(reader.pk, State.SUBMITTED)]


def test_a_reader_is_led_on_from_a_report_that_has_nothing_left_to_link(study, lead, reader, report):
    following, client = make_report(study), client_of(reader)
    own = answer(reader, report, links=[(0, 3)])
    set_section(report, lead, "IMPRESSION", "other")
    change = {"kind": "link", "finding": 1, "conclusion": 3, "linked": True, "revision": 1}
    reply = client.post(reverse("save", args=["breast", own.pk]), change, content_type="application/json")
    assert (reply.status_code, reply.json()["unlinkable"]) == (409, True)
    page = client.get(reverse("link-report", args=["breast", report.pk]))
    assert (page.status_code, "since it was changed" in page.text) == (200, True)
    assert client.get(page.context["onward"], follow=True).context["report"] == following
    page = client_of(lead).get(reverse("adjudicate-report", args=["breast", "links", report.pk]), follow=True)
    assert (page.status_code, "Nothing to link" in page.text) == (200, True)


def test_such_a_report_is_not_dealt_and_leaves_a_queue_that_has_it(study, lead, reader, colleague, report):
    sample = make_sample(study, [report], [reader])
    set_section(report, lead, "IMPRESSION", "other")
    samples.set_readers(sample=sample, readers=[reader, colleague])
    assert not Assignment.objects.exists()
    queues.append(annotator=reader, task="links", report_ids=[report.pk], sample=sample)
    assert client_of(reader).get(reverse("link", args=["breast"]), follow=True).status_code == 200
    assert not Assignment.objects.exists()


def test_new_headers_flag_a_report_rather_than_drop_its_links(study, lead, reader, report):
    own, unread = answer(reader, report, links=[(0, 3)]), make_report(study)
    set_headers(study=study, actor=lead, kinds={"Impression": "other"}, also_linkable=[])
    result = run_now(study=study, kind="headers.apply", title="Applying", arguments={"answered_too": True})
    for each in (own, unread):
        each.refresh_from_db()
    assert (result["changed"], result["flagged"], unread.conclusion_count) == (1, 1, 0)
    assert (own.answer, own.state) == ([[0, 3]], State.SUBMITTED)
    assert "would drop links" in report.split_flags.get().reason


def test_a_report_with_nothing_to_link_can_still_be_coded(lead, reader, report):
    set_section(report, lead, "IMPRESSION", "other")
    assert answer(reader, report, code="05.311").state == State.SUBMITTED
