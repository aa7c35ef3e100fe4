import csv
import io

import pytest
from django.urls import reverse
from openpyxl import load_workbook

from annotator.jobs.worker import work_off
from annotator.models import Access
from tests.factories import answer, client_of, make_report, make_sample

PAIRS = [("=Consolidation", "Pneumonia")] * 3 + [("Gallstones", "Cholelithiasis")] * 2
PAIRS += [("No fluid", "No abscess")] * 2


def get(member, name, **query):
    return client_of(member).get(reverse(name, args=["breast"]), query)


def mine(member, source="all"):
    client_of(member).post(reverse("mining-run", args=["breast"]), {"source": source})
    work_off()


def pairs(member, **query):
    rows = get(member, "mining", **query).context["rows"]
    return [(row["finding"][0], row["conclusion"][0], row["reports"], len(row["examples"])) for row in rows]


@pytest.fixture
def linked(study, lead, reader):
    reports = [make_report(study, f"FINDINGS: {one}.\n\nIMPRESSION: {other}.") for one, other in PAIRS]
    for report in reports:
        answer(reader, report, links=[(0, 1)])
    mine(lead)
    return reports


def test_pairs_can_be_searched_and_denied_ones_are_shown_on_request(lead, linked):
    assert pairs(lead) == [("consolidation", "pneumonia", 3, 3), ("gallstones", "cholelithiasis", 2, 2)]
    assert pairs(lead, q="CHOLÉ") == [("gallstones", "cholelithiasis", 2, 2)]
    assert pairs(lead, q="fluid", negated="on") == [("fluid", "abscess", 2, 2)]


def test_unlabelled_reports_count_unless_references_alone_are_asked_for(study, lead, linked, reports):
    for source, count in (("all", 11), ("references", 7)):
        mine(lead, source)
        assert study.analyses.get(kind="mining").data["reports"] == count


def test_a_blinded_report_is_no_longer_quoted_nor_counted_next_time(study, lead, colleague, linked):
    make_sample(study, linked[:1], [colleague], blind=True)
    assert pairs(lead, q="pneumonia") == [("consolidation", "pneumonia", 3, 2)]
    mine(lead)
    assert pairs(lead, q="pneumonia") == [("consolidation", "pneumonia", 2, 2)]


def test_the_export_follows_the_filter_keeps_text_as_text_and_is_logged(lead, linked):
    [row] = csv.DictReader(io.StringIO(get(lead, "mining-export", q="pneu").content.decode("utf-8-sig")))
    assert (row["finding_term"], row["links"], row["all_links"], row["npmi"]) == (
        "consolidation",
        "3",
        "7",
        "1.0",
    )
    assert row["language"] == "en"
    assert not row["example_1_finding"].startswith("=")
    assert Access.objects.get(action="exported").reports
    sheet = load_workbook(io.BytesIO(get(lead, "mining-export", format="xlsx").content)).active
    assert [row[0] for row in sheet.values] == ["finding_term", "consolidation", "gallstones"]


def test_a_result_of_the_first_release_opens_and_is_not_taken_for_current(study, lead, linked):
    analysis = study.analyses.get()
    del analysis.data["made_from"]
    for row in analysis.data["associations"]:
        del row["language"], row["all_links"]
    analysis.save()
    assert "may be out of date" in get(lead, "mining").text
    [row] = csv.DictReader(io.StringIO(get(lead, "mining-export", q="pneu").content.decode("utf-8-sig")))
    assert (row["all_links"], row["language"]) == ("7", "")


def test_a_study_without_reports_mines_nothing_and_says_so(lead):
    assert get(lead, "mining-export").status_code == 400
    mine(lead)
    assert b"No pairs were found" in get(lead, "mining").content
