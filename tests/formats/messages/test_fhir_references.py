import json
from itertools import permutations

import pytest

from annotator.formats.record import PassedOver
from annotator.formats.sources import bytes_source
from tests.formats.in_memory import as_zip, read, read_all
from tests.formats.messages.test_fhir import PATIENT, bundle, report
from tests.formats.messages.test_fhir_observations import case, coded, links, observation

OTHER_PATIENT = PATIENT | {
    "name": [{"family": "Sample", "given": ["Fictus"]}],
    "identifier": [{"value": "88456"}],
}
ACCESSION = {"type": coded("ACSN"), "value": "A77"}


def lines(*resources):
    return "".join(json.dumps(resource) + "\n" for resource in resources)


def files(contents):
    return read_all([bytes_source(name, content.encode()) for name, content in contents.items()])


def entries(*pairs):
    return json.dumps({"resourceType": "Bundle", "entry": [{"fullUrl": u, "resource": r} for u, r in pairs]})


def export(key, patient, size):
    name = "{given[0]} {family}".format(**patient["name"][0])
    return {
        "DiagnosticReport.ndjson": lines(report(id=key, result=links("o1"), conclusion=f"Cyst in {name}.")),
        "Observation.ndjson": lines(observation(valueInteger=size)),
        "Patient.ndjson": lines(patient),
    }


def test_the_bulk_case_is_joined_and_masked():
    result = case("fhir-bulk")
    assert result.only.text == "FINDINGS:\nLung: A 7 mm nodule.\n\nCONCLUSION: Nodule in XXXX XXXXXXX."


def test_an_export_is_joined_in_any_order_and_its_other_files_are_no_fault():
    manifest = {"transactionTime": "2024-03-01", "output": [{"type": "Patient", "url": "a"}], "error": []}
    others = {"manifest.json": json.dumps(manifest), "Device.ndjson": lines({"resourceType": "Device"})}
    for order in permutations(export("r1", PATIENT, 1).items()):
        result = files(others | dict(order))
        assert result.only.text == "FINDINGS:\nSize: 1\n\nCONCLUSION: Cyst in XXXXX XXXXXXX."
        assert result.warnings == []


def in_folders(first, second):
    return files(
        {
            f"{folder}/{n}": c
            for folder, each in zip("ab", (first, second), strict=True)
            for n, c in each.items()
        }
    )


def in_zips(first, second):
    return read_all([bytes_source("a.zip", as_zip(first)), bytes_source("b.zip", as_zip(second))])


def as_bundle(contents):
    return bundle(*map(json.loads, contents.values()))


@pytest.mark.parametrize(
    "together",
    [
        in_folders,
        in_zips,
        lambda first, second: files({"a.json": as_bundle(first), "b.json": as_bundle(second)}),
        lambda first, second: read("a.ndjson", f"{as_bundle(first)}\n{as_bundle(second)}"),
    ],
    ids=["folders", "zips", "files", "lines"],
)
def test_unrelated_sources_with_the_same_ids_stay_apart(together):
    result = together(export("r1", PATIENT, 1), export("r1", OTHER_PATIENT, 2))
    assert [(record.patient, record.text) for record in result.records] == [
        ("77123", "FINDINGS:\nSize: 1\n\nCONCLUSION: Cyst in XXXXX XXXXXXX."),
        ("88456", "FINDINGS:\nSize: 2\n\nCONCLUSION: Cyst in XXXXXX XXXXXX."),
    ]


def test_what_serves_another_bundles_report_is_not_borrowed():
    lacking = report(id="r2", result=links("o1"), conclusion="Normal.")
    result = files({"a.json": as_bundle(export("r1", PATIENT, 1)), "b.json": bundle(lacking)})
    assert result.texts["r2"] == "CONCLUSION: Normal."
    assert result.warns("not in the import")


def test_two_equal_candidates_are_not_guessed_between():
    sizes = {f"{n}.ndjson": lines(observation(valueInteger=n)) for n in (1, 2)}
    result = files(sizes | {"r.json": json.dumps(report(result=links("o1"), conclusion="Cyst."))})
    assert result.only.text == "CONCLUSION: Cyst."
    assert result.warns("cannot be told")


@pytest.mark.parametrize(
    ("reference", "size"),
    [
        ("Observation/o1", 10),
        ("Observation/o1/_history/9", 9),
        ("https://a.example/fhir/Observation/o1", 10),
        ("https://b.example/fhir/Observation/o1", 5),
        ("urn:uuid:0000-1", 7),
        ("Observation/o1/_history/3", None),
        ("https://c.example/fhir/Observation/o1", None),
    ],
)
def test_a_reference_finds_its_server_and_version(reference, size):
    here = "https://a.example/fhir"
    content = entries(
        (f"{here}/DiagnosticReport/r1", report(result=[{"reference": reference}], conclusion="Cyst.")),
        *(
            (f"{here}/Observation/o1", observation(valueInteger=n, meta={"versionId": str(n)}))
            for n in (10, 9)
        ),
        ("https://b.example/fhir/Observation/o1", observation(valueInteger=5, meta={"versionId": "50"})),
        ("urn:uuid:0000-1", observation("x", valueInteger=7)),
    )
    result = read("a.json", content)
    assert result.only.text == (f"FINDINGS:\nSize: {size}\n\n" if size else "") + "CONCLUSION: Cyst."
    assert bool(result.warnings) == (size is None)


