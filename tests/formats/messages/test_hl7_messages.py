"""How messages, orders and their versions are told apart."""

import datetime

import pytest

from annotator.formats.record import PassedOver
from tests.formats.in_memory import read
from tests.formats.messages.hl7 import (
    FINDINGS,
    IMPRESSION,
    PID,
    REPORT,
    lines,
    msh,
    obr,
    obx,
    result,
    segment,
    versions,
)

START = lines(msh(), PID, obr(), obx(FINDINGS), "DSC|K1|F")
REST = lines(msh(f14="K1"), obx(IMPRESSION))


def document(event, *observations, **fields):
    txa = segment("TXA", **{"f4": "20240201", "f12": "D1", **fields})
    return lines(msh(f"MDM^{event}"), PID, txa, *observations)


def parts_of(record):
    return [record.text[start:end] for _, start, end in record.version.parts]


@pytest.mark.parametrize(
    "content",
    [
        START + REST,
        REST + START,
        START + lines(msh("ACK"), "MSA|AA|1") + REST,
        START + lines(msh(f14="K1"), PID, obr(), obx(IMPRESSION)),
        START.rstrip("\r") + REST,
        START
        + lines(msh(f14="K1"), "OBX|2|TX|&GDT||IMPRESSION: Left up", "ADD", "DSC|K2")
        + lines(msh(f14="K2"), "ADD|per lobe ", "ADD|nodule.||||||F"),
    ],
    ids=["in order", "reversed", "apart", "order repeated", "run on", "in a word"],
)
def test_a_message_in_pieces_is_one_report(content):
    found = read("a.hl7", content)
    assert (found.texts, found.warnings) == ({"A1": REPORT}, [])


def test_a_missing_piece_is_named():
    assert read("a.hl7", START).warns("continued in another")
    assert "continues another" in read("a.hl7", REST).refusal
    assert read("a.hl7", result(obx(FINDINGS), obx(IMPRESSION))[:-20]).warns("ends in the middle")


@pytest.mark.parametrize(
    ("declared", "codec", "text"),
    [
        ("8859/15", "iso8859-15", "Œdème à 5 €"),
        ("ISO-8859-2", "iso8859-2", "Łódź"),
        ("ISO_IR 144", "iso8859-5", "Узел"),
        ("Windows-1250", "cp1250", "Świeży"),
        ("8859/15", "cp1252", "L’œdème"),
        ("8859/15", "utf-8", "Œdème ≥ 5 µm"),
        ("UNICODE UTF-8", "cp1252", "Lésion à côté"),
        ("ASCII", "cp1252", "Größe"),
        ("~ISO IR87", "iso2022-jp", "結節影"),
        ("", "cp1252", "Lésion à côté du rein, Größe"),
    ],
)
def test_character_sets(declared, codec, text):
    assert read("a.hl7", lines(msh(f18=declared), PID, obr(), obx(text)).encode(codec)).only.text == text


def test_an_order_has_only_its_own_orc_and_patient():
    content = lines(
        *(msh(), PID, "ORC|RE||O9", obr(f3=""), obx("One."), obr(f2="P2", f3=""), obx("Alex Example, two.")),
        *("PID|2||800456||Sample^Sam", obx("70", "NM", "W^Weight"), obr(f3="A3"), obx("Sam Sample, three.")),
    )
    found = read("a.hl7", content)
    assert [(record.id, record.patient, record.text) for record in found.records] == [
        ("O9", "700123", "One."),
        ("P2", "700123", "XXXX XXXXXXX, two."),
        ("A3", "800456", "XXX XXXXXX, three."),
    ]
    assert found.warns("belong to no order")


def test_an_order_whose_segments_are_out_of_order_or_repeated_is_one_report():
    assert read("a.hl7", result("ORC|RE", obx(FINDINGS), obr(), obx(IMPRESSION))).only.text == REPORT


def test_every_name_and_number_of_the_patient_is_masked():
    about = [
        segment(
            "PID", f3="700123~AB4455", f5="Example^Alex~Alias^Lexi", f6="Maiden^Mona", f13="^^^^^555^0100123"
        ),
        "MRG|OLD9988",
        "NK1|1|Kinsman^Kim",
        segment("PV1", f19="V556677"),
    ]
    said = "AB4455 Lexi Alias Mona Maiden 5550100123 OLD9988 Kim Kinsman V556677"
    text = read("a.hl7", lines(msh(), *about, obr(), obx(said))).only.text
    assert (set(text), len(text)) == ({"X", " "}, len(said))


