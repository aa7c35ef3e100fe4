"""HL7 messages and CDA documents made in memory."""

import base64
import io

from annotator.formats.messages.cda.records import cda_records
from annotator.formats.messages.hl7v2 import hl7_records
from annotator.formats.options import Options, Reading
from annotator.formats.record import Record
from classifier.text import read_document

FINDINGS = "FINDINGS: A 7 mm nodule lies in the left upper lobe."
IMPRESSION = "IMPRESSION: Left upper lobe nodule."
REPORT = f"{FINDINGS}\n{IMPRESSION}"


def segment(name, **fields):
    """Fields are given by number, as in f3="A1"."""
    values = {int(key[1:]): value for key, value in fields.items()}
    first = 2 if name == "MSH" else 1
    return "|".join([name, *(values.get(number, "") for number in range(first, max(values) + 1))])


def msh(kind="ORU^R01", **fields):
    return segment("MSH", **{"f2": "^~\\&", "f7": "20240302101500", "f9": kind, "f12": "2.5", **fields})


def obr(**fields):
    return segment(
        "OBR", **{"f3": "A1", "f4": "CXR^Chest radiograph", "f7": "20240301", "f25": "F", **fields}
    )


def obx(value, kind="TX", name="&GDT", sub="", unit="", status="F"):
    return segment("OBX", f2=kind, f3=name, f4=sub, f5=value, f6=unit, f11=status)


PID = "PID|1||700123^^^H^MR||Example^Alex||19700102"


def lines(*segments):
    return "\r".join(segments) + "\r"


def result(*observations, **order):
    return lines(msh(), PID, obr(**order), *observations)


def encoded(data):
    return base64.b64encode(data.encode() if isinstance(data, str) else data).decode()


def versions(content):
    """Each record as its reader gives it, before versions are compared."""
    data, reading = content.encode(), Reading(Options(), key="key")
    items = cda_records(data, "a") if content[0] == "<" else hl7_records(io.BytesIO(data), "a", reading)
    return [item for item in items if isinstance(item, Record)]


def conclusions(text):
    document = read_document(text)
    return [document.sentence(index) for index in document.conclusions]


def section(text, title="", code="", more=""):
    code = code and f'<code code="{code}"/>'
    return f"<component><section>{code}<title>{title}</title><text>{text}</text>{more}</section></component>"


def cda(*sections, header='<id root="1.2" extension="D1"/>', body=""):
    body = body or f"<structuredBody>{''.join(sections)}</structuredBody>"
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<ClinicalDocument xmlns="urn:hl7-org:v3" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">'
        f"{header}<component>{body}</component></ClinicalDocument>"
    )
