"""A CDA document that comes as a file of its own."""

from collections.abc import Iterator

from annotator.formats.encodings import decode
from annotator.formats.messages.attachments import cda_text
from annotator.formats.messages.cda.header import cda_record
from annotator.formats.messages.cda.tree import attribute, parse_cda
from annotator.formats.record import Item, Notice, PassedOver
from classifier.errors import InputError
from classifier.translation import gettext as _
from classifier.translation import gettext_noop

_SUMMARY = gettext_noop("This CDA document is a patient summary, not an imaging report.")
_DISCHARGE_LETTER = gettext_noop("This CDA document is a discharge letter, not an imaging report.")
# The LOINC codes of the documents that most often share a folder with imaging reports.
_OTHER_DOCUMENTS = {
    **dict.fromkeys(("34133-9", "60591-5"), _SUMMARY),
    **dict.fromkeys(("18842-5", "11490-0", "34105-7", "34745-0"), _DISCHARGE_LETTER),
    "11502-2": gettext_noop("This CDA document is a laboratory report, not an imaging report."),
    "57833-6": gettext_noop("This CDA document is a prescription, not an imaging report."),
    "57133-1": gettext_noop("This CDA document is a referral, not an imaging report."),
    "55115-0": gettext_noop("This CDA document is a request for imaging, not an imaging report."),
}


def cda_records(data: bytes, name: str, encoding: str = "") -> Iterator[Item]:
    if encoding:
        data = decode(data, encoding)[0].encode()
    document, doubts = parse_cda(data)
    if reason := _OTHER_DOCUMENTS.get(attribute(document, "code", "code")):
        yield PassedOver(name, _(reason))
        return
    text, warnings = cda_text(document)
    record = cda_record(document, text)
    if not text and record.metadata["status"] != "withdrawn":
        raise InputError(_("There is no report text: the CDA document's body is empty."))
    record.where = name
    record.id_is_made_up = not record.id
    record.id = record.id or name
    yield record
    yield from (Notice(name, warning) for warning in (*doubts, *warnings))
