import json

import pytest

from annotator.formats.record import PassedOver
from classifier.text import read_document
from tests.formats.in_memory import as_pdf, read
from tests.formats.messages.test_fhir import bundle, form, report
from tests.formats.messages.test_fhir_observations import case, coded, links, observation
from tests.formats.messages.test_fhir_references import ACCESSION

WHOLE = "FINDINGS: A 7 mm nodule lies in the lung.\nIMPRESSION: Nodule."
LUNG = observation(name="Lung", valueString="A 7 mm nodule lies in the lung.")
PDF = form(as_pdf(WHOLE.splitlines()), "application/pdf")


def narrative(text, status="generated"):
    return {"status": status, "div": f"<div>{text.replace(chr(10), '<br/>')}</div>"}


def section(title, text="", **elements):
    return {"title": title, **({"text": narrative(text)} if text else {}), **elements}


def document(kind, **elements):
    subject = {"reference": "Patient/p1"}
    return {"resourceType": kind, "id": "d1", "type": coded("18748-4"), "subject": subject, **elements}


def composition(*sections, **elements):
    return document("Composition", section=list(sections), **{"status": "final", **elements})


def reference(attachment, **elements):
    return document(
        "DocumentReference", content=[{"attachment": attachment}], **{"status": "current", **elements}
    )


def test_a_stub_narrative_does_not_hide_the_observations():
    assert case("fhir-stub-narrative.json").only.text == (
        "FINDINGS:\nLung: A 7 mm nodule lies in the left upper lobe.\n\nCONCLUSION: Nodule."
    )


@pytest.mark.parametrize(
    ("elements", "text"),
    [
        ({"presentedForm": [PDF], "text": narrative("See the attached report.", "additional")}, WHOLE),
        ({"presentedForm": [PDF], "text": narrative(f"Seen by Dr Sample\n{WHOLE}")}, WHOLE),
        ({"presentedForm": [form(b"Please see the attached PDF."), PDF]}, WHOLE),
        (
            {"presentedForm": [form(line.encode()) for line in WHOLE.splitlines()]},
            WHOLE.replace("\n", "\n\n"),
        ),
        ({"presentedForm": [{"url": "Binary/b"}]}, WHOLE),
        ({"text": narrative(WHOLE)}, WHOLE),
        (
            {"text": narrative("Heart normal.")},
            "Heart normal.\n\nFINDINGS:\nLung: A 7 mm nodule lies in the lung.",
        ),
    ],
    ids=["pointer", "copy", "cover note", "parts", "binary", "narrative", "both"],
)
def test_each_finding_is_read_once_wherever_it_is(elements, text):
    binary = {"resourceType": "Binary", "id": "b", **PDF}
    result = read("a.json", bundle(report(result=links("o1"), **elements), LUNG, binary))
    assert result.only.text == text
    assert not result.warns("is not in its text")


@pytest.mark.parametrize(
    ("elements", "warning"),
    [
        ({"result": links("o1")}, "Observations"),
        ({"text": narrative("FINDINGS: A rib is broken.")}, "narrative"),
        (
            {
                "presentedForm": [
                    form(WHOLE.encode()),
                    form(b"<p>FINDINGS: A rib is broken.</p>", "text/html"),
                ]
            },
            "attach",
        ),
        ({"presentedForm": [form(WHOLE.encode()), {"contentType": "text/plain", "data": "?"}]}, "base64"),
        ({"modifierExtension": [{"url": "x"}]}, "modifierExtension"),
    ],
)
def test_what_the_presented_form_lacks_is_said(elements, warning):
    resource = report(**{"presentedForm": [form(WHOLE.encode())], **elements})
    result = read("a.json", bundle(resource, observation(name="Pneumothorax", valueBoolean=True)))
    assert result.only.text == WHOLE
    assert result.warns(warning)


def test_a_cover_note_whose_report_cannot_be_read_is_said():
    forms = [
        form(b"Please see the attached PDF."),
        {"contentType": "application/pdf", "url": "https://a.example/1"},
    ]
    assert read("a.json", json.dumps(report(presentedForm=forms))).warns("only a link")


