"""Running headers, footers and page numbers.

A line goes only if it stands at a page's edge and something more speaks against it: a page number, its return on
other pages, or its wording. A line that reads like part of a report stays, however often it comes.
"""

import math
import re
import statistics
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

from annotator.formats.documents import cues
from annotator.formats.documents.cues import OF_PAGES, PAGE_NUMBER
from annotator.formats.documents.language_words import DOCUMENT_WORDS
from annotator.formats.documents.pdf.fragments import Fragment, merged, rows_of
from annotator.formats.documents.pdf.omissions import Omission
from annotator.formats.documents.pdf.sheet import Box, Role
from classifier.document import CONCLUSION, FINDINGS, HISTORY
from classifier.text.headers import ADDENDUM, COMPARISON, RECOMMENDATION, TECHNIQUE

_MOST_ROWS = 12
_CLOSE = 1.5
"""In lines. Rows that are no further apart belong together."""
# As shares of the page's height.
_ZONE, _MARGIN = 0.3, 0.12

_BARE_NUMBER = DOCUMENT_WORDS.compile(
    rf"[-–—(\[ ]*(?:<pages.initial>\. ?)?(?P<number>\d{{1,3}})(?P<of_pages>{OF_PAGES})?[-–—)\] ]*", re.I
)
_TIME = re.compile(r"\b\d\d?[:h]\d\d(?::\d\d)?\b")
_CONTINUED = DOCUMENT_WORDS.compile(
    r"[^.]{0,45}(?:\(|[-–,] )<pages.continued>\)?:?"
    r"|\W*(?:<pages.continued_what> )?<pages.continued>(?:\W*|.{0,22}\b<pages.continued_where>\b.{0,12})",
    re.I,
)
_SMALL_PRINT = DOCUMENT_WORDS.compile(
    r"\b(?:<margins.small_print>|<margins.telephone>\W{0,4}\d+)\b|www\.|https?:|file:|©|\w@\w", re.I
)
_SIGNED = DOCUMENT_WORDS.compile(r"\b<margins.signed>\b", re.I)
_LETTERHEAD = DOCUMENT_WORDS.compile(
    r"\b<margins.letterhead>(?!\w)|\b<margins.patient_label>(?: \w+)? ?:", re.I
)
_STREET = DOCUMENT_WORDS.compile(r"\b<margins.street>(?!\w)", re.I)
_REPORT_SECTIONS = (FINDINGS, CONCLUSION, RECOMMENDATION, ADDENDUM)
_OPENING_SECTIONS = (HISTORY, TECHNIQUE, COMPARISON)


@dataclass
class Page:
    number: int
    box: Box
    fragments: list[Fragment]
    rules: list[Box]


@dataclass(eq=False)
class _Row:
    fragments: list[Fragment]
    line: Fragment
    page: int
    depth: float
    """Its distance from the edge."""
    in_margin: bool
    gap: float
    """To the next row further in, in lines of the report."""
    numbering: list[Fragment]
    key: str
    """Its words, less those that change from page to page."""
    returns: bool = False
    is_first: bool = True


def remove_furniture(pages: list[Page], page_count: int) -> dict[Omission, set[int]]:
    """Returns the pages on which a header or a footer was only guessed at."""
    rows = {page.number: rows_of(f for f in page.fragments if f.text) for page in pages}
    size = _usual_size(pages)
    steps = [b[0].y - a[0].y for found in rows.values() for a, b in pairwise(found)]
    leading = min(statistics.median_low(steps or [size]), 2 * size)

    guessed = defaultdict(set)
    furniture: set[Fragment] = set()
    for at_top in (True, False):
        edges = [_edge(page, rows[page.number], at_top, leading, page_count) for page in pages]
        _find_returning(edges)
        for edge in edges:
            count = _count_certain(edge, at_top, size)
            if not count:
                count = _count_likely(edge, size) if at_top else _count_address(edge, size)
                if count:
                    guessed[Omission.HEADER if at_top else Omission.FOOTER].add(edge[0].page)
            furniture.update(_furniture(edge, count))
    for page in pages:
        page.fragments = [fragment for fragment in page.fragments if fragment not in furniture]
    return guessed


