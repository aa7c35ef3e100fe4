import datetime
import subprocess
import sys
from pathlib import Path

import pytest

from annotator.formats.options import Reading
from annotator.formats.record import Failure
from annotator.formats.sources import bytes_source, read_sources
from tests.formats.in_memory import as_pdf, as_zip, read, read_all

DOCUMENTS = {"2024/One.txt": "Clear.", "2024/two.pdf": as_pdf(["A cyst."]), "three.txt": "A stone."}
DAY = datetime.date


def zipped(index, **options):
    return read("r.zip", as_zip(DOCUMENTS | {"index.csv": index}), index="index.csv", **options)


def files(contents, **options):
    return read_all([bytes_source(name, text.encode()) for name, text in contents.items()], **options)


@pytest.mark.parametrize("cell", ["2024/One.txt", "one.TXT", "One", r"C:\export\2024\One.txt", "./2024/One"])
def test_an_index_gives_a_document_its_row(cell):
    result = zipped(f"Accession;Exam date;Document;ACR;MRN;Site\nA1;21/03/2024;{cell};60.21;700123;North\n")
    first = result.records[0]
    assert (first.id, first.date, first.text, first.patient) == ("A1", DAY(2024, 3, 21), "Clear.", "700123")
    assert (first.metadata, first.annotations[0].code) == ({"Site": "North"}, "60.21")
    assert list(result.texts) == ["A1", "2024/two", "three"]
    assert result.warns("three.txt: It has no row in index.csv")


def test_an_index_with_no_identifiers_leaves_the_file_names_and_tells_of_spare_rows():
    result = zipped("file,date\nthree.txt,2024-03-01\nfour.txt,2024-03-02\n")
    assert (result.records[-1].id, result.records[-1].date) == ("three", DAY(2024, 3, 1))
    assert result.warns("named in row 3 was not read")


def test_an_index_may_name_the_files_by_their_identifiers():
    assert zipped("id,date\nthree,2024-03-01\n").records[-1].date == DAY(2024, 3, 1)


def test_a_document_with_two_rows_is_not_given_either():
    assert "Rows 2 and 3" in zipped("file,id\nthree.txt,A1\nthree.txt,A2\n").refusal


def test_an_index_tells_the_versions_of_a_report():
    result = zipped("file,id,status\nthree.txt,A1,final\nOne.txt,A1,preliminary\n")
    assert result.texts["A1"] == "A stone."


@pytest.mark.parametrize(
    ("index", "cause"), [("a,b\n1,2\n", "file names"), ("file,date\nthree.txt,01/02/2024\n", "date order")]
)
def test_nothing_is_read_with_an_index_that_cannot_be_used(index, cause):
    result = zipped(index)
    assert (result.records, cause in result.refusal, bool(result.rejected[0].option)) == ([], True, True)


def test_a_file_can_be_left_out():
    content = as_zip(DOCUMENTS | {"index.csv": "file,date\nthree.txt,2024-03-01\n"})
    assert "--leave-out" in read("r.zip", content).refusal
    result = read("r.zip", content, left_out=["index.csv", "three.txt"])
    assert (list(result.texts), result.rejected) == (["2024/One", "2024/two"], [])


def test_documents_of_one_identifier_can_be_joined():
    content = as_zip({"a.html": "<p>FINDINGS: A cyst.</p>", "a.txt": "IMPRESSION: Cyst."})
    assert read("r.zip", content, repeats="join").only.text == "FINDINGS: A cyst.\nIMPRESSION: Cyst."


AMBIGUOUS = "id,date,text\ne1,03/04/2024,Clear.\n"
MONTH_FIRST = "id,date,text\nu1,03/04/2024,Clear.\nu2,03/25/2024,Clear.\n"


def test_an_answer_on_the_date_order_leaves_alone_a_file_that_settles_its_own():
    result = files({"eu.csv": AMBIGUOUS, "us.csv": MONTH_FIRST}, date_order="dmy")
    assert [record.date for record in result.records] == [DAY(2024, 4, 3), DAY(2024, 3, 4), DAY(2024, 3, 25)]
    assert result.warns('us.csv: The dates in "date" can only be month first')


def test_an_answer_about_the_only_file_holds_for_it():
    result = files({"us.csv": MONTH_FIRST}, date_order="dmy")
    assert [record.date for record in result.records] == [DAY(2024, 4, 3), None]


