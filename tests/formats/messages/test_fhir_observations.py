import json
from pathlib import Path

import pytest

from annotator.formats.sources import path_sources
from classifier.text import read_document
from tests.formats.in_memory import read, read_all
from tests.formats.messages.test_fhir import bundle, form, report


def case(name):
    return read_all(path_sources([Path(__file__).parents[1] / "cases" / name]))


def observation(key="o1", name="Size", **elements):
    return {"resourceType": "Observation", "id": key, "status": "final", "code": {"text": name}, **elements}


def links(*keys):
    return [{"reference": f"Observation/{key}"} for key in keys]


def coded(code, **more):
    return {"coding": [{"code": code, **more}]}


def mm(value, **more):
    return {"value": value, "unit": "mm", **more}


def findings(*resources, listed=("o1",)):
    return read("a.json", bundle(report(result=links(*listed)), *resources))


def test_every_value_of_the_case_keeps_its_name_comparator_and_unit():
    assert case("fhir-observation-values.json").only.text == (
        "FINDINGS:\nNodule size: <4 mm\nPneumothorax: present\nNodule count: 3\nMass: Long axis: 31 mm\n"
        "Aorta: 4.2 cm\n\nCONCLUSION: Small nodule."
    )


SIDE = {"url": "http://example.org/laterality", "valueCodeableConcept": coded("7771000")}


@pytest.mark.parametrize(
    ("elements", "line"),
    [
        ({"valueQuantity": {"value": -40, "code": "[hnsf'U]"}}, "Size: -40 HU"),
        ({"valueQuantity": mm(0, comparator=">=")}, "Size: >=0 mm"),
        ({"valueBoolean": False}, "Size: absent"),
        ({"valueInteger": 0}, "Size: 0"),
        ({"valueRange": {"low": mm(3), "high": mm(5)}}, "Size: 3 mm to 5 mm"),
        ({"valueRange": {"high": mm(5)}}, "Size: ≤5 mm"),
        ({"valueRatio": {"numerator": {"value": 1}, "denominator": {"value": 2}}}, "Size: 1:2"),
        ({"valueRatio": {"numerator": mm(14), "denominator": mm(28)}}, "Size: 14 mm / 28 mm"),
        ({"valueCodeableConcept": coded("2667000")}, "Size: Absent"),
        ({"valueCodeableConcept": coded("RID50136")}, "Size: RID50136"),
        ({"valueDateTime": "2024-03"}, "Size: 2024-03"),
        ({"valuePeriod": {"start": "2023", "end": "2024"}}, "Size: 2023 to 2024"),
        (
            {"valueMarkdown": r"**No** ~~large~~ mass, \<4 mm, T2* and T2*."},
            "Size: No mass, <4 mm, T2* and T2*.",
        ),
        ({"valueString": r"{\rtf1 Small.}"}, "Size: Small."),
        ({"valueAttachment": form(b"Small.")}, "Size: Small."),
        ({"dataAbsentReason": coded("not-performed")}, "Size: no value (not performed)"),
        ({"valueQuantity": mm(9), "interpretation": [coded("H")]}, "Size: 9 mm (High)"),
        ({"interpretation": coded("NEG")}, "Size: Negative"),
        (
            {"valueQuantity": mm(9), "bodySite": {"text": "Ovary", "extension": [SIDE]}},
            "Size (Ovary, Left): 9 mm",
        ),
        ({"valueQuantity": mm(9), "note": [{"text": "Was 5 mm."}]}, "Size: 9 mm\nWas 5 mm."),
        ({"valueQuantity": mm(9), "comments": "Was 5 mm."}, "Size: 9 mm\nWas 5 mm."),
        ({"text": {"status": "additional", "div": "<div>Small.</div>"}}, "Size: Small."),
        (
            {
                "valueBoolean": True,
                "component": [{"code": {"text": n}, "valueQuantity": mm(3)} for n in "AB"],
            },
            "Size: present; A: 3 mm; B: 3 mm",
        ),
    ],
)
def test_a_value_is_written_with_all_that_qualifies_it(elements, line):
    result = findings(observation(**elements))
    assert (result.only.text, result.warnings) == (f"FINDINGS:\n{line}", [])


