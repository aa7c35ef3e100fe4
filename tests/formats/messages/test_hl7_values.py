"""What observations, notes and attachments give as text."""

from pathlib import Path

import pytest

from tests.formats.in_memory import as_pdf, read
from tests.formats.messages.hl7 import (
    FINDINGS,
    IMPRESSION,
    PID,
    REPORT,
    conclusions,
    encoded,
    lines,
    msh,
    obr,
    obx,
    result,
)

CASES = Path(__file__).parents[1] / "cases"
RTF = r"{\rtf1\ansi FINDINGS: Liver & spleen, 5 cm^3.\par IMPRESSION: Normal.}"
RTF_TEXT = "FINDINGS: Liver & spleen, 5 cm^3.\nIMPRESSION: Normal."
PDF = as_pdf([FINDINGS, IMPRESSION])


def text_of(*observations):
    found = read("a.hl7", result(*observations))
    assert found.warnings == []
    return found.only.text


def chunks(text, size):
    return [text[start : start + size] for start in range(0, len(text), size)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("cda-with-flags", "FINDINGS:\nA 7 mm nodule."),
        ("dsc-continued", REPORT),
        ("ed-beside-notice", REPORT),
        ("ed-rtf-A", "FINDINGS: Liver & spleen are normal.\nIMPRESSION: Normal."),
        ("escaped-br", REPORT),
        ("loinc-hist", "HISTORY:\nCough.\n\nFINDINGS:\nA 7 mm nodule.\n\nCONCLUSION:\nNodule."),
        ("mdm-t02", REPORT),
        ("dst-offset", REPORT),
        ("placeholder-changed-code", REPORT),
        ("nte-after-impression", f"{REPORT}\n\nORDER NOTE: Patient arrived by wheelchair."),
        (
            "pipe-in-text",
            "FINDINGS: Nodule on series 3 | image 41, 7 mm, with spiculation.\nIMPRESSION: Suspicious nodule.",
        ),
    ],
)
def test_sample_messages(name, text):
    assert read("a.hl7", (CASES / f"hl7-{name}.hl7").read_bytes()).only.text == text


@pytest.mark.parametrize(
    ("kind", "value", "unit", "text"),
    [
        ("NM", "4", "mm^millimetre^UCUM", "4 mm"),
        ("NM", "-20", "[hnsf'U]", "-20 HU"),
        ("NM", "3~4", "^mm", "3 mm, 4 mm"),
        ("SN", "<^4", "mm", "<4 mm"),
        ("SN", "=^4", "um", "4 µm"),
        ("SN", "^4^-^6", "cm3", "4-6 cm³"),
        ("SN", "^1^:^2", "{ratio}", "1:2"),
        ("SN", "^2^+", "", "2+"),
        ("NR", "4^6", "mm", "4-6 mm"),
        ("NR", "^6", "mm", "≤6 mm"),
        ("CQ", "4^mm&millimetre", "", "4 mm"),
        ("CE", "A^Absent^L", "", "Absent"),
        ("CWE", "^^^^^^^^Not seen", "", "Not seen"),
        ("CWE", "1^Solid~2^Round & smooth", "", "Solid, Round & smooth"),
        ("CE", "N^^HL70136", "", "No"),
        ("ST", "Absent", "", "Absent"),
        ("ST", "<4", "mm", "<4 mm"),
        ("TX", "It has not changed in size.", "", "It has not changed in size."),
        ("DT", "20230105", "", "2023-01-05"),
        ("TS", "202301051430+0100", "", "2023-01-05 14:30"),
    ],
)
def test_a_value_keeps_its_name_comparator_and_unit(kind, value, unit, text):
    assert text_of(obx(value, kind, "N1^Nodule^99LOCAL", unit=unit)) == f"Nodule: {text}"


@pytest.mark.parametrize(
    "name",
    ["Pneumothorax", "X^Central line", "X^US right kidney", "X^Leberbefund", "X^Right kidney findings"],
)
def test_a_word_is_never_left_without_its_name(name):
    assert text_of(obx("Absent", "ST", name)) == f"{name.removeprefix('X^')}: Absent"


@pytest.mark.parametrize(
    "name", ["CXR^Chest radiograph", "18748-4^Diagnostic imaging study^LN", "X^Report text", "X^Zq 7", "RAD"]
)
def test_a_label_on_every_line_of_a_narrative_is_left_out(name):
    said = ["The lungs are", "clear."]
    assert text_of(*(obx(line, name=name, sub=str(n)) for n, line in enumerate(said))) == "\n".join(said)


def test_an_organ_is_named_once_and_each_of_several_values_every_time():
    kidney = [obx(line, name="RK^Right kidney", sub=str(n)) for n, line in enumerate(["Normal in", "size."])]
    assert text_of(*kidney) == "Right kidney: Normal in\nsize."
    nodules = [obx(size, "ST", "N^Nodule", str(n)) for n, size in enumerate(["7 mm", "4 mm"])]
    assert text_of(*nodules) == "Nodule: 7 mm\nNodule: 4 mm"


