"""The text of a Word document."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml.ns import qn

from annotator.formats import limits
from annotator.formats.documents import typography
from annotator.formats.documents.extracted import Extracted

_MARKS = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_UNSEEN = {
    *map(qn, ("w:del", "w:moveFrom", "w:pPr")),
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
}


def word_text(data: bytes) -> Extracted:
    limits.check_unzipped_size(zipfile.ZipFile(io.BytesIO(data)), 4 * limits.DOCUMENT_BYTES)
    document = docx.Document(io.BytesIO(data))
    lists = set(document.styles.element.xpath("w:style[w:pPr/w:numPr]/@w:styleId"))
    return Extracted("".join(_word_text(document.element.body, lists)).strip("\n"))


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
            yield typography.symbol("Symbol", int(node.get(qn("w:char"), "0"), 16))
        elif node.tag == qn("w:p"):
            listed = (
                bool(_setting(node, "w:pPr", "w:numPr")) or _setting(node, "w:pPr", "w:pStyle") in list_styles
            )
            yield "- " * listed + "".join(_word_text(node, list_styles)) + "\n"
        elif node.tag == qn("w:r"):
            if not any(_setting(node, "w:rPr", name) for name in ("w:strike", "w:dstrike", "w:vanish")):
                run = "".join(_word_text(node, list_styles))
                raised = _setting(node, "w:rPr", "w:vertAlign") == "superscript"
                yield typography.raised(run) if raised else run
        elif node.tag == qn("w:tr"):
            cells = ["".join(_word_text(cell, list_styles)).strip() for cell in node]
            yield typography.table_text([cells]) + "\n"
        elif node.tag not in _UNSEEN:
            yield from _word_text(node, list_styles)
