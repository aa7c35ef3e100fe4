"""Telling a file's format from its first bytes, and only then from its name."""

import csv
import re
import zipfile
from pathlib import PurePosixPath
from typing import IO

from annotator.formats import columns
from annotator.formats.messages.cda.tree import is_cda
from annotator.formats.messages.dicom.file import is_dicom
from annotator.formats.messages.hl7v2.framing import MESSAGE_START
from annotator.formats.tables.study_file import is_study_file
from annotator.formats.tables.table import OLD_OFFICE_MARK, ZIP_MARK
from classifier.errors import InputError

ACCEPTED = (
    "CSV, TSV, xlsx, JSON, JSONL, txt, docx, RTF, PDF, HL7, CDA, FHIR in JSON, DICOM SR, or a zip of these"
)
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
    head = file.read(16384)
    suffix = PurePosixPath(name).suffix.lower()
    if not head.strip():
        raise InputError("The file is empty.")
    if is_study_file(head):
        raise InputError("This is a whole study. Open it by itself, under New study › Open a study file.")
    if head.startswith((ZIP_MARK, b"PK\x05\x06")):
        return _zip_kind(file)
    if head.startswith(OLD_OFFICE_MARK):
        raise InputError("This is an old or password-protected Office file. Save it as xlsx or docx.")
    if is_dicom(head):
        return "dicom"
    # Good enough to recognise ASCII marks in any encoding.
    text = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n\x0b").decode("latin-1")
    for mark, kind in {"%PDF-": "pdf", "{\\rtf": "rtf", "\x1f\x8b": "gzip"}.items():
        if text.startswith(mark):
            return kind
    if MESSAGE_START.match(text):
        return "hl7"
    if is_cda(head):
        return "cda"
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if suffix in _BINARY_SUFFIXES:
        raise InputError(f"The file is damaged, or is not what its ending {suffix} says. Save it again.")
    if re.match(r'\[?\s*\{\s*"', text):
        return "jsonl"
    if any(MESSAGE_START.match(line.lstrip("\x0b")) for line in re.split(r"[\r\n]+", text)):
        return "hl7"
    if _has_table_header(text, chosen_columns):
        return "table"
    # An ending of digits is part of a name such as 1.2.840.
    if suffix in _TEXT_SUFFIXES or suffix[1:].isdigit():
        return "text"
    raise InputError(f"Files of the type {suffix} cannot be read. Use {ACCEPTED}.")


def _zip_kind(file: IO[bytes]) -> str:
    try:
        names = set(zipfile.ZipFile(file).namelist())
    except (zipfile.BadZipFile, ValueError, OSError, NotImplementedError):
        raise InputError("The file is damaged or cut short. Save or copy it again.") from None
    if "[Content_Types].xml" in names:
        return "docx" if any(name.startswith("word/") for name in names) else "table"
    if {"mimetype", "content.xml"} <= names:
        raise InputError("OpenDocument files cannot be read. Save it as xlsx or docx.")
    return "zip"


def _has_table_header(text: str, chosen_columns: bool) -> bool:
    """Spreadsheets save tab-separated text as .txt, which must not become one long report."""
    lines = re.split(r"[\r\n]+", text)[:12]
    for separator in "\t;,|":
        for line in lines:
            cells = next(csv.reader([line], delimiter=separator), [])
            if not 2 <= len(cells) <= 200 or any(
                len(cell) > 40 or ":" in cell or cell.endswith(".") for cell in cells
            ):
                continue
            others = sum(columns.is_known(cell) for cell in cells if not columns.holds_text(cell))
            texts = sum(map(columns.holds_text, cells))
            if (texts and others + texts > 1) or (chosen_columns and line is lines[0] and separator == "\t"):
                return True
    return False
