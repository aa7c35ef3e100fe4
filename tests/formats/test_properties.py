import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.formats.privacy import mask_text
from annotator.formats.validation import check_record
from classifier.errors import InputError
from tests.formats.in_memory import TEXT, as_csv, as_pdf, as_xlsx, as_zip, read
from tests.formats.messages import test_dicom, test_fhir, test_hl7v2

seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)

ROWS = [["id", "date", "code", "text"], ["1", "21/03/2024", "05.31", TEXT], ["2", "01/02/2024", "", "Clear."]]
RECORD = {
    "id": "1",
    "text": TEXT,
    "date": "2024-03-01",
    "language": "en",
    "metadata": {"a": 1},
    "sentences": [{"start": 0, "end": 5, "section": "findings"}],
    "sections": [{"start": 0, "body": 0, "end": 5, "kind": "findings"}],
    "annotations": [
        {"annotator": "a", "links": [[0, 1]], "code": "05.31", "seconds": 1, "suggested": {"links": []}}
    ],
}
RESOURCE = test_fhir.report(
    contained=[test_fhir.PATIENT],
    subject={"reference": "#p1", "display": "Testa"},
    identifier=[{"value": "7", "type": {"coding": [{"code": "ACSN"}]}}],
    presentedForm=[test_fhir.form(b"Clear.")],
    text={"status": "generated", "div": "<p>Clear.</p>"},
    issued="2024-03-01T10:00:00Z",
    conclusion="Normal.",
)
FILES = {
    "a.csv": as_csv(ROWS).encode(),
    "a.xlsx": as_xlsx(ROWS),
    "a.jsonl": (json.dumps(RECORD) + "\n").encode() * 2,
    "a.json": test_fhir.bundle(RESOURCE).encode(),
    "a.hl7": test_hl7v2.message(r"One\.br\\XE9\.", "OBX|2|ED|x||^TEXT^^Hex^41", "NTE|1||Note").encode(),
    "a.dcm": test_dicom.report(test_dicom.item("Finding", TextValue="Clear.")),
    "a.pdf": as_pdf(["Clear."]),
    "a.rtf": rb"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 A;}}\f0 L\'e9sion \u215?\par}",
    "a.html": b"<html><table><tr><td>a<td>b</table><!-- c --><![CDATA[d]]>&eacute;</html>",
    "a.zip": as_zip({"a.txt": TEXT, "b.csv": as_csv(ROWS)}),
}

edits = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 8), st.binary(max_size=4)), min_size=1, max_size=4)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=4), inner, max_size=2),
    max_leaves=4,
)


def assert_accounted_for(result):
    """Something comes of every file, and what passes the checks can be stored."""
    assert result.records or result.rejected or result.warnings
    for record in result.records:
        with suppress(InputError):
            check_record(record)
            assert b"\0" not in (record.text + record.id).encode()
            assert all(0 <= start < end <= len(record.text) for start, end, _ in record.sentences or ())


@pytest.mark.parametrize("name", FILES)
@seeded
@given(edits)
def test_no_damage_crashes_a_reader(name, changes):
    content = bytearray(FILES[name])
    for place, length, inserted in changes:
        start = int(place * len(content))
        content[start : start + length] = inserted
    assert_accounted_for(read(name, bytes(content), repeats="latest"))


@pytest.mark.parametrize(
    ("name", "start", "repeated"),
    [
        ("a.csv", "id,text\n", 'x","y\n'),
        ("a.csv", "", "c{},"),
        ("a.json", "{", '"{}": "a b", '),
        ("a.html", "", "<a "),
        ("a.html", "", "<!--"),
        ("a.hl7", test_hl7v2.message("a").rstrip("F|\r"), "\nb"),
    ],
    ids=["quotes", "columns", "keys", "tags", "comments", "lines"],
)
def test_inputs_that_invite_quadratic_time_come_to_an_end(name, start, repeated):
    assert_accounted_for(read(name, start + "".join(repeated.format(n) for n in range(100_000)) + " end"))


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@pytest.mark.parametrize("original", [RECORD, RESOURCE], ids=["record", "fhir"])
@settings(seeded, max_examples=8)
@given(values)
def test_no_json_value_in_any_place_crashes_the_reader(original, value):
    copy = json.loads(json.dumps(original))
    for holder, key in list(places(copy)):
        before, holder[key] = holder[key], value
        assert_accounted_for(read("a.jsonl", json.dumps(copy)))
        holder[key] = before


@seeded
@given(
    st.lists(st.text(st.sampled_from("ab é,;|\t\"\r\n\\'😀"), max_size=30), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-16"]),
)
def test_any_text_comes_back_from_a_well_formed_table(texts, separator, encoding):
    wanted = {str(number): f"{text}x" for number, text in enumerate(texts)}
    content = as_csv([["id", "text"], *wanted.items()], delimiter=separator).encode(encoding)
    assert read("a.csv", content).texts == wanted


@seeded
@given(
    st.lists(st.sampled_from(["Name: ", "DOB ", "MRN ", "Mr ", "Tel ", "İx", "12", "/", "a@b.c", " ", "\n"]))
)
def test_masking_moves_no_offset(parts):
    assert len(mask_text("".join(parts))) == len("".join(parts))
