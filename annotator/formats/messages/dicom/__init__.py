"""DICOM structured reports, and reports wrapped as an encapsulated PDF or CDA document."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pydicom import uid

from annotator.formats.dates import moment, plain_date
from annotator.formats.documents.extracted import Extracted
from annotator.formats.documents.language_words import MESSAGE_WORDS
from annotator.formats.messages.attachments import attachment_text
from annotator.formats.messages.dicom.content import content_text
from annotator.formats.messages.dicom.file import Attributes, DicomFile, read_file, sop_class
from annotator.formats.messages.dicom.items import SUBJECT_BIRTH_DATE, SUBJECT_ID, SUBJECT_NAME
from annotator.formats.messages.headings import header_kind, standard_header
from annotator.formats.privacy import Patient
from annotator.formats.record import Item, Notice, PassedOver, Record, Version
from annotator.formats.sections import opening_kind
from classifier.errors import InputError
from classifier.text.headers import ADDENDUM
from classifier.text.words import fold_accents
from classifier.translation import gettext as _
from classifier.translation import gettext_noop

_REPORT_CLASSES = {
    uid.BasicTextSRStorage,
    uid.EnhancedSRStorage,
    uid.ComprehensiveSRStorage,
    uid.Comprehensive3DSRStorage,
    uid.ExtensibleSRStorage,
    uid.SimplifiedAdultEchoSRStorage,
    uid.EncapsulatedPDFStorage,
    uid.EncapsulatedCDAStorage,
    # The retired trial classes for text, detail and comprehensive reports.
    *(f"1.2.840.10008.5.1.4.1.1.88.{number}" for number in (1, 3, 4)),
}


class _OtherDocument(NamedTuple):
    """What devices also store in the general classes."""

    codes: str
    """A pattern for the DICOM codes of its titles."""
    words: str
    """A pattern for their words."""
    reason: str


_OTHER_DOCUMENTS = (
    _OtherDocument(
        "113701|113500|128401",
        MESSAGE_WORDS.expand(r"<dicom.dose_record>|<dicom.record> <dicom.record_of> <dicom.dose>\b"),
        gettext_noop("This DICOM file is a dose record, not a report."),
    ),
    _OtherDocument(
        r"1130[0-3]\d",
        r"^key (?:object|image)",
        gettext_noop("This DICOM file is a key object selection, not a report."),
    ),
    _OtherDocument(
        "111036|112000|112220",
        r"(?:mammography|chest|colon) cad\b",
        gettext_noop("This DICOM file is a record of computer-aided detection, not a report."),
    ),
    _OtherDocument(
        "121120|130182|130226|130227",
        r"procedure log|(?:agent|contrast) (?:administration|injection) (?:procedure )?report",
        gettext_noop("This DICOM file is a procedure log, not a report."),
    ),
    _OtherDocument(
        "", MESSAGE_WORDS.expand("<dicom.form>"), gettext_noop("This DICOM file is a form, not a report.")
    ),
)
_UID = re.compile(r"[1-9]\d*(?:\.(?:0|[1-9]\d*))+")
_ANY_REPORT = MESSAGE_WORDS.compile("<dicom.plain_title>")
# The titles of what devices and viewers measure (CID 7021, and the ultrasound templates).
_MEASUREMENTS = ("126000", "126001", "126002", "126003", "125000", "125100", "125200")
_ACCESSION_NUMBER = "121022"
# Purposes of a reference to a predecessor (CID 7009).
_ADDED_TO = "121361"
_NOT_YET_FINAL = {"121362", "121363"}
_NAMES = (
    "PatientName",
    "OtherPatientNames",
    "PatientBirthName",
    "PatientMotherBirthName",
    "ResponsiblePerson",
)
_NUMBERS = ("PatientID", "OtherPatientIDs", "MedicalRecordLocator", "PatientTelephoneNumbers", "AdmissionID")


def dicom_records(data: bytes, name: str) -> list[Item]:
    if passed_over := no_report(data, name):
        return [passed_over]
    file = read_file(data)
    root = file.attributes
    if passed_over := _by_class(root.text("SOPClassUID"), name) or _by_title(root, name):
        return [passed_over]
    if not file.document and root.text("ValueType") != "CONTAINER":
        if "Modality" in root.texts and root.text("Modality") not in ("SR", "DOC"):
            return [PassedOver(name, _("This DICOM file is an image or other data, not a report."))]
        raise InputError(
            _("This DICOM file is not a structured report (SR), or is cut short. Export it again.")
        )
    text, warnings = _text(file)
    notices = [Notice(name, warning) for warning in [*file.warnings, *warnings]]
    return [_record(root, text, name), *notices]


def no_report(head: bytes, name: str) -> PassedOver | None:
    """For a file whose class holds no reports. Its start is enough, so a large image need not be read."""
    return _by_class(sop_class(head), name)


def _by_class(stated: str, name: str) -> PassedOver | None:
    """A maker's private class is judged by what it holds."""
    if stated in _REPORT_CLASSES or not _UID.fullmatch(stated[:65]):
        return None
    known = uid.UID(stated[:64])
    if known.type != "SOP Class":
        return None
    kind = known.name.partition(" Storage")[0]
    return PassedOver(name, _("This DICOM file is no report: {kind}.").format(kind=kind))


