import gzip

import pytest

from annotator.formats import limits
from annotator.formats.record import Rejected, Unreadable
from annotator.formats.sources import pasted_source, path_sources
from tests.formats.in_memory import TEXT, as_zip, read, read_all


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_text_file_is_one_report_named_after_it(encoding):
    assert read("A-17.txt", TEXT.encode(encoding)).texts == {"A-17": TEXT}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Sin lesión focal.", "mac-roman"),
        ("Petite lésion du foie.", "mac-roman"),
        ("Nódulo hepático sin cambios de tamaño.", "cp850"),
        ("Herz unauffällig.", "cp850"),
        ("Größe unverändert.", "mac-roman"),
        ("Cœur normal. Pas d'œdème.", "iso8859-15"),
    ],
)
def test_a_short_text_in_an_older_code_page(text, encoding):
    result = read("a.txt", text.encode(encoding))
    assert result.only.text == text
    assert result.warns("was taken to be")


@pytest.mark.parametrize(
    "text",
    ["The patient’s mass—solid–is stable.", "L’opacità è nell’ilo… 5 µm", "¿Lesión? 3 cm³, 1½ años", "n°2"],
)
def test_windows_punctuation_raises_no_doubt(text):
    result = read("a.txt", text.encode("cp1252"))
    assert (result.only.text, result.warnings) == (text, [])


def test_overstruck_text_is_read_as_printed():
    result = read("a.txt", "C\bCT\bT: _\ba_\b  no\b\b-- le\b'sion\b\b\b\b____ +\b_2\r\nEnd.")
    assert result.only.text == "CT: a_ lésion ±2\r\nEnd."
    assert result.warns("Struck-out text was left out")


def test_a_report_with_commas_is_not_taken_for_a_table():
    text = "Chest, two views\nFindings, impression and history follow.\nClear."
    assert read("a.txt", text).only.text == text


@pytest.mark.parametrize("between", ["\n=====\n", "\nAccession: 1\nAccession: 2\n"])
def test_several_reports_in_one_document_are_pointed_out(between):
    assert read("a.txt", TEXT + between + TEXT).warns("several reports")
    assert not read("a.txt", f"Accession: 1\n=====\n{TEXT}").warnings


def test_files_of_one_name_are_told_apart_by_their_folders(tmp_path):
    paths = [tmp_path / month / "export.csv" for month in ("jan", "feb")]
    for path in paths:
        path.parent.mkdir()
        path.write_text("text\nClear.")
    assert list(read_all(path_sources(paths)).texts) == ["jan/export.csv:2", "feb/export.csv:2"]


def test_a_zip_gives_what_its_folder_does(tmp_path):
    files = {
        "a.txt": b"One.",
        "2024/a.rtf": rb"{\rtf1 Two.}",
        ".DS_Store": b"x",
        "~$a.docx": b"x",
        "x.jpg": b"\xff\xd8",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    zipped = as_zip({f"export/{name}": content for name, content in files.items()} | {"__MACOSX/._a": "x"})
    for result in (read_all(path_sources([tmp_path])), read("any.zip", zipped)):
        assert result.texts == {"a": "One.", "2024/a": "Two."}
        assert [(type(problem), problem.where) for problem in result.rejected] == [(Rejected, "x.jpg")]


def test_a_packed_table():
    assert read("a.csv.gz", gzip.compress(b"text\nClear.")).texts == {"a.csv:2": "Clear."}
    assert read("a.zip", as_zip({"a.csv": "text\nClear."})).texts == {"a.csv:2": "Clear."}


def test_the_same_paste_has_the_same_identifier():
    first, again, other = (read_all([pasted_source(text)]).only for text in ("A.\r\nB.", "A.\nB.", "C."))
    assert first.id == again.id != other.id


def test_archives_past_the_limits_are_refused(monkeypatch):
    nested = as_zip({"a.txt": "Clear."})
    for _ in range(limits.ZIP_NESTING):
        nested = as_zip({"inner.zip": nested})
    assert "nested" in read("a.zip", nested).refusal
    monkeypatch.setattr(limits, "UNZIPPED_BYTES", limits.MB)
    assert "unpacks to 2 MB" in read("a.zip", as_zip({"a.txt": "a" * 2 * limits.MB})).refusal
    monkeypatch.setattr(limits, "FILE_BYTES", 3)
    assert "larger than" in read("a.txt", "Clear.").refusal


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b" \n", "empty"),
        ("a.txt", bytes(range(1, 256)) * 4, "not a text file"),
        ("a.doc", b"\xd0\xcf\x11\xe0....", "Save it as xlsx or docx"),
        ("a.docx", b"Not a document", "damaged"),
        ("a.zip", as_zip({"a.txt": "Clear."})[:40], "cut short"),
        ("a.xml", b"<DiagnosticReport/>", "FHIR in JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_names_the_cause(name, content, cause):
    (problem,) = read(name, content).rejected
    assert isinstance(problem, Unreadable)
    assert cause in problem.reason


def test_printed_pages_lose_their_running_lines():
    bodies = ["FINDINGS:\nThere is no", "pleural effusion.\nNo change.", "IMPRESSION:\nNo change."]
    pages = [
        f"Example Hospital\n\n{body}\n\nConfidential\nPage {at} of 3\n" for at, body in enumerate(bodies, 1)
    ]
    assert read("a.txt", "\f".join(pages)).only.text.split() == [
        "Example",
        "Hospital",
        *" ".join(bodies).split(),
    ]
