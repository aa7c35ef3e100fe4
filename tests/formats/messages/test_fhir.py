import base64
import json

import pytest

from annotator.formats.sources import path_sources
from tests.formats.in_memory import as_pdf, read, read_all
from tests.shared import shared_file

PATIENT = {
    "resourceType": "Patient",
    "id": "p1",
    "name": [{"family": "Example", "given": ["Testa"]}],
    "birthDate": "1950-01-02",
    "identifier": [{"value": "77123"}],
}


def report(**elements):
    subject = {"reference": "Patient/p1"}
    return {"resourceType": "DiagnosticReport", "id": "r1", "status": "final", "subject": subject, **elements}


def form(data, kind="text/plain"):
    return {"contentType": kind, "data": base64.b64encode(data).decode()}


def bundle(*resources):
    return json.dumps({"resourceType": "Bundle", "entry": [{"resource": each} for each in resources]})


@pytest.mark.parametrize(
    "content",
    [
        bundle,
        lambda *resources: "\n".join(map(json.dumps, resources)),
        lambda *resources: json.dumps(resources),
    ],
    ids=["bundle", "ndjson", "list"],
)
def test_the_patient_is_masked_even_when_listed_after_the_report(content):
    presented = [form(b"Testa Example, 77123, 2 Jan 1950\nFINDINGS: Clear.")]
    record = read("a.json", content(report(presentedForm=presented, conclusion="Normal."), PATIENT)).only
    assert record.text == "XXXXX XXXXXXX, XXXXX, X XXX XXXX\nFINDINGS: Clear.\n\nCONCLUSION: Normal."


def test_accession_date_and_language():
    accession = {"type": {"coding": [{"code": "ACSN"}]}, "value": "007"}
    resource = report(
        identifier=[{"value": "other"}, accession],
        effectiveDateTime="2024-03-01T23:30:00-05:00",
        language="it",
        conclusion="Normale.",
    )
    record = read("a.json", json.dumps(resource)).only
    assert (record.id, str(record.date), record.language) == ("007", "2024-03-01", "it")


@pytest.mark.parametrize(
    "presented",
    [
        [form("FINDINGS: Lésion.\nIMPRESSION: Cyst.".encode("latin-1"), "text/plain; charset=ISO-8859-1")],
        [form(b"<p><b>FINDINGS:</b> L&eacute;sion.</p><p>IMPRESSION: Cyst.</p>", "text/html")],
        [
            form(b"\xff\xd8", "image/jpeg"),
            form(as_pdf(["FINDINGS: Lésion.", "IMPRESSION: Cyst."]), "application/pdf"),
        ],
        [
            form(as_pdf(["The same as PDF"]), "application/pdf"),
            form("FINDINGS: Lésion.\nIMPRESSION: Cyst.".encode()),
        ],
    ],
    ids=["charset", "html", "pdf", "plain first"],
)
def test_a_presented_form_is_read_once_and_its_conclusion_is_not_repeated(presented):
    result = read("a.json", json.dumps(report(presentedForm=presented, conclusion="Cyst.")))
    assert (result.only.text, result.warnings) == ("FINDINGS: Lésion.\nIMPRESSION: Cyst.", [])


def test_a_form_that_is_only_a_link_is_named():
    link = [{"url": "Binary/elsewhere"}]
    assert "only a link" in read("a.json", json.dumps(report(presentedForm=link))).refusal
    assert read("a.json", json.dumps(report(presentedForm=link, conclusion="Cyst."))).warns("only a link")


def test_observations_are_the_findings():
    observation = {
        "resourceType": "Observation",
        "id": "o1",
        "code": {"text": "Liver"},
        "valueString": "A cyst.",
    }
    content = bundle(report(result=[{"reference": "Observation/o1"}], conclusion="Benign."), observation)
    assert read("a.json", content).only.text == "FINDINGS:\nLiver: A cyst.\n\nCONCLUSION: Benign."


def test_a_narrative_loses_its_patient_lines():
    div = "<div><table><tr><td>Name</td><td>Someone</td></tr><tr><td>DOB</td><td>1/2/50</td></tr></table>Clear.</div>"
    assert read("a.json", json.dumps(report(text={"status": "generated", "div": div}))).only.text == "Clear."


def test_versions_and_errors():
    amended = report(status="amended", issued="2024-03-01T10:00:00Z", conclusion="New.")
    earlier = report(issued="2024-03-01T11:00:00+02:00", conclusion="Old.")
    result = read(
        "a.json", bundle(amended, earlier, report(id="r2", status="entered-in-error", conclusion="No."))
    )
    assert result.texts == {"r1": "CONCLUSION: New."}
    assert "entered in error" in result.refusal
    assert "no DiagnosticReport" in read("a.json", bundle(PATIENT)).refusal


def test_the_specifications_examples():
    texts = read_all(path_sources([shared_file("formats/fhir")])).texts
    assert texts["f201"] == "CONCLUSION: CT brains: large tumor sphenoid/clivus."
    assert "The Spine L1-L4 BMD is normal." in texts["102"]
    assert "1974" not in texts["102"]


def test_the_standard_class_for_struck_text_needs_no_style_sheet():
    div = '<div>FINDINGS: There is <span class="strikethrough">no </span>a cyst.</div>'
    resource = {"resourceType": "DiagnosticReport", "status": "final", "text": {"div": div}}
    assert read("a.json", json.dumps(resource)).only.text == "FINDINGS: There is a cyst."
