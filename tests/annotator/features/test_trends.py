import csv
import io
import json
import re

import openpyxl
import pytest
from django.core.management import CommandError, call_command

from annotator.actions.studies import create_study
from annotator.actions.training import train_model
from annotator.features.importing.actions.storing import store_records
from annotator.jobs.worker import work_off
from tests.annotator.coded_study import fill, record
from tests.factories import answer, client_of, make_member, make_report, make_sample

PAGE = "/s/breast/trends/"


def quantify(*arguments):
    printed = io.StringIO()
    call_command("quantify", *arguments, "--json", stdout=printed, stderr=io.StringIO())
    result = json.loads(printed.getvalue())
    return result, {(row["axis"], row["code"], row["period"]): row for row in result["estimates"]}


def estimated(lead):
    client = client_of(lead)
    client.post(f"{PAGE}estimate/")
    work_off()
    return client


def rows_of(response):
    return list(csv.DictReader(io.StringIO(b"".join(response.streaming_content).decode("utf-8-sig"))))


def test_a_fully_coded_study_is_counted_exactly(study):
    fill(study)
    _, overall = quantify("breast")
    assert [overall["anatomy", "45", None][key] for key in ("share", "low", "high")] == [0.5] * 3
    assert overall["anatomy", "452", None]["share"] == overall["pathology", "47", None]["share"] == 0.25
    assert overall["anatomy", "0", None]["share"] == 0
    result, yearly = quantify("breast", "--by", "year")
    assert [yearly["anatomy", "6", year]["share"] for year in ("2022", "2024")] == [pytest.approx(1 / 3), 1]
    assert [period["reports"] for period in result["periods"]] == [18, 6]
    assert quantify("breast", "--column", "SITE")[1]["pathology", "441", "=North"]["share"] == 1


def test_uncoded_reports_are_estimated_and_uncodable_ones_leave_the_denominator(study, reader):
    fill(study, uncoded=6)
    make_report(study, "Not performed.")
    answer(reader, make_report(study), code=None)
    result, yearly = quantify("breast", "--by", "year")
    assert [result[key] for key in ("reports", "known", "estimated", "uncodable")] == [30, 24, 6, 2]
    knee = yearly["pathology", "441", "2024"]
    assert knee["low"] < knee["share"] == pytest.approx(0.5, abs=0.1)
    assert (
        quantify("breast", "--by", "year", "--method", "paper")[1]["pathology", "441", "2024"]["share"] == 0.5
    )


def test_another_studys_model_is_used_without_changing_this_study(study):
    archive = create_study(slug="archive")
    store_records(study=archive, records=[record(n, "60.21", None, coded=False) for n in range(200, 210)])
    fill(study)
    with pytest.raises(CommandError, match="no trained model"):
        quantify("archive")
    with pytest.raises(CommandError, match="Train one there first"):
        quantify("archive", "--model-from", "breast")
    train_model(study=study, task="codes")
    assert quantify("archive", "--model-from", "breast")[1]["anatomy", "6", None]["share"] > 0.8
    assert not archive.versions.filter(number__gt=0).exists()
    with pytest.raises(CommandError, match="has a date"):
        quantify("archive", "--model-from", "breast", "--by", "month")


def test_with_too_few_codes_to_train_the_page_says_what_it_left_out(study, lead, reports):
    answer(lead, reports[0], code="05.311")
    assert "3 uncoded reports are left out" in estimated(lead).get(PAGE).text


