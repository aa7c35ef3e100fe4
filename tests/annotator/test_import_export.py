"""The two commands, as scripts use them."""

import csv
import io
import json

import openpyxl
import pytest
from django.core.management import CommandError, call_command

from annotator.actions import annotations
from annotator.actions.samples import close_sample
from annotator.actions.studies import create_study
from annotator.models import Access, Study
from tests.factories import answer, make_report, make_sample
from tests.shared import shared_file, shared_records

pytestmark = pytest.mark.django_db


def command(*arguments, out=None):
    call_command(*map(str, arguments), stdout=(out := out or io.StringIO()), stderr=io.StringIO())
    return out.getvalue()


def imported(*arguments):
    return json.loads(command("import_reports", *arguments, "--json"))


def exported(slug):
    return [json.loads(line) for line in command("export", slug, "--format", "jsonl").splitlines()]


def table(slug, *arguments):
    return list(
        csv.DictReader(io.StringIO(command("export", slug, "--format", "csv", *arguments)[1:], newline=""))
    )


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def test_importing_makes_the_study_and_importing_again_adds_nothing(write):
    path = write("r.csv", "id,code,text\n007,05.310,Referto breve\n008,,\n,,Normale\n,,Normale\n")
    first = imported("new", path, "--language", "it", "--annotator", "clerk")
    assert (first["imported"], first["unchanged"]) == (3, 0)
    assert first["rejected"] == [{"where": "r.csv, row 3", "reason": "There is no report text."}]
    assert [imported("new", path, "--annotator", "clerk")[key] for key in ("imported", "unchanged")] == [0, 3]
    record = exported("new")[0]
    assert (record["id"], record["language"]) == ("007", "it")
    assert record["annotations"] == [{"annotator": "clerk", "origin": "human", "code": "05.310"}]


def test_an_unreadable_file_fails_the_command_after_the_others_are_imported(write):
    out = io.StringIO()
    with pytest.raises(CommandError, match=r"bad\.csv: The file is empty"):
        command("import_reports", "s", write("bad.csv", ""), write("good.txt", "Clear."), "--json", out=out)
    assert json.loads(out.getvalue())["imported"] == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["missing.csv"], "no such file"),
        (["--language", "xx"], "not a language"),
        (["--column", "nmae=drop"], 'no column "nmae"'),
        (["--column", "name=hide"], "not a column role"),
    ],
)
def test_a_mistaken_option_stops_the_command_before_anything_is_made(write, options, cause):
    with pytest.raises(CommandError, match=cause):
        imported("s", write("r.csv", "name,text\nSomeone,Clear.\n"), *options)
    assert not Study.objects.exists()


def test_the_demonstration_study_takes_no_real_reports(write):
    create_study(slug="demo", fictional=True)
    with pytest.raises(CommandError, match="fictional"):
        imported("demo", write("a.txt", "Clear."))


def test_codes_of_another_scheme_are_not_repaired_even_in_a_copy_of_the_study(write):
    scheme = write("icd.csv", "code,title\n786,Chest symptoms\n786.2,Cough\n")
    assert (
        imported("icd", write("r.csv", "id,code,text\n1,786.2,Cough.\n"), "--scheme", scheme)["warnings"]
        == []
    )
    imported("copy", write("all.jsonl", command("export", "icd")))
    assert exported("copy")[0]["annotations"][0]["code"] == "786.2"


@pytest.fixture
def worked(study, reader, colleague, reports):
    """A revised blind answer, an empty one, a skip, assisted codes, and a report that was only opened."""
    sample = make_sample(study, reports[:2], [reader, colleague], blind=True, held_out=True)
    answer(reader, reports[0], links=[(0, 3), (2, 4)])
    answer(colleague, reports[0], links=[])
    skipped = annotations.open_annotation(member=colleague, report=reports[1], task="links")
    annotations.skip(annotation=skipped, reason="Unreadable")
    close_sample(sample=sample)
    answer(colleague, reports[0], links=[(0, 3)])
    answer(reader, reports[2], code="05.310")
    answer(colleague, reports[2], code=None)
    answer(reader, reports[2], links=[(1, 3)])
    annotations.open_annotation(member=reader, report=reports[3], task="links")
    make_report(
        study, "=1+1 😀\r\nIMPRESSION: a\u2028b", "-7", metadata={"n": 1.5, "list": [1]}, patient="ab12"
    )
    return study


