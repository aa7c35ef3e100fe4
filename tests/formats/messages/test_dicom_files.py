import io

import pydicom
import pytest
from pydicom import uid

from annotator.formats import limits
from annotator.formats.messages.dicom import dicom_records
from annotator.formats.record import PassedOver
from classifier.errors import InputError
from tests.formats.in_memory import as_pdf, read
from tests.formats.messages.test_dicom import concept, dataset, item, report
from tests.formats.messages.test_dicom_content import container, text
from tests.formats.messages.test_fhir_observations import case

CYST = text("A cyst.")


def encapsulated(document, media_type="application/pdf", **elements):
    stated = {"SOPClassUID": uid.EncapsulatedPDFStorage, "MIMETypeOfEncapsulatedDocument": media_type}
    return report(EncapsulatedDocument=document, **stated | elements)


def padded(document):
    """Of an odd length, and so with a NUL at its end."""
    return document + b"\n" * (1 - len(document) % 2) + b"\0"


def predecessor(**elements):
    instance = dataset(ReferencedSOPInstanceUID="1.2.2", **elements)
    return [dataset(ReferencedSeriesSequence=[dataset(ReferencedSOPSequence=[instance])])]


def test_the_report_of_a_study_is_taken_and_the_rest_passed_over():
    result = case("dicom-study")
    assert [record.text[:16] for record in result.records] == ["FINDINGS: A 7 mm"]
    problems = [*result.rejected, *case("dicom-key-object.dcm").rejected]
    assert [type(problem) for problem in problems] == [PassedOver, PassedOver]


@pytest.mark.parametrize(
    "elements",
    [
        {"SOPClassUID": uid.RadiopharmaceuticalRadiationDoseSRStorage},
        {"SOPClassUID": uid.ProcedureLogStorage},
        {"SOPClassUID": uid.MammographyCADSRStorage},
        {"SOPClassUID": uid.CTImageStorage},
        {"SOPClassUID": uid.GrayscaleSoftcopyPresentationStateStorage},
        {"SOPClassUID": "1.2.3.4", "ValueType": "", "Modality": "MR"},
        {"ConceptNameCodeSequence": concept("Strålning", "113701")},
        {"ConceptNameCodeSequence": concept("For Teaching", "113004")},
        {"ConceptNameCodeSequence": concept("CT Dose Report", "1", "99X")},
    ],
)
def test_what_is_no_report_is_passed_over(elements):
    result = read("a.dcm", report(CYST, **elements))
    assert (result.records, [type(problem) for problem in result.rejected]) == ([], [PassedOver])


def test_a_low_dose_examination_is_a_report():
    content = report(CYST, ConceptNameCodeSequence=concept("Chest CT low-dose report"), SOPClassUID="1.2.3.4")
    assert read("a.dcm", content).only.text == "FINDING: A cyst."


def test_the_accession_number_may_be_the_requests():
    assert case("dicom-request-accession.dcm").only.id == "A99"
    assert (
        read("a.dcm", report(CYST, RequestAttributesSequence=[dataset(AccessionNumber="A5")])).only.id == "A5"
    )


@pytest.mark.parametrize(
    ("stated", "actual", "words", "is_doubtful"),
    [
        ("ISO_IR 192", "utf-8", "Lésion ≤ 50 µm", False),
        ("ISO_IR 100", "utf-8", "Lésion ≤ 50 µm", False),
        ("ISO_IR 100", "cp1252", "Lésion – d’un", False),
        ("ISO_IR 101", "iso8859-2", "Płuca bez zmian", False),
        ("ISO_IR 101", "utf-8", "Płuca bez zmian", False),
        ("ISO_IR 203", "iso8859-15", "Cœur normal", False),
        ("ISO 2022 IR 100", "latin-1", "Größe", False),
        (["", "ISO 2022 IR 87"], "iso2022_jp", "異常なし", False),
        ("", "utf-8", "Größe 50 µm", False),
        ("", "latin-1", "Größe 50 µm", False),
        ("ISO_IR 192", "latin-1", "Größe 50 µm", True),
    ],
)
@pytest.mark.filterwarnings("ignore:Unknown encoding")
def test_text_comes_out_right_whatever_character_set_is_stated(stated, actual, words, is_doubtful):
    content = report(text("#" * 40), SpecificCharacterSet=stated).replace(
        b"#" * 40, words.encode(actual).ljust(40)
    )
    result = read("a.dcm", content)
    assert (result.only.text, bool(result.warnings)) == (f"FINDING: {words}", is_doubtful)


@pytest.mark.parametrize(
    "syntax", [uid.ImplicitVRLittleEndian, uid.ExplicitVRBigEndian, uid.DeflatedExplicitVRLittleEndian]
)
def test_each_transfer_syntax_is_read_with_or_without_the_preamble(syntax):
    content = report(CYST, syntax=syntax)
    for start in (0, 128, 132):
        assert read("a.dcm", content[start:]).only.text == "FINDING: A cyst."


