"""The text of a Word document."""

import io
import re
from collections.abc import Callable
from xml.etree.ElementTree import Element

from annotator.formats import limits
from annotator.formats.documents.extracted import Extracted
from annotator.formats.documents.field_codes import Field, character
from annotator.formats.documents.page import (
    COMMENTS,
    OBJECT,
    PATTERNED,
    PROMPT,
    WHITE,
    Look,
    Page,
    Paragraph,
    as_seen,
)
from annotator.formats.documents.typography import Cell, is_symbol_font, table_text
from annotator.formats.documents.word.open_fields import OpenFields
from annotator.formats.documents.word.styles import Numbering, Styles, shading
from annotator.formats.documents.word.wrappers import Place, clear_prompts, equation, within
from annotator.formats.office_package import Package, integer, is_on, value
from classifier.errors import InputError
from classifier.translation import gettext as _
from classifier.translation import gettext_noop

Embedded = Callable[[bytes, str], Extracted]
"""Reads a document within the document, given its bytes and its name."""

_DAMAGED = gettext_noop("The Word file is damaged. Open it and save it again.")
_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTES = ("footnoteReference", "endnoteReference", "commentReference")
_RUN_PARTS = (*_SIGNS, *_NOTES, "t", "delText", "sym", "fldChar", "instrText", "object", "drawing", "pict")
_FLOW_PARTS = ("p", "r", "tbl", "fldSimple", "oMath", "altChunk", "subDoc")
_DRAWING_PARTS = ("txbxContent", "textpath", "blip", "chart", "relIds", "OLEObject")
_MOST_COLUMNS = 63
_EMUS = 12700
"""To a point."""
_SCRIPTS = re.compile(r"[\x00-\x7f]+|[^\x00-\x7f]+")


def word_text(data: bytes, embedded: Embedded) -> Extracted:
    document = _Document(Package(io.BytesIO(data), _(_DAMAGED), 4 * limits.DOCUMENT_BYTES), embedded)
    text, warnings = as_seen(document.text)
    return Extracted(text, list(dict.fromkeys([*warnings, *document.warnings])))


class _Document:
    def __init__(self, package: Package, embedded: Embedded) -> None:
        self.package = package
        self.embedded = embedded
        self.main = package.related("", "officeDocument")
        self.root = package.tree(self.main)
        if self.root.find("body") is None:
            raise InputError(_(_DAMAGED))
        self.relations = package.relations(self.main)
        self.styles = Styles(self._part("styles"))
        self.warnings: list[str] = []
        self.has_doubtful_prompts = clear_prompts(self.root, self._part("glossaryDocument"))

    def _part(self, kind: str) -> Element:
        return self.package.tree(self.package.related(self.main, kind))

    def text(self, page: Page) -> str:
        self.numbering = Numbering(self._part("numbering"), self.styles)
        # Each is taken out when it is read, so that none is read twice or within itself.
        notes = [*self._part("footnotes"), *self._part("endnotes")]
        self.notes = {(note.tag, note.get("id")): note for note in notes}
        self.chunks = dict(self.relations)
        if self.has_doubtful_prompts:
            page.leave_out(PROMPT, Look())
        paper = WHITE if self.root.find("background") is None else PATTERNED
        return _Reader(self, page).text(self.root.findall("body")[0], Look(background=paper))

    def note(self, reference: Element, page: Page) -> str:
        """Read a footnote and give its mark."""
        notes, self.notes = self.notes, {}
        note = notes.pop((reference.tag.removesuffix("Reference"), reference.get("id")), None)
        mark = "" if note is None else page.note(_Reader(self, page).text(note, Look()))
        self.notes = notes
        return mark

    def chunk(self, node: Element, page: Page, look: Look) -> str:
        """Systems that fill in a template put the report into it as a whole HTML, RTF or Word file."""
        relation = self.chunks.pop(node.get("id", ""), None)
        if relation is None or not self.package.has(relation.part):
            page.leave_out(OBJECT, look)
            return ""
        text, warnings = self.embedded(self.package.data(relation.part), relation.part)
        self.warnings += warnings
        return text if page.shows(text, look) else ""


