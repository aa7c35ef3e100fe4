"""Documents inside messages."""

import re

from annotator.formats.documents import document_text
from annotator.formats.documents.extracted import Extracted
from classifier.errors import InputError

_POINTER_CHARACTERS = 80


def attachment_text(data: bytes, media_type: str = "") -> Extracted:
    """The text of a document inside a message. `media_type` may carry a charset."""
    media_type = media_type.lower()
    marks = {b"%PDF": "pdf", b"{\\rt": "rtf", b"PK\x03\x04": "docx"}
    kind = marks.get(data.lstrip()[:4]) or ("html" if "html" in media_type else "text")
    if kind == "text" and re.search(r"image|jpe?g|png|tiff|dicom|audio|video|xml|octet", media_type):
        raise InputError(f"An attachment of the type {media_type[:40]} cannot be read.")
    charset = re.search(r'charset="?([\w-]+)', media_type)
    return document_text(data, kind, charset[1] if charset else "")


def fuller_report(inline: str, attached: str) -> Extracted:
    """An attachment beside text is the same report again, unless the text is only a pointer to it."""
    return Extracted(max(inline, attached, key=len) if len(inline) < _POINTER_CHARACTERS else inline)
