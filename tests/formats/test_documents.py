import gzip
import io

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from annotator.formats import limits
from annotator.formats.record import Rejected, Unreadable
from annotator.formats.sources import pasted_source, path_sources
from tests.formats.reading import TEXT, as_pdf, as_zip, read, read_all
from tests.shared import shared_file


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_text_file_is_one_report_named_after_it(encoding):
    assert read("A-17.txt", TEXT.encode(encoding)).texts == {"A-17": TEXT}


def test_a_report_with_commas_is_not_taken_for_a_table():
    text = "Chest, two views\nFindings, impression and history follow.\nClear."
    assert read("a.txt", text).only.text == text


def test_word_text_is_what_the_page_shows_with_changes_accepted():
    document = docx.Document()
    changed = document.add_paragraph("FINDINGS: There is ")
    for xml in (
        "<w:del {}><w:r><w:delText>a </w:delText></w:r></w:del>",
        "<w:ins {}><w:r><w:t>no </w:t></w:r></w:ins>",
    ):
        changed._p.append(parse_xml(xml.format(nsdecls("w"))))
    changed.add_run("mass.")
    label, value = document.add_table(1, 2).rows[0].cells
    label.text, value.text = "Impression", "Normal."
    assert read("a.docx", saved(document)).only.text == "FINDINGS: There is no mass.\nImpression: Normal."


def test_word_lists_superscripts_and_struck_out_words():
    document = docx.Document()
    paragraph = document.add_paragraph(style="List Number")
    paragraph.add_run("No ").font.strike = True
    paragraph.add_run("mass of 3 cm").font.strike = False
    paragraph.add_run("2").font.superscript = True
    assert read("a.docx", saved(document)).only.text == "- mass of 3 cm²"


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


def test_rtf_in_its_own_code_page_and_with_unicode():
    assert read("a.rtf", rb"{\rtf1\ansi\ansicpg1250 \'9a 5\u215?3\par b}").only.text == "š 5×3\nb"
    assert "cut short" in read("a.rtf", rb"{\rtf1\ansi There is no").refusal


@pytest.mark.parametrize("name", ["calcium_score", "french", "specialchars"])
def test_rtf_samples(name):
    expected = shared_file(f"formats/rtf/{name}.expected.txt").read_text(encoding="utf-8")
    assert read_all(path_sources([shared_file(f"formats/rtf/{name}.rtf")])).only.text == expected.strip()


def test_pdf_pages_in_order_and_a_scanned_one_is_pointed_out():
    result = read("a.pdf", as_pdf(["FINDINGS: Lésion.", "Stable."], [], ["IMPRESSION: Cyst."]))
    assert result.only.text == "FINDINGS: Lésion.\nStable.\nIMPRESSION: Cyst."
    assert result.warns("page 2")
    assert "may be a scan" in read("a.pdf", as_pdf([])).refusal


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
        ("a.pdf", b"%PDF-1.4 and no more", "damaged"),
        ("a.zip", as_zip({"a.txt": "Clear."})[:40], "cut short"),
        ("a.xml", b"<DiagnosticReport/>", "FHIR in JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_names_the_cause(name, content, cause):
    (problem,) = read(name, content).rejected
    assert isinstance(problem, Unreadable)
    assert cause in problem.reason