def test_a_measurement_after_the_narrative_is_no_conclusion():
    text = text_of(obx(FINDINGS), obx(IMPRESSION), obx("7", "NM", "S^Size", unit="mm"))
    assert text == f"{REPORT}\n\nFINDINGS:\nSize: 7 mm"


@pytest.mark.parametrize(
    "observation",
    [
        obx("N^^expandedYes-NoIndicator", "CE", "MASQUE_PS^Masqué aux professionnels^MetaDMPMSS"),
        obx(f"^TEXT^^Base64^{encoded('Bonjour.')}", "ED", "CORPSMAIL_PS^Corps du mail^MetaDMPMSS"),
        obx("Y^Yes^HL70136", "CE", "P^Release to portal^L"),
        obx("1.2.840.1.2.3", "HD", "113014^DICOM Study^DCM"),
        obx("A1", "ST", "ACC^Accession number"),
        obx("https://pacs.example/viewer?studyUID=1^^IM", "RP", "X^Images"),
    ],
)
def test_what_only_routes_or_identifies_the_report_is_no_text(observation):
    assert text_of(obx("Clear."), observation) == "Clear."


@pytest.mark.parametrize(
    ("observation", "warning"),
    [
        (obx("1^2^3", "NA", "W^Curve"), "of the type NA"),
        (obx("file:///r/1.pdf^^AP^PDF", "RP"), "only points to a file"),
        (obx("Pending", name="&IMP", status="I"), "pending"),
        (obx("^IM^JPEG^Base64^/9j/4AAQ", "ED"), "an image"),
        (obx("^AP^PDF^Base64^not base64!", "ED"), "not valid Base64"),
    ],
)
def test_what_is_left_out_is_named(observation, warning):
    found = read("a.hl7", result(obx("Clear."), observation))
    assert found.only.text == "Clear."
    assert found.warns(warning)


@pytest.mark.parametrize("name", ["Portal vein thrombosis", "Sentinel node", "Presentation"])
def test_a_clinical_yes_or_no_is_no_flag(name):
    assert text_of(obx("N^^HL70136", "CE", f"X^{name}^L")) == f"{name}: No"


def test_flags_beside_an_unreadable_document_are_no_report():
    found = read("a.hl7", result(obx("^AP^PDF^Base64^QUJD", "ED"), obx("N^^HL70136", "CE", "Q^Zq^L")))
    assert (found.records, "damaged" in found.refusal) == ([], True)


def test_a_cover_note_without_its_attachment_is_no_report():
    found = read("a.hl7", result(obx("See the attached report."), obx("^IM^TIFF^Base64^SUkqAA==", "ED")))
    assert (found.records, "an image" in found.refusal) == ([], True)


@pytest.mark.parametrize(
    ("line", "text"),
    [
        (obx("a|b"), "a|b"),
        (obx("a||b"), "a||b"),
        (
            obx("| Right | 4 mm | 5 mm | 6 mm | 7 mm | 8 mm | F |"),
            "| Right | 4 mm | 5 mm | 6 mm | 7 mm | 8 mm | F |",
        ),
        ("OBX|1|TX|&GDT||a|b|c|d|||N|||F", "a|b|c|d"),
        ("OBX|1|TX|&GDT||Series 3 | image 4", "Series 3 | image 4"),
        (obx("Series 3 | image 4\nLAD| 50%\nend"), "Series 3 | image 4\nLAD| 50%\nend"),
        (obx("It is ~5 mm."), "It is ~5 mm."),
        (obx("<p>It is ~5 mm.</p>~<p>So.</p>"), "It is ~5 mm.\nSo."),
        (obx("One. ~2. Two."), "One. \n2. Two."),
        (obx(r"caf\XC3\\XA9\ a\\.br\\b"), "café a\nb"),
        (obx(r"a\E\T\E\b\E\.br\E\c"), "a&b\nc"),
    ],
)
def test_delimiters_that_were_escaped_too_little_or_too_much(line, text):
    assert text_of(line) == text


def test_a_bar_in_the_text_does_not_hide_that_it_is_deleted():
    assert text_of(obx("Clear."), obx("Series 3 | image 4", sub="2", status="D")) == "Clear."


@pytest.mark.parametrize(
    "values",
    [
        [RTF],
        [RTF.replace("\\", "\\E\\").replace("&", "\\T\\")],
        chunks(RTF, 12),
        ["<html><body>", "FINDINGS: Liver &amp; spleen, 5 cm^3.<br>", "IMPRESSION: Normal.</body></html>"],
        ["<b>FINDINGS:</b> Liver &amp; spleen, 5 cm^3.", "<b>IMPRESSION:</b> Normal."],
        [r"{\rtf1 FINDINGS: Liver & spleen, 5 cm^3.}", r"{\rtf1 IMPRESSION: Normal.}"],
        [r"{\rtf1 FINDINGS: Liver & spleen, 5 cm^3.}", "IMPRESSION: Normal."],
    ],
    ids=["rtf", "escaped", "cut", "html", "fragment", "two", "then text"],
)
def test_markup_in_text(values):
    assert text_of(*(obx(value, "FT", sub=str(n)) for n, value in enumerate(values))) == RTF_TEXT