def test_a_patient_who_is_repeated_for_every_report_is_still_found():
    pairs = [(PATIENT, report(id=f"r{n}", conclusion="Testa Example")) for n in range(101)]
    result = read("a.ndjson", lines(*(resource for pair in pairs for resource in pair)))
    assert {(record.patient, record.text) for record in result.records} == {
        ("Patient/p1", "CONCLUSION: XXXXX XXXXXXX")
    }


def test_every_name_and_number_of_the_patient_is_masked():
    patient = PATIENT | {
        "name": [*PATIENT["name"], {"use": "maiden", "family": ["Formerly"], "given": ["Testa"]}],
        "telecom": [{"value": "5550100"}],
        "contact": [{"name": {"text": "Fictus Sample"}}],
    }
    resource = report(
        subject={"identifier": {"value": "77123"}}, conclusion="Testa Formerly; Fictus Sample; 5550100"
    )
    record = read("a.json", bundle(resource, patient)).only
    assert (record.text, record.patient) == ("CONCLUSION: XXXXX XXXXXXXX; XXXXXX XXXXXX; XXXXXXX", "77123")


def test_a_patient_keeps_one_number_in_bundles_that_give_her_new_urns():
    content = entries(
        ("", report(subject={"reference": "urn:uuid:1"}, conclusion="Cyst.")), ("urn:uuid:1", PATIENT)
    )
    assert read("a.json", content).only.patient == "77123"


@pytest.mark.parametrize(
    "elements",
    [
        {"basedOn": [{"identifier": ACCESSION}]},
        {"basedOn": [{"reference": "ServiceRequest/s"}], "identifier": [{"value": "own"}]},
        {"imagingStudy": [{"reference": "ImagingStudy/ordered"}]},
        {"study": [{"reference": "ImagingStudy/old"}]},
    ],
)
def test_the_accession_number_may_be_that_of_the_order_or_the_study(elements):
    others = [
        {"resourceType": "ServiceRequest", "id": "s", "identifier": [{"value": "placer"}, ACCESSION]},
        {"resourceType": "ImagingStudy", "id": "ordered", "basedOn": [{"reference": "ServiceRequest/s"}]},
        {"resourceType": "ImagingStudy", "id": "old", "accession": {"value": "A77"}},
    ]
    assert read("a.json", bundle(report(conclusion="Cyst.", **elements), *others)).only.id == "A77"
    assert case("fhir-basedon-accession.json").only.id == "A77"


def test_two_examinations_of_one_order_are_both_imported():
    order = [{"identifier": ACCESSION}]
    both = [
        report(id=exam, code={"text": exam}, basedOn=order, conclusion=exam) for exam in ("Chest", "Liver")
    ]
    assert read("a.json", bundle(*both)).texts == {"A77": "CONCLUSION: Chest", "Liver": "CONCLUSION: Liver"}


def test_the_version_has_its_status_time_and_number():
    resource = report(
        status="appended", issued="2024-03-01T10:00:00.5+01:00", meta={"versionId": "12"}, conclusion="A."
    )
    version = read("a.json", json.dumps(resource)).only.version
    assert (version.status, version.time, version.number) == ("addendum", "2024-03-01T10:00:00+01:00", 12)


def test_a_report_that_its_history_has_deleted_stays_out():
    deletion = {"request": {"method": "DELETE", "url": "DiagnosticReport/r1/_history/2"}}
    content = {"resourceType": "Bundle", "entry": [deletion, {"resource": report(conclusion="Cyst.")}]}
    assert read("a.json", json.dumps(content)).records == []


@pytest.mark.parametrize(
    ("category", "name", "is_report"),
    [
        ([coded("LAB")], "Blood count", False),
        ({"text": "Surgical Pathology"}, "Biopsy", False),
        ([coded("LAB"), coded("RAD")], "Chest", True),
        ([coded("LAB")], "CT chest", True),
        ([{"text": "Other"}], "Chest", True),
    ],
)
def test_a_report_of_another_field_is_passed_over(category, name, is_report):
    result = read("a.json", json.dumps(report(category=category, code={"text": name}, conclusion="Normal.")))
    assert len(result.records) == is_report
    assert [type(problem) for problem in result.rejected] == ([] if is_report else [PassedOver])


def test_a_record_with_a_request_is_no_bundle_entry():
    content = lines({"id": "1", "request": "CT", "findings": "Clear."})
    assert "Clear." in read("a.jsonl", content).only.text
