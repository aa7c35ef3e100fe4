"""HL7 v2 results (ORU) and documents (MDM), any number of messages to a file."""

import datetime
from collections.abc import Iterator
from itertools import pairwise
from typing import IO

from annotator.formats.dates import moment, plain_date
from annotator.formats.encodings import Encoding, find_encoding, open_text
from annotator.formats.messages.attachments import with_the_rest_imported, without_report_text
from annotator.formats.messages.hl7v2.charsets import Decoded, Decoder
from annotator.formats.messages.hl7v2.continuations import whole_messages
from annotator.formats.messages.hl7v2.framing import RawMessage, raw_messages
from annotator.formats.messages.hl7v2.message import Message, at
from annotator.formats.messages.hl7v2.observations import is_administrative
from annotator.formats.messages.hl7v2.orders import Order, patient_number, read_orders, read_patient
from annotator.formats.messages.hl7v2.report_text import Report, read_report
from annotator.formats.messages.hl7v2.status import is_cancelled, order_status
from annotator.formats.options import Reading
from annotator.formats.record import Item, Notice, PassedOver, Record, Rejected, Version
from annotator.formats.versions import AFTER_FINAL
from classifier.errors import InputError
from classifier.translation import gettext as _

_RESULTS = ("ORU", "ORF", "OUL", "MDM")
# These tell of a document without bringing it.
_ANNOUNCEMENTS = ("T01", "T05", "T07", "T09")
# Fields of TXA.
_OWN_NUMBER = 12
_PARENT_NUMBER = 13


def hl7_records(file: IO[bytes], name: str, reading: Reading) -> Iterator[Item]:
    file.seek(0)
    wide = b"\0" in file.read(16)
    # Each message names its own character set, so the file is cut up before it is decoded.
    outer = find_encoding(file, reading.options.encoding) if wide else Encoding("latin-1")
    decoder = None if wide else Decoder(file, reading.options.encoding)
    for raw in whole_messages(raw_messages(open_text(file, outer))):
        where = _("{file}, message {number}").format(file=name, number=raw.number)
        try:
            if raw.lacks_start:
                raise InputError(_("The message continues another (MSH-14), which is not in this file."))
            text, codec, doubt = _decoded(raw, decoder)
            items = list(_read_message(Message(text.split("\r"), codec), where, f"{name}:{raw.number}"))
        except InputError as error:
            yield Rejected(where, str(error))
            continue
        yield from items
        if not all(isinstance(item, PassedOver) for item in items):
            yield from _notices(where, [*raw.warnings, doubt])


def _notices(where: str, warnings: list[str]) -> list[Notice]:
    return [Notice(where, warning) for warning in dict.fromkeys(warnings) if warning]


def _decoded(raw: RawMessage, decoder: Decoder | None) -> Decoded:
    text = "\r".join(raw.segments)
    return decoder.decode(text.encode("latin-1"), raw.header_field(18)) if decoder else Decoded(text)


def _read_message(message: Message, where: str, fallback_id: str) -> Iterator[Item]:
    kind = message.part(message.header, 9)[:3].upper()
    if len(kind) < 3 or not kind.isalpha():
        raise InputError(_("The MSH segment names no type of message. Export the message again."))
    if kind not in _RESULTS:
        reason = _('The message is of the type "{type}", not a result (ORU) or a document (MDM).')
        yield PassedOver(where, reason.format(type=kind))
        return
    orders = read_orders(message)
    if not orders:
        raise InputError(_("There is no report text: the message has no OBR or OBX segment."))
    # Observations before a patient's first order, such as their weight, belong to no report.
    unordered = {id(first) for first, second in pairwise(orders) if _only_describes_patient(first, second)}
    if unordered:
        yield Notice(where, _("Observations that belong to no order were left out."))
        orders = [order for order in orders if id(order) not in unordered]
    for number, order in enumerate(orders, 1):
        place, order_id = where, fallback_id
        if len(orders) > 1:
            place = _("{place}, order {number}").format(place=where, number=number)
            # An identifier is stored, so it is the same in every language.
            order_id = f"{fallback_id}, order {number}"
        try:
            yield from _read_order(message, order, place, order_id)
        except InputError as error:
            yield Rejected(place, str(error))


