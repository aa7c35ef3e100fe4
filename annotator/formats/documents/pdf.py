"""The text of a PDF document."""

import io
import logging
import re
import unicodedata

from pypdf import PdfReader

from annotator.formats import limits
from annotator.formats.documents.extracted import Extracted
from classifier.errors import InputError

# pypdf's warnings quote the file, and no report text may reach a log.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\ufffd]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")


def pdf_text(data: bytes) -> Extracted:
    reader = PdfReader(io.BytesIO(data))
    if reader.is_encrypted and not reader.decrypt(""):
        raise InputError("The PDF needs a password. Save a copy without one.")
    if len(reader.pages) > limits.PDF_PAGES:
        raise InputError(f"The PDF has more than {limits.PDF_PAGES} pages. Each file must hold one report.")
    pages = [page.extract_text().strip() for page in reader.pages]
    text = _LIGATURE.sub(
        lambda found: unicodedata.normalize("NFKC", found[0]), "\n".join(filter(None, pages))
    )
    if not text or len(_CONTROL.findall(text)) > len(text) / 20:
        raise InputError("The PDF has no readable text; it may be a scan. Run text recognition on it first.")
    empty = [str(number) for number, page in enumerate(pages, 1) if not page]
    return Extracted(
        text, [f"No text was found on page {', '.join(empty)}, which may be a scan."] if empty else []
    )
