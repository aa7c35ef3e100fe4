import datetime
import gzip
import zlib

import pytest

from annotator.formats.messages.attachments import attachment_text
from annotator.formats.record import PassedOver
from tests.formats.in_memory import as_pdf, read
from tests.formats.messages.hl7 import (
    FINDINGS,
    IMPRESSION,
    REPORT,
    cda,
    conclusions,
    encoded,
    obx,
    result,
    section,
    versions,
)
from tests.shared import shared_file

SIGNED = '<legalAuthenticator><signatureCode code="S"/></legalAuthenticator>'
HEADER = f"""<id root="1.2" extension="D2"/><title>Thorax</title><effectiveTime value="20240302101500+0100"/>
<languageCode code="fr-FR"/><setId root="1.3" extension="S1"/><versionNumber value="2"/>
<recordTarget><patientRole><id root="1.4" extension="700123"/><patient>
<name><given>Alex</given><family>Exemple</family></name><birthTime value="19700102"/>
</patient></patientRole></recordTarget>{SIGNED}
<inFulfillmentOf><order><id root="1.5" extension="O1"/>
<p:accessionNumber xmlns:p="urn:dicom-org:ps3-20" root="1.6" extension="A7"/></order></inFulfillmentOf>
<documentationOf><serviceEvent><effectiveTime><low value="20240301"/></effectiveTime>
</serviceEvent></documentationOf>"""
FRENCH = cda(
    section("Alex Exemple, 700123, tousse.", "Informations cliniques", "55752-0"),
    section("Nodule &amp; cicatrice.", "Résultats", "18782-3"),
    section("Nodule bénin.", "Conclusion", "19005-8"),
    header=HEADER,
)
FRENCH_TEXT = (
    "INFORMATIONS CLINIQUES:\nXXXX XXXXXXX, XXXXXX, tousse.\n\n"
    "RÉSULTATS:\nNodule & cicatrice.\n\nCONCLUSION:\nNodule bénin."
)
PDF = as_pdf([FINDINGS, IMPRESSION])


def text_of(*sections):
    return read("a.xml", cda(*sections)).only.text


def related(relation, parent):
    return (
        f'<relatedDocument typeCode="{relation}"><parentDocument>{parent}</parentDocument></relatedDocument>'
    )


def test_a_document_gives_its_report_and_no_patient_field():
    record = read("a.xml", FRENCH).only
    assert (record.id, record.date, record.language) == ("A7", datetime.date(2024, 3, 1), "fr")
    assert (record.text, record.metadata) == (FRENCH_TEXT, {"exam": "Thorax", "status": "final"})
    (record,) = versions(FRENCH)
    assert (record.version.time, record.version.number) == ("2024-03-02T10:15:00+01:00", 2)


@pytest.mark.parametrize(
    "content",
    [
        FRENCH.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
        FRENCH.replace("UTF-8", "ISO-8859-1").encode(),
        FRENCH.replace("UTF-8", "UTF-16").encode("utf-16"),
        FRENCH.encode("latin-1"),
        FRENCH.encode("utf-8-sig"),
        f"<Signature><Object>{FRENCH.partition('?>')[2]}</Object></Signature>",
    ],
    ids=["latin-1", "converted", "utf-16", "misdeclared", "mark", "signed"],
)
def test_a_document_in_any_encoding_or_wrapper_and_under_any_name(content):
    assert read("report.cda", content).only.text == FRENCH_TEXT


@pytest.mark.parametrize(
    "observations",
    [
        [obx(f"^TEXT^XML^Base64^{encoded(FRENCH)}", "ED")],
        [obx("^Text^text/xml^A^" + FRENCH.replace("&", "\\T\\").replace("\n", "\\X0A\\"), "ED")],
        [obx("^Text^text/xml^A^" + FRENCH.replace("\n", "~"), "ED")],
        [obx(f"^TEXT^XML^A^{line}", "ED") for line in FRENCH.split("\n")],
        [obx(FRENCH.replace("\n", " "), "TX")],
    ],
    ids=["base64", "escaped", "unescaped", "by line", "as text"],
)
def test_a_document_in_a_message(observations):
    found = read("a.hl7", result(*observations, f3=""))
    assert (found.only.id, found.only.text, found.warnings) == ("A7", FRENCH_TEXT, [])


