"""What a FHIR report says of itself: its field, identifier and version."""

import re

from annotator.formats.dates import moment
from annotator.formats.documents.language_words import MESSAGE_WORDS
from annotator.formats.messages.fhir.elements import Concept, Element, address
from annotator.formats.messages.fhir.store import REPORTS, Resource, Store
from annotator.formats.record import Version
from annotator.formats.versions import read_status
from classifier.text.words import fold_accents

IMAGING, OTHER_FIELD = "imaging", "other"
# HL7's diagnostic service sections, then LOINC and SNOMED CT.
_IMAGING_CODES = """RAD RX CT NMR NMS RUS CUS VUS OUS XRC CTH IMG MR US CR DX MG NM XA
LP29684-5 18748-4 11528-7 68604-8 18726-0 75490-3
18747-6 18755-9 18757-5 18760-9 42148-7 394914008 363679005 4201000179104 371527006 722124004"""
_OTHER_CODES = """LAB BG BLB CH CP CG GE HM IMM MB MCB MYC PAT SP TX VR URN EC EN PF AU LP29693-6 LP7839-6 11502-2
26436-6 11526-1 60568-3 18842-5 11506-3 34117-2 34133-9 60591-5 11488-4 11504-8 57133-1 57833-6 108252007"""
_IMAGING_WORDS = MESSAGE_WORDS.compile("<fhir.imaging>")
_OTHER_WORDS = MESSAGE_WORDS.compile("<fhir.other_field>")
_ACCESSION_CODES = ("ACSN", "121022")
_REQUESTS = ("ServiceRequest", "ProcedureRequest", "DiagnosticRequest", "DiagnosticOrder")
REFERRED_TO = (
    "Patient",
    "Observation",
    "Condition",
    "Binary",
    "ImagingStudy",
    "BodyStructure",
    "BodySite",
    *_REQUESTS,
)


def field(report: Resource) -> str:
    """IMAGING, OTHER_FIELD, or "" where the report does not say."""
    categories = report.concepts("category", "class", "type")
    setting = report.child("context").concepts("practiceSetting") + report.concepts("practiceSetting")
    if _has(categories + setting, _IMAGING_CODES, _IMAGING_WORDS) or "imagingStudy" in report:
        return IMAGING
    # Some senders file every result under the laboratory.
    title = Concept({"text": report.text("title", "description")})
    if _has([*report.concepts("code"), title], _IMAGING_CODES, _IMAGING_WORDS):
        return IMAGING
    return OTHER_FIELD if _has(categories, _OTHER_CODES, _OTHER_WORDS) else ""


def _has(concepts: list[Concept], codes: str, words: re.Pattern[str]) -> bool:
    for concept in concepts:
        said = fold_accents(" ".join([*concept.wordings, *concept.codes])).lower()
        if words.search(said) or not set(concept.codes).isdisjoint(codes.split()):
            return True
    return False


def exam(report: Resource) -> str:
    return report.concept("code").words or report.text("title") or report.concept("type").words


def when(report: Resource) -> str:
    """The time of the examination, or else of the report."""
    context = report.child("context")
    periods = [report.child("effectivePeriod"), report.child("event").child("period")]
    periods += [context.child("period"), report.child("period")]
    starts = [period.text("start", "end") for period in periods]
    stated = [report.text("effectiveDateTime", "diagnosticDateTime"), *starts]
    return next(filter(None, stated), "") or report.text("issued", "date", "created", "indexed")


def _accession_among(identifiers: list[Element]) -> str:
    for found in identifiers:
        kind = found.concept("type")
        is_named = "accession" in f"{kind.words} {found.text('system')}".lower()
        if found.text("value") and (is_named or not set(kind.codes).isdisjoint(_ACCESSION_CODES)):
            return found.text("value")
    return ""


def _identifiers(resource: Element) -> list[Element]:
    current = [found for found in resource.children("masterIdentifier", "identifier") if found.text("value")]
    return sorted(current, key=lambda found: found.text("use") == "old")


def own_identifier(report: Resource) -> str:
    """The accession number, or else another business identifier, or else the server's id."""
    identifiers = _identifiers(report)
    first = identifiers[0].text("value") if identifiers else report.text("id")
    return _accession_among(identifiers) or first


def accession(report: Resource, store: Store) -> str:
    """Its own, or else that of its order or its study."""
    orders = report.children("basedOn", "request") + report.child("context").children("related")
    for extension in report.extensions("basedOn"):
        orders += extension.children("valueReference")
    for event in report.children("event"):
        for detail in event.children("detail"):
            is_wrapped = isinstance(detail.value.get("reference"), dict)  # As in R5.
            orders.append(detail.child("reference") if is_wrapped else detail)
    numbers = [_accession_among(_identifiers(report))]
    numbers += [_linked_accession(order, report, store) for order in orders]
    # Of several studies, some may be the earlier ones that were compared.
    studies = {_linked_accession(link, report, store) for link in report.children("imagingStudy", "study")}
    studies.discard("")
    if len(studies) == 1:
        numbers += studies
    return next(filter(None, numbers), "")


def _linked_accession(link: Element, source: Resource, store: Store) -> str:
    if number := _accession_among(link.children("identifier")):
        return number
    kinds = _REQUESTS if source.kind == "ImagingStudy" else (*_REQUESTS, "ImagingStudy")
    target = store.follow(link, source, *kinds)
    if not target:
        return ""
    number = _accession_among(_identifiers(target)) or target.child("accession").text("value")
    if number or target.kind != "ImagingStudy":
        return number
    of_orders = (_linked_accession(order, target, store) for order in target.children("basedOn"))
    return next(filter(None, of_orders), "")


def stated_status(report: Resource) -> str:
    """A DocumentReference has a status of its own beside its document's."""
    if report.kind != "DocumentReference" or report.text("status") == "entered-in-error":
        return report.text("status")
    return report.concept("docStatus").code


def is_superseded(report: Resource) -> bool:
    return report.kind == "DocumentReference" and report.text("status") == "superseded"


def version(report: Resource, identifier: str, store: Store) -> Version:
    stated = stated_status(report)
    status = "withdrawn" if stated == "deprecated" else read_status(stated)
    parent = ""
    for relation in report.children("relatesTo"):
        how = relation.concept("code", "type").code
        if how in ("replaces", "appends", "amends", "corrects"):
            parent = _related_identifier(relation, report, store)
            if status not in ("preliminary", "withdrawn"):
                status = "addendum" if how == "appends" else "corrected"
    time = report.text("issued", "date", "indexed") or report.child("meta").text("lastUpdated")
    parent = "" if parent == identifier else parent
    return Version(
        status, moment(time), subject=f"FHIR {exam(report)}", number=report.version_number, parent=parent
    )


def _related_identifier(relation: Element, report: Resource, store: Store) -> str:
    link = relation.child("target", "targetReference", "resourceReference")
    if target := store.follow(link, report, *REPORTS):
        return accession(target, store) or own_identifier(target)
    named = relation.child("targetIdentifier") or link.child("identifier")
    return named.text("value") or address(link.text("reference")).key