def _usual_size(pages: list[Page]) -> float:
    """A fragment counts once more for every ten letters."""
    sizes: list[float] = []
    for page in pages:
        for fragment in page.fragments:
            sizes += [fragment.size] * (len(fragment.text) // 10 + 1)
    return statistics.median_high(sizes or [10])


def _furniture(edge: list[_Row], count: int) -> list[Fragment]:
    """The outermost `count` rows, a "continued" next to them, and every page number."""
    found = []
    for row in edge[:count]:
        opens_report = row.is_first and cues.section_kind(row.line.text) in _OPENING_SECTIONS
        if not opens_report:
            found += row.fragments
    if count < len(edge) and _CONTINUED.fullmatch(edge[count].line.text):
        found += edge[count].fragments
    for row in edge:
        found += row.numbering
    return found


def _edge(
    page: Page, rows: list[list[Fragment]], at_top: bool, leading: float, page_count: int
) -> list[_Row]:
    """The rows near one edge, from the outside in."""
    inward = rows if at_top else rows[::-1]
    edge = []
    for place, row in enumerate(inward[:_MOST_ROWS]):
        line = merged(row)
        depth = line.y - page.box.top if at_top else page.box.bottom - line.y
        gap = abs(inward[place + 1][0].y - line.y) / leading if place + 1 < len(inward) else math.inf
        in_margin = depth < _MARGIN * page.box.height
        # On a short page the number may follow the text at once, far from the edge.
        is_outermost_number = place == 0 and PAGE_NUMBER.fullmatch(line.text.strip("-–— "))
        if depth > _ZONE * page.box.height and not is_outermost_number:
            break
        stands_apart = in_margin and gap > 1.3 and place < 3
        numbering = [
            part for part in row if _is_page_number(part.text, page.number, page_count, stands_apart)
        ]
        rest = " ".join(part.text for part in row if part not in numbering)
        key = _TIME.sub("", PAGE_NUMBER.sub("", rest))
        key = re.sub(rf"^{page.number}{OF_PAGES}? [-–|·•]|[-–|·•] {page.number}{OF_PAGES}?$", "", key)
        edge.append(_Row(row, line, page.number, depth, in_margin, gap, numbering, "".join(key.split())))
    return edge


def _is_page_number(text: str, number: int, page_count: int, stands_apart: bool) -> bool:
    if PAGE_NUMBER.fullmatch(text.strip("-–—()[]|. ")):
        return True
    bare = _BARE_NUMBER.fullmatch(text)
    if not bare or not stands_apart or int(bare["number"]) != number:
        return False
    return not bare["of_pages"] or int(re.sub(r"\D", "", bare["of_pages"])) >= page_count


def _find_returning(edges: list[list[_Row]]) -> None:
    by_words = defaultdict(list)
    for edge in edges:
        for row in edge:
            by_words[row.key].append(row)
    for rows in by_words.values():
        for row in rows:
            pages = {other.page for other in rows if abs(other.depth - row.depth) < 0.5 * row.line.size}
            # The first page may have its own letterhead, and odd and even pages may differ.
            row.returns = len(pages) >= max(2, (len(edges) - 1) // 2)
            row.is_first = row is rows[0]


def _is_numbered(row: _Row) -> bool:
    if row.numbering:
        return True
    return bool(PAGE_NUMBER.search(row.line.text)) and not cues.is_sentence(row.line.text)


def _is_small(row: _Row, size: float) -> bool:
    return row.line.size < 0.93 * size


def _looks_like_furniture(row: _Row) -> bool:
    text = row.line.text
    tagged = row.line.role is Role.FURNITURE
    return tagged or _is_numbered(row) or bool(_SMALL_PRINT.search(text) or _LETTERHEAD.search(text))


def _is_content(row: _Row, size: float) -> bool:
    text = " ".join(part.text for part in row.fragments if part not in row.numbering)
    if row.line.role is Role.TYPED and not row.returns:
        return True
    kind = cues.section_kind(text)
    if kind in _REPORT_SECTIONS and not _looks_like_furniture(row):
        is_title = ":" not in text and row.returns and row.gap > 2 and kind == FINDINGS
        return not is_title
    if row.line.role is Role.FURNITURE or _SMALL_PRINT.search(text):
        return False
    may_run = kind in _OPENING_SECTIONS or _is_small(row, size) or _SIGNED.search(text)
    if row.returns and (may_run or _looks_like_furniture(row)):
        return False
    far_out = row.returns and row.in_margin and row.gap > 3 and len(text.split()) > 5
    reads_as_report = cues.is_sentence(text) and not far_out
    return reads_as_report or cues.reads_as_finding(text) or (text.endswith(":") and not row.returns)


def _count_certain(edge: list[_Row], at_top: bool, size: float) -> int:
    """How many rows from the edge are a header or a footer."""
    count = 0
    marked = False
    for place, row in enumerate(edge):
        if _is_content(row, size):
            break
        # What stands above the first page's report and nowhere else may be its title.
        may_be_title = at_top and row.page == 1
        block = _block(edge, place)
        numbered = any(map(_is_numbered, block)) and not may_be_title
        set_off = _is_set_off(block)
        printed = _SMALL_PRINT.search(row.line.text) or _TIME.search(row.line.text)
        small_print = set_off and printed and (_is_small(row, size) or block[-1].gap > 4)
        if may_be_title:
            small_print = small_print and _is_small(row, size) and row.depth < 30
        is_sure = row.line.role is Role.FURNITURE or not row.key or small_print
        goes_with_number = numbered and (set_off or _is_numbered(row))
        if not (row.returns or is_sure or goes_with_number):
            break
        speaks_for_itself = is_sure or _looks_like_furniture(row)
        if speaks_for_itself or numbered or _is_small(row, size):
            marked = True
        if row.gap > 1.25 or speaks_for_itself or (marked and row.in_margin):
            count = place + 1
    return count


def _block(edge: list[_Row], place: int) -> list[_Row]:
    """The rows that stand close together with this one."""
    first = last = place
    while first and edge[first - 1].gap <= _CLOSE:
        first -= 1
    while last + 1 < len(edge) and edge[last].gap <= _CLOSE:
        last += 1
    return edge[first : last + 1]


def _is_set_off(block: list[_Row]) -> bool:
    return block[-1].gap > _CLOSE and block[-1].in_margin


def _count_likely(edge: list[_Row], size: float) -> int:
    """A header that starts on the second of two pages is seen only once."""
    if not edge or edge[0].page == 1:
        return 0
    block = _block(edge, 0)
    if len(block) > 4 or not _is_set_off(block):
        return 0
    if any(_is_content(row, size) or cues.section_kind(row.line.text) in _OPENING_SECTIONS for row in block):
        return 0
    is_header = any(_looks_like_furniture(row) or _is_small(row, size) for row in block)
    return len(block) if is_header else 0


def _count_address(edge: list[_Row], size: float) -> int:
    """The footer of a single page is seen only once, and would end up in the conclusion."""
    block = _block(edge, 0) if edge else []
    if not block or len(block) > 4 or not block[-1].in_margin or block[-1].gap <= 4:
        return 0
    text = " ".join(row.line.text for row in block)
    if _SIGNED.search(text) or any(_is_content(row, size) for row in block):
        return 0
    is_address = _STREET.search(text) and re.search(r"\d", text)
    return len(block) if is_address or _LETTERHEAD.search(text) else 0