def test_a_document_as_any_other_attachment():
    assert attachment_text(FRENCH.encode(), "application/octet-stream") == (FRENCH_TEXT, [])


@pytest.mark.parametrize(
    ("narrative", "text"),
    [
        (
            "<paragraph>One\n  line.</paragraph> <paragraph>Two<br/>three.</paragraph>",
            "One line.\nTwo\nthree.",
        ),
        ("\n  First line.\n  Second line.\n", "First line.\nSecond line."),
        (
            'There is <content revised="delete">no</content> <content revised="insert">a</content> cyst.',
            "There is a cyst.",
        ),
        ("5 cm<sup>3</sup>, SUV<sub>max</sub> 4", "5 cm³, SUVmax 4"),
        ("A cyst<footnote>Bosniak I</footnote>.", "A cyst (Bosniak I)."),
        ('<list listType="ordered"><item>Cyst</item><item>Scar</item></list>', "1. Cyst\n2. Scar"),
        ("<list><caption>Liver</caption><item>Cyst</item></list>", "Liver:\n- Cyst"),
        ("<paragraph><caption>Size</caption>4 mm</paragraph>", "Size: 4 mm"),
        ("<paragraph><caption>Finding</caption>A cyst.</paragraph>", "A cyst."),
        (
            "<table><tbody><tr><th>Pneumothorax</th><td>Absent</td></tr></tbody></table>",
            "Pneumothorax: Absent",
        ),
        (
            '<table><tbody><tr><td rowspan="2">Liver</td><td>A cyst.</td></tr>'
            "<tr><td>A scar.</td></tr></tbody></table>",
            "Liver: A cyst.\nLiver: A scar.",
        ),
    ],
)
def test_the_narrative_block(narrative, text):
    assert text_of(section(narrative, "Findings")) == f"FINDINGS:\n{text}"


def test_an_austrian_report_is_split_by_its_codes():
    text = text_of(
        section("Sehr geehrte Kollegin!", "Brieftext", "BRIEFT"),
        section("", "Befund", "18782-3", more=section("Eine Zyste.", "Leber") + section("Normal.", "Milz")),
        section("Leberzyste.", "Verdachtsdiagnose", "19005-8"),
        section("Keine.", "Komplikationen", "55109-3"),
        section("<paragraph>Danke.</paragraph><paragraph>Bis bald.</paragraph>", "Schluss", "ABBEM"),
    )
    assert "BEFUND:\nLeber: Eine Zyste.\n\nMilz: Normal." in text
    assert conclusions(text) == ["Leberzyste."]


def test_a_section_goes_on_after_a_subsection_of_another_kind():
    inner = section("CT in a year.", code="18783-1") + section("A cyst.", "Liver")
    assert conclusions(
        text_of(section("Clear.", "Findings"), section("A scar.", "Impression", more=inner))
    ) == [
        "A scar.",
        "Liver: A cyst.",
    ]


def test_entries_are_read_only_where_there_is_no_narrative():
    entries = "".join(
        f'<entry><observation {attributes}><code displayName="{name}"/>{more}</observation></entry>'
        for attributes, name, more in [
            ("", "Size", '<value xsi:type="IVL_PQ"><high value="4" unit="mm" inclusive="false"/></value>'),
            ("", "Density", '<value xsi:type="PQ" value="20" unit="[hnsf\'U]"/>'),
            ('negationInd="true"', "Pneumothorax", ""),
            ("", "Effusion", '<statusCode code="nullified"/><value displayName="Large"/>'),
            ('classCode="DGIMG"', "CT Image Storage", ""),
        ]
    )
    assert (
        text_of(section("", "Findings", more=entries))
        == "FINDINGS:\nSize: <4 mm\nDensity: 20 HU\nPneumothorax: absent"
    )
    assert text_of(section("Clear.", "Findings", more=entries)) == "FINDINGS:\nClear."


