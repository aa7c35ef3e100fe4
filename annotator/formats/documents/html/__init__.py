"""The text of an HTML page or fragment."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from annotator.formats import limits
from annotator.formats.documents.extracted import Extracted
from annotator.formats.documents.html import styles
from annotator.formats.documents.html.source import prepared
from annotator.formats.documents.html.special_elements import Grid, Items, answer, formula
from annotator.formats.documents.html.styles import Cascade, Style
from annotator.formats.documents.page import (
    COMMENTS,
    OBJECT,
    PATTERNED,
    WHITE,
    Look,
    Page,
    Paragraph,
    as_seen,
    list_marker,
)
from annotator.formats.documents.typography import table_text
from annotator.formats.office_package import integer
from classifier.errors import InputError
from classifier.translation import gettext as _

_BLOCK = re.compile(
    r"address|article|aside|blockquote|body|caption|center|d[dlt]|details|dialog|dir|div|fieldset|figcaption"
    r"|figure|footer|form|h[1-6r]|header|hgroup|legend|li|listing|main|menu|nav|[ou]l|p|plaintext|pre|section"
    r"|summary|table|xmp"
)
# Neither these nor page headers are part of a report, so nothing is said of leaving them out.
_NO_CONTENT = re.compile(r"head|title|script|style|template|noscript|noframes|datalist|r[pt]|xml|defs|desc")
_EMBEDDED = ("iframe", "frame", "object", "embed", "canvas")
_COMMENT_CLASSES = {"msocomanchor", "msocomtxt"}
_SPACE = re.compile(r"[ \t\r\n\f]+")
_POINTS_IN_A_PIXEL = 0.75

_Steps = Iterator[Any]
"""Yields the steps for each child, which are run before it goes on. Pages nest deeper than Python's calls."""


class _Place(NamedTuple):
    """What an element hands down to those within it."""

    look: Look
    keeps_lines: bool = False
    invisible: bool = False
    sizeless: bool = False
    in_row: bool = False
    """Whether its children stand side by side, with space between them."""
    items: Items | None = None


def html_text(source: str, *, mostly_plain: bool = False) -> Extracted:
    """`mostly_plain` is for typed text with a few tags in it, whose line ends and other "<" are kept."""
    tree = LexborHTMLParser(prepared(source, mostly_plain=mostly_plain))
    cascade = Cascade(tree)
    # A style sheet that is not at hand may give the page any colour.
    paper = PATTERNED if tree.css_first("link[rel=stylesheet]") else WHITE

    def read(page: Page) -> str:
        # Typed text may end a line twice, with a tag and with a key.
        reader = _Reader(page, cascade, keeps_gaps=not mostly_plain)
        if tree.root:
            _run(reader.element(tree.root, _Place(Look(background=paper), keeps_lines=mostly_plain)))
        return reader.text()

    return as_seen(read)


def _run(steps: _Steps) -> None:
    pending = [steps]
    while pending:
        if inner := next(pending[-1], None):
            pending.append(inner)
        else:
            pending.pop()


