"""Telling a file's format from its first bytes, and only then from its name."""

import csv
import re
import zipfile
from pathlib import PurePosixPath
from typing import IO

from annotator.formats import columns
from annotator.formats.messages.cda.tree import is_cda
from annotator.formats.messages.hl7v2.framing import MESSAGE_START
from annotator.formats.tables.study_file import is_study_file
from annotator.formats.tables.table import OLD_OFFICE_MARK, ZIP_MARK
from classifier.errors import InputError
from classifier.translation import gettext as _
from classifier.translation import gettext_noop

ACCEPTED = gettext_noop(
    "CSV, TSV, xlsx, JSON, JSONL, txt, docx, RTF, PDF, HL7, CDA, FHIR in JSON, DICOM SR, or a zip of these"
)
HEAD_BYTES = 16_384
_EMPTY_ZIP_MARK = b"PK\x05\x06"
_BY_MARK = {"%PDF-": "pdf", "{\\rtf": "rtf", "\x1f\x8b": "gzip"}
# A data set opens with a low element of group 2 or 8, and soon names its class by a standard UID.
_BARE_DICOM = re.compile(rb"(?:[\x02\x08]\0[\0-\x16]\0|\0\x08\0[\0-\x16]).{4,400}?1\.2\.840\.10008\.", re.S)
_BY_SUFFIX = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv"), "table"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".hl7", ".oru"), "hl7"),
    **dict.fromkeys((".html", ".htm"), "html"),
    ".json": "json",
    ".dcm": "dicom",
}
_TEXT_SUFFIXES = ("", ".txt", ".text", ".md", ".rpt")
_BINARY_SUFFIXES = (".pdf", ".docx", ".xlsx", ".zip", ".rtf", ".gz")


def sniff(file: IO[bytes], name: str, chosen_columns: bool = False) -> str:
    file.seek(0)
    head = file.read(HEAD_BYTES)
    suffix = PurePosixPath(name).suffix.lower()
    if not head.strip():
        raise InputError(_("The file is empty."))
    if is_study_file(head):
        raise InputError(_("This is a whole study. Open it by itself, under New study › Open a study file."))
    if head.startswith((ZIP_MARK, _EMPTY_ZIP_MARK)):
        return _zip_kind(file)
    if head.startswith(OLD_OFFICE_MARK):
        raise InputError(_("This is an old or password-protected Office file. Save it as xlsx or docx."))
    if _is_dicom(head):
        return "dicom"
    # Good enough to recognise ASCII marks in any encoding.
    text = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n\x0b").decode("latin-1")
    for mark, kind in _BY_MARK.items():
        if text.startswith(mark):
            return kind
    if MESSAGE_START.match(text):
        return "hl7"
    if is_cda(head):
        return "cda"
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if suffix in _BINARY_SUFFIXES:
        message = _("The file is damaged, or is not what its ending {ending} says. Save it again.")
        raise InputError(message.format(ending=suffix))
    if re.match(r'\[?\s*\{\s*"', text):
        return "jsonl"
    if any(MESSAGE_START.match(line.lstrip("\x0b")) for line in re.split(r"[\r\n]+", text)):
        return "hl7"
    if _has_table_header(text, chosen_columns):
        return "table"
    # An ending of digits is part of a name such as 1.2.840.
    if suffix in _TEXT_SUFFIXES or suffix[1:].isdigit():
        return "text"
    message = _("Files of the type {ending} cannot be read. Use {formats}.")
    raise InputError(message.format(ending=suffix, formats=_(ACCEPTED)))


def _is_dicom(head: bytes) -> bool:
    """Older archives store a data set without the preamble."""
    return head[128:132] == b"DICM" or bool(_BARE_DICOM.match(head.removeprefix(b"DICM")))


def _zip_kind(file: IO[bytes]) -> str:
    try:
        names = set(zipfile.ZipFile(file).namelist())
    except (zipfile.BadZipFile, ValueError, OSError, NotImplementedError):
        raise InputError(_("The file is damaged or cut short. Save or copy it again.")) from None
    if "[Content_Types].xml" in names:
        return "docx" if any(name.startswith("word/") for name in names) else "table"
    if {"mimetype", "content.xml"} <= names:
        raise InputError(_("OpenDocument files cannot be read. Save it as xlsx or docx."))
    return "zip"


def _has_table_header(text: str, chosen_columns: bool) -> bool:
    """Spreadsheets save tab-separated text as .txt, which must not become one long report."""
    lines = re.split(r"[\r\n]+", text)[:12]
    for separator in "\t;,|":
        for line in lines:
            cells = next(csv.reader([line], delimiter=separator), [])
            if not 2 <= len(cells) <= 200 or not all(map(_may_be_column_name, cells)):
                continue
            known = [cell for cell in cells if columns.is_known(cell)]
            if len(known) > 1 and any(map(columns.holds_text, known)):
                return True
            if chosen_columns and line is lines[0] and separator == "\t":
                return True
    return False


def _may_be_column_name(cell: str) -> bool:
    return len(cell) <= 40 and ":" not in cell and not cell.endswith(".")
