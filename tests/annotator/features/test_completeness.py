import csv

import pytest
from django.urls import reverse

from annotator.jobs.worker import work_off
from annotator.models import Report
from tests.annotator.api.conftest import Caller
from tests.factories import answer, client_of, make_member, make_report, make_sample

OMITTED = "FINDINGS: There is a pneumothorax. A surgical swab is seen.\n\nIMPRESSION: Normal chest."
FLIPPED = "FINDINGS: There is a left renal stone.\n\nIMPRESSION: Right renal stone."


def url(name, *args):
    return reverse(name, args=["breast", *args])


def check(member):
    client_of(member).post(url("completeness-run"))
    work_off()


def listed(member, **query):
    rows = client_of(member).get(url("completeness"), query).context["rows"]
    return [(row["note"].report.identifier, row["note"].kind) for row in rows]


@pytest.fixture
def faulty(study, lead):
    reports = [
        make_report(study, FLIPPED, "flipped"),
        make_report(study, OMITTED, "omitted"),
        make_report(study),
    ]
    check(lead)
    return reports


def test_the_worklist_has_the_most_urgent_first_and_can_be_filtered(lead, faulty):
    assert listed(lead) == [("omitted", "critical"), ("flipped", "side")]
    assert listed(lead, kind="side") == [("flipped", "side")]


def test_a_review_outlasts_the_next_check_and_can_be_undone(study, lead, faulty):
    review = url("completeness-review", study.completeness_notes.get(kind="side").pk)
    for _ in range(2):
        client_of(lead).post(review, {"reviewed": "yes"})
    check(lead)
    assert listed(lead) == [("omitted", "critical")]
    assert listed(lead, state="reviewed") == [("flipped", "side")]
    assert study.events.filter(kind="completeness.reviewed").count() == 1
    client_of(lead).post(review, {"reviewed": "no"})
    assert len(listed(lead)) == 2


def test_reference_links_are_used_where_there_are_any(study, lead, reader):
    report = make_report(study, "FINDINGS: A 3 cm splenic mass.\n\nIMPRESSION: Likely a splenoma.", "mass")
    for links, expected in (([], [("mass", "positive")]), ([(0, 1)], [])):
        answer(reader, report, links=links)
        check(lead)
        assert listed(lead) == expected


def test_a_false_alarm_is_counted_outlasts_the_next_check_and_can_be_undone(study, lead, faulty):
    make_report(study, FLIPPED, "again")
    check(lead)
    client = client_of(lead)
    first, second = (
        url("completeness-review", note.pk) for note in study.completeness_notes.filter(kind="side")
    )
    client.post(second, {"reviewed": "yes"})
    for _ in range(2):
        shares = client.post(first, {"reviewed": "false_alarm"}).context["shares"]
    assert [(row["waiting"], row["false_alarms"], row["share"]) for row in shares] == [
        (1, 0, None),
        (0, 1, 0.5),
    ]
    check(lead)
    assert listed(lead, state="false_alarm") == [("flipped", "side")]
    assert listed(lead, state="reviewed") == [("again", "side")]
    assert study.events.filter(kind="completeness.false_alarm").count() == 1
    client.post(first, {"reviewed": "no"})
    assert listed(lead, kind="side") == [("flipped", "side")]


def test_a_review_of_a_note_in_an_earlier_releases_words_is_kept(study, lead):
    report = make_report(study, "FINDINGS: There is a large left pneumothorax.\n\nIMPRESSION: Normal chest.")
    old = {"kind": "critical", "urgency": 0, "finding": 0, "message": "No conclusion covers “pneumothorax”."}
    study.completeness_notes.create(report=report, revision=1, reviewed=True, **old)
    check(lead)
    note = study.completeness_notes.get()
    assert (note.message, note.reviewed) == ("No conclusion covers “large left pneumothorax”.", True)


def test_notes_are_listed_and_marked_through_the_api(study, lead, faulty):
    api = Caller(lead)
    [note] = api.rows("completeness/", kind="side")
    assert (note["title"], note["report"], note["false_alarm"]) == ("Sides differ", faulty[0].pk, False)
    route = f"completeness/{note['id']}/"
    assert Caller(make_member(study, "guest", "viewer")).put(route, {"mark": "reviewed"}).status_code == 403
    assert api.put(route, {"mark": "wrong"}).status_code == 400
    assert api.put(route, {"mark": "false_alarm"}).json()["reviewed"]
    assert [row["id"] for row in api.rows("completeness/", false_alarm="true")] == [note["id"]]
    assert not api.put(route, {"mark": "open"}).json()["false_alarm"]


