"""Documents inside messages, and which is the report where a message has text as well."""

import re
from typing import NamedTuple
from xml.etree.ElementTree import Element

from annotator.formats import limits
from annotator.formats.documents.extracted import Extracted
from annotator.formats.documents.language_words import MESSAGE_WORDS
from annotator.formats.messages.cda.body import read_body
from annotator.formats.messages.cda.header import cda_patient
from annotator.formats.messages.cda.tree import is_cda, parse_cda
from annotator.formats.messages.embedded import embedded_text, unpackaged
from annotator.formats.messages.headings import has_header
from classifier.document import CONCLUSION, FINDINGS
from classifier.errors import InputError
from classifier.text import split_report
from classifier.text.headers import ADDENDUM
from classifier.text.words import fold_accents
from classifier.translation import gettext as _
from classifier.translation import gettext_noop

_POINTS_ELSEWHERE = MESSAGE_WORDS.compile(r"\b(?:pdf|<cover_notes.points_elsewhere>)\b")
_STATEMENTS = (FINDINGS, CONCLUSION, ADDENDUM)
_LONGEST_COVER_NOTE = 300
# Space and punctuation, but for the point of 1.5.
_NOT_SAID = re.compile(r"[^\w<>≤≥.,]+|(?<!\d)[.,]|[.,](?!\d)")
_COVER_NOTE = gettext_noop(
    "The attached report was taken. The other text beside it, such as a cover note, was left out."
)
_OTHER_ATTACHMENT = gettext_noop(
    "An attachment says something that the report's text does not, and was left out."
)


def attachment_text(data: bytes, media_type: str = "") -> Extracted:
    """The text of a document inside a message. `media_type` may carry a charset."""
    data, media_type, unread = unpackaged(data, media_type)
    if not is_cda(data):
        text, warnings = embedded_text(data, media_type)
        return Extracted(text, [*unread, *warnings])
    document, doubts = parse_cda(data, media_type)
    text, warnings = cda_text(document)
    return Extracted(text, [*unread, *doubts, *warnings])


def cda_text(document: Element) -> Extracted:
    """The report of a CDA document, which may itself enclose files. Its patient is masked."""
    body = read_body(document)
    text, warnings = body.text, list(body.warnings)
    check_attachment_count(len(body.enclosures))
    for enclosure in body.enclosures:
        if enclosure.is_copy and text and not is_cover_note(text):
            continue
        try:
            enclosed = embedded_text(enclosure.data(), enclosure.media_type)
        except InputError as error:
            if not text or is_cover_note(text):
                raise
            warnings.append(with_the_rest_imported(str(error)))
            continue
        text, unused = fuller_report(text, enclosed.text)
        warnings += [*enclosed.warnings, *unused]
    return Extracted(cda_patient(document).mask(text), list(dict.fromkeys(warnings)))


def with_the_rest_imported(fault: str) -> str:
    return fault + " " + _("The rest of the report was imported.")


def without_report_text(fault: str) -> InputError:
    return InputError(_("There is no report text.") + " " + fault)


def check_attachment_count(count: int) -> None:
    if count > limits.ATTACHMENTS:
        message = _("The report has more than {limit} attached documents.")
        raise InputError(message.format(limit=limits.ATTACHMENTS))


def is_cover_note(text: str) -> bool:
    """Whether a text only says that the report is elsewhere."""
    if len(text) > _LONGEST_COVER_NOTE:
        return False
    first_sentence = text.partition(". ")[0]
    return _outline(first_sentence).points_elsewhere and not _outline(text).kinds


def has_conclusion(text: str) -> bool:
    return CONCLUSION in _outline(text).kinds


class _Outline(NamedTuple):
    letters: str
    """The text without what differs between two layouts of it."""
    statements: list[str]
    """Its findings, conclusions and addenda likewise, which leaves out letterheads and signatures."""
    kinds: set[str]
    """Which of these three it has. Any text passes for findings, so they count only under a header."""
    points_elsewhere: bool

    def holds(self, other: "_Outline") -> bool:
        return all(statement in self.letters for statement in other.statements)


def _letters(text: str) -> str:
    return _NOT_SAID.sub("", fold_accents(text).lower())


def _outline(text: str) -> _Outline:
    text = text[: limits.REPORT_CHARACTERS]
    sections = [section for section in split_report(text).sections if section.kind in _STATEMENTS]
    statements = [_letters(text[section.body : section.end]) for section in sections]
    kinds = {section.kind for section in sections if section.kind != FINDINGS or has_header(section)}
    if CONCLUSION in kinds and any(section.kind == FINDINGS for section in sections):
        kinds.add(FINDINGS)
    points_elsewhere = bool(_POINTS_ELSEWHERE.search(fold_accents(text).lower()))
    return _Outline(_letters(text), statements or [_letters(text)], kinds, points_elsewhere)


def fuller_report(inline: str, attached: str) -> Extracted:
    """The report, out of a message's own text and its attachment. It warns of whatever it does not take."""
    if not inline.strip() or not attached.strip():
        return Extracted(inline if inline.strip() else attached)
    own, other = _outline(inline), _outline(attached)
    if own.holds(other) and other.kinds <= own.kinds:
        return Extracted(inline)
    is_whole = own.kinds >= {FINDINGS, CONCLUSION, *other.kinds}
    is_much_shorter = 2 * sum(map(len, own.statements)) < sum(map(len, other.statements))
    defers_to_attachment = own.points_elsewhere and not other.holds(own)
    # The message's own text is the cleaner of two copies: it has no letterhead or footer.
    if is_whole and not is_much_shorter and not defers_to_attachment:
        return Extracted(inline, [_(_OTHER_ATTACHMENT)])
    if other.holds(own):
        return Extracted(attached)
    has_other_sections = own.kinds and own.kinds.isdisjoint(other.kinds)
    if has_other_sections and not own.points_elsewhere:
        if FINDINGS not in own.kinds:
            return Extracted(f"{attached}\n\n{inline}")
        if other.kinds:
            return Extracted(f"{inline}\n\n{attached}")
    if _is_the_report(other, own):
        return Extracted(attached, [_(_COVER_NOTE)])
    return Extracted(inline, [_(_OTHER_ATTACHMENT)])


def _is_the_report(attached: _Outline, inline: _Outline) -> bool:
    """Of two different texts."""
    is_longer = len(attached.letters) > len(inline.letters)
    if inline.points_elsewhere and not attached.points_elsewhere:
        return is_longer or len(attached.kinds) > len(inline.kinds) or not inline.kinds
    if len(attached.kinds) != len(inline.kinds):
        return len(attached.kinds) > len(inline.kinds)
    return is_longer
