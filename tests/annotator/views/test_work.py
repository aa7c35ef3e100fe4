import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.actions.annotations import open_annotation
from annotator.models import Access, Report
from annotator.presentation.report_text import blocks
from classifier.document import Sentence
from classifier.text import split_report
from tests.factories import answer, client_of, make_report, make_sample

HOSTILE = "FINDINGS: A <script>alert(1)</script> 🔹 cyst.\r\nIMPRESSION: <img src=x onerror=alert(1)> Cyst."


def config(response):
    return json.loads(re.search(r'<script id="config"[^>]*>(.*?)</script>', response.text)[1])


def send(client, page, **change):
    return client.post(
        page["save"], change, content_type="application/json", headers={"Accept": "application/json"}
    )


@pytest.mark.parametrize("task", ["link", "code"])
def test_report_text_stays_text(study, reader, task):
    make_report(study, HOSTILE)
    page = client_of(reader).get(f"/s/breast/{task}/", follow=True)
    assert "<script>alert" not in page.text and "<img src=x" not in page.text
    assert "🔹" in page.text and "&lt;" in page.text
    assert page["Cache-Control"] == "no-store"
    assert Access.objects.get().reports == ["r1"]


def test_submitting_leads_to_the_next_report_and_the_last_is_one_step_back(reader, reports):
    client = client_of(reader)
    page = config(client.get("/s/breast/link/", follow=True))
    reply = send(client, page, kind="submit", seen=page["links"], revision=1).json()
    assert reply["next"] == f"/s/breast/link/{reports[1].pk}/"
    assert (
        client.get(f"/s/breast/link/previous/?from={reports[1].pk}").url == f"/s/breast/link/{reports[0].pk}/"
    )


@pytest.mark.parametrize(
    "change",
    [{}, {"kind": ["link"]}, {"kind": "choose", "code": "05.311", "seen": ""}, {"kind": "link", "finding": "x"},
     {"kind": "submit", "seen": [[1]], "revision": 1}, {"kind": "skip", "reason": " "},
     {"kind": "activity", "seconds": "nan"}],
)  # fmt: skip
def test_a_bad_change_is_refused_with_the_stored_answer(reader, reports, change):
    client = client_of(reader)
    page = config(client.get("/s/breast/link/", follow=True))
    reply = send(client, page, **change)
    assert reply.status_code == 400
    assert reply.json()["refused"] and reply.json()["links"] == page["links"]


def test_nobody_saves_into_anothers_answer(lead, reader, reports):
    page = config(client_of(reader).get("/s/breast/link/", follow=True))
    assert send(client_of(lead), page, kind="skip", reason="No").status_code == 404
    assert reader.annotations.get().state == "draft"


def test_a_report_outside_the_queue_stays_shut(study, lead, reader, colleague, reports):
    make_sample(study, reports[:1], [colleague], blind=True)
    for member in (reader, lead):
        assert client_of(member).get(f"/s/breast/link/{reports[0].pk}/").status_code == 403


def test_a_report_with_no_conclusion_can_be_coded_and_says_why_it_is_not_linked(study, reader):
    report = make_report(study, "FINDINGS: The lungs are clear and the heart is normal.")
    client = client_of(reader)
    assert "No conclusion was found" in client.get(f"/s/breast/link/{report.pk}/").text
    assert "No conclusion was found" in client.get("/s/breast/reports/").text
    assert "only match the scheme" in client.get(f"/s/breast/code/{report.pk}/").text


def test_practice_shows_the_reference_only_afterwards(study, lead, reader, reports):
    answer(lead, reports[0], links=[(1, 4), (2, 4)])
    make_sample(study, reports[:1], [reader], purpose="practice", blind=True)
    client = client_of(reader)
    page = config(client.get("/s/breast/link/", follow=True))
    assert page["others"] is None and page["suggested"] == []
    send(client, page, kind="link", finding=2, conclusion=4, linked=True, revision=1)
    after = client.get(send(client, page, kind="submit", seen=[[2, 4]], revision=1).json()["next"])
    assert config(after)["others"] == {"Reference": [[1, 4], [2, 4]]}
    assert "You drew 1 of the reference's 2 links" in after.text


def test_an_adjudicator_sees_letters_unless_asking_for_names(lead, reader, colleague, reports):
    answer(reader, reports[0], links=[(0, 3)])
    answer(colleague, reports[0], links=[(0, 3), (1, 3)])
    client, url = client_of(lead), f"/s/breast/adjudicate/links/{reports[0].pk}/"
    assert sorted(config(client.get(url))["others"]) == ["A", "B"]
    assert "reader-1" not in client.get(url).text
    assert config(client.get(f"{url}?names"))["others"]["reader-1"] == [[0, 3]]


@pytest.mark.parametrize(
    ("query", "expected"),
    [("nipple", 'data-node="05"'), ("45", 'data-node="45"'), ("471.3310", 'data-whole="471.3310"'),
     ("8.9", "at least two digits"), ("zzzz", "No title has these words")],
)  # fmt: skip
def test_code_search(reader, query, expected):
    assert expected in client_of(reader).get("/s/breast/code/search/", {"q": query}).text


def test_queries_do_not_grow_with_the_queue(study, reader, django_assert_max_num_queries):
    made = [make_report(study) for _ in range(40)]
    client = client_of(reader)
    client.get("/s/breast/link/", follow=True)
    open_annotation(member=reader, report=made[9], task="links")
    with django_assert_max_num_queries(10):
        page = config(client.get(f"/s/breast/link/{made[9].pk}/"))
    with django_assert_max_num_queries(18):
        client.get(f"/s/breast/link/{made[10].pk}/")
    send(client, page, kind="link", finding=1, conclusion=3, linked=True, revision=1, token="a")
    with django_assert_max_num_queries(11):
        stored = send(
            client, page, kind="link", finding=1, conclusion=4, linked=True, revision=1, token="b"
        ).json()
    # PostgreSQL takes two more, to lock the study and the report.
    with django_assert_max_num_queries(21):
        assert (
            send(client, page, kind="submit", seen=stored["links"], revision=1, token="c").status_code == 200
        )
    with django_assert_max_num_queries(7):
        client.get("/s/breast/reports/")
    with django_assert_max_num_queries(4):
        client.get("/s/breast/code/search/?q=knee")


FRAGMENTS = ["FINDINGS: ", "IMPRESSION:\n", "\n", "\n\n", "1. ", "A cyst. ", "no mass", "PLAN: ", "🔹", " "]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(FRAGMENTS)).map("".join), st.data())
def test_blocks_show_every_character_and_sentence_once_whatever_the_split(text, data):
    split = split_report(text, "en")
    cuts = sorted(data.draw(st.sets(st.integers(0, len(text)), max_size=8)))
    kinds = st.sampled_from(["findings", "conclusion"])
    arbitrary = [
        Sentence(start, end, data.draw(kinds)) for start, end in zip(cuts[::2], cuts[1::2], strict=False)
    ]
    for sentences in (split.sentences, arbitrary):
        report = Report(text=text)
        report.set_split(sentences, split.sections)
        found = list(blocks(report))
        shown = "".join(block.header + "".join(piece.text for piece in block.pieces) for block in found)
        assert "".join(shown.split()) == "".join(text.split())
        placed = [(p.sentence, b.impression) for b in found for p in b.pieces if p.sentence is not None]
        assert placed == [(index, each.section == "conclusion") for index, each in enumerate(sentences)]