def test_the_download_has_each_notes_state_and_leaves_out_what_is_blind(study, lead, faulty):
    client = client_of(lead)
    check(lead)
    side = study.completeness_notes.get(kind="side")
    client.post(url("completeness-review", side.pk), {"reviewed": "false_alarm"})

    def rows():
        return list(
            csv.reader(client.get(url("completeness-export")).getvalue().decode("utf-8-sig").splitlines())
        )

    assert rows() == [
        ["report", "kind", "state", "message"],
        [faulty[1].label, "critical", "open", "No conclusion covers “pneumothorax”."],
        [faulty[0].label, "side", "false_alarm", side.message],
    ]
    make_sample(study, [faulty[1]], [lead], blind=True)
    assert [row[1] for row in rows()[1:]] == ["side"]


def test_a_studys_own_term_dates_the_check_and_is_read_by_the_next(study, lead):
    text = "FINDINGS: There is a lucent rind.\n\nIMPRESSION: Normal chest."
    make_report(study, text, "rind")
    client = client_of(lead)
    check(lead)
    assert listed(lead) == []
    client.post(url("terms"), {"term": "lucent rind", "concept": "pneumothorax"})
    assert "added terms" in client.get(url("completeness")).context["stale"].warning
    check(lead)
    assert listed(lead) == [("rind", "critical")]
    assert "No conclusion covers “lucent rind”." in client.post(url("paste"), {"text": text}).text


def test_default_terms_are_struck_by_unticking_them(study, lead, faulty):
    client = client_of(lead)
    lines = [choice["line"] for choice in client.get(url("completeness-terms")).context["choices"]]
    client.post(url("completeness-terms"), {"terms": "", "ticked": lines})
    assert not study.critical_terms.exists()
    kept = [line for line in lines if not line.startswith("pneumothorax")]
    client.post(url("completeness-terms"), {"terms": "gossypiboma", "ticked": kept})
    work_off()
    assert ("omitted", "positive") in listed(lead)
    page = client.get(url("completeness-terms")).context
    assert [each["name"] for each in page["choices"] if not each["is_listed"]] == ["pneumothorax"]
    assert page["text"] == "gossypiboma"


def test_edited_terms_apply_at_once_and_the_default_can_be_restored(study, lead, faulty):
    client = client_of(lead)
    client.post(url("completeness-terms"), {"terms": "surgical swab\r\n"})
    work_off()
    assert study.completeness_notes.get(kind="critical").message == "No conclusion covers “surgical swab”."
    client.post(url("completeness-terms"), {"restore": ""})
    work_off()
    assert study.completeness_notes.get(kind="critical").message == "No conclusion covers “pneumothorax”."


@pytest.mark.parametrize(
    ("terms", "named"),
    [
        ("surgical swab", "“surgical swab”"),
        ("pneumothorax\nsurgical swab", "“pneumothorax” or “surgical swab”"),
    ],
)
def test_a_new_term_in_a_reviewed_sentence_is_to_be_reviewed(study, lead, terms, named):
    make_report(study, "FINDINGS: A pneumothorax and a surgical swab.\n\nIMPRESSION: Normal chest.")
    check(lead)
    client = client_of(lead)
    client.post(url("completeness-review", study.completeness_notes.get().pk), {"reviewed": "yes"})
    client.post(url("completeness-terms"), {"terms": terms})
    work_off()
    note = study.completeness_notes.get()
    assert (note.message, note.reviewed) == (f"No conclusion covers {named}.", False)


def test_next_skips_no_note_after_some_were_marked(study, lead):
    reports = [make_report(study, FLIPPED) for _ in range(30)]
    check(lead)
    client = client_of(lead)
    first = client.get(url("completeness")).context["page"]
    for note in first.rows[:5]:
        client.post(url("completeness-review", note.pk), {"reviewed": "yes"})
    assert listed(lead, page=2, after=first.after) == [(report.identifier, "side") for report in reports[25:]]


def test_a_bad_list_is_refused_and_stays_in_the_form(study, lead):
    page = client_of(lead).post(url("completeness-terms"), {"terms": "my own term\n???"}).content.decode()
    assert "Line 2" in page
    assert "my own term" in page
    assert not study.critical_terms.exists()


def test_notes_vanish_when_their_report_is_blinded_or_mended(study, lead, reader, faulty):
    note = study.completeness_notes.get(kind="side")
    make_sample(study, faulty[:1], [reader], blind=True)
    assert listed(lead) == listed(make_member(study, "guest", "viewer")) == [("omitted", "critical")]
    assert client_of(lead).post(url("completeness-review", note.pk), {"reviewed": "yes"}).status_code == 404
    Report.objects.filter(identifier="omitted").update(revision=2)
    assert listed(lead) == []


def test_the_page_says_when_reports_came_after_the_check(study, lead, faulty):
    make_report(study)
    assert "Changed since: reports." in client_of(lead).get(url("completeness")).content.decode()


def test_the_terms_of_another_language_are_saved_as_that_languages(lead):
    page = client_of(lead).get(url("completeness-terms"), {"language": "de"}).text
    assert 'action="?language=de"' in page and '<html lang="en"' in page
