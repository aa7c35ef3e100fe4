"""The text of an RTF document."""

import re

from striprtf.striprtf import rtf_to_text

from annotator.formats.documents.extracted import Extracted
from classifier.errors import InputError


def rtf_text(source: str) -> Extracted:
    if not source.rstrip("\0 \r\n\t").endswith("}"):
        raise InputError("The RTF file is cut short. Export it again.")
    page = re.search(r"\\ansicpg(\d+)", source[:1000])
    encoding = {"10000": "mac-roman", "0": "cp1252"}.get(page[1], f"cp{page[1]}") if page else "cp1252"
    text = rtf_to_text(source, encoding=encoding, errors="replace")
    # RTF writes a character beyond the first plane as two halves.
    return Extracted(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").strip("\0 \r\n"))