def test_a_fault_of_our_own_is_not_laid_on_the_file_and_stops_no_other(monkeypatch, caplog):
    monkeypatch.setattr("annotator.formats.documents.html_text", None)
    both = [bytes_source("a.html", b"<p>Secret.</p>"), bytes_source("b.txt", b"Clear.")]
    failure, record = read_sources(both, Reading())
    assert (type(failure), record.text) == (Failure, "Clear.")
    assert failure.reason.startswith("Radloom failed")
    assert "damaged" not in failure.reason
    assert "Secret" not in caplog.text


def test_rows_of_several_coders_are_no_versions_of_each_other():
    rows = [f"A1,Final,reader-{number},60.2{number},Clear." for number in (1, 2, 3)]
    result = read("r.csv", "\n".join(["id,status,coder,code,text", "A1,Preliminary,,,Draft.", *rows]))
    assert [(r.text, r.annotations[0].code) for r in result.records] == [
        ("Clear.", f"60.2{n}") for n in (1, 2, 3)
    ]


@pytest.mark.parametrize("column", ["Report Finalized Date", "last_updated", "Data referto"])
def test_versions_of_one_examination_go_by_the_date_of_the_report(column):
    rows = "A1,21/03/2024,02/04/2024 09:00,New.\nA1,21/03/2024,22/03/2024 10:00,Old.\n"
    record = read("r.csv", f"id,Exam date,{column},text\n{rows}", repeats="latest").only
    assert (record.text, record.date) == ("New.", DAY(2024, 3, 21))


@pytest.mark.parametrize("status", ["D", "Cancelled", "entered-in-error"])
def test_a_deleted_row_is_no_report(status):
    assert "cancelled, deleted" in read("r.csv", f"id,status,text\nA1,{status},Clear.\n").refusal


@pytest.mark.parametrize("statuses", [("Final", ""), ("F", "C")])
def test_lines_of_different_statuses_are_one_text(statuses):
    rows = "id,line,status,text\nA1,1,{},FINDINGS: A cyst.\nA1,2,{},IMPRESSION: Benign.\nA1,3,D,Carcinoma.\n"
    assert read("r.csv", rows.format(*statuses)).only.text == "FINDINGS: A cyst.\nIMPRESSION: Benign."


def test_joining_leaves_out_a_deleted_row():
    result = read("r.csv", "id,status,text\nA1,Final,A cyst.\nA1,Deleted,Carcinoma.\n", repeats="join")
    assert (result.only.text, result.warns("row 3: The row is marked as deleted")) == ("A cyst.", True)


def test_a_later_row_keeps_the_codes_of_other_coders():
    rows = "id,status,coder,code,text\nA1,Final,a,60.21,Cyst.\nA1,Corrected,b,60.32,Cyst.\n"
    assert [answer.code for answer in read("r.csv", rows).only.annotations] == ["60.21", "60.32"]


def test_more_addenda_than_a_report_has_are_refused():
    rows = "".join(f"A1,Addendum,Note {number}.\n" for number in range(201))
    assert "over 200 addenda" in read("r.csv", f"id,status,text\n{rows}", repeats="latest").refusal


@pytest.mark.parametrize(
    ("documents", "index", "left_out"),
    [
        ({"1.txt": "Other.", "2.txt": "Mine."}, "id,file\n1,2.txt\n2,1.txt\n", []),
        ({"a.txt": "Mine.", "a.html": "Other."}, "file,id\na,1\n", ["a.html"]),
        ({"Re\u0301a.txt": "Mine."}, "file,id\nRéa.txt,1\n", []),
    ],
    ids=["identifiers like names", "a namesake left out", "accents apart"],
)
def test_an_index_finds_the_right_file(documents, index, left_out):
    content = as_zip(documents | {"i.csv": index})
    assert read("r.zip", content, index="i.csv", left_out=left_out).texts["1"] == "Mine."


def test_slow_libraries_are_imported_only_for_a_file_that_needs_them():
    script = """
import sys, annotator.formats.sources, annotator.formats.tables.writing
print(*{"openpyxl", "pdfminer", "pydicom"} & sys.modules.keys())
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[2], text=True)
    assert output.split() == []