def test_the_catalogue_the_dose_and_a_copy_are_left_out():
    media = f'<value mediaType="application/pdf" representation="B64">{encoded(PDF)}</value>'
    copy = f'<templateId root="1.2.250.1.213.1.1.2.243"/><entry><observationMedia>{media}</observationMedia></entry>'
    others = (
        section("2 images", code="121181"),
        section("DLP 300", code="73569-6"),
        section("Copie", "", "55108-5", copy),
    )
    found = read("a.xml", cda(section("Clear.", "Findings"), *others))
    assert (found.only.text, len(found.warnings), found.warns("dose")) == ("FINDINGS:\nClear.", 1, True)
    assert text_of(*others).split() == REPORT.split()


@pytest.mark.parametrize(
    ("attributes", "content"),
    [
        ('mediaType="application/pdf" representation="B64"', encoded(PDF)),
        ('mediaType="text/rtf" representation="B64"', encoded(rf"{{\rtf1 {FINDINGS}\par {IMPRESSION}}}")),
        ('representation="B64" compression="DF"', encoded(zlib.compress(REPORT.encode(), wbits=-15))),
        ('representation="B64" compression="GZ"', encoded(gzip.compress(PDF, mtime=0))),
        ('mediaType="text/plain"', REPORT),
    ],
    ids=["pdf", "rtf", "deflate", "gzip", "text"],
)
def test_a_body_that_is_not_xml(attributes, content):
    body = f"<nonXMLBody><text {attributes}>{content}</text></nonXMLBody>"
    assert read("a.xml", cda(body=body)).only.text.split() == REPORT.split()


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ('<id root="1.2.3"/>', ("1.2.3", "preliminary", "")),
        (
            '<id extension="D2"/>' + SIGNED + related("RPLC", '<id extension="D1"/>'),
            ("D2", "corrected", "D1"),
        ),
        (
            '<setId extension="S1"/>' + SIGNED + related("RPLC", '<id extension="D1"/>'),
            ("S1", "corrected", ""),
        ),
        ('<setId extension="S2"/>' + related("APND", '<setId extension="S1"/>'), ("S2", "addendum", "S1")),
        (HEADER + related("APND", '<id extension="D1"/>'), ("A7", "addendum", "")),
        (HEADER + related("XFRM", '<id extension="D1"/>'), ("A7", "final", "")),
        (HEADER + '<statusCode code="nullified"/>', ("A7", "withdrawn", "")),
    ],
    ids=range(7),
)
def test_identifier_status_and_parent(header, expected):
    (record,) = versions(cda(section("Clear."), header=header))
    assert (record.id, record.version.status, record.version.parent) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (FRENCH[:-40], "cut short"),
        (FRENCH.replace("?>", '?><!DOCTYPE a [<!ENTITY b "c">]>'), "declares entities"),
        (cda(section("<content>" * 200 + "</content>" * 200)), "nested"),
        (cda(body='<nonXMLBody><text><reference value="a.pdf"/></text></nonXMLBody>'), "only refers"),
        (cda(section("")), "no report text"),
    ],
    ids=["cut", "entity", "deep", "link", "empty"],
)
def test_a_document_that_cannot_be_read_names_the_cause(content, cause):
    assert cause in read("a.xml", content).refusal


def test_a_laboratory_report_is_passed_over():
    (problem,) = read("a.xml", cda(section("Sodium 140"), header='<code code="11502-2"/>')).rejected
    assert isinstance(problem, PassedOver)


@pytest.mark.parametrize("name", ["imaging_report.xml", "in_oru.hl7"])
def test_the_standards_own_example(name):
    found = read(name, shared_file(f"formats/cda/{name}").read_bytes())
    assert found.warnings == []
    assert "Diameter: 45mm" in found.only.text
    assert conclusions(found.only.text)[0] == "No acute cardiopulmonary process."
