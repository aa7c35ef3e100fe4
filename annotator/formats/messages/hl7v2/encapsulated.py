"""Documents in ED observations, which may be cut into pieces and encoded in three ways."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from annotator.formats.documents.extracted import Extracted
from annotator.formats.messages.attachments import cda_text
from annotator.formats.messages.cda.header import cda_record
from annotator.formats.messages.cda.tree import is_cda, parse_cda
from annotator.formats.messages.embedded import PICTURE_MARKS, embedded_text, from_base64, unpackaged
from annotator.formats.messages.hl7v2.markup import joined_markup
from annotator.formats.messages.hl7v2.message import Message
from annotator.formats.messages.hl7v2.observations import Observation
from annotator.formats.record import Record
from classifier.errors import InputError
from classifier.translation import gettext as _

_CODINGS = {"base64": "base64", "b64": "base64", "hex": "hex", "a": "text", "ascii": "text"}
_CODING_PLACE = 3
_BASE64 = re.compile(r"[A-Za-z0-9+/]{16}[A-Za-z0-9+/=\r\n]*")
_FILE_MARKS = (b"%PDF-", b"{\\rtf", b"PK\x03\x04", b"<?xml", b"\xd0\xcf\x11\xe0", *PICTURE_MARKS)
# These open a file only where the one before began with the same, since a declaration may precede them.
_ROOT_MARKS = (b"<html", b"<!doc", b"<clin")


class _Piece(NamedTuple):
    media_type: str
    coding: str
    data: str

    @property
    def start(self) -> bytes:
        """Its first bytes, if it can be decoded on its own."""
        try:
            start = _decoded(self.coding, self.data.lstrip()[:32])
        except InputError:
            return b""
        return start.lstrip(b"\xef\xbb\xbf \r\n")


def _decoded(coding: str, data: str) -> bytes:
    if coding == "base64":
        return from_base64(data)
    if coding == "text":
        return data.encode()
    try:
        return bytes.fromhex("".join(data.split()))
    except ValueError:
        raise InputError(_("An attachment is not valid hexadecimal.")) from None


@dataclass
class Attachment:
    observation: Observation
    """The first of those that it came in."""
    pieces: list[_Piece] = field(default_factory=list)

    @property
    def media_type(self) -> str:
        return self.pieces[0].media_type

    def is_continued_by(self, piece: _Piece, observation: Observation) -> bool:
        first = self.pieces[0]
        own, other = first.start, piece.start
        repeats_root = other[:5].lower() in _ROOT_MARKS and other[:5] == own[:5]
        is_new_file = other.startswith(_FILE_MARKS) or repeats_root
        is_alike = piece.coding == first.coding and piece.media_type in ("", first.media_type)
        if is_new_file or not is_alike:
            return False
        return observation.concept == self.observation.concept or own.startswith(_FILE_MARKS)

    def _data(self) -> bytes:
        first = self.pieces[0]
        texts = [piece.data for piece in self.pieces]
        if first.coding == "text":
            return joined_markup(texts).encode()
        if first.coding == "base64" and not first.start.startswith((*_FILE_MARKS, b"<")):
            return _joined_text(texts)
        return _decoded(first.coding, "".join(texts))

    def read(self) -> tuple[Extracted, Record | None]:
        """Its text, and what a CDA document says about itself."""
        data, media_type = self._data(), self.media_type
        if self.pieces[0].coding == "text":
            media_type = f"{media_type.partition(';')[0]}; charset=utf-8"
        data, media_type, unread = unpackaged(data, media_type)
        if not is_cda(data):
            text, warnings = embedded_text(data, media_type)
            return Extracted(text, [*unread, *warnings, *self._doubts()]), None
        document, doubts = parse_cda(data, media_type)
        text, warnings = cda_text(document)
        return Extracted(text, [*unread, *doubts, *warnings]), cda_record(document, text)

    def _doubts(self) -> list[str]:
        letters = sum(len("".join(piece.data.split())) for piece in self.pieces)
        is_uneven = self.pieces[0].coding == "base64" and letters % 4 != 0
        return [_("An attachment may be cut short. Check that the text is whole.")] if is_uneven else []


def _joined_text(chunks: list[str]) -> bytes:
    """Plain text has no mark to show where a file starts, so one that starts after a stop gets a line."""
    if any(len(chunk) % 4 for chunk in chunks[:-1]):
        return from_base64("".join(chunks))
    pieces = [b""]
    for piece in map(from_base64, chunks):
        if pieces[-1].endswith(b".") and piece[:1].isupper():
            pieces.append(b"\n")
        pieces.append(piece)
    return b"".join(pieces)


def _piece(message: Message, value: str, usual_coding: str) -> _Piece:
    """Source, type, subtype, encoding and data. Senders leave some out, and do not escape the data."""
    parts = value.split(message.caret, 5)
    place = _place_of_coding(parts)
    if place is None:
        kinds, coding, data = [], usual_coding, value
    else:
        kinds = parts[:place][-2:]
        coding = _CODINGS.get(parts[place].lower(), usual_coding)
        data = message.caret.join(parts[place + 1 :])
    coding = coding or ("base64" if _BASE64.fullmatch(data) else "text")
    if coding == "text":
        data = message.lines(data)
    else:
        data = message.unescape(data.partition(message.caret)[0]).replace(message.repeat, "")
    return _Piece(message.unescape("/".join(filter(None, kinds))), coding, data)


def _place_of_coding(parts: list[str]) -> int | None:
    """Which component names the encoding, or should. None where the value is only data."""
    for place in (_CODING_PLACE, 2, 1, 0, 4):
        if place + 1 < len(parts) and parts[place].lower() in _CODINGS:
            return place
    has_all_components = len(parts) > 4 and all(len(part) < 60 for part in parts[:4])
    return _CODING_PLACE if has_all_components else None


def _repetitions(message: Message, value: str) -> list[str]:
    """A tilde parts two values only where the next has its components. Otherwise it is in the data."""
    caret, repeat = re.escape(message.caret), re.escape(message.repeat)
    head = rf"(?:[^{caret}{repeat}]{{0,60}}{caret}){{3}}(?i:{'|'.join(_CODINGS)}|){caret}"
    return re.split(f"{repeat}(?={head})", value)


def attachments_in(message: Message, observations: list[Observation]) -> Iterator[Attachment]:
    attachment: Attachment | None = None
    for observation in observations:
        for value in _repetitions(message, observation.value):
            goes_on = attachment and attachment.observation.concept == observation.concept
            usual_coding = attachment.pieces[0].coding if attachment and goes_on else ""
            piece = _piece(message, value, usual_coding)
            if not piece.data and not goes_on:
                continue
            if not attachment or not attachment.is_continued_by(piece, observation):
                if attachment:
                    yield attachment
                attachment = Attachment(observation)
            attachment.pieces.append(piece)
    if attachment:
        yield attachment
