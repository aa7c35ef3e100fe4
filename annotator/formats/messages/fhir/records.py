"""Records from the FHIR resources of an import. One report may be several resources."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from annotator.formats.dates import plain_date
from annotator.formats.messages.attachments import without_report_text
from annotator.formats.messages.fhir import header
from annotator.formats.messages.fhir.compositions import report_links
from annotator.formats.messages.fhir.parts import Parts
from annotator.formats.messages.fhir.patient import note_shared_ids, read_patient
from annotator.formats.messages.fhir.report_text import coded_conclusions, headed_kinds, report_text
from annotator.formats.messages.fhir.store import REPORTS, Resource, Store
from annotator.formats.record import Item, Notice, PassedOver, Record, Rejected
from annotator.formats.versions import read_status
from classifier.document import FINDINGS
from classifier.errors import InputError
from classifier.translation import gettext as _

_DOCUMENTS = ("Composition", "DocumentReference")


def stored_reports(store: Store) -> Iterator[Item]:
    note_shared_ids(store)
    for kind in _DOCUMENTS:
        for document in store.all(kind):
            # A wrong shape rejects it when its turn comes to be read.
            with suppress(InputError):
                _note_companion(document, store)
    numbers: Counter[str] = Counter()
    for kind in REPORTS:
        for report in store.all(kind):
            name = report.place.name
            numbers[name] += 1
            if store.noted("read", report.row):
                continue
            try:
                yield from _read(report, store, f"{name}:{numbers[name]}")
            except InputError as error:
                yield Rejected(report.place.where, str(error))


def _note_companion(document: Resource, store: Store) -> None:
    """A document that points to one DiagnosticReport, or has its accession number, is that report again."""
    field, status = header.field(document), read_status(header.stated_status(document))
    says_nothing = not field and "type" not in document
    is_imaging = field == header.IMAGING or says_nothing
    if not is_imaging or status == "withdrawn" or header.is_superseded(document) or "relatesTo" in document:
        return
    accession = header.accession(document, store)
    linked = [store.follow(link, document, "DiagnosticReport") for link in report_links(document)]
    reports = {report.row: report for report in linked if report and report.row != document.row}
    if len(reports) == 1:
        (report,) = reports.values()
        if not accession or header.accession(report, store) in ("", accession):
            store.note(document.kind, report.row, value=document.row)
    elif accession:
        store.note(document.kind, accession, document.subject.text("reference"), status, value=document.row)


def _companions(report: Resource, store: Store, parts: Parts) -> list[Resource]:
    links = report.children("composition")
    for extension in report.extensions("composition"):
        links += extension.children("valueReference")
    found = [store.follow(link, report, "Composition") for link in links]
    if None in found:
        parts.note_gap(_("The report refers to a Composition that is not in the import."))
    accession, patient = header.accession(report, store), report.subject.text("reference")
    status = read_status(report.text("status"))
    kinds = ("DocumentReference",) if any(found) else _DOCUMENTS
    for kind in kinds:
        row = (
            store.noted(kind, report.row)
            or store.noted(kind, accession, patient, status)
            or store.noted(kind, accession, patient, "")
        )
        if row:
            found.append(store.get(row))
    companions = []
    for companion in filter(None, found):
        store.note("read", companion.row)
        if companion.text("status") == "entered-in-error":
            parts.warn(_("A Composition that was entered in error was left out."))
        else:
            companions.append(companion)
    return companions


def _read(report: Resource, store: Store, fallback_id: str) -> list[Item]:
    where, parts, field = report.place.where, Parts(store), header.field(report)
    is_document = report.kind in _DOCUMENTS
    companions = [] if is_document else _companions(report, store, parts)
    if field == header.OTHER_FIELD:
        reason = _("This {resource} is not of imaging, by its category or type.")
        return [PassedOver(where, reason.format(resource=report.kind))]
    if header.is_superseded(report):
        return [PassedOver(where, _("This DocumentReference has been superseded by another."))]
    text, warnings = report_text(report, companions, parts)
    has_unknown_type = is_document and not field and "type" in report
    if has_unknown_type and FINDINGS not in headed_kinds(text):
        reason = _("This {resource} has neither the type nor the sections of an imaging report.")
        return [PassedOver(where, reason.format(resource=report.kind))]
    record = _record(report, companions, store, text, fallback_id)
    # Servers offer one attachment twice, in a DiagnosticReport and as a document.
    for digest in parts.digests:
        if not is_document:
            store.note("attached", record.patient, digest)
        elif "relatesTo" not in report and store.noted("attached", record.patient, digest):
            return [PassedOver(where, _("This document is a copy of a DiagnosticReport in the import."))]
    if text:
        return [record, *(Notice(where, warning) for warning in warnings)]
    if warnings and record.version and record.version.status != "withdrawn":
        raise without_report_text(warnings[0])
    return [record]


def _identifier(report: Resource, companions: list[Resource], store: Store) -> str:
    own, exam = header.own_identifier(report), header.exam(report)
    accessions = (header.accession(each, store) for each in (report, *companions))
    accession = next(filter(None, accessions), "")
    if not accession:
        return own
    # One order may have a report for each of its examinations.
    store.note("first report", report.kind, accession, value=[own, exam])
    first_own, first_exam = store.noted("first report", report.kind, accession)
    return accession if own == first_own or exam == first_exam else own


def _record(
    report: Resource, companions: list[Resource], store: Store, text: str, fallback_id: str
) -> Record:
    with_subject = next((each for each in (report, *companions) if each.subject), report)
    patient, number = read_patient(with_subject, store)
    identifier, when = _identifier(report, companions, store), header.when(report)
    date = plain_date(when)
    coded = [words for words in coded_conclusions(report) if words not in text]
    metadata = {
        "exam": header.exam(report),
        "status": header.stated_status(report),
        "date_as_typed": "" if date else when,
        "conclusion_codes": patient.mask("; ".join(coded)) if coded else "",
    }
    return Record(
        patient.mask(text),
        identifier or fallback_id,
        language=report.text("language"),
        date=date,
        metadata={key: value for key, value in metadata.items() if value},
        patient=number,
        where=report.place.where,
        id_is_made_up=not identifier,
        version=header.version(report, identifier, store),
    )