class _Reader:
    """Reads one flow of text: the page or a cell."""

    def __init__(self, page: Page, cascade: Cascade, depth: int = 0, *, keeps_gaps: bool = False) -> None:
        if depth > limits.DOCUMENT_NESTING:
            raise InputError(_(limits.TOO_INTRICATE))
        self.page = page
        self.cascade = cascade
        self.depth = depth
        self.keeps_gaps = keeps_gaps
        """Whether empty lines are kept. They end a sentence that has no stop."""
        self.paragraph = Paragraph(page)
        self.lines: list[str] = []

    def text(self) -> str:
        self._break()
        lines = (line.strip() for block in self.lines for line in block.splitlines())
        text = "\n".join(lines if self.keeps_gaps else filter(None, lines))
        return re.sub(r"\n{3,}", "\n\n", text).strip("\n")

    def _apart(self) -> "_Reader":
        return _Reader(self.page, self.cascade, self.depth + 1)

    def _break(self) -> None:
        if not self.paragraph.is_empty:
            self.lines += self.paragraph.take()

    def _write(self, text: str, place: _Place) -> None:
        if not place.keeps_lines:
            text = _SPACE.sub(" ", text)
            text = text.lstrip(" ") if self.paragraph.after_space else text
        unseen = place.look.hidden or place.invisible or place.sizeless
        self.paragraph.write(text, place.look._replace(hidden=unseen))

    def _place(self, node: LexborNode, style: Style, around: _Place) -> _Place:
        look = styles.look_of(style, around.look)
        spacing = style.get("white-space")
        is_list = node.tag in ("ol", "ul", "menu", "dir")
        return _Place(
            look._replace(
                deleted=look.deleted or node.tag == "del" or "msodel" in _classes(node),
                hidden=look.hidden or styles.is_removed(style),
            ),
            keeps_lines=spacing.startswith(("pre", "break")) if spacing else around.keeps_lines,
            invisible=styles.is_invisible(style, around.invisible),
            sizeless=styles.is_sizeless(style, around.sizeless),
            in_row=style.get("display", "").endswith(("flex", "grid", "table-row")),
            items=Items(node, style.get("list-style", "")) if is_list else around.items,
        )

    def element(self, node: LexborNode, around: _Place) -> _Steps:
        tag, style = node.tag or "", self.cascade.style(node)
        office_part = style.get("mso-element") or (node.attributes.get("title") if tag == "div" else "")
        if _NO_CONTENT.fullmatch(tag) or office_part in ("header", "footer"):
            return
        if office_part == "comment-list" or _classes(node) & _COMMENT_CLASSES:
            self.page.leave_out(COMMENTS, Look())
            return
        place = self._place(node, style, around)
        is_block = _is_block(tag, style) and not place.look.hidden
        floats = style.get("float") in ("left", "right")
        is_apart = (
            around.in_row
            or floats
            or style.get("display") in ("inline-block", "table-cell")
            or tag in ("text", "button")
        )
        if is_block:
            self._break()
        elif is_apart:
            self._write(" ", place._replace(keeps_lines=False))
        if tag == "li" and is_block and not place.look.deleted:
            self.paragraph.marker = place.items.marker(node) if place.items else "-"
        yield self._content(node, style, place)
        if is_block:
            self._break()
        elif floats:
            self._write(" ", place._replace(keeps_lines=False))
        if tag == "li":
            self.paragraph.marker = ""

    def _children(self, node: LexborNode, place: _Place) -> _Steps:
        for child in node.iter(include_text=True):
            if child.is_text_node:
                self._write(child.text_content or "", place)
            elif child.is_element_node:
                yield self.element(child, place)

    def _content(self, node: LexborNode, style: Style, place: _Place) -> _Steps:
        plain = place._replace(look=place.look._replace(font=""), keeps_lines=False)
        if node.tag == "br":
            if not self.paragraph.is_empty:
                self.paragraph.write("\n", Look(deleted=place.look.deleted, hidden=place.look.hidden))
            elif not (place.look.deleted or place.look.hidden):
                self.lines.append("\n")
        elif node.tag in ("input", "select"):
            if shown := answer(node):
                self._write(f" {shown} ", plain)
            self.paragraph.skip()
        elif node.tag == "img":
            width = integer(node.attributes.get("width")) * _POINTS_IN_A_PIXEL
            height = integer(node.attributes.get("height")) * _POINTS_IN_A_PIXEL
            self.page.picture(width, height, place.look)
        elif node.tag in _EMBEDDED:
            self.page.leave_out(OBJECT, place.look)
        elif node.tag == "table":
            yield self._table(node, place)
        elif node.tag == "math":
            self._write(formula(node), plain)
        elif style.get("mso-list") == "ignore":
            # Word writes a list's markers out as text.
            marker = self._apart()
            yield marker._children(node, place)
            self.paragraph.marker = list_marker(marker.text())
        else:
            if node.tag == "textarea":
                self._write(" ", plain)
            self._write(style.get("before", ""), place)
            yield self._children(node, place)
            self._write(style.get("after", ""), place)

    def _parts(self, node: LexborNode, around: _Place, *tags: str) -> Iterator[tuple[LexborNode, _Place]]:
        for child in node.iter():
            if child.tag in tags:
                yield child, self._place(child, self.cascade.style(child), around)

    def _table(self, table: LexborNode, around: _Place) -> _Steps:
        for caption in table.iter():
            if caption.tag == "caption":
                yield self.element(caption, around)
        groups = [found for tag in ("thead", "tbody", "tfoot") for found in self._parts(table, around, tag)]
        grid = Grid()
        for group, group_place in groups:
            for row, row_place in self._parts(group, group_place, "tr"):
                grid.start_row()
                for cell, place in self._parts(row, row_place, "td", "th"):
                    reader = self._apart()
                    yield reader._children(cell, place)
                    width = integer(cell.attributes.get("colspan"), 1)
                    height = integer(cell.attributes.get("rowspan"), 1)
                    grid.add(reader.text(), width, height)
        if text := table_text(grid.rows):
            self._break()
            self.lines.append(text)


def _classes(node: LexborNode) -> set[str]:
    return set((node.attributes.get("class") or "").lower().split())


def _is_block(tag: str, style: Style) -> bool:
    display = style.get("display", "")
    if display in ("block", "flex", "grid", "list-item", "table", "table-row", "flow-root"):
        return True
    return bool(_BLOCK.fullmatch(tag)) and not display.startswith(("inline", "table-cell", "contents"))
