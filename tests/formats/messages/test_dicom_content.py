import pytest

from tests.formats.in_memory import read
from tests.formats.messages.test_dicom import concept, dataset, item, report
from tests.formats.messages.test_fhir_observations import case

MODIFIER = "HAS CONCEPT MOD"


def text(words, name="Finding", **more):
    return item(name, TextValue=words, **more)


def code(name, value, *children, **more):
    return item(name, "CODE", ConceptCodeSequence=concept(value), ContentSequence=list(children), **more)


def number(name, value, unit="mm", *children, **more):
    measured = dataset(NumericValue=value, MeasurementUnitsCodeSequence=concept("unit", unit, "UCUM"))
    return item(name, "NUM", MeasuredValueSequence=[measured], ContentSequence=list(children), **more)


def container(name, *children, continuity="SEPARATE", **more):
    return item(name, "CONTAINER", ContinuityOfContent=continuity, ContentSequence=list(children), **more)


def by_reference(relation, *path):
    return dataset(RelationshipType=relation, ReferencedContentItemIdentifier=list(path))


def findings(*children, **more):
    result = read("a.dcm", report(container("Findings", *children, **more)))
    assert result.warnings == []
    return result.only.text.removeprefix("FINDINGS: ")


def test_the_cases_keep_their_names_and_units():
    assert case("dicom-named-text.dcm").only.text == (
        "FINDINGS: Right kidney: Normal.\nLeft kidney: A 9 mm stone.\nPneumothorax: Absent.\n\nIMPRESSIONS: Stone."
    )
    lines = case("dicom-continuous-groups.dcm").only.text.splitlines()
    assert lines[-2:] == ["Long axis: 12 mm", "Attenuation Coefficient: -40 HU"]


LEFT = code("Laterality", "Left", relation=MODIFIER)
FAILED = concept("Measurement failure")


@pytest.mark.parametrize(
    ("children", "expected"),
    [
        ([text("One."), text("Two.", "Befund"), text("Three.", "Fynd", code="121071")], "One.\nTwo.\nThree."),
        ([text("Normal.", "Left breast findings")], "Left breast findings: Normal."),
        ([text("Normal.", "Left kidney", code="121071")], "Left kidney: Normal."),
        ([text("No.", name, code="121071") for name in ("Mass", "Edema")], "Mass: No.\nEdema: No."),
        ([container("Liver", text("A cyst."))], "Liver: A cyst."),
        (
            [code("Finding", "Pneumothorax", code("Presence", "Absent", relation=MODIFIER))],
            "Pneumothorax (Presence: Absent)",
        ),
        ([text("A cyst.", ContentSequence=[LEFT])], "A cyst (Laterality: Left)."),
        (
            [code("Finding", "Mass", number("Certainty", "40", "%", relation="HAS PROPERTIES"))],
            "Mass (Certainty: 40 %)",
        ),
        (
            [number("Volume", "1.50", "cm3", code("Finding Site", "Ovary", LEFT, relation=MODIFIER))],
            "Volume: 1.50 cm³ (Finding Site: Ovary (Laterality: Left))",
        ),
        ([number("Count", "0", "{nodules}")], "Count: 0"),
        ([item("Size", "NUM", NumericValueQualifierCodeSequence=FAILED)], "Size: Measurement failure"),
        ([item("Injected", "DATETIME", DateTime="20240301101500")], "Injected: 2024-03-01 10:15"),
        (
            [text("Stone.", "Impression"), text("Normal.", "Liver")],
            "Impression: Stone.\nFindings: Liver: Normal.",
        ),
        ([text("A cyst."), text("IMPRESSION:"), text("Benign.")], "A cyst.\nIMPRESSION:\nBenign."),
        (
            [code("Side", "Left"), code("Finding", "Cyst", by_reference("HAS PROPERTIES", 1, 1, 1))],
            "Side: Left\nCyst (Side: Left)",
        ),
        ([code("Finding", "Cyst", by_reference("INFERRED FROM", 1, 1))], "Cyst"),
    ],
)
def test_an_item_keeps_what_gives_it_meaning(children, expected):
    assert findings(*children) == expected


@pytest.mark.parametrize(
    ("children", "expected"),
    [
        (
            [text("A mass of"), number("Diameter", "3"), text("is seen."), text("No fluid.")],
            "A mass of 3 mm is seen. No fluid.",
        ),
        ([text("The nodule measures"), number("Diameter", "3")], "The nodule measures 3 mm"),
        (
            [text("A cyst of", "Liver"), number("Size", "3"), text("is seen.", "Liver")],
            "Liver: A cyst of 3 mm is seen.",
        ),
        ([code("Finding", "Nodule"), text("is stable.")], "Nodule is stable."),
        ([text("Nodule"), number("Long", "3"), number("Short", "2")], "Nodule\nLong: 3 mm\nShort: 2 mm"),
        ([text("normal", "Liver"), text("absent", "Ascites")], "Liver: normal\nAscites: absent"),
        ([text("clear"), code("Effusion", "Absent"), text("no mass")], "clear\nEffusion: Absent\nno mass"),
    ],
)
def test_a_continuous_container_flows_only_where_it_is_prose(children, expected):
    assert findings(*children, continuity="CONTINUOUS") == expected


def test_a_name_within_another_section_is_kept():
    content = report(container("Technique", text("None.", "Contrast")))
    assert read("a.dcm", content).only.text == "TECHNIQUE: Contrast: None."


@pytest.mark.parametrize(
    ("child", "warning"),
    [(item("Sizes", "TABLE"), "A table"), (by_reference("HAS PROPERTIES", 1, 9), "not in the file")],
)
def test_an_item_that_is_left_out_is_said(child, warning):
    assert read("a.dcm", report(container("Findings", text("A cyst."), child))).warns(warning)
