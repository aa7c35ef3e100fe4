"""The text of one document: plain, Word, RTF, PDF or HTML."""

import codecs
import re
from email import message_from_bytes
from functools import partial

from annotator.formats import limits
from annotator.formats.damage import library_errors
from annotator.formats.documents.extracted import Extracted
from annotator.formats.documents.html import html_text
from annotator.formats.documents.html.source import is_fragment, is_mostly_plain, is_page
from annotator.formats.documents.language_words import DOCUMENT_WORDS
from annotator.formats.documents.pdf import pdf_text
from annotator.formats.documents.plain import plain_text
from annotator.formats.documents.rtf import rtf_text
from annotator.formats.documents.word import word_text
from annotator.formats.encodings import codec_name, decode, is_utf8
from classifier.document import CONCLUSION, FINDINGS
from classifier.errors import InputError
from classifier.text import split_report
from classifier.translation import gettext as _
from classifier.translation import gettext_noop

KINDS = {"text": gettext_noop("plain text"), "docx": "Word", "rtf": "RTF", "pdf": "PDF", "html": "HTML"}

_CONTROL = re.compile(r"[\x00-\x07\x0e-\x19\ufffd]")
_RTF_START = re.compile(r"[\s\ufeff]*\{\\rtf", re.I)
_DECLARATION = re.compile(rb"""<(?:meta|\?xml)\b[^<>]*?(?:charset|encoding)\s*=\s*["']?([\w-]+)""", re.I)
_COMMENT = re.compile(rb"<!--.*?(?:-->|\Z)", re.S)
_UNREAD_CHUNK = gettext_noop(
    "The Word file holds a document that cannot be read. Open it in Word and save it again."
)
_ACCESSION = DOCUMENT_WORDS.compile(r"^<reports.accession> ?: *(\w+)", re.I | re.M)
_RULE = re.compile(r"^[-=_*]{4,}\r?$|\f", re.M)


def document_text(data: bytes, kind: str, encoding: str = "") -> Extracted:
    if kind == "pdf":
        with library_errors(_("The PDF file is damaged. Open it and save it again.")):
            return pdf_text(data)
    if kind == "docx":
        return word_text(data, _embedded_text)
    if kind == "rtf":
        return _rtf_file_text(data, encoding)
    text, doubt = decode(data, encoding, _declared_encoding(data))
    is_binary = len(_CONTROL.findall(text)) > 2 + len(text) / 50
    if is_binary:
        raise InputError(_("This is not a text file. Save the report as text, Word, RTF or PDF."))
    found = html_text(text) if kind == "html" or is_page(text) else plain_text(text)
    return Extracted(found.text, [*found.warnings, doubt] if doubt else found.warnings)


def _declared_encoding(data: bytes) -> str:
    declared = _DECLARATION.search(_COMMENT.sub(b"", data[:16384]))
    return declared[1].decode() if declared else ""


def _rtf_file_text(data: bytes, encoding: str) -> Extracted:
    """RTF names its own code pages, but a file that passed through a database may have been recoded."""
    is_wide = b"\0" in data[:8]
    holds_binary_data = b"\\bin" in data
    if is_wide or (not holds_binary_data and is_utf8(data)):
        source = decode(data)[0]
    else:
        source = data.removeprefix(codecs.BOM_UTF8).decode("ascii", "surrogateescape")
    assumed = codec_name(encoding) if encoding else "cp1252"
    return rtf_text(source, "cp1252" if assumed.startswith("utf") else assumed)


def _embedded_text(data: bytes, name: str, *, may_be_word: bool = True) -> Extracted:
    """A document that a Word file holds whole."""
    if data.startswith(b"PK\x03\x04"):
        if not may_be_word:
            raise InputError(_(limits.TOO_INTRICATE))
        return word_text(data, partial(_embedded_text, may_be_word=False))
    if data.lstrip().startswith(b"{\\rtf"):
        return document_text(data, "rtf")
    suffix = name.lower().rpartition(".")[2]
    if suffix in ("mht", "mhtml") or data.lstrip()[:13].lower() == b"mime-version:":
        return _web_archive_text(data)
    if suffix == "xml":
        raise InputError(_(_UNREAD_CHUNK))
    is_html = "htm" in suffix or is_fragment(data.decode("latin-1"))
    return document_text(data, "html" if is_html else "text")


def _web_archive_text(data: bytes) -> Extracted:
    with library_errors(_(_UNREAD_CHUNK)):
        pages = [part for part in message_from_bytes(data).walk() if part.get_content_type() == "text/html"]
    source = pages[0].get_payload(decode=True) if pages else None
    if not isinstance(source, bytes):
        raise InputError(_(_UNREAD_CHUNK))
    return document_text(source, "html", pages[0].get_content_charset(""))


def markup_of(value: str) -> str:
    """Some systems keep each report as RTF or HTML in a cell or a field."""
    if _RTF_START.match(value):
        return "rtf"
    return "html" if "<" in value and (is_page(value) or is_fragment(value)) else ""


def without_markup(value: str) -> Extracted:
    """The text of a cell or a field, which may be plain, RTF or HTML."""
    match markup_of(value):
        case "rtf":
            return rtf_text(value.lstrip("\ufeff"))
        case "html":
            return html_text(value, mostly_plain=is_mostly_plain(value))
    return Extracted(value)


def holds_several_reports(text: str) -> bool:
    """Several accession numbers, or several conclusions with rules or page breaks between them."""
    text = text[: limits.REPORT_CHARACTERS]
    if len(set(_ACCESSION.findall(text))) > 1:
        return True
    parts = _RULE.split(text)[:20]
    if len(parts) < 2:
        return False
    whole_reports = [part for part in parts if _has_findings_and_conclusion(part)]
    return len(whole_reports) > 1


def _has_findings_and_conclusion(text: str) -> bool:
    kinds = {section.kind for section in split_report(text).sections}
    return FINDINGS in kinds and CONCLUSION in kinds
