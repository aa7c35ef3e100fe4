"""The text of one document: plain, Word, RTF, PDF or HTML."""

import html
import io
import logging
import re
import unicodedata
import zipfile
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml.ns import qn
from pypdf import PdfReader
from striprtf.striprtf import rtf_to_text

from annotator.formats import limits
from annotator.formats.encodings import decode
from classifier.document import CONCLUSION, FINDINGS
from classifier.errors import InputError
from classifier.text import split_report

KINDS = {"text": "plain text", "docx": "Word", "rtf": "RTF", "pdf": "PDF", "html": "HTML"}

# pypdf's warnings quote the file, and no report text may reach a log.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\ufffd]")
_ACCESSION = re.compile(r"^accession(?: number| no\.?| ?#)? ?: *(\w+)", re.I | re.M)
_RULE = re.compile(r"^[-=_*]{4,}\r?$|\f", re.M)
_LIGATURE = re.compile("[\ufb00-\ufb06]")


def document_text(data: bytes, kind: str, encoding: str = "") -> tuple[str, str]:
    """The text, and any doubt about it."""
    try:
        if kind == "pdf":
            return _pdf(data)
        if kind == "docx":
            return _docx(data), ""
        text, doubt = decode(data, encoding)
        if kind == "rtf":
            return _rtf(text), doubt
    except InputError:
        raise
    except Exception as error:  # These libraries let through whatever a damaged file makes them raise.
        raise InputError(f"The {KINDS[kind]} file is damaged. Open it and save it again.") from error
    if len(_CONTROL.findall(text)) > 2 + len(text) / 50:
        raise InputError("This is not a text file. Save the report as text, Word, RTF or PDF.")
    return html_text(text) if kind == "html" else text, doubt


def holds_several_reports(text: str) -> bool:
    """Several accession numbers, or several conclusions with rules or page breaks between them."""
    text = text[: limits.REPORT_CHARACTERS]
    if len(set(_ACCESSION.findall(text))) > 1:
        return True
    parts = _RULE.split(text)[:20]
    kinds = ({section.kind for section in split_report(part).sections} for part in parts)
    return len(parts) > 1 and sum({FINDINGS, CONCLUSION} <= found for found in kinds) > 1


def _rtf(source: str) -> str:
    if not source.rstrip("\0 \r\n\t").endswith("}"):
        raise InputError("The RTF file is cut short. Export it again.")
    page = re.search(r"\\ansicpg(\d+)", source[:1000])
    encoding = {"10000": "mac-roman", "0": "cp1252"}.get(page[1], f"cp{page[1]}") if page else "cp1252"
    text = rtf_to_text(source, encoding=encoding, errors="replace")
    # RTF writes a character beyond the first plane as two halves.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").strip("\0 \r\n")


def _pdf(data: bytes) -> tuple[str, str]:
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
    return text, f"No text was found on page {', '.join(empty)}, which may be a scan." if empty else ""


_MARKS = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_UNSEEN = {
    *map(qn, ("w:del", "w:moveFrom", "w:pPr")),
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
}
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_SYMBOL_FONT = {"F0B1": "±", "F0B4": "×", "F0B0": "°", "F0A3": "≤", "F0B3": "≥", "F06D": "µ", "F0B7": "•"}


def _docx(data: bytes) -> str:
    limits.check_unzipped_size(zipfile.ZipFile(io.BytesIO(data)), 4 * limits.DOCUMENT_BYTES)
    document = docx.Document(io.BytesIO(data))
    lists = set(document.styles.element.xpath("w:style[w:pPr/w:numPr]/@w:styleId"))
    return "".join(_word_text(document.element.body, lists)).strip("\n")


def _setting(node: Any, group: str, name: str) -> str:
    """The value of a run's or paragraph's property, or "" where it is absent or switched off."""
    found = node.find(f"{qn(group)}/{qn(name)}")
    value = "" if found is None else found.get(qn("w:val"), "on")
    return "" if value in ("0", "false", "off") else value