def test_a_bare_data_set_is_known_without_an_ending():
    content = report(CYST, syntax=uid.ImplicitVRLittleEndian)
    assert read("SR000001", content[content.index(b"\x08\0\x05\0") :]).only.text == "FINDING: A cyst."


def test_a_deflated_file_is_held_to_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 5000)
    content = report(text("a" * 9000), syntax=uid.DeflatedExplicitVRLittleEndian)
    assert "at most" in read("a.dcm", content).refusal


@pytest.mark.parametrize("open_ended", [False, True])
def test_a_file_that_is_cut_anywhere_in_its_content_is_refused(open_ended):
    whole = pydicom.dcmread(io.BytesIO(report(container("Findings", CYST, text("No mass.")), CYST)))
    for element in whole.iterall():
        if element.VR == "SQ":
            element.is_undefined_length = open_ended
            for each in element.value:
                each.is_undefined_length_sequence_item = open_ended
    whole.save_as(file := io.BytesIO())
    content = file.getvalue()
    assert dicom_records(content, "a")[0].text == "FINDINGS: A cyst.\nNo mass.\n\nFINDING: A cyst."
    for end in range(content.index(b"Findings"), len(content), 2):
        with pytest.raises(InputError):
            dicom_records(content[:end], "a")


def test_an_encapsulated_document_is_read_without_its_padding():
    pdf = as_pdf(["Testa Example has a cyst."])
    record = read("a.dcm", encapsulated(padded(pdf))).only
    assert (record.text, record.version.status) == ("XXXXX XXXXXXX has a cyst.", "")
    assert read("a.dcm", encapsulated(b"A cyst.\0", "text/plain")).only.text == "A cyst."
    assert "dose record" in read("a.dcm", encapsulated(pdf, DocumentTitle="Dose Report")).refusal


VERIFIED = {"VerificationFlag": "VERIFIED", "CompletionFlag": "COMPLETE"}


def purpose(code):
    return predecessor(PurposeOfReferenceCodeSequence=concept("Purpose", code))


@pytest.mark.parametrize(
    ("elements", "status", "parent"),
    [
        (VERIFIED, "final", ""),
        (VERIFIED | {"PreliminaryFlag": "PRELIMINARY"}, "preliminary", ""),
        (VERIFIED | {"CompletionFlag": "PARTIAL"}, "preliminary", ""),
        ({"VerificationFlag": "UNVERIFIED", "PreliminaryFlag": "FINAL"}, "final", ""),
        (VERIFIED | {"PredecessorDocumentsSequence": predecessor()}, "corrected", "1.2.2"),
        (VERIFIED | {"PredecessorDocumentsSequence": predecessor(), "AccessionNumber": "7"}, "corrected", ""),
        (VERIFIED | {"PredecessorDocumentsSequence": purpose("121361")}, "addendum", "1.2.2"),
        (VERIFIED | {"PredecessorDocumentsSequence": purpose("121362")}, "final", "1.2.2"),
        (VERIFIED | {"ConceptNameCodeSequence": concept("Addendum", "121078")}, "addendum", ""),
    ],
)
def test_the_flags_and_predecessors_give_the_status(elements, status, parent):
    version = dicom_records(report(CYST, **elements), "a")[0].version
    assert (version.status, version.parent, version.subject) == (status, parent, "DICOM Report")


@pytest.mark.parametrize(
    ("verified", "time"),
    [
        ("", "01T09:30:00+01:00"),
        ("20240302101500", "02T10:15:00+01:00"),
        ("202403021015-0500", "02T10:15:00-05:00"),
    ],
)
def test_the_time_is_that_of_verification_with_its_offset(verified, time):
    written = {"ContentDate": "20240301", "ContentTime": "093000.25", "TimezoneOffsetFromUTC": "+0100"}
    content = report(CYST, VerifyingObserverSequence=[dataset(VerificationDateTime=verified)], **written)
    assert read("a.dcm", content).only.version.time == f"2024-03-{time}"


def test_every_name_and_number_of_the_patient_is_masked():
    content = report(
        item("Subject Name", "PNAME", "121029", "HAS OBS CONTEXT", PersonName="Context^Nomen"),
        text("Fictus Sample; Testa Formerly; Nomen Context; 88456; 99789; 66321"),
        OtherPatientNames=["Nobody^Else", "Sample^Fictus"],
        PatientBirthName="Formerly^Testa",
        OtherPatientIDs=["88456", "99789"],
        OtherPatientIDsSequence=[dataset(PatientID="66321")],
    )
    assert set(read("a.dcm", content).only.text.removeprefix("FINDING:")) == set("X; ")


def test_an_encapsulated_cda_document_is_read():
    section = "<section><title>Findings</title><text>A cyst.</text></section>"
    body = f"<component><structuredBody><component>{section}</component></structuredBody></component>"
    cda = f'<ClinicalDocument xmlns="urn:hl7-org:v3">{body}</ClinicalDocument>'.encode()
    content = encapsulated(padded(cda), "text/XML", SOPClassUID=uid.EncapsulatedCDAStorage)
    assert read("a.dcm", content).only.text.endswith("\nA cyst.")