@pytest.mark.parametrize(
    "values",
    [
        [f"^AP^PDF^Base64^{piece}" for piece in chunks(encoded(PDF), 301)],
        [f"^AP^PDF^Base64^{encoded(piece)}" for piece in chunks(PDF, 301)],
        ["~".join(f"^AP^PDF^Base64^{piece}" for piece in chunks(encoded(PDF), 300))],
        ["^AP^PDF^Base64^" + encoded(PDF)[:400], *chunks(encoded(PDF)[400:], 400)],
        ["^AP^PDF^Base64^" + "\\.br\\".join(chunks(encoded(PDF), 76))],
        ["^AP^PDF^Base64^" + "\n".join(chunks(encoded(PDF), 76))],
        [f"^application^octet-stream^Hex^{piece}" for piece in chunks(PDF.hex(), 501)],
        [f"PDF^Base64^{encoded(PDF)}"],
        [encoded(PDF)],
        [
            "^multipart^related^A^MIME-Version: 1.0~Content-Type: multipart/related; boundary=B~~--B~"
            f"Content-Type: application/pdf~Content-Transfer-Encoding: base64~~{encoded(PDF)}~--B--"
        ],
        [f"^TEXT^^Base64^{encoded(piece)}" for piece in chunks(REPORT, 20)],
        [f"^TEXT^^A^{FINDINGS}~{IMPRESSION}"],
        [f"^AP^PDF^Base64^{encoded(PDF)}", f"^TEXT^^Base64^{encoded(REPORT)}"],
        [f"^AP^PDF^Base64^{encoded(as_pdf([line]))}" for line in (FINDINGS, IMPRESSION)],
    ],
    ids=lambda values: values[0][:18],
)
def test_an_attachment_in_any_pieces_and_encoding(values):
    text = text_of(*(obx(value, "ED", "PDF", str(n)) for n, value in enumerate(values)))
    assert text.split() == REPORT.split()


def test_a_correction_of_one_observation_keeps_the_others():
    text = read("a.hl7", (CASES / "hl7-corrected-partial.hl7").read_bytes()).only.text
    assert text == f"{FINDINGS}\n\nIMPRESSION:\nLeft upper lobe nodule."


def test_a_report_whose_observations_are_deleted_is_withdrawn():
    found = read("a.hl7", (CASES / "hl7-deleted-kept.hl7").read_bytes())
    assert (found.records, "cancelled" in found.refusal) == ([], True)


def test_html_in_formatted_text_is_split():
    text = read("a.hl7", (CASES / "hl7-html-in-ft.hl7").read_bytes()).only.text
    assert ("nodule & scar" in text, conclusions(text)) == (True, ["Left upper lobe nodule."])


def test_two_orders_do_not_share_one_orc():
    assert list(read("a.hl7", (CASES / "hl7-orc-sticky.hl7").read_bytes()).texts) == ["ORD9", "P2"]


def test_a_pdf_that_is_sent_as_text_is_read():
    assert text_of(*(obx(piece) for piece in chunks(encoded(PDF), 80))).split() == REPORT.split()


def test_values_stay_beside_an_attached_report():
    text = text_of(obx("7", "NM", "S^Size", unit="mm"), obx(f"^TEXT^^Base64^{encoded(REPORT)}", "ED"))
    assert text == f"{REPORT}\n\nFINDINGS:\nSize: 7 mm"


def test_a_copy_for_display_is_not_added_to_the_report():
    copy = obx(f"{FINDINGS}~{IMPRESSION}", "FT", "TXT^Display format in text^AUSPDI")
    assert text_of(obx(FINDINGS), obx(IMPRESSION), copy) == REPORT


@pytest.mark.parametrize(
    ("segments", "concluded"),
    [
        (
            ["NTE|1||Came by chair.~~Left by bus.", obx(FINDINGS), obx(IMPRESSION)],
            ["Left upper lobe nodule."],
        ),
        ([obx(FINDINGS), obx(IMPRESSION), "NTE|1||Ward was told."], ["Left upper lobe nodule."]),
        (
            [obx(FINDINGS), obx("IMPRESSION: Nodule in the"), "NTE|1||left lung."],
            ["Nodule in the\nleft lung."],
        ),
        ([obx(FINDINGS), obx("", name="&IMP"), "NTE|1||Nodule."], ["Nodule."]),
        ([obx(FINDINGS), f"NTE|1||{IMPRESSION}"], ["Left upper lobe nodule."]),
        ([f"NTE|1||{FINDINGS}", "NTE|2||IMPRESSION: Nodule | scar."], ["Nodule | scar."]),
    ],
)
def test_a_note_is_in_the_conclusion_only_where_it_carries_the_report(segments, concluded):
    text = text_of(*segments)
    assert conclusions(text) == concluded
    assert all(each.split("|")[3].split("~")[-1].strip() in text for each in segments if each[:3] == "NTE")


def test_a_note_on_the_patient_is_no_part_of_the_report():
    assert read("a.hl7", lines(msh(), PID, "NTE|1||Deaf.", obr(), obx("Clear."))).only.text == "Clear."
