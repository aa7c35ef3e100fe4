"""The text of a file that a message carries. Senders label these loosely, so its bytes say what it is."""

import re

from annotator.formats.documents import document_text, markup_of
from annotator.formats.documents.extracted import Extracted
from annotator.formats.encodings import decode
from classifier.errors import InputError

_MARKS = {b"%PDF-": "pdf", b"{\\rtf": "rtf", b"PK\x03\x04": "docx"}
_PICTURE_MARKS = (b"\xff\xd8\xff", b"\x89PNG", b"GIF8", b"II*\0", b"MM\0*")
_OLD_OFFICE_MARK = b"\xd0\xcf\x11\xe0"
_NO_TEXT = re.compile(r"image|jpe?g|png|gif|tiff|dicom|audio|video|mpeg|json")
_HTML = re.compile(r"<(?:html|body)[\s>]|<!doctype html", re.I)
_CHARSET = re.compile(r'charset\s*=\s*"?([\w.:-]{1,30})', re.I)


def opening(data: bytes) -> str:
    """The start of a file, good enough to recognise ASCII marks in any encoding."""
    return data[:16384].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").decode("latin-1")


def embedded_text(data: bytes, media_type: str = "") -> Extracted:
    """`media_type` may carry a charset."""
    kind = _kind(data, media_type.partition(";")[0].strip().lower())
    charset = _CHARSET.search(media_type)
    if not charset or kind not in ("text", "html"):
        return document_text(data, kind)
    try:
        decode(data, charset[1])
    except InputError:
        text, warnings = document_text(data, kind)
        return Extracted(text, [*warnings, "An attachment is not in the encoding it states. Check accents."])
    return document_text(data, kind, charset[1])


def _kind(data: bytes, media_type: str) -> str:
    start = opening(data)
    for mark, kind in _MARKS.items():
        if start.startswith(mark.decode()):
            return kind
    if data.startswith(_OLD_OFFICE_MARK):
        raise InputError("An attachment is an old or password-protected Office file, which cannot be read.")
    if data.startswith(_PICTURE_MARKS) or data[128:132] == b"DICM":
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
