import pytest

from annotator.formats.messages.attachments import attachment_text, fuller_report
from annotator.formats.messages.headings import headed, header_kind, section_header, standard_header
from annotator.formats.messages.phrases import named_value
from classifier.errors import InputError
from tests.formats.reading import as_pdf

FINDINGS = "FINDINGS: A 7 mm nodule lies in the left upper lobe."
IMPRESSION = "IMPRESSION: Left upper lobe nodule."
REPORT = f"{FINDINGS}\n{IMPRESSION}"


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("11329-0", "history"),
        ("18785-6", "history"),
        ("55111-9", "technique"),
        ("73569-6", "technique"),
        ("18834-2", "comparison"),
        ("121070", "findings"),
        ("19005-8", "conclusion"),
        ("55112-7", "conclusion"),
        ("18783-1", "recommendation"),
        ("55107-7", "addendum"),
        ("73568-8", "other"),
        ("18748-4", ""),
    ],
)
def test_the_splitter_knows_the_header_of_each_section_code(code, kind):
    assert header_kind(standard_header(code)) == kind


def test_a_sections_own_name_is_kept_unless_it_would_be_misread():
    assert section_header("Beurteilung:", "19005-8") == "Beurteilung"
    assert section_header("Verdachtsdiagnose", "19005-8") == "IMPRESSION"
    assert section_header("Liver") == ""


def test_a_header_is_not_doubled():
    assert headed("IMPRESSION", "Conclusion: Normal.") == "Conclusion: Normal."
    assert headed("IMPRESSION", "Normal.", " ") == "IMPRESSION: Normal."


@pytest.mark.parametrize(
    ("parts", "text"),
    [
        (("Size", "4", "mm", "<"), "Size: <4 mm"),
        (("Density:", "-20", "[hnsf'U]", "="), "Density: -20 HU"),
        (("Index", "0.7", "{ratio}"), "Index: 0.7"),
        (("", "50", "um"), "50 µm"),
        (("Volume", "3", "cm3"), "Volume: 3 cm³"),
        (("ADC", "0.8", "10*-3.mm2/s"), "ADC: 0.8 ×10⁻³.mm²/s"),
        (("Uptake", "4.2", "{SUVbw}g/ml"), "Uptake: 4.2 SUVbw"),
        (("Angle", "12", "deg"), "Angle: 12°"),
        (("Size", "", "mm"), ""),
    ],
)
def test_a_value_is_written_as_people_write_it(parts, text):
    assert named_value(*parts) == text


@pytest.mark.parametrize(
    ("data", "media_type"),
    [
        (as_pdf(["Lésion."]), "application/octet-stream"),
        ("Lésion.".encode(), "application/octet-stream"),
        ("Lésion.".encode("utf-16"), ""),
        ("Lésion.".encode("cp850"), 'text/plain; charset="IBM850"'),
        ("Lésion.".encode("latin-1"), "text/plain; charset=utf-8"),
        (b"{\\rtf1\\ansi L\\'e9sion.}", "application/msword"),
        ('<?xml version="1.0"?><html><body>Lésion.</body></html>'.encode(), "text/xml"),
    ],
    ids=["pdf", "text", "utf-16", "charset", "wrong charset", "rtf", "xhtml"],
)
def test_an_attachment_is_known_by_its_bytes(data, media_type):
    assert attachment_text(data, media_type).text.strip() == "Lésion."


@pytest.mark.parametrize("data", [b"\xff\xd8\xff\xe0JFIF", b"<?xml version='1.0'?><dose>4</dose>"])
def test_an_attachment_without_a_report_is_refused(data):
    with pytest.raises(InputError, match="cannot be read"):
        attachment_text(data)


@pytest.mark.parametrize(
    ("inline", "attached", "text", "warns"),
    [
        (REPORT, "General Hospital\n" + REPORT.replace(" lies ", "\nlies "), REPORT, False),
        (IMPRESSION, REPORT, REPORT, False),
        (REPORT, f"{REPORT}\nADDENDUM: A fracture.", f"{REPORT}\nADDENDUM: A fracture.", False),
        ("ADDENDUM: A fracture.", REPORT, f"{REPORT}\n\nADDENDUM: A fracture.", False),
        (IMPRESSION, FINDINGS, f"{FINDINGS}\n\n{IMPRESSION}", False),
        ("Thank you for sending us this patient. " * 9, REPORT, REPORT, True),
        ("Le compte rendu est en pièce jointe. " * 9, "Thorax normal.", "Thorax normal.", True),
        ("FINDINGS: See PDF.\nIMPRESSION: See PDF.", REPORT, REPORT, True),
        (REPORT, REPORT.replace("Left", "Right"), REPORT, True),
        (REPORT.replace("7", "1.5"), REPORT.replace("7", "15"), REPORT.replace("7", "1.5"), True),
        (REPORT, "I consent to the examination. " * 20, REPORT, True),
    ],
)
def test_which_of_two_texts_is_the_report(inline, attached, text, warns):
    found = fuller_report(inline, attached)
    assert (found.text, bool(found.warnings)) == (text, warns)


def test_a_cda_document_in_a_mime_package():
    document = (
        '<ClinicalDocument xmlns="urn:hl7-org:v3"><component><nonXMLBody>'
        "<text>Lésion.</text></nonXMLBody></component></ClinicalDocument>"
    )
    head = "MIME-Version: 1.0\nContent-Type: multipart/related; boundary=B\n\n"
    parts = f"--B\nContent-Type: text/xml\n\n{document}\n--B\nContent-Type: image/png\n\nx\n--B--"
    text, (warning,) = attachment_text((head + parts).encode())
    assert text == "Lésion."
    assert "only the first" in warning
    with pytest.raises(InputError, match="MIME package"):
        attachment_text(head.encode())