def _by_title(root: Attributes, name: str) -> PassedOver | None:
    title = root.code()
    words = title.meaning or root.text("DocumentTitle")
    if "MIMETypeOfEncapsulatedDocument" in root.texts:
        words = root.text("DocumentTitle") or title.meaning or root.text("SeriesDescription")
    for other in _OTHER_DOCUMENTS:
        has_code = title.value and title.scheme == "DCM" and re.fullmatch(other.codes, title.value)
        if has_code or re.search(other.words, fold_accents(words).lower()):
            return PassedOver(name, _(other.reason))
    return None


def _text(file: DicomFile) -> Extracted:
    if not file.document:
        return content_text(file.attributes)
    # A value is padded to an even length, and no XML may end in a NUL. In UTF-16 a last NUL is half a letter.
    is_padded = file.document.endswith(b"\0") and b"\0" not in file.document[:4]
    document = file.document[:-1] if is_padded and not file.document.startswith(b"PK") else file.document
    return attachment_text(document, file.attributes.text("MIMETypeOfEncapsulatedDocument"))


def _record(root: Attributes, text: str, name: str) -> Record:
    accession = _accession(root)
    identifier = accession or root.text("SOPInstanceUID")
    title = root.code().meaning
    status = _status(root, text)
    # An addendum or a final version may be titled as such, and is of the same examination all the same.
    is_plain = _ANY_REPORT.fullmatch(title.lower()) or _is_titled_addendum(root)
    predecessors = [item.text("ReferencedSOPInstanceUID") for item in _predecessors(root)]
    metadata = {"exam": root.text("StudyDescription") or title, "status": status}
    return Record(
        _patient(root).mask(text),
        identifier or name,
        date=plain_date(root.text("StudyDate")) or plain_date(root.text("ContentDate")),
        metadata={key: value for key, value in metadata.items() if value},
        patient=root.text("PatientID"),
        where=name,
        id_is_made_up=not identifier,
        version=Version(
            status,
            _issued(root),
            subject=f"DICOM {'Report' if is_plain else title}",
            parent="" if accession else next(iter(predecessors), ""),
            stands_in=root.code().value in _MEASUREMENTS,
        ),
    )


def _descendants(item: Attributes) -> Iterator[Attributes]:
    for child in item.items("ContentSequence"):
        yield child
        yield from _descendants(child)


def _accession(root: Attributes) -> str:
    holders = [root, *root.items("ReferencedRequestSequence"), *root.items("RequestAttributesSequence")]
    numbers = [holder.text("AccessionNumber") for holder in holders]
    # Deeper down, such an item belongs to a study that is compared.
    for item in root.items("ContentSequence"):
        if item.code().value == _ACCESSION_NUMBER:
            numbers.append(item.text("TextValue"))
    return next(filter(None, numbers), "")


def _predecessors(root: Attributes) -> Iterator[Attributes]:
    for study in root.items("PredecessorDocumentsSequence"):
        for series in study.items("ReferencedSeriesSequence"):
            yield from series.items("ReferencedSOPSequence")


def _is_titled_addendum(root: Attributes) -> bool:
    title = root.code()
    words = standard_header(title.value) or title.meaning or root.text("DocumentTitle")
    return header_kind(words) == ADDENDUM


def _status(root: Attributes, text: str) -> str:
    stage, verification = root.text("PreliminaryFlag").upper(), root.text("VerificationFlag").upper()
    is_partial = root.text("CompletionFlag").upper() == "PARTIAL"
    is_verified_whole = verification == "VERIFIED" and stage != "PRELIMINARY" and not is_partial
    is_final = stage == "FINAL" or is_verified_whole
    if not is_final and (stage or verification or is_partial):
        return "preliminary"
    purposes = {item.code("PurposeOfReferenceCodeSequence").value for item in _predecessors(root)}
    adds_to_predecessor = _ADDED_TO in purposes or (purposes and opening_kind(text) == ADDENDUM)
    if _is_titled_addendum(root) or adds_to_predecessor:
        return "addendum"
    follows_only_drafts = purposes and purposes <= _NOT_YET_FINAL
    if root.items("PredecessorDocumentsSequence") and not follows_only_drafts:
        return "corrected"
    return "final" if is_final else ""


def _issued(root: Attributes) -> str:
    offset = root.text("TimezoneOffsetFromUTC")
    verified = [item.text("VerificationDateTime") for item in root.items("VerifyingObserverSequence")]
    written = root.text("ContentDate") + root.text("ContentTime").replace(":", "")
    return moment(max(verified, default=""), offset) or moment(written, offset)


def _patient(root: Attributes) -> Patient:
    holders = [root, *root.items("OtherPatientIDsSequence")]
    for change in root.items("OriginalAttributesSequence"):
        holders += change.items("ModifiedAttributesSequence")
    names = [name for holder in holders for keyword in _NAMES for name in holder.values(keyword)]
    numbers = [number for holder in holders for keyword in _NUMBERS for number in holder.values(keyword)]
    born = plain_date(root.text("PatientBirthDate"))
    for item in _descendants(root):
        code = item.code().value
        if code == SUBJECT_NAME:
            names.append(item.text("PersonName") or item.text("TextValue"))
        elif code == SUBJECT_ID:
            numbers.append(item.text("TextValue"))
        elif code == SUBJECT_BIRTH_DATE:
            born = born or plain_date(item.text("Date"))
    # A name has up to three spellings, each of family, given and middle names, and then of titles.
    spellings = [spelling.split("^")[:3] for name in dict.fromkeys(names) for spelling in name.split("=")]
    return Patient(spellings, [number for number in dict.fromkeys(numbers) if number], born)