def test_a_conclusion_does_not_cut_the_last_sentence():
    resource = report(presentedForm=[form(b"Left effusion, no right effusion")], conclusion="effusion")
    assert read("a.json", json.dumps(resource)).only.text.startswith("Left effusion, no right effusion\n")


def test_a_coded_conclusion_stands_in_for_a_written_one_or_is_kept_beside_it():
    codes = [{"text": "Hamartoma"}]
    alone = read("a.json", bundle(report(result=links("o1"), conclusionCode=codes), LUNG)).only
    assert alone.text.endswith("lung.\n\nCONCLUSION: Hamartoma")
    beside = read("a.json", json.dumps(report(conclusion="Benign.", conclusionCode=codes))).only
    assert (beside.text, beside.metadata["conclusion_codes"]) == ("CONCLUSION: Benign.", "Hamartoma")


def test_a_reports_composition_gives_its_findings():
    assert case("fhir-composition.json").texts == {
        "r1": "Findings:\nA 7 mm nodule lies in the left upper lobe.\n\nCONCLUSION: Nodule."
    }
    lacking = report(composition={"reference": "Composition/d1"}, conclusion="Nodule.")
    assert read("a.json", json.dumps(lacking)).warns("Composition that is not in the import")


def test_a_composition_on_its_own_is_a_report():
    refuted = {"resourceType": "Condition", "id": "c", "code": {"text": "Embolism"}}
    refuted["verificationStatus"] = coded("refuted")
    organs = [section("Right kidney", "Normal."), section("", entry=links("o1"))]
    resource = composition(
        section("Indication", "Cough."),
        section("Findings", section=organs),
        section("Impression", entry=[{"reference": "Condition/c"}]),
        section("Bones", "Intact."),
        identifier={"value": "C1"},
        date="2024-03-01T10:00:00Z",
    )
    result = read("a.json", bundle(resource, LUNG, refuted))
    assert (result.only.id, str(result.only.date), result.warnings) == ("C1", "2024-03-01", [])
    split = read_document(result.only.text)
    assert [split.sentence(i) for i in split.conclusions] == ["Embolism (refuted)"]
    assert [split.sentence(i) for i in split.findings] == [
        "Cough.",
        "Right kidney: Normal.",
        "Lung: A 7 mm nodule lies in the lung.",
        "Bones: Intact.",
    ]


@pytest.mark.parametrize(("title", "count"), [("Results", 1), ("Comparison", 2)])
def test_a_composition_is_one_with_the_report_that_it_lists_unless_that_is_a_prior(title, count):
    listing = section(title, entry=[{"reference": "DiagnosticReport/r1"}])
    result = read(
        "a.json", bundle(composition(section("Findings", "A cyst."), listing), report(conclusion="Benign."))
    )
    assert len(result.records) == count
    assert ("A cyst." in result.texts["r1"]) == (count == 1)


def test_a_document_reference_is_a_report_and_names_what_it_replaces():
    earlier = [{"code": "replaces", "target": {"identifier": {"value": "D0"}}}]
    resource = reference(PDF, masterIdentifier={"value": "D1"}, docStatus="final", relatesTo=earlier)
    record = read("a.json", json.dumps(resource)).only
    assert (record.text, record.version.status, record.version.parent) == (WHOLE, "corrected", "D0")


def test_a_document_reference_with_the_reports_accession_number_gives_its_text():
    resource = reference(PDF, context={"related": [{"identifier": ACCESSION}]})
    result = read("a.json", bundle(resource, report(identifier=[ACCESSION], conclusion="Nodule.")))
    assert (result.texts, result.rejected) == ({"A77": WHOLE}, [])


@pytest.mark.parametrize(
    "resource",
    [
        reference(PDF),
        reference(form(b"FINDINGS: Old."), status="superseded"),
        reference(form(b"FINDINGS: Well."), type={"text": "Discharge summary"}),
        reference(form(b"Dear colleague"), type={"text": "Letter"}),
        composition(section("Allergies", "None."), type=coded("60591-5")),
    ],
    ids=["copy", "superseded", "discharge", "letter", "summary"],
)
def test_other_documents_are_passed_over(resource):
    result = read("a.json", bundle(resource, report(presentedForm=[PDF])))
    assert (result.texts, [type(problem) for problem in result.rejected]) == ({"r1": WHOLE}, [PassedOver])