def test_the_page_drills_down_and_its_files_hold_the_same_figures(study, lead):
    fill(study)
    client = estimated(lead)
    shown = client.get(PAGE, {"code": "4", "by": "year"}).context["shown"]
    assert [(row["label"], row["overall"].share, row["known"]) for row in shown.child_rows] == [
        ("45", 0.5, 12)
    ]
    rows = rows_of(client.get(f"{PAGE}shares.csv", {"code": "60", "by": "year", "chance": "off"}))
    assert [(row["period"], row["reports"]) for row in rows] == [("2022", "18"), ("2024", "6")]
    assert [float(rows[1][key]) for key in ("share", "low", "high")] == [1, 1, 1]
    assert float(rows_of(client.get(f"{PAGE}shares.csv", {"code": "60", "by": "year"}))[1]["low"]) < 0.7
    everything = rows_of(client.get(f"{PAGE}shares.csv", {"axis": "pathology", "by": "all", "all": ""}))
    assert [row["code"] for row in everything] == ["4", "44", "441", "47", "478", "6", "62", "621"]
    book = openpyxl.load_workbook(io.BytesIO(client.get(f"{PAGE}shares.xlsx", {"by": "column:site"}).content))
    assert {(cell.value, cell.data_type) for cell in book["Shares"]["D"][1:]} == {
        ("=North", "s"),
        ("South", "s"),
    }


def test_a_pathology_is_summed_over_all_areas(study, lead):
    fill(study)
    for code in ("33.41", "33.411"):
        answer(lead, make_report(study), code=code)
    client = estimated(lead)
    href = client.get(PAGE, {"axis": "pathology", "code": "441"}).context["shown"].pooled_href
    shown = client.get(PAGE + href).context["shown"]
    assert (shown.own_row["known"], shown.own_row["overall"].share) == (8, pytest.approx(8 / 26, abs=1e-6))
    assert [(row["title"], row["known"]) for row in shown.child_rows] == [("Skeleton", 6), ("Spine", 2)]
    assert client.get(PAGE, {"axis": "pathology", "code": "x"}).context["shown"].children == ["x2", "x4"]


def test_a_year_without_reports_is_a_gap_in_the_chart(study, lead):
    fill(study)
    figure = estimated(lead).get(f"{PAGE}figure.svg", {"code": "6", "by": "year", "own": ""}).text
    assert ">2023<" in figure


def test_search_goes_to_a_code_and_odd_addresses_do_no_harm(study, lead):
    fill(study)
    client = estimated(lead)
    assert "code=45&" in client.get(PAGE, {"q": "45"}).url
    assert len(client.get(PAGE, {"q": "knee"}).context["found"]) == 2
    assert "No reports under this code" in client.get(PAGE, {"code": "999", "by": "x", "method": "y"}).text
    assert client.get(PAGE, {"axis": "x"}).status_code == client.get(PAGE, {"code": "x"}).status_code == 404


def test_a_codes_reports_and_a_groups_reports_go_by_different_names(study, lead):
    fill(study, uncoded=6)
    client, query = estimated(lead), {"code": "45", "by": "year", "method": "paper"}
    heads = re.findall(r'<th scope="col" class="number">(.*?)</th>', client.get(PAGE, query).text)
    assert {head for head in heads if heads.count(head) > 1} == {"Share", "95% interval"}
    book = openpyxl.load_workbook(io.BytesIO(client.get(f"{PAGE}shares.xlsx", query).content))
    # Twelve knees are coded and six are not. The years have 18 and 6 coded reports of any code.
    assert list(book["Overall"].values)[1][-2:] == (12, 6)
    assert [row[-3:-1] for row in book["Shares"].values if row[1] == "45"] == [(18, 0), (6, 6)]


def test_an_open_blind_sample_is_left_out(study, lead, reader):
    fill(study)
    hidden = make_report(study)
    make_sample(study, [hidden], [reader], task="codes", blind=True)
    answer(reader, hidden, code="05.311")
    shown = estimated(lead).get(PAGE).context["shown"]
    assert (shown.children, shown.view.trends.summary["withheld"]) == (["4", "6"], 1)
    warned = io.StringIO()
    call_command("quantify", "breast", stdout=io.StringIO(), stderr=warned)
    assert "open blind samples (1)" in warned.getvalue()


def test_only_a_lead_estimates_and_a_failure_says_why(study, lead, reports):
    assert client_of(make_member(study, "viewer", "viewer")).post(f"{PAGE}estimate/").status_code == 403
    assert "No report has a code" in estimated(lead).get(PAGE).text
