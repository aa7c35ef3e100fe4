"""From the bytes of a PDF to its text, and the warnings that go with it."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from pdfminer.pdfpage import PDFPage
from pdfminer.pdftypes import resolve1

from annotator.formats.damage import library_errors
from annotator.formats.documents.extracted import Extracted
from annotator.formats.documents.pdf import visibility
from annotator.formats.documents.pdf.interpreter import Resources, drawn
from annotator.formats.documents.pdf.margins import Page, remove_furniture
from annotator.formats.documents.pdf.objects import DAMAGED, Document, Layers, entries, items
from annotator.formats.documents.pdf.omissions import Omission, warnings
from annotator.formats.documents.pdf.overlays import Overlay, field_values, has_fields_on_no_page
from annotator.formats.documents.pdf.paragraphs import Line, set_margin, text_of
from annotator.formats.documents.pdf.printed import as_printed
from annotator.formats.documents.pdf.reading_order import PageOrder
from annotator.formats.documents.pdf.sheet import Box, Effort, Sheet
from annotator.formats.documents.pdf.text_lines import cell_edges, fragments_of
from annotator.formats.documents.pdf.tick_boxes import add_drawn_boxes, add_drawn_bullets
from annotator.formats.documents.symbol_fonts import UNKNOWN
from classifier.errors import InputError
from classifier.translation import gettext as _
from classifier.translation import gettext_noop

_EDGE = 0.1
"""The share of a page's side in which sideways text is no part of the report."""
_FEW_LETTERS = 120
_XFA_ONLY = gettext_noop(
    "The PDF is an XFA form, which only Adobe Reader shows. Print it to a new PDF there, and import that."
)

_Omissions = dict[Omission, set[int]]


def read_pdf(data: bytes) -> Extracted:
    effort = Effort()
    pages, sideways, omissions = _read_pages(data, effort)
    omissions.update(remove_furniture(pages, len(pages)))
    text = text_of(_lines(sorted(pages + sideways, key=lambda page: page.number), effort))
    _refuse_if_unreadable(text, omissions)
    return Extracted(text, warnings(omissions))


def read_as_printed(data: bytes) -> Extracted:
    pages, sideways, omissions = _read_pages(data, Effort())
    in_order = sorted(pages + sideways, key=lambda page: page.number)
    text = "\f".join(as_printed(page.fragments) for page in in_order if page.fragments)
    _refuse_if_unreadable(text, omissions)
    return Extracted(text, warnings(omissions))


def _read_pages(data: bytes, effort: Effort) -> tuple[list[Page], list[Page], _Omissions]:
    """The pages, their parts that stand sideways, and what was left out."""
    omissions: _Omissions = defaultdict(set)
    pages: list[Page] = []
    sideways: list[Page] = []
    with _parsing():
        document = Document(data, effort)
        sources = document.pages()
        omissions.update({omission: set() for omission in _beside_the_pages(document, sources)})
        resources = Resources(Layers(document.catalog), effort)
    for number, source in enumerate(sources, 1):
        with _parsing():
            painter = drawn(source, resources)
            overlaid = Overlay(source, painter).add()
        parts, left_out = _read_page(painter.canvas.sheet, number, effort)
        pages.append(parts[0])
        sideways += parts[1:]
        for omission in overlaid | left_out:
            omissions[omission].add(number)
    return pages, sideways, omissions


@contextmanager
def _parsing() -> Iterator[None]:
    with library_errors(_(DAMAGED)):
        try:
            yield
        except RecursionError:
            raise InputError(_(DAMAGED)) from None  # objects that hold themselves


def _beside_the_pages(document: Document, pages: list[PDFPage]) -> list[Omission]:
    catalog = document.catalog
    form = entries(catalog.get("AcroForm"))
    if "XFA" in form and resolve1(catalog.get("NeedsRendering")) is True:
        raise InputError(_(_XFA_ONLY))
    files = entries(entries(catalog.get("Names")).get("EmbeddedFiles"))
    values = field_values(pages)
    found = {
        Omission.XFA: "XFA" in form and values <= {"", "Off"},
        Omission.FILES: bool(
            items(files.get("Names")) or items(files.get("Kids")) or items(catalog.get("AF"))
        ),
        Omission.FIELDS: has_fields_on_no_page(form, values),
    }
    if found[Omission.FILES] and "Collection" in catalog:
        raise InputError(_("The PDF is a portfolio of attached files. Save them, and import those."))
    return [omission for omission, happened in found.items() if happened]


def _read_page(sheet: Sheet, number: int, effort: Effort) -> tuple[list[Page], set[Omission]]:
    """The page, and then each part of it for which it has to be turned."""
    sheet = visibility.upright(sheet)
    letters = sum(len(glyph.text) for glyph in sheet.glyphs)
    omissions = visibility.keep_visible(sheet, effort)
    add_drawn_boxes(sheet, effort)
    add_drawn_bullets(sheet, effort)
    if not letters:
        omissions.add(Omission.NO_TEXT)
    elif letters < _FEW_LETTERS and _is_unread_picture(sheet):
        omissions.add(Omission.PICTURE)
    if any(UNKNOWN in glyph.text for glyph in sheet.glyphs):
        omissions.add(Omission.UNKNOWN_SIGNS)

    box = sheet.box
    across, down = _EDGE * box.width, _EDGE * box.height
    body = Box(box.left + across, box.top + down, box.right - across, box.bottom - down)
    pages = []
    for turn in (0, 90, 180, 270):
        glyphs = [glyph for glyph in sheet.glyphs if visibility.quarter_turn(glyph) == turn]
        if turn and not any(body.holds(glyph.centre) for glyph in glyphs):
            if glyphs:
                omissions.add(Omission.SIDEWAYS)
            continue
        part = Sheet(box, glyphs, sheet.paints).turned(turn)
        rules = [paint.box for paint in part.paints if visibility.is_rule(paint)]
        rules += cell_edges(part.glyphs)
        pages.append(Page(number, part.box, fragments_of(part.glyphs, rules, effort), rules))
    return pages, omissions


def _is_unread_picture(sheet: Sheet) -> bool:
    """Text recognition leaves its letters on a picture without ink."""
    return visibility.picture_share(sheet) > 0.4 and all(glyph.inked for glyph in sheet.glyphs)


def _lines(pages: list[Page], effort: Effort) -> list[Line]:
    by_width: dict[int, list[Line]] = defaultdict(list)
    limits = {}
    lines: list[Line] = []
    for page in pages:
        if found := PageOrder(page.rules, effort).lines(page.fragments):
            found[0].opens_column = True
            lines += found
            # A short last page does not show where lines wrap, but others of its size do.
            width = round(page.box.width)
            by_width[width] += found
            left_margin = min(part.left for part in page.fragments) - page.box.left
            limits[width] = page.box.right - left_margin
    for width, found in by_width.items():
        set_margin(found, limits[width])
    return lines


def _refuse_if_unreadable(text: str, omissions: _Omissions) -> None:
    if text.count(UNKNOWN) > max(2, len(text) / 20):
        raise InputError(
            _(
                "The PDF has no readable text: its fonts do not say which letters they show. "
                "Export it again, or run text recognition on it."
            )
        )
    if text:
        return
    if Omission.XFA in omissions:
        raise InputError(_(_XFA_ONLY))
    if Omission.HIDDEN in omissions or Omission.STRUCK in omissions:
        raise InputError(_("All the text of the PDF is hidden or struck out."))
    if Omission.FILES in omissions:
        raise InputError(_("The PDF has no text but attached files. Save them, and import those."))
    raise InputError(_("The PDF has no readable text; it may be a scan. Run text recognition on it first."))
