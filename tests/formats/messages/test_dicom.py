import io

import pytest
from pydicom import Dataset
from pydicom.dataset import FileMetaDataset
from pydicom.uid import BasicTextSRStorage, CTImageStorage, ExplicitVRLittleEndian

from annotator.formats import limits
from annotator.formats.sources import bytes_source, path_sources
from classifier.text import read_document
from tests.formats.in_memory import as_zip, read, read_all
from tests.shared import shared_file


def dataset(**elements):
    made = Dataset()
    made.update(elements)
    return made


def concept(meaning, code="X", scheme="DCM"):
    return [dataset(CodeValue=code, CodingSchemeDesignator=scheme, CodeMeaning=meaning)]


def item(name, kind="TEXT", code="X", relation="CONTAINS", **elements):
    named = concept(name, code)
    return dataset(RelationshipType=relation, ValueType=kind, ConceptNameCodeSequence=named, **elements)


def report(*content, syntax=ExplicitVRLittleEndian, **elements):
    made = item("Report", "CONTAINER", ContentSequence=list(content))
    made.update(
        {"SOPClassUID": BasicTextSRStorage, "SOPInstanceUID": "1.2.3", "SpecificCharacterSet": "ISO_IR 100"}
    )
    made.update({"PatientName": "Example^Testa", "PatientID": "77123", "StudyDate": "20240301", **elements})
    made.file_meta = FileMetaDataset()
    made.file_meta.TransferSyntaxUID = syntax
    made.save_as(file := io.BytesIO(), enforce_file_format=True)
    return file.getvalue()


def test_the_content_tree_becomes_sections_without_the_patient():
    size = dataset(NumericValue="9", MeasurementUnitsCodeSequence=[dataset(CodeValue="mm")])
    findings = [
        item("Finding", TextValue="Lésion in Testa Example."),
        item("Size", "NUM", MeasuredValueSequence=[size]),
    ]
    content = report(
        item("Subject ID", code="121030", TextValue="77123"),
        item("Observer", relation="HAS OBS CONTEXT", TextValue="Someone"),
        item("Findings", "CONTAINER", ContentSequence=findings),
        item("Slutsats", code="121077", TextValue="Cyst."),
        AccessionNumber="007",
    )
    record = read("no-ending", content).only
    assert record.text == "FINDINGS: Lésion in XXXXX XXXXXXX.\nSize: 9 mm\n\nCONCLUSION: Cyst."
    assert (record.id, str(record.date), record.patient) == ("007", "2024-03-01", "77123")


def test_the_verified_version_is_kept():
    verified = report(item("Finding", TextValue="New."), VerificationFlag="VERIFIED", AccessionNumber="7")
    draft = report(item("Finding", TextValue="Old."), VerificationFlag="UNVERIFIED", AccessionNumber="7")
    assert read_all([bytes_source("a.dcm", verified), bytes_source("b.dcm", draft)]).texts == {
        "7": "FINDING: New."
    }


def test_an_image_and_a_cut_file_are_refused():
    assert "not a structured report" in read("a.dcm", report(ValueType="")).refusal
    assert (
        "cut short"
        in read("a.dcm", report(item("Finding", TextValue="There is no mass at all."))[:-12]).refusal
    )


def test_findings_after_an_impression_are_findings_again():
    record = read_all(path_sources([shared_file("formats/dicom_sr/report03.dcm")])).only
    document = read_document(record.text)
    assert "lung fields are clear" in document.sentence(document.findings[0])
    assert record.id.startswith("1.2.276.")
    assert [document.sentence(i) for i in document.conclusions] == ["Negative chest.", "Negative study."]


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_a_written_report_wins_over_the_measurements_of_its_examination(names):
    signed = {"AccessionNumber": "7", "VerificationFlag": "VERIFIED"}
    title = concept("Imaging Measurement Report", "126000")
    contents = [
        report(item("Finding", TextValue="A cyst."), AccessionNumber="7", VerificationFlag="UNVERIFIED"),
        report(item("Long axis", TextValue="9 mm"), ConceptNameCodeSequence=title, **signed),
    ]
    result = read("study.zip", as_zip(dict(zip(names, contents, strict=True))))
    assert result.only.text == "FINDING: A cyst."
    assert result.warns("These measurements")


def test_an_image_is_passed_over_whatever_its_size(monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 100)
    assert "no report: CT Image" in read("a.dcm", report(SOPClassUID=CTImageStorage)).refusal
