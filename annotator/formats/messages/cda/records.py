"""A CDA document that comes as a file of its own."""

from collections.abc import Iterator

from annotator.formats.encodings import decode
from annotator.formats.messages.attachments import cda_text
from annotator.formats.messages.cda.header import cda_record
from annotator.formats.messages.cda.tree import attribute, parse_cda
from annotator.formats.record import Item, Notice, PassedOver
from classifier.errors import InputError

# The LOINC codes of the documents that most often share a folder with imaging reports.
_OTHER_DOCUMENTS = {
    **dict.fromkeys(("34133-9", "60591-5"), "a patient summary"),
    **dict.fromkeys(("18842-5", "11490-0", "34105-7", "34745-0"), "a discharge letter"),
    "11502-2": "a laboratory report",
    "57833-6": "a prescription",
    "57133-1": "a referral",
    "55115-0": "a request for imaging",
}


def cda_records(data: bytes, name: str, encoding: str = "") -> Iterator[Item]:
    if encoding:
        data = decode(data, encoding)[0].encode()
    document, doubts = parse_cda(data)
    if other := _OTHER_DOCUMENTS.get(attribute(document, "code", "code")):
        yield PassedOver(name, f"This CDA document is {other}, not an imaging report.")
        return
    text, warnings = cda_text(document)
    record = cda_record(document, text)
    if not text and record.metadata["status"] != "withdrawn":
        raise InputError("There is no report text: the CDA document's body is empty.")
    record.where, record.id_is_made_up, record.id = name, not record.id, record.id or name
    yield record
    yield from (Notice(name, warning) for warning in (*doubts, *warnings))
