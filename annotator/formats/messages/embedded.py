"""The text of a file that a message carries. Senders label these loosely, so its bytes say what it is."""

import base64
import re

from annotator.formats.documents import document_text, markup_of
from annotator.formats.documents.extracted import Extracted
from annotator.formats.encodings import decode
from classifier.errors import InputError

_MARKS = {"%PDF-": "pdf", "{\\rtf": "rtf", "PK\x03\x04": "docx"}
PICTURE_MARKS = (b"\xff\xd8\xff", b"\x89PNG", b"GIF8", b"II*\0", b"MM\0*")
_OLD_OFFICE_MARK = b"\xd0\xcf\x11\xe0"
_NO_TEXT = re.compile(r"image|jpe?g|png|gif|tiff|dicom|audio|video|mpeg|json")
_HTML = re.compile(r"<(?:html|body)[\s>]|<!doctype html", re.I)
_CHARSET = re.compile(r"""(?:charset|encoding) ?= ?["']?([\w.:-]{1,30})""", re.I)
_URL_SAFE = str.maketrans("-_", "+/")


def opening(data: bytes) -> str:
    """The start of a file, good enough to recognise ASCII marks in any encoding."""
    return data[:16384].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").decode("latin-1")


def embedded_text(data: bytes, media_type: str = "") -> Extracted:
    """`media_type` may carry a charset."""
    kind = _kind(data, media_type.partition(";")[0].strip().lower())
    if kind not in ("text", "html") or not (charset := stated_charset(media_type)):
        return document_text(data, kind)
    source, doubt = decode(data, declared=charset)
    text, warnings = document_text(source.encode(), kind, "utf-8")
    return Extracted(text, [*warnings, doubt] if doubt else warnings)


def stated_charset(statement: str) -> str:
    """The charset of a media type or an XML declaration."""
    charset = _CHARSET.search(statement)
    return charset[1] if charset else ""


def from_base64(text: str) -> bytes:
    """Pieces that were encoded one by one are joined, and the last may lack its padding."""
    pieces = re.split("=+", "".join(text.split()).translate(_URL_SAFE))
    try:
        return b"".join(base64.b64decode(piece + "=" * (-len(piece) % 4), validate=True) for piece in pieces)
    except ValueError:
        raise InputError("An attachment is not valid Base64.") from None


def _kind(data: bytes, media_type: str) -> str:
    start = opening(data)
    for mark, kind in _MARKS.items():
        if start.startswith(mark):
            return kind
    if data.startswith(_OLD_OFFICE_MARK):
        raise InputError("An attachment is an old or password-protected Office file, which cannot be read.")
    if data.startswith(PICTURE_MARKS) or data[128:132] == b"DICM":
        raise InputError("An attachment is an image, which cannot be read.")
    if "pdf" in media_type:
        return "pdf"
    if "html" in media_type or markup_of(start) == "html" or (start[:1] == "<" and _HTML.search(start)):
        return "html"
    if start.startswith("<?xml") or ("xml" in media_type and start.startswith("<")):
        raise InputError("An attachment is XML but no CDA document, and cannot be read.")
    if _NO_TEXT.search(media_type):
        raise InputError(f"An attachment of the type {media_type[:40]} cannot be read.")
    return "text"