def _word_text(parent: Any, list_styles: set[str]) -> Iterator[str]:
    """python-docx's own `text` leaves out tracked insertions, form fields and text boxes."""
    for node in parent:
        if node.tag == qn("w:t"):
            yield node.text or ""
        elif node.tag in _MARKS:
            yield _MARKS[node.tag]
        elif node.tag == qn("w:sym"):
            yield _SYMBOL_FONT.get(node.get(qn("w:char"), "").upper(), "\ufffd")
        elif node.tag == qn("w:p"):
            listed = (
                bool(_setting(node, "w:pPr", "w:numPr")) or _setting(node, "w:pPr", "w:pStyle") in list_styles
            )
            yield "- " * listed + "".join(_word_text(node, list_styles)) + "\n"
        elif node.tag == qn("w:r"):
            if not any(_setting(node, "w:rPr", name) for name in ("w:strike", "w:dstrike", "w:vanish")):
                run = "".join(_word_text(node, list_styles))
                raised = _setting(node, "w:rPr", "w:vertAlign") == "superscript"
                yield run.translate(_SUPERSCRIPTS) if raised else run
        elif node.tag == qn("w:tr"):
            cells = ["".join(_word_text(cell, list_styles)).strip() for cell in node]
            yield _table_row([cell for cell in cells if cell]) + "\n"
        elif node.tag not in _UNSEEN:
            yield from _word_text(node, list_styles)


def _table_row(cells: list[str]) -> str:
    """Two cells are a label and its text."""
    if len(cells) == 2 and len(cells[0]) <= 40:
        return f"{cells[0].rstrip(': ')}: {cells[1]}"
    return "\t".join(cells)


_BLOCKS = {
    "p",
    "div",
    "br",
    "li",
    "ul",
    "ol",
    "dt",
    "dd",
    "pre",
    "hr",
    "blockquote",
    *(f"h{n}" for n in range(1, 7)),
}
# Unit and record separators mark cells and rows until the whole row is known.
_TAG_MARKS = {
    "td": "\x1f",
    "th": "\x1f",
    "li": "\n- ",
    **dict.fromkeys(("tr", "/tr", "table", "/table"), "\x1e"),
}
_HIDDEN_HTML = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|title)\b[^<>]*(?<!/)>.*?(?:</\1\s*>|\Z)|<[!?][^<>]*>", re.I | re.S
)
_TAG = re.compile(r"<(/?[A-Za-z][\w:]*+)[^<>]*>")


def _html_parts(source: str) -> Iterator[str]:
    """`html.parser` takes quadratic time over unclosed tags, so a damaged file would stall it."""
    parts = _TAG.split(_HIDDEN_HTML.sub("", source))
    preformatted = False
    for text, tag in zip(parts[::2], [*map(str.lower, parts[1::2]), ""], strict=True):
        yield html.unescape(text if preformatted else re.sub(r"\s+", " ", text))
        yield _TAG_MARKS.get(tag, "\n" * (tag.lstrip("/") in _BLOCKS))
        preformatted = tag == "pre" or (preformatted and tag != "/pre")


def html_text(source: str) -> str:
    rows = [
        _table_row([cell.strip() for cell in row.split("\x1f") if cell.strip()])
        for row in "".join(_html_parts(source)).split("\x1e")
    ]
    lines = (line.strip() for row in rows for line in row.splitlines())
    return "\n".join(line for line in lines if line not in ("", "-"))


def embedded_text(data: bytes, media_type: str = "") -> str:
    """The text of a document inside a message. `media_type` may carry a charset."""
    media_type = media_type.lower()
    marks = {b"%PDF": "pdf", b"{\\rt": "rtf", b"PK\x03\x04": "docx"}
    kind = marks.get(data.lstrip()[:4]) or ("html" if "html" in media_type else "text")
    if kind == "text" and re.search(r"image|jpe?g|png|tiff|dicom|audio|video|xml|octet", media_type):
        raise InputError(f"An attachment of the type {media_type[:40]} cannot be read.")
    charset = re.search(r'charset="?([\w-]+)', media_type)
    return document_text(data, kind, charset[1] if charset else "")[0]
