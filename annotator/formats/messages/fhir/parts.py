"""What all the parts of a FHIR report have in common: narratives, attachments, and the account of what is left out."""

import base64
import hashlib
import re
from collections.abc import Iterable
from typing import NamedTuple

from annotator.formats.documents import without_markup
from annotator.formats.documents.extracted import Extracted
from annotator.formats.documents.html import html_text
from annotator.formats.messages.attachments import attachment_text
from annotator.formats.messages.embedded import padded
from annotator.formats.messages.fhir.elements import Element
from annotator.formats.messages.fhir.store import Resource, Store
from annotator.formats.privacy import without_identity_lines
from classifier.document import FINDINGS
from classifier.errors import InputError
from classifier.translation import gettext as _
from classifier.translation import gettext_noop

_MODIFIED = gettext_noop(
    "An extension that may change the meaning of a part (modifierExtension) was not read."
)
# Every FHIR viewer has to know this class without being given a style sheet.
_STANDARD_STYLES = "<style>.strikethrough {text-decoration: line-through}</style>"
_DATA_URL = re.compile(r"data:([^,]{0,200});base64,(.*)", re.S)


class Block(NamedTuple):
    kind: str
    """The kind of section that it opens, if any."""
    text: str
    is_named: bool = True

    def within(self, kind: str) -> "Block":
        """As a part of a section of that kind."""
        if self.kind or kind == FINDINGS:
            return self
        return self._replace(kind=kind)


def as_sections(blocks: Iterable[Block], gap: str) -> str:
    """Under a name that the splitter does not know, text would count as part of the section before it."""
    texts, before = [], ""
    for kind, text, is_named in blocks:
        goes_on = before == FINDINGS or (before and not is_named)
        texts.append(text if kind or goes_on else f"FINDINGS:\n{text}")
        if kind or not goes_on:
            before = kind or FINDINGS
    return gap.join(texts)


class Parts:
    """Reads the parts of one report, and notes what it leaves out."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.warnings: dict[str, None] = {}
        self.gaps: dict[str, None] = {}
        """What could not be read. It is worth a warning unless another part is the whole report."""
        self.digests: list[str] = []
        """Of the attachments, by which a DocumentReference is known for a copy."""
        self.seen: set[tuple[int, str]] = set()
        """The Observations that have been read, since they may be listed twice or be their own members."""
        self.withdrawn: list[str] = []
        """The values of those that were left out as errors."""

    def warn(self, *warnings: str) -> None:
        """Each is kept once, in the order in which they came."""
        self.warnings |= dict.fromkeys(warnings)

    def note_gap(self, reason: str) -> None:
        self.gaps[reason] = None

    def taken(self, extracted: Extracted) -> str:
        self.warn(*extracted.warnings)
        return extracted.text

    def check_modifiers(self, element: Element) -> None:
        if element.children("modifierExtension"):
            self.warn(_(_MODIFIED))

    def narrative(self, owner: Element) -> str:
        if isinstance(owner.value.get("text"), str):
            return self.taken(without_markup(owner.text("text")))
        narrative = owner.child("text")
        if narrative.text("status") == "empty":
            return ""
        found = html_text(_STANDARD_STYLES + narrative.text("div"))
        # A server's default narrative only lists the resource's elements, the patient among them.
        if re.match(r"Generated Narrative|id ?: ", found.text):
            return ""
        text = self.taken(found)
        if display := owner.child("subject").text("display"):
            text = re.sub(rf"(?<!\w){re.escape(display)}(?!\w)", "X" * len(display), text)
        return without_identity_lines(text).strip()

    def attachment(self, attachment: Element, source: Resource) -> tuple[str, Extracted]:
        """Its media type and text. Raises InputError if it cannot be read."""
        media_type, content = attachment.text("contentType"), attachment.text("data")
        url = attachment.text("url")
        if not content and (inline := _DATA_URL.fullmatch(url)):
            media_type, content = media_type or inline[1], inline[2]
        elif not content and (binary := self.store.follow(Element({"reference": url}), source, "Binary")):
            media_type, content = media_type or binary.text("contentType"), binary.text("data", "content")
        if not content:
            raise InputError(_("An attachment is empty or only a link, which is never followed."))
        content = "".join(content.split()).rstrip("=")
        try:
            data = base64.b64decode(padded(content), altchars=b"-_", validate=True)
        except ValueError:
            raise InputError(_("An attachment is not valid base64.")) from None
        self.digests.append(hashlib.sha256(data).hexdigest())
        return media_type.partition(";")[0].lower(), attachment_text(data, media_type)
