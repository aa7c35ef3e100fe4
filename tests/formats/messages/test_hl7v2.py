import base64
import datetime

import pytest

from annotator.formats.sources import bytes_source, path_sources
from classifier.text import read_document
from tests.formats.in_memory import as_pdf, read, read_all
from tests.shared import shared_file


def message(
    *observations, order="A1", status="F", sent="20240302", charset="", kind="ORU^R01", patient="77123"
):
    segments = [
        f"MSH|^~\\&|RIS||||{sent}||{kind}|1|P|2.5||||||{charset}",
        f"PID|||{patient}^^^H^MR||White^Testa||19500102",
        f"OBR|1||{order}|71020^Chest|||20240301{'|' * 11}CHEST||||||CR|{status}",
        *(
            obx if obx[:4] in ("OBX|", "OBR|", "NTE|") else f"OBX|1|TX|&GDT||{obx}||||||{status}"
            for obx in observations
        ),
    ]
    return "\r".join(segments) + "\r"


def test_a_message_gives_its_report_and_no_patient_field():
    record = read("a.hl7", message("The lungs are", "clear.", "OBX|3|TX|71020&IMP||Normal.")).only
    assert (record.id, record.date, record.patient) == ("A1", datetime.date(2024, 3, 1), "77123")
    assert record.text == "The lungs are\nclear.\n\nIMPRESSION:\nNormal."
    assert record.metadata == {"exam": "Chest", "modality": "CR", "status": "final"}
    document = read_document(record.text)
    assert [document.sentence(i) for i in document.findings] == ["The lungs are\nclear."]


def test_findings_that_follow_an_addendum_do_not_become_part_of_it():
    text = read("a.hl7", message("OBX|1|TX|&ADT||A fracture.", "Clear.", "OBX|3|CE|&IMP||^Normal")).only.text
    assert text == "ADDENDUM:\nA fracture.\n\nFINDINGS:\nClear.\n\nIMPRESSION:\nNormal"


@pytest.mark.parametrize(
    ("sent", "text"),
    [
        (r"a\F\b\S\c\T\d\R\e\E\f", "a|b^c&d~e\\f"),
        (r"a\.br\b~c\.sp2\d", "a\nb\nc\n\nd"),
        (r"\H\bold\N\ \.in+4\x", "bold x"),
        (r"caf\XE9\ caf\XC3A9\ a\X0D0A\b", "café café a\r\nb"),
        (r"L4\L5 and the rest", r"L4\L5 and the rest"),
        ("T2 & FLAIR, 5 cm^3", "T2 & FLAIR, 5 cm^3"),
        (r"a\.br\\.br\\.br\b", "a\n\n\nb"),
        (r"\H\a\N\\.br\\H\b\N\.", "a\nb."),
        ("a raw\nline break", "a raw\nline break"),
    ],
)
def test_escapes(sent, text):
    assert read("a.hl7", message(sent)).only.text == text


def test_a_message_may_choose_its_own_separators():
    content = message(r"a|b\F\c").replace("|", "#").replace("a#b", "a|b").replace("^", "*").replace("\\", "!")
    assert read("a.hl7", content).only.text == "a|b#c"


def test_each_message_has_its_own_character_set():
    cases = {
        "8859/1": ("Lésion", "latin-1"),
        "8859/2": ("Łódź", "iso8859-2"),
        "UNICODE UTF-8": ("≥ 5 µm", "utf-8"),
    }
    content = b"".join(
        message(text, order=name, charset=name).encode(codec) for name, (text, codec) in cases.items()
    )
    assert read("a.hl7", content).texts == {name: text for name, (text, _) in cases.items()}


@pytest.mark.parametrize(
    "wrap",
    [
        lambda a, b: (a + b).replace("\r", "\r\n"),
        lambda a, b: f"\x0b{a}\x1c\r\x0b{b}\x1c\r",
        lambda a, b: f"FHS|^~\\&|\rBHS|^~\\&|\r{a}{b}BTS|2\rFTS|1\r",
        lambda a, b: (a + b).encode("utf-16"),
    ],
    ids=["crlf", "mllp", "batch", "utf-16"],
)
def test_many_messages_in_a_file(wrap):
    result = read("a.txt", wrap(message("One."), message("Two.", order="A2")))
    assert (result.texts, result.warnings) == ({"A1": "One.", "A2": "Two."}, [])


def test_several_orders_in_a_message():
    assert read("a.hl7", message("One.", "OBR|2||A2", "Two.")).texts == {"A1": "One.", "A2": "Two."}


def test_the_latest_version_wins_across_files_and_a_late_preliminary_does_not():
    versions = [("Corrected.", "C", "20240304"), ("Final.", "F", "20240303"), ("Early.", "P", "20240305")]
    sources = [
        bytes_source(f"{s}.hl7", message(text, status=s, sent=sent).encode()) for text, s, sent in versions
    ]
    result = read_all(sources)
    assert result.texts == {"A1": "Corrected."}
    assert {warning.where for warning in result.warnings} == {"F.hl7, message 1", "P.hl7, message 1"}


def test_an_addendum_that_comes_alone_does_not_replace_the_report():
    content = message("The lungs are clear.") + message(
        "OBX|1|TX|&ADT||A fracture.", status="C", sent="20240309"
    )
    assert read("a.hl7", content).only.text == "The lungs are clear.\n\nADDENDUM:\nA fracture."


def test_another_patient_under_the_same_number_is_no_version():
    assert len(read("a.hl7", message("One.") + message("Two.", patient="88456")).records) == 2


def test_a_report_that_is_withdrawn_is_left_out():
    result = read("a.hl7", message("Wrong patient.") + message("Wrong patient.", status="W", sent="20240309"))
    assert result.records == []
    assert "entered in error" in result.refusal


def test_copies_of_the_patient_are_masked_but_not_ordinary_words():
    text = read(
        "a.hl7", message("WHITE, TESTA 77123 born 01/02/1950. White matter is normal in Ms White.")
    ).only.text
    assert text == "XXXXX, XXXXX XXXXX born XX/XX/XXXX. White matter is normal in Ms XXXXX."


def test_a_labelled_birth_date_is_masked_even_where_the_message_gives_another():
    assert read("a.hl7", message("Born on 1961-07-08. Clear.")).only.text == "Born on XXXX-XX-XX. Clear."


def test_a_finding_keeps_its_name():
    assert read("a.hl7", message("OBX|1|TX|1^Liver mass^SCT||4 mm")).only.text == "Liver mass: 4 mm"


def test_an_embedded_pdf():
    data = base64.b64encode(as_pdf(["The lungs are clear."])).decode()
    assert read("a.hl7", message(f"OBX|1|ED|PDF||^AP^PDF^Base64^{data}")).only.text == "The lungs are clear."


def test_other_messages_and_broken_lines_are_named():
    result = read("a.hl7", message(kind="ADT^A01") + message("One.") + "BX|2|TX|&GDT||Lost.\r")
    assert 'message 1: The message is of the type "ADT"' in result.refusal
    assert result.warns("message 2: A line that is no HL7 segment")


def test_the_sample_of_sixty():
    result = read_all(path_sources([shared_file("formats/hl7/scout_latin1.hl7")]))
    texts = [text for text in result.texts.values() if text]
    assert (len(result.texts), len(texts), result.warnings) == (60, 56, [])
    assert any("±60%÷" in text for text in texts)
    assert not any("1955-03-04" in text for text in texts)
