"""The text of a file that a message carries. Senders label these loosely, so its bytes say what it is."""

import base64
import re
from email import message_from_bytes

from annotator.formats.damage import library_errors
from annotator.formats.documents import document_text, markup_of
from annotator.formats.documents.extracted import Extracted
from annotator.formats.encodings import decode
from classifier.errors import InputError
from classifier.translation import gettext as _
from classifier.translation import gettext_noop

_MARKS = {"%PDF-": "pdf", "{\\rtf": "rtf", "PK\x03\x04": "docx"}
PICTURE_MARKS = (b"\xff\xd8\xff", b"\x89PNG", b"GIF8", b"II*\0", b"MM\0*")
_OLD_OFFICE_MARK = b"\xd0\xcf\x11\xe0"
_NO_TEXT = re.compile(r"image|jpe?g|png|gif|tiff|dicom|audio|video|mpeg|json")
_HTML = re.compile(r"<(?:html|body)[\s>]|<!doctype html", re.I)
_CHARSET = re.compile(r"""(?:charset|encoding) ?= ?["']?([\w.:-]{1,30})""", re.I)
_MIME = re.compile(r"(?:mime-version|content-type):", re.I)
_BAD_PACKAGE = gettext_noop("An attachment is a MIME package with no document that can be read.")
_OTHER_PARTS = gettext_noop("An attachment is a package of several files, of which only the first was read.")
_URL_SAFE = str.maketrans("-_", "+/")


def opening(data: bytes) -> str:
    """The start of a file, good enough to recognise ASCII marks in any encoding."""
    return data[:16384].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").decode("latin-1")


def unpackaged(data: bytes, media_type: str) -> tuple[bytes, str, list[str]]:
    """The document of a MIME package, in which the CDA standard has it sent, its type, and any warning."""
    if not _MIME.match(opening(data)):
        return data, media_type, []
    with library_errors(_(_BAD_PACKAGE)):
        try:
            parts = [part for part in message_from_bytes(data.lstrip()).walk() if not part.is_multipart()]
        except RecursionError:
            raise InputError(_(_BAD_PACKAGE)) from None
    if not parts or parts[0].get_content_maintype() == "multipart":
        raise InputError(_(_BAD_PACKAGE))
    first = parts[0]
    content = first.get_payload(decode=True)
    if not isinstance(content, bytes):
        raise InputError(_(_BAD_PACKAGE))
    # A part that is sent as it is has been recoded with the message around it.
    coding = str(first.get("Content-Transfer-Encoding", "")).strip().lower()
    outer_charset = "" if coding in ("base64", "quoted-printable") else stated_charset(media_type)
    charset = outer_charset or first.get_content_charset()
    own_type = first.get_content_type() + (f"; charset={charset}" if charset else "")
    return content, own_type, [_(_OTHER_PARTS)] if len(parts) > 1 else []


def embedded_text(data: bytes, media_type: str = "") -> Extracted:
    """`media_type` may carry a charset."""
    kind = _kind(data, media_type.partition(";")[0].strip().lower())
    charset = stated_charset(media_type)
    if kind not in ("text", "html") or not charset:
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
        return b"".join(base64.b64decode(padded(piece), validate=True) for piece in pieces)
    except ValueError:
        raise InputError(_("An attachment is not valid Base64.")) from None


def padded(encoded: str) -> str:
    """Base64 comes in fours."""
    return encoded + "=" * (-len(encoded) % 4)


def _kind(data: bytes, media_type: str) -> str:
    start = opening(data)
    for mark, kind in _MARKS.items():
        if start.startswith(mark):
            return kind
    if data.startswith(_OLD_OFFICE_MARK):
        raise InputError(
            _("An attachment is an old or password-protected Office file, which cannot be read.")
        )
    if data.startswith(PICTURE_MARKS) or data[128:132] == b"DICM":
        raise InputError(_("An attachment is an image, which cannot be read."))
    if "pdf" in media_type:
        return "pdf"
    is_page = start.startswith("<") and _HTML.search(start)
    if "html" in media_type or is_page or markup_of(start) == "html":
        return "html"
    if start.startswith("<?xml") or ("xml" in media_type and start.startswith("<")):
        raise InputError(_("An attachment is XML but no CDA document, and cannot be read."))
    if _NO_TEXT.search(media_type):
        raise InputError(_("An attachment of the type {type} cannot be read.").format(type=media_type[:40]))
    return "text"