class _Reader:
    """Reads one flow of text: the body, a cell, a text box or a footnote."""

    def __init__(self, document: _Document, page: Page) -> None:
        self.document = document
        self.styles = document.styles
        self.page = page
        self.paragraph = Paragraph(page)
        self.lines: list[str] = []
        self.fields = OpenFields()

    def text(self, node: Element, look: Look) -> str:
        self._read(node, Place(look))
        if self.fields.in_code:
            # A field whose code never ends has swallowed the rest.
            raise InputError(_(_DAMAGED))
        self._break()
        return "\n".join(self.lines)

    def _break(self) -> None:
        if not self.paragraph.is_empty:
            self.lines += self.paragraph.take()

    def _add_block(self, text: str) -> None:
        self._break()
        if text:
            self.lines.append(text)

    def _read(self, parent: Element, around: Place) -> None:
        for node, place in within(parent, around, *_FLOW_PARTS):
            match node.tag:
                case "p":
                    self._paragraph(node, place)
                case "r":
                    self._run(node, place)
                case "tbl":
                    self._add_block(self._table(node, place))
                case "fldSimple":
                    field = Field(node.get("instr", ""))
                    field.write(self.paragraph, self.styles.look(node.find("r/rPr"), place.style, place.look))
                    if not field.makes_its_result:
                        self._read(node, place)
                case "oMath":
                    self.paragraph.write_plain(equation(node, place, self.styles, self.page), place.look)
                case _:
                    self._add_block(self.document.chunk(node, self.page, place.look))

    def _paragraph(self, node: Element, around: Place) -> None:
        properties = node.find("pPr")
        style = self.styles.of_paragraph(properties)
        shade = shading(node.find("pPr/shd")) or shading(self.styles.inherited(style, "pPr").get("shd"))
        look = around.look._replace(background=shade or around.look.background)
        mark = self.styles.look(node.find("pPr/rPr"), style, look)
        self._read(node, around._replace(look=look, style=style))
        if mark.deleted or mark.hidden or self.fields.in_code:
            # Without its mark, a paragraph runs on into the next.
            self.paragraph.skip()
        else:
            self.paragraph.marker = self.document.numbering.next_marker(properties)
            self.lines += self.paragraph.take()

    def _table(self, table: Element, around: Place) -> str:
        behind = self.styles.table_background(table) or around.look.background
        rows = []
        for row, row_place in within(table, around, "tr"):
            cells = [Cell("")] * min(integer(value(row, "trPr/gridBefore")), _MOST_COLUMNS)
            row_is_deleted, row_is_hidden = row.find("trPr/del") is not None, is_on(row.find("trPr/hidden"))
            for cell, place in within(row, row_place, "tc"):
                is_deleted = row_is_deleted or cell.find("tcPr/cellDel") is not None
                look = place.look._replace(
                    deleted=place.look.deleted or is_deleted,
                    hidden=place.look.hidden or row_is_hidden,
                    background=shading(cell.find("tcPr/shd")) or behind,
                )
                text = _Reader(self.document, self.page).text(cell, look)
                continues = cell.find("tcPr/vMerge") is not None and value(cell, "tcPr/vMerge") != "restart"
                cells.append(Cell(text, integer(value(cell, "tcPr/gridSpan"), 1), continues))
            rows.append(cells)
        return table_text(rows)

    def _run(self, run: Element, place: Place) -> None:
        properties = run.find("rPr")
        look = self.styles.look(properties, place.style, place.look)
        for node, _place in within(run, place, *_RUN_PARTS):
            if node.tag == "fldChar":
                self.fields.mark(node, self.paragraph, look)
            elif self.fields.in_code or node.tag == "instrText":
                self.fields.add_code(node.text or "")
            elif not self.fields.replaces(node.text or ""):
                self._content(node, look, properties, place)

    def _content(self, node: Element, look: Look, properties: Element | None, place: Place) -> None:
        match node.tag:
            case "t" | "delText":
                other_font = self.styles.font_beyond_ascii(properties, place.style) or look.font
                for text in _SCRIPTS.findall(node.text or ""):
                    # Word draws the copies at U+F000 in whichever of the run's fonts has them.
                    in_first = text.isascii() or (text[0] >= "\uf000" and is_symbol_font(look.font))
                    self.paragraph.write(text, look if in_first else look._replace(font=other_font))
            case "sym":
                digits = node.get("char", "")
                sign = character(int(digits, 16) if re.fullmatch(r"[0-9a-fA-F]{1,6}", digits) else 0)
                self.paragraph.write(sign, look._replace(font=node.get("font") or "Symbol"))
            case "footnoteReference" | "endnoteReference":
                if self.page.shows("", look):
                    self.paragraph.write_plain(self.document.note(node, self.page), look)
            case "commentReference":
                self.page.leave_out(COMMENTS, Look())
            case "object":
                self.page.leave_out(OBJECT, look)
            case "drawing" | "pict":
                self._drawing(node, look)
            case _:
                self.paragraph.write_plain(_SIGNS[node.tag], look)

    def _drawing(self, drawing: Element, look: Look) -> None:
        top = integer(drawing.findtext("anchor/positionV/posOffset")) / _EMUS
        size = drawing.find("*/extent")
        look = look._replace(hidden=look.hidden or _is_hidden(drawing))
        place = Place(look._replace(background=PATTERNED))
        for node, _place in within(drawing, place, *_DRAWING_PARTS):
            if node.tag == "txbxContent":
                self.paragraph.anchor(_Reader(self.document, self.page).text(node, place.look), top)
            elif node.tag == "textpath":
                words = node.get("string", "")
                self.paragraph.anchor(words if self.page.shows(words, look) else "", top)
            elif node.tag != "blip":
                self.page.leave_out(OBJECT, look)
            elif size is not None:
                self.page.picture(integer(size.get("cx")) / _EMUS, integer(size.get("cy")) / _EMUS, look)


def _is_hidden(drawing: Element) -> bool:
    if any(about.get("hidden") in ("1", "true") for about in drawing.findall("*/docPr")):
        return True
    return any("visibility:hidden" in shape.get("style", "") for shape in drawing)
