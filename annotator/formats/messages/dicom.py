"""DICOM structured reports, and reports wrapped as an encapsulated PDF."""

import io
import logging
import warnings
from collections.abc import Iterator

import pydicom
from pydicom import Dataset

from annotator.formats import limits
from annotator.formats.columns import opening_kind
from annotator.formats.damage import library_errors
from annotator.formats.dates import moment, plain_date
from annotator.formats.messages.attachments import attachment_text
from annotator.formats.privacy import Patient
from annotator.formats.record import Item, Record, Version
from classifier.errors import InputError

# pydicom's warnings quote values, and no patient data may reach a log.
logging.getLogger("pydicom").setLevel(logging.CRITICAL)

# Subject UID, name, ID and birth date (TID 1006 and 1007).
_ABOUT_THE_PATIENT = {"121028", "121029", "121030", "121031"}
_CONTEXT = ("HAS OBS CONTEXT", "HAS ACQ CONTEXT")
# Headings of CID 7001 and 7002, whose meanings may be worded in any language.
_HEADINGS = {
    "121060": "History",
    "11329-0": "History",
    "121070": "Findings",
    "59776-5": "Findings",
    "121072": "Impression",
    "121073": "Impression",
    "19005-8": "Impression",
    "121076": "Conclusion",
    "121077": "Conclusion",
    "55110-1": "Conclusion",
    "121074": "Recommendation",
    "121075": "Recommendation",
    "121078": "Addendum",
}


def dicom_records(data: bytes, name: str) -> list[Item]:
    with (
        library_errors("The DICOM file is damaged. Export it again."),
        warnings.catch_warnings(action="ignore"),
    ):
        dataset = pydicom.dcmread(io.BytesIO(data), stop_before_pixels=True, force=True)
        _check_whole(dataset)
        return [_record(dataset, name)]


def _check_whole(dataset: Dataset) -> None:
    """pydicom reads a file that is cut short without a word."""
    for element in dataset.elements():
        length = getattr(element, "length", 0)
        if element.is_raw and length != 0xFFFFFFFF and len(element.value or b"") < length:
            raise InputError("The DICOM file is cut short. Export it again.")


def _record(dataset: Dataset, name: str) -> Record:
    def value(keyword: str) -> str:
        return str(dataset.get(keyword) or "").strip()

    if "EncapsulatedDocument" in dataset:
        text = attachment_text(dataset.EncapsulatedDocument, value("MIMETypeOfEncapsulatedDocument")).text
    elif value("ValueType") == "CONTAINER":
        text = "\n\n".join(_sections(dataset))
    else:
        raise InputError("This DICOM file is not a structured report (SR).")
    patient = Patient(
        [value("PatientName").replace("=", "^").split("^")],
        [number for number in (value("PatientID"), value("OtherPatientIDs")) if number],
        plain_date(value("PatientBirthDate")),
    )
    title = _meaning(dataset, "ConceptNameCodeSequence")
    final = value("VerificationFlag") == "VERIFIED" or value("PreliminaryFlag") == "FINAL"
    status = "final" if final else "preliminary"
    identifier = value("AccessionNumber") or value("SOPInstanceUID")
    return Record(
        patient.mask(text),
        identifier or name,
        date=plain_date(value("StudyDate")) or plain_date(value("ContentDate")),
        metadata={"exam": value("StudyDescription") or title, "status": status},
        patient=value("PatientID"),
        where=name,
        id_is_made_up=not identifier,
        version=Version(
            status,
            moment(value("ContentDate") + value("ContentTime"), value("TimezoneOffsetFromUTC")),
            subject=f"DICOM {title}",
        ),
    )


def _meaning(item: Dataset, keyword: str, part: str = "CodeMeaning") -> str:
    codes = item.get(keyword)
    return str(codes[0].get(part) or "").strip() if codes else ""


def _children(item: Dataset) -> Iterator[Dataset]:
    for child in item.get("ContentSequence") or ():
        code = _meaning(child, "ConceptNameCodeSequence", "CodeValue")
        if child.get("RelationshipType") not in _CONTEXT and code not in _ABOUT_THE_PATIENT:
            yield child


def _heading(item: Dataset) -> tuple[str, str]:
    """An item's name, and the kind of section that it opens, if any."""
    name = _meaning(item, "ConceptNameCodeSequence")
    standard = _HEADINGS.get(_meaning(item, "ConceptNameCodeSequence", "CodeValue"), "")
    for heading in (name, standard):
        if heading and (kind := opening_kind(f"{heading}: A.")):
            return heading, kind
    return name, ""


def _sections(root: Dataset) -> Iterator[str]:
    before = ""
    for item in _children(root):
        heading, kind = _heading(item)
        # At the top, concept modifiers give the document's language and title.
        if item.get("RelationshipType") == "HAS CONCEPT MOD" or not (body := _body(item, 1)):
            continue
        # Under a name that the splitter does not know, text would count as part of the section before it.
        opener = "FINDINGS:\n" if not kind and before != "findings" else ""
        before = kind or "findings"
        yield f"{opener}{heading.upper()}: {body}" if heading else opener + body


def _body(item: Dataset, depth: int) -> str:
    if depth > limits.JSON_NESTING:
        raise InputError(f"The content is nested more than {limits.JSON_NESTING} deep.")
    lines = [_value(item)]
    own_kind = _heading(item)[1]
    flowing = item.get("ContinuityOfContent") == "CONTINUOUS"
    for child in _children(item):
        heading, kind = _heading(child)
        repeats = bool(kind) and kind == own_kind
        unnamed = flowing or repeats or not heading or (child.get("ValueType") == "TEXT" and not kind)
        if body := _body(child, depth + 1):
            lines.append(body if unnamed else f"{heading}: {body}")
    return (" " if flowing else "\n").join(filter(None, lines))


def _value(item: Dataset) -> str:
    """Names of people, references to images and coordinates have no place in the text."""
    match item.get("ValueType"):
        case "TEXT":
            return str(item.get("TextValue") or "").strip()
        case "CODE":
            return _meaning(item, "ConceptCodeSequence")
        case "NUM" if item.get("MeasuredValueSequence"):
            measured = item.MeasuredValueSequence[0]
            unit = _meaning(measured, "MeasurementUnitsCodeSequence", "CodeValue")
            return f"{measured.get('NumericValue', '')} {'' if unit == '1' else unit}".strip()
        case "DATE":
            return str(plain_date(str(item.get("Date"))) or "")
        case _:
            return ""
