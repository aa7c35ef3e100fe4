"""A CDA document's sections under headers that the splitter knows, and the files that it encloses."""

import re
import zlib
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.etree.ElementTree import Element, tostring

from annotator.formats import limits
from annotator.formats.messages.cda.entries import entry_lines
from annotator.formats.messages.cda.narrative import narrative_text
from annotator.formats.messages.cda.tree import attribute, words_at
from annotator.formats.messages.embedded import from_base64
from annotator.formats.messages.headings import headed, header_kind, section_header, standard_header
from classifier.document import FINDINGS
from classifier.errors import InputError
from classifier.text.headers import OTHER
from classifier.translation import gettext as _

_OBJECT_CATALOGUE = "121181"
# The French profile's copy of the whole report as a PDF. Its LOINC code means something else in DICOM.
_PDF_COPY = "templateId[@root='1.2.250.1.213.1.1.2.243']"
# Key images, a comment, what the patient was told, and the greetings of an Austrian report.
_ASIDES = {
    **dict.fromkeys(("55113-5", "121180"), "REFERENCES"),
    **dict.fromkeys(("48767-8", "34895-3", "BRIEFT", "ABBEM"), "COMMUNICATION"),
}
_PDF_IN_BASE64 = "JVBERi0"
_WINDOW_BITS = {"DF": (-15, 15), "ZL": (15,), "GZ": (31,)}


class Enclosure(NamedTuple):
    """Encapsulated data, which is decoded only if it is wanted."""

    element: Element
    is_copy: bool = False

    @property
    def media_type(self) -> str:
        element = self.element
        charset = element.get("charset") if element.get("representation") == "B64" else "utf-8"
        return element.get("mediaType", "") + (f"; charset={charset}" if charset else "")

    def data(self) -> bytes:
        element = self.element
        pieces = [element.text or ""]
        for child in element:
            is_markup = child.tag not in ("reference", "thumbnail")
            pieces.append(tostring(child, "unicode") if is_markup else child.tail or "")
        content = "".join(pieces).strip()
        if not content:
            raise InputError(_("The CDA document only refers to a file, and links are never followed."))
        is_base64 = element.get("representation") == "B64" or content.startswith(_PDF_IN_BASE64)
        if not is_base64:
            return content.encode()
        data = from_base64(content)
        compression = element.get("compression")
        return _unpacked(data, compression) if compression else data


def _unpacked(data: bytes, compression: str) -> bytes:
    for bits in _WINDOW_BITS.get(compression, ()):
        unpacker = zlib.decompressobj(bits)
        try:
            unpacked = unpacker.decompress(data, limits.DOCUMENT_BYTES)
        except zlib.error:
            continue
        if unpacker.eof:
            return unpacked
        if len(unpacked) == limits.DOCUMENT_BYTES:
            message = _("An attachment unpacks to more than {size}.")
            raise InputError(message.format(size=limits.megabytes(limits.DOCUMENT_BYTES)))
    raise InputError(_("An attachment is damaged, or compressed in a way that cannot be read."))


@dataclass
class Body:
    passages: list[str] = field(default_factory=list)
    enclosures: list[Enclosure] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    open_kind: str = ""
    """The kind of section in which the last passage stands."""

    @property
    def text(self) -> str:
        return "\n\n".join(self.passages)

    def add_section(self, section: Element, outer_header: str = "") -> None:
        code = attribute(section, "code", "code")
        is_copy = section.find(_PDF_COPY) is not None
        self.enclosures += [Enclosure(value, is_copy) for value in _documents_in(section)]
        if is_copy or code == _OBJECT_CATALOGUE:
            return
        if standard_header(code) == "RADIATION DOSE":
            if words_at(section, "text"):
                self.warnings.append(_("The section on radiation dose was left out."))
            return
        title = words_at(section, "title").rstrip(": ")
        name = title or attribute(section, "code", "displayName")
        own_header = _ASIDES.get(code) or section_header(name, code).upper()
        header = own_header or outer_header
        kind = header_kind(header) or FINDINGS
        block = section.find("text")
        text = narrative_text(block, kind) if block is not None else ""
        text = text or "\n".join(entry_lines(section, kind))
        subsections = section.findall("component/section")
        # Under another header a title still says what the text is about, as "Left breast" does.
        label = "" if _only_names_a_section(title, own_header, code) else title
        if label and (text or subsections):
            opens_alone = "\n" in text or ":" in text[:40]
            text = f"{label}:\n{text}".rstrip() if opens_alone else f"{label}: {text}".rstrip()
        if text:
            self._add(header, kind, text, reopens=bool(own_header))
        for subsection in subsections:
            self.add_section(subsection, header)

    def _add(self, header: str, kind: str, text: str, reopens: bool) -> None:
        if kind == OTHER:
            # The splitter takes what follows an aside's first paragraph for findings.
            text = re.sub(r"\s*\n\s*", " ", text)
        if reopens or kind != self.open_kind:
            text = headed(header or ("FINDINGS" if self.passages else ""), text)
        self.passages.append(text)
        self.open_kind = kind


def _only_names_a_section(title: str, header: str, code: str) -> bool:
    """Whether the header says all that the title does. The splitter would act on a title that it knows."""
    return title.upper() == header or bool(header_kind(title)) or code in ("BRIEFT", "ABBEM")


def _documents_in(section: Element) -> list[Element]:
    values = section.findall("entry//observationMedia/value")
    return [
        value for value in values if not value.get("mediaType", "").startswith(("image", "video", "audio"))
    ]


def read_body(document: Element) -> Body:
    body = Body()
    for section in document.iterfind("component/structuredBody/component/section"):
        body.add_section(section)
    body.enclosures += map(Enclosure, document.iterfind("component/nonXMLBody/text"))
    return body