def test_a_decimal_stays_as_it_was_written():
    content = bundle(report(result=links("o1")), observation(valueQuantity=mm(4.25))).replace("4.25", "4.20")
    assert read("a.json", content).only.text == "FINDINGS:\nSize: 4.20 mm"


def test_the_site_may_be_a_resource_of_its_own():
    included = {"structure": {"text": "Kidney"}, "laterality": {"text": "Right"}}
    site = {"resourceType": "BodyStructure", "id": "s", "includedStructure": [included]}
    cyst = observation(name="Cyst", bodyStructure={"reference": "BodyStructure/s"})
    assert findings(cyst, site).only.text == "FINDINGS:\nCyst (Kidney, Right)"


@pytest.mark.parametrize(
    "members",
    [
        {"hasMember": links("o2", "o1")},
        {"related": [{"type": "has-member", "target": {"reference": "Observation/o2"}}]},
    ],
)
def test_members_are_read_once_even_in_a_circle(members):
    size = observation("o2", valueQuantity=mm(9), hasMember=links("o1"))
    result = findings(observation(name="Nodule", **members), size, listed=("o1", "o2"))
    assert (result.only.text, result.warnings) == ("FINDINGS:\nNodule:\nSize: 9 mm", [])


def test_an_endless_chain_of_members_is_refused():
    chain = [observation(f"o{n}", hasMember=links(f"o{n + 1}")) for n in range(1, 100)]
    assert "nested more than 64 deep" in findings(*chain).refusal


def test_contained_observations_refer_to_each_other():
    contained = [
        observation(name="Cyst", hasMember=[{"reference": "#o2"}]),
        observation("o2", valueInteger=2),
    ]
    resource = report(result=[{"reference": "#o1"}], contained=contained)
    assert read("a.json", json.dumps(resource)).only.text == "FINDINGS:\nCyst:\nSize: 2"


def test_an_observation_in_error_is_left_out_and_said():
    result = case("fhir-observation-in-error.json")
    assert result.only.text == "FINDINGS:\nLungs: Clear.\n\nCONCLUSION: Normal chest."
    assert result.warns("entered in error")


@pytest.mark.parametrize(
    ("elements", "warning"),
    [
        ({"status": "cancelled", "valueInteger": 1, "hasMember": links("o3")}, "cancelled"),
        ({"valueSampledData": {"data": "1 2"}}, "no value"),
        ({"status": "registered"}, "no value"),
        ({"hasMember": links("elsewhere")}, "not in the import"),
        ({"valueInteger": 1, "subject": {"reference": "Patient/other"}}, "another's"),
    ],
)
def test_what_is_left_out_is_said(elements, warning):
    others = [observation("o2", "Liver", valueString="Normal."), observation("o3", valueInteger=3)]
    result = findings(observation(**elements), *others, listed=("o1", "o2"))
    assert result.only.text == "FINDINGS:\nLiver: Normal."
    assert result.warns(warning)


def test_findings_after_an_impression_are_findings_again():
    impression = observation(code=coded("19005-8", display="Slutsats"), valueString="Benign cyst.")
    text = findings(
        impression, observation("o2", "Liver", valueString="A cyst."), listed=("o1", "o2")
    ).only.text
    document = read_document(text)
    assert [document.sentence(i) for i in document.conclusions] == ["Benign cyst."]
    assert [document.sentence(i) for i in document.findings] == ["Liver: A cyst."]


@pytest.mark.parametrize(
    ("elements", "cause"),
    [
        ({"valueQuantity": "4 mm"}, '"valueQuantity" must be an object'),
        ({"valueBoolean": "no"}, "true or false"),
    ],
)
def test_a_wrong_shape_is_named(elements, cause):
    assert cause in findings(observation(**elements)).refusal
