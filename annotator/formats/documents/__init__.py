"""The text of one document: plain, Word, RTF, PDF or HTML."""

import re

from annotator.formats import limits
from annotator.formats.damage import library_errors
from annotator.formats.documents.extracted import Extracted
from annotator.formats.documents.html import html_text
from annotator.formats.documents.pdf import pdf_text
from annotator.formats.documents.rtf import rtf_text
from annotator.formats.documents.word import word_text
from annotator.formats.encodings import decode
from classifier.document import CONCLUSION, FINDINGS
from classifier.errors import InputError
from classifier.text import split_report

KINDS = {"text": "plain text", "docx": "Word", "rtf": "RTF", "pdf": "PDF", "html": "HTML"}

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\ufffd]")
_ACCESSION = re.compile(r"^accession(?: number| no\.?| ?#)? ?: *(\w+)", re.I | re.M)
_RULE = re.compile(r"^[-=_*]{4,}\r?$|\f", re.M)


def document_text(data: bytes, kind: str, encoding: str = "") -> Extracted:
    with library_errors(f"The {KINDS[kind]} file is damaged. Open it and save it again."):
        if kind == "pdf":
            return pdf_text(data)
        if kind == "docx":
            return word_text(data)
        text, doubt = decode(data, encoding)
        if kind != "rtf" and len(_CONTROL.findall(text)) > 2 + len(text) / 50:
            raise InputError("This is not a text file. Save the report as text, Word, RTF or PDF.")
        found = (
            without_markup(text) if kind == "rtf" else html_text(text) if kind == "html" else Extracted(text)
        )
    return Extracted(found.text, [*found.warnings, doubt] if doubt else found.warnings)


def markup_of(value: str) -> str:
    """Some systems keep each report as a whole RTF or HTML document in a cell or a field."""
    start = value[:40].lstrip().lower()
    if start.startswith("{\\rtf"):
        return "rtf"
    return "html" if start.startswith(("<html", "<!doctype html")) else ""


def without_markup(value: str) -> Extracted:
    """The text of a cell or a field, which may be plain, RTF or HTML."""
    kind = markup_of(value)
    if not kind:
        return Extracted(value)
    with library_errors(f"The {KINDS[kind]} is damaged. Export it again."):
        return rtf_text(value) if kind == "rtf" else html_text(value)


def holds_several_reports(text: str) -> bool:
    """Several accession numbers, or several conclusions with rules or page breaks between them."""
    text = text[: limits.REPORT_CHARACTERS]
    if len(set(_ACCESSION.findall(text))) > 1:
        return True
    parts = _RULE.split(text)[:20]
    kinds = ({section.kind for section in split_report(part).sections} for part in parts)
    return len(parts) > 1 and sum({FINDINGS, CONCLUSION} <= found for found in kinds) > 1
