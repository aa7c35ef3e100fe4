"""Answers to questions in the long table, the wide table and records."""

import csv
import io
import json

import pytest

from annotator.actions.annotations import open_annotation, submit
from annotator.actions.studies import create_study
from annotator.features.importing.actions.storing import store_records
from annotator.features.importing.queries import reading_for
from annotator.formats.options import Options
from annotator.formats.sources import bytes_source, read_sources
from annotator.models import Suggestion
from annotator.queries.export_tables import export_chunks
from annotator.queries.learning import version_in_use
from annotator.tasks.questions.form.actions import store_form
from annotator.tasks.questions.form.queries import form_of
from classifier.questions import Form, Question
from tests.annotator.importing import reasons
from tests.factories import client_of, make_report, make_sample

FORM = Form(
    (
        Question("Effusion", "yes_no", terms=("fluid",), prompt="Either side"),
        Question("=Lines", "several", ("+tube", "drain")),
        Question("code", "ordinal", ("1", "2", "3"), retired=True),
        Question("Shift", "number", unit="mm"),
    )
)
ANSWERS = [
    {"annotator": "ann", "answers": {"Effusion": "yes", "=Lines": ["+tube", "drain"], "Shift": -1.5}},
    {"annotator": "bob", "answers": {"Effusion": "no", "=Lines": [], "code": "2"}},
    {"annotator": "gpt", "origin": "model", "answers": {"Effusion": "yes"}},
    {"annotator": "ann", "adjudicated": True, "answers": {"Effusion": "no"}},
    {"annotator": "ann", "code": "05.311"},
]
SUGGESTED = {
    "answers": {"Effusion": "yes"},
    "confidence": {"Effusion": 0.9},
    "evidence": {"Effusion": [[0, 5]]},
}


def bring_files(study, files):
    study.refresh_from_db()
    sources = [bytes_source(name, content) for name, content in files.items()]
    batch = store_records(study=study, records=read_sources(sources, reading_for(study, Options())))
    study.refresh_from_db()
    return batch


def bring_records(study, *records):
    return bring_files(study, {"a.jsonl": "\n".join(map(json.dumps, records)).encode()})


def exported(study, form="csv", table=""):
    return b"".join(export_chunks(study, None, form=form, table=table))


def rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


@pytest.fixture
def answered(study):
    store_form(study=study, form=FORM)
    unread = {"id": "006", "text": "Clear lungs."}
    batch = bring_records(study, unread, {"id": "007", "text": "- Small effusion.", "annotations": ANSWERS})
    assert not batch.problems.exists()
    return study


def suggest(study, report):
    version = version_in_use(study, "questions")
    Suggestion.objects.create(version=version, report=report, revision=1, data=SUGGESTED, confidence=0.9)


def test_records_bring_their_form_into_an_empty_study(answered):
    before = {"state": "submitted", "answers": {"Effusion": "no"}, "links": [], "code": ""}
    revised = {
        "annotator": "cy",
        "answers": {"Effusion": "yes"},
        "independent": before,
        "suggested": SUGGESTED,
    }
    bring_records(
        answered, {"id": "008", "text": "Fluid.", "annotations": [revised]}, {"id": "009", "text": "Clear."}
    )
    content, copy = exported(answered, "jsonl"), create_study(slug="copy")
    assert [b"question_form" in line for line in content.splitlines()] == [True, True, True, False]
    assert not bring_files(copy, {"a.jsonl": content}).problems.exists()
    assert (form_of(copy), exported(copy, "jsonl")) == (FORM, content)
    long, wide = rows(exported(copy, table="questions"))[-1], rows(exported(copy, table="wide"))[2]
    assert [long[f"answer{end}"] for end in ("", "_suggested", "_independent")] == ["yes", "yes", "no"]
    assert (wide["Effusion__cy"], wide["Effusion__cy__independent"]) == ("yes", "no")


def test_the_long_table_has_a_row_for_each_answered_question(answered):
    found = [
        (row["question"], row["answer"]) for row in rows(exported(answered)) if row["annotator"] == "bob"
    ]
    assert found == [("'=Lines", "(none)"), ("Effusion", "no"), ("code", "2")]


def test_the_wide_table_has_a_column_for_each_who_answered_and_the_codebook_a_row(answered):
    suggest(answered, answered.reports.get(identifier="007"))
    unread, row = rows(exported(answered, table="wide"))
    assert {name: cell for name, cell in row.items() if name.startswith("Effusion")} == {
        "Effusion__ann": "yes",
        "Effusion__bob": "no",
        "Effusion__gpt__model": "yes",
        "Effusion__ann__adjudicated": "no",
        "Effusion__study_reference": "no",
        "Effusion__study_model": "yes",
    }
    assert (row["'=Lines__ann"], row["Shift__ann"], row["Shift__bob"]) == ("'+tube|drain", "-1.5", "")
    assert (row["code__bob"], row["code (scheme)__ann"], unread["Effusion__ann"]) == ("2", "05.311", "")
    codebook = {each["column"]: each for each in rows(exported(answered, table="codebook"))}
    assert list(codebook) == list(row)
    assert codebook["code__bob"]["values"] == "From lowest to highest: 1 | 2 | 3"
    assert json.loads(exported(answered, "jsonl").splitlines()[1])["suggestions"] == {
        "answers": {"Effusion": "yes"}
    }


@pytest.mark.parametrize("form", ["csv", "xlsx"])
def test_the_wide_table_is_imported_again(answered, form):
    files = {f"a.{form}": exported(answered, form, "wide")}
    again = bring_files(answered, files)
    assert (again.imported, again.unchanged, again.problems.count()) == (0, 2, 0)
    copy = create_study(slug="copy")
    if form == "csv":
        assert "together with its codebook" in reasons(bring_files(copy, files), rejected=True)
        files["b-codebook.csv"] = exported(answered, table="codebook")
    assert not bring_files(copy, files).problems.exists()
    assert (form_of(copy), exported(copy, table="wide")) == (FORM, exported(answered, table="wide"))
    assert [report.metadata for report in copy.reports.all()] == [{}, {}]


def test_a_lead_who_reads_gets_no_answer_or_suggestion_that_is_hidden(study, lead, reader):
    store_form(study=study, form=FORM)
    report = make_report(study)
    suggest(study, report)
    make_sample(study, [report], [lead, reader], task="questions", blind=True)
    opened = open_annotation(member=reader, report=report, task="questions")
    submit(annotation=opened, answer={"Effusion": "yes"})
    for table in ("wide", "questions"):
        response = client_of(lead).get("/s/breast/export/file/", {"file": f"{table}.csv"})
        assert b"yes" not in b"".join(response.streaming_content)
        assert b"yes" in exported(study, table=table)


def test_the_wide_workbook_brings_several_codes_of_a_plain_scheme(study):
    coded = {"annotator": "ann", "code": "786.2", "other_codes": ["486"]}
    record = {
        "id": "1",
        "text": "Cough.",
        "code_scheme": "plain",
        "several_codes": True,
        "annotations": [coded],
    }
    bring_records(study, record)
    copy = create_study(slug="copy")
    bring_files(copy, {"a.xlsx": exported(study, "xlsx", "wide")})
    (row,) = rows(exported(copy, table="wide"))
    assert row["code__ann"] == "786.2; 486"
    assert set(row["code__study_reference"].split("; ")) == {"786.2", "486"}
