"""What a CDA document says about itself and its patient."""

from xml.etree.ElementTree import Element

from annotator.formats.dates import moment, plain_date
from annotator.formats.messages.cda.tree import attribute, identifier_at, words_at
from annotator.formats.privacy import Patient
from annotator.formats.record import Record, Version
from annotator.formats.versions import AFTER_FINAL
from classifier.text import LANGUAGES

_PATIENT = "recordTarget/patientRole"
_RELATIVES = "informant/relatedEntity/relatedPerson", "participant/associatedEntity[@classCode='NOK']/*"
_EXAM = "documentationOf/serviceEvent"
_DICOM_CODES = "1.2.840.10008.2.16.4"
_EXAM_TIMES = (
    f"{_EXAM}/effectiveTime/low",
    f"{_EXAM}/effectiveTime",
    f"{_EXAM}/effectiveTime/high",
    "effectiveTime",
)


def cda_patient(document: Element) -> Patient:
    people = (f"{_PATIENT}/patient", f"{_PATIENT}/patient/guardian/guardianPerson", *_RELATIVES)
    names = [_name_parts(name) for person in people for name in document.iterfind(f"{person}/name")]
    holders = (_PATIENT, f"{_PATIENT}/patient", "componentOf/encompassingEncounter")
    numbers = [
        found.get("extension", "") for holder in holders for found in document.iterfind(f"{holder}/id")
    ]
    for holder in (_PATIENT, f"{_PATIENT}/patient/guardian"):
        numbers += [
            found.get("value", "").rpartition(":")[2] for found in document.iterfind(f"{holder}/telecom")
        ]
    return Patient(
        names=[name for name in names if name],
        numbers=[number.strip() for number in numbers if number.strip()],
        born=plain_date(attribute(document, f"{_PATIENT}/patient/birthTime", "value")),
    )


def _name_parts(name: Element) -> list[str]:
    """The family name first, as in HL7 v2. A name may also be plain text."""
    parts = [part.text for tag in ("family", "given") for part in name.iterfind(tag)]
    parts += [name.text, *(part.tail for part in name)]
    return [part.strip() for part in parts if part and part.strip()]


def cda_record(document: Element, text: str) -> Record:
    """Its identifier is empty where the document has none."""
    identifier, parent = _identity(document)
    status = _status(document)
    exam = attribute(document, f"{_EXAM}/code", "displayName") or words_at(document, "title")
    metadata = {
        "exam": cda_patient(document).mask(exam),
        "modality": attribute(document, f"{_EXAM}//translation[@codeSystem='{_DICOM_CODES}']", "code"),
        "status": status,
    }
    dates = (plain_date(attribute(document, path, "value")) for path in _EXAM_TIMES)
    language = attribute(document, "languageCode", "code")[:2].lower()
    exam_code = attribute(document, f"{_EXAM}/code", "code")
    number = attribute(document, "versionNumber", "value")
    return Record(
        text,
        identifier,
        language=language if language in LANGUAGES else "",
        date=next(filter(None, dates), None),
        metadata={key: value for key, value in metadata.items() if value},
        patient=attribute(document, f"{_PATIENT}/id", "extension"),
        version=Version(
            status,
            _issued(document),
            # An addendum need not name the examination again.
            subject=f"CDA {exam_code}" if exam_code or status not in AFTER_FINAL else "",
            number=int(number) if number.isdecimal() and len(number) < 10 else None,
            parent=parent,
        ),
    )


def _identity(document: Element) -> tuple[str, str]:
    """The identifier, and that of the document it replaces or adds to where the two differ."""
    for path in ("inFulfillmentOf/order/accessionNumber", "inFulfillmentOf/order/id"):
        # Without an extension, a root may name only the system that numbers the orders.
        if order := attribute(document, path, "extension"):
            return order, ""
    series = identifier_at(document, "setId")
    identifier = series or identifier_at(document, "id")
    for relation in ("RPLC", "APND"):
        path = f"relatedDocument[@typeCode='{relation}']/parentDocument"
        # A replacement always stays in the set of what it replaces.
        is_in_same_set = series and relation == "RPLC"
        if document.find(path) is not None and not is_in_same_set:
            parent = identifier_at(document, f"{path}/setId") or identifier_at(document, f"{path}/id")
            return identifier, "" if parent == identifier else parent
    return identifier, ""


def _status(document: Element) -> str:
    stated = attribute(document, "statusCode", "code")
    relations = {related.get("typeCode") for related in document.iterfind("relatedDocument")}
    if stated in ("nullified", "cancelled", "aborted"):
        return "withdrawn"
    if "APND" in relations:
        return "addendum"
    signature = attribute(document, "legalAuthenticator/signatureCode", "code")
    # I and X say that a signature is only intended or required.
    is_signed = document.find("legalAuthenticator/*") is not None and signature not in ("I", "X")
    if stated == "active" or not (is_signed or stated == "completed"):
        return "preliminary"
    return "corrected" if "RPLC" in relations else "final"


def _issued(document: Element) -> str:
    made = attribute(document, "effectiveTime", "value")
    signed = attribute(document, "legalAuthenticator/time", "value")
    # Some systems give every version the first one's time, and others a signature only a day.
    zone = made[-5:]
    return moment(max(made, signed), zone)