def _only_describes_patient(order: Order, following: Order) -> bool:
    return not (order.orc or order.obr or order.txa) and order.about_patient is following.about_patient


def _read_order(message: Message, order: Order, where: str, fallback_id: str) -> Iterator[Item]:
    observations = [each for each in order.observations if not is_administrative(message, each)]
    status = order_status(message, order, observations)
    report = read_report(message, order, observations)
    if not report.text and status != "withdrawn":
        if report.faults:
            raise without_report_text(report.faults[0])
        if message.part(message.header, 9, 2) in _ANNOUNCEMENTS:
            yield PassedOver(where, _("The message announces a document, and does not hold it."))
            return
    record = _record(message, order, report, status)
    record.where = where
    record.id_is_made_up = not record.id
    record.id = record.id or fallback_id
    yield record
    faults = [with_the_rest_imported(fault) for fault in report.faults]
    if status != "withdrawn":
        yield from _notices(where, faults + report.warnings)


def _record(message: Message, order: Order, report: Report, status: str) -> Record:
    """Where the message is silent, an attached CDA document speaks for it."""
    part, obr = message.part, order.obr
    document = report.document or Record("")
    stated = document.version or Version()
    status = status or stated.status
    # OBR-18 is the accession number only where IHE's profile is followed; elsewhere it is anything.
    accession = part(obr, 3) or part(order.orc, 3) or part(obr, 18) or part(obr, 2) or part(order.orc, 2)
    own_number = _document_number(message, order, _OWN_NUMBER)
    identifier = accession or own_number or document.id
    if accession:
        parent = ""  # under it, the documents are together already
    elif own_number:
        parent = _document_number(message, order, _PARENT_NUMBER)
    else:
        parent = stated.parent
    issued = _issued(message, order, status)
    zone = part(message.header, 7)[-5:]
    patient = read_patient(message, order)
    title = part(order.txa, 25) or part(order.txa, 2, 2)
    metadata = {
        "exam": part(obr, 4, 2) or part(obr, 4) or patient.mask(title),
        "modality": part(obr, 24),
        "status": status or part(obr, 25) or next((each.status for each in order.observations), ""),
    }
    return Record(
        patient.mask(report.text),
        identifier,
        language=document.language,
        date=_date(message, order) or document.date or plain_date(issued),
        metadata=document.metadata | {key: value for key, value in metadata.items() if value},
        patient=patient_number(message, order) or document.patient,
        version=Version(
            status,
            moment(issued, zone),
            subject=_subject(message, order, status),
            number=stated.number,
            parent="" if parent == identifier else parent,
            parts=() if is_cancelled(message, order) else report.parts,
        ),
    )


def _subject(message: Message, order: Order, status: str) -> str:
    """A cancellation or an addendum need not name the examination again."""
    if number := _document_number(message, order, _OWN_NUMBER):
        follows_parent = status in AFTER_FINAL and _document_number(message, order, _PARENT_NUMBER)
        return "" if follows_parent else f"HL7 document {number}"
    exam = message.part(order.obr, 4)
    return f"HL7 {exam}" if exam or status not in AFTER_FINAL else ""


def _document_number(message: Message, order: Order, field: int) -> str:
    """Some senders leave the first component empty, and number their documents in the third."""
    return message.part(order.txa, field) or message.part(order.txa, field, 3)


def _date(message: Message, order: Order) -> datetime.date | None:
    places = ((order.txa, 4), (order.obr, 7), (order.obr, 6), (order.txa, 6), (order.txa, 7))
    for segment, number in places:
        if segment and (date := plain_date(message.part(segment, number))):
            return date
    return None


def _issued(message: Message, order: Order, status: str) -> str:
    sent = message.part(message.header, 7)
    if not order.txa:
        changed = message.part(order.obr, 22)
        return changed if plain_date(changed) else sent
    event = next((message.part(segment, 2) for segment in message.segments[:4] if segment[0] == "EVN"), "")
    # TXA-8 lists the edits of the text, of which a cancellation is none.
    edits = message.repetitions(at(order.txa, 8)) if status != "withdrawn" else []
    last_edit = max((edit[0] for edit in edits), default="")
    return next((time for time in (event, last_edit) if plain_date(time)), sent)