def test_an_export_imports_back_whole(worked, write):
    command("suggest", worked.slug, "--task", "links")
    original = exported(worked.slug)
    path = write("all.jsonl", command("export", worked.slug))
    result = imported("copy", path)
    assert (result["imported"], result["rejected"], result["warnings"]) == (5, [], [])
    assert "links" in original[2]["suggestions"]
    assert [len(record["annotations"]) for record in original] == [2, 1, 3, 0, 0]
    assert exported("copy") == [
        {k: v for k, v in record.items() if k != "suggestions"} for record in original
    ]
    assert Study.objects.get(slug="copy").samples.get().held_out
    assert imported(worked.slug, path)["unchanged"] == 5


def test_csv_has_a_row_for_each_link_and_each_code(worked):
    rows = table(worked.slug)
    assert [
        (r["id"], r["annotator"], r["state"], r["finding"], r["conclusion"], r["code"]) for r in rows
    ] == [
        ("r1", "reader-1", "submitted", "0", "3", ""),
        ("r1", "reader-1", "submitted", "2", "4", ""),
        ("r1", "reader-2", "submitted", "0", "3", ""),
        ("r2", "reader-2", "skipped", "", "", ""),
        ("r3", "reader-1", "submitted", "", "", "05.310"),
        ("r3", "reader-2", "submitted", "", "", ""),
        ("r3", "reader-1", "submitted", "1", "3", ""),
    ]
    assert (rows[1]["finding_text"], rows[1]["conclusion_text"]) == (
        "No enlarged axillary nodes.",
        "No axillary adenopathy.",
    )
    assert (rows[0]["assisted"], rows[-1]["assisted"]) == ("0", "1")


def test_the_pair_table_tells_unlinked_from_unread_and_keeps_to_independent_answers(worked):
    rows = table(worked.slug, "--table", "pairs")
    assert [row["id"] for row in rows] == ["r1"] * 6 + ["r3"] * 6
    assert "".join(row["reader-1"] for row in rows) == "100001" + "001000"
    assert [row["reader-2"] for row in rows] == ["0"] * 6 + [""] * 6


def test_a_workbook_keeps_codes_and_formula_like_text_as_text(worked, tmp_path):
    command("export", worked.slug, "--output", tmp_path / "all.xlsx")
    book = openpyxl.load_workbook(tmp_path / "all.xlsx")
    assert book.sheetnames == ["Links", "Codes", "Reports"]
    assert "05.310" in [cell.value for cell in book["Codes"][2]]
    assert [(cell.value[:4], cell.data_type) for cell in book["Reports"][6][-1:]] == [("=1+1", "s")]
    assert Access.objects.get(action="exported").detail == "all 5 reports, as xlsx"
    assert [path.name for path in tmp_path.iterdir()] == ["all.xlsx"]


def test_an_exported_workbook_gives_back_its_reports_and_says_what_it_cannot(worked, tmp_path):
    command("export", worked.slug, "--output", tmp_path / "all.xlsx")
    result = imported("copy", tmp_path / "all.xlsx")
    assert [record["text"] for record in exported("copy")] == [
        record["text"] for record in exported(worked.slug)
    ]
    assert ["import the JSONL" in problem["reason"] for problem in result["rejected"]] == [True, True]


def test_with_json_the_output_is_one_value(study, reports):
    assert json.loads(command("export", study.slug, "--format", "jsonl", "--json")) == exported(study.slug)


def test_the_reference_set_comes_back_as_it_went_in():
    imported("links", shared_file("links/overlap.jsonl"))
    for before, after in zip(shared_records("links/overlap.jsonl"), exported("links"), strict=True):
        assert [before[key] for key in ("id", "text", "sentences")] == [
            after[k] for k in ("id", "text", "sentences")
        ]
        assert [sorted(a["links"]) for a in before["annotations"]] == [
            a["links"] for a in after["annotations"]
        ]


def test_medpix_codes_are_legal_repaired_or_reported():
    result = imported("medpix", shared_file("codes/medpix.csv"))
    reasons = [warning["reason"] for warning in result["warnings"]]
    assert (result["imported"], sum("without a code" in reason for reason in reasons)) == (671, 39)
    assert reasons[-1].startswith("591 of 632 codes needed repair")