@pytest.mark.parametrize("content", [lines(msh("ACK^R01"), "MSA|AA|1"), document("T01", f17="AU")])
def test_a_message_that_brings_no_report_is_passed_over(content):
    found = read("a.hl7", content)
    assert (found.records, [type(each) for each in found.rejected]) == ([], [PassedOver])


@pytest.mark.parametrize(
    ("order", "observations", "status"),
    [
        ("F", "FF", "final"),
        ("R", "FF", "preliminary"),
        ("", "FP", "preliminary"),
        ("", "FC", "corrected"),
        ("F", "FD", "corrected"),
        ("A", "FP", "preliminary"),
        ("A", "FF", "addendum"),
        ("C", "DD", "withdrawn"),
        ("F", "WW", "withdrawn"),
        ("", "XX", "withdrawn"),
        ("X", "FF", "withdrawn"),
    ],
)
def test_the_status_of_a_result(order, observations, status):
    (record,) = versions(result(*(obx("Clear.", status=letter) for letter in observations), f25=order))
    assert record.version.status == status


@pytest.mark.parametrize("orc", ["ORC|CA||A1", "ORC|SC||A1||CA"])
def test_a_cancelled_order_withdraws_its_report(orc):
    found = read("a.hl7", result(obx("Clear.")) + lines(msh(f7="20240305"), PID, orc))
    assert (found.records, "cancelled" in found.refusal) == ([], True)


@pytest.mark.parametrize(
    ("event", "fields", "status", "parent"),
    [
        ("T02", {"f17": "DI"}, "preliminary", ""),
        ("T04", {"f17": "LA"}, "final", ""),
        ("T04", {"f17": "AU", "f19": "CA"}, "withdrawn", ""),
        ("T06", {"f17": "AU", "f13": "D0"}, "addendum", "D0"),
        ("T08", {"f17": "AU", "f12": "^^D1", "f13": "^^D1"}, "final", ""),
        ("T10", {"f17": "AU", "f13": "D0^RIS"}, "corrected", "D0"),
        ("T11", {"f17": "AU"}, "withdrawn", ""),
    ],
)
def test_a_documents_identifier_date_and_version(event, fields, status, parent):
    (record,) = versions(document(event, obx("Clear."), **fields))
    assert (record.id, record.date) == ("D1", datetime.date(2024, 2, 1))
    assert (record.version.status, record.version.parent) == (status, parent)


def test_a_cancellation_without_content_withdraws_the_document():
    found = read("a.hl7", document("T02", obx("Clear."), f17="AU") + document("T11"))
    assert (found.records, "cancelled" in found.refusal) == ([], True)


def test_a_time_without_an_offset_has_that_of_its_message():
    (record,) = versions(lines(msh(f7="202403021200-0500"), PID, obr(f22="202403021100"), obx("Clear.")))
    assert record.version.time == "2024-03-02T11:00:00-05:00"


def test_each_run_of_observations_is_a_part_with_its_header():
    first, second = versions(
        result(
            *(obx(""), obx("Alex Example has"), obx("a nodule."), obx("A scar.", sub="2", status="D")),
            *(obx("Right nodule.", name="&IMP", sub="1"), obx("Scar.", name="&IMP", sub="2"), obx("Thanks.")),
        )
        + result(obx("Left nodule.", name="&IMP", sub="1", status="C"), f25="C")
    )
    assert parts_of(first) == [
        "XXXX XXXXXXX has\na nodule.",
        "",
        "IMPRESSION:\nRight nodule.",
        "Scar.",
        "FINDINGS:\nThanks.",
    ]
    keys = [part.key for part in first.version.parts]
    assert len(set(keys)) == 5
    assert (parts_of(second), second.version.parts[0].key) == (["IMPRESSION:\nLeft nodule."], keys[2])


def test_a_change_of_status_alone_has_no_text_and_no_parts():
    (record,) = versions(result("NTE|1||Now signed.", obx("", status="U"), f25=""))
    assert (record.text, record.version.status, record.version.parts) == ("", "final", ())


def test_a_deleted_report_has_empty_parts_whatever_its_flags_say():
    flag = obx("Y^^expandedYes-NoIndicator", "CE", "DESTDMP^^MetaDMPMSS")
    (record,) = versions(result(obx("A.", status="D"), obx("B.", name="&IMP", status="D"), flag))
    assert (record.version.status, parts_of(record)) == ("withdrawn", ["", ""])
