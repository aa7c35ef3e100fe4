"""The codes and titles of a copy, and an account of every line that gave none."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from annotator.formats.documents import cues
from annotator.formats.schemes import words
from annotator.formats.schemes.columns import in_reading_order
from annotator.formats.schemes.header import wanted_columns
from annotator.formats.schemes.pages import Cell, Copy, Page, Row
from classifier.codes.acr import ANATOMY, PATHOLOGY
from classifier.translation import gettext as _

_PAGE_NUMBER = re.compile(r"[-–—] ?[0-9]{1,3} ?[-–—]|[0-9]{1,3}(?: ?/ ?[0-9]{1,3})?|[ivx]{1,5}")
_LONGEST_WRAPPED = 1000
"""A title of more characters takes no further line."""


class Line(NamedTuple):
    """One that gave no code."""

    where: str
    text: str
    reason: str = ""


@dataclass
class Entry:
    where: str
    code: str
    """As it is written."""
    title: str
    at: int = 0
    numeric: bool = False
    axis: str = ""
    """The axis under whose heading it stands."""
    heads_axes: bool = False
    """Whether such a heading follows it at once."""
    opens_sheet: bool = False

    def left_out(self, reason: str) -> Line:
        return Line(self.where, f"{self.code} {self.title}".strip(), reason)

    def repeating(self, earlier: "Entry") -> Line:
        reason = _('The code already has the title "{title}" ({where}).')
        return self.left_out(reason.format(title=earlier.title, where=earlier.where))


@dataclass
class Listing:
    entries: list[Entry] = field(default_factory=list)
    unread: list[Line] = field(default_factory=list)
    notes: list[Line] = field(default_factory=list)
    """Notes, running heads and page numbers: understood, but no part of a tree."""
    warnings: list[str] = field(default_factory=list)


def read_listing(copy: Copy) -> Listing:
    listing = Listing(warnings=list(copy.warnings))
    if copy.is_text:
        pages = _without_furniture(copy.pages, listing)
        rows = [row for page in pages for row in in_reading_order(page, is_text=True)]
        _TextReader(listing, rows).read()
    else:
        for page in copy.pages:
            _SheetReader(listing, page).read()
    return listing


def _without_furniture(pages: list[Page], listing: Listing) -> list[list[Row]]:
    """Pasted text has no form feeds, so a page number or a running head ends a page too."""
    rows = [row for page in pages for row in page.rows]
    codes_stand_alone = 4 * sum(bool(words.bare_code(row.text)) for row in rows) > len(rows)
    edges = {id(row) for page in pages for row in (page.rows[0], page.rows[-1])}
    running = _running_heads(rows, edges, codes_stand_alone)
    kept: list[list[Row]] = []
    for page in pages:
        kept.append([])
        after_furniture = False
        for row in page.rows:
            text = row.text
            is_number = _PAGE_NUMBER.fullmatch(text) and not (codes_stand_alone and words.bare_code(text))
            is_page_line = cues.PAGE_NUMBER.search(text) and not words.code_and_title(text)[0]
            if is_number or is_page_line or _wording(text) in running:
                listing.notes.append(Line(row.where, text))
                kept.append([])
                after_furniture = True
            else:
                kept[-1].append(row._replace(after_gap=False) if after_furniture else row)
                after_furniture = False
    return kept


def _wording(text: str) -> str:
    """Without a page number at either end."""
    return " ".join(re.sub(r"^[0-9]{1,3} | [0-9]{1,3}$", "", text).casefold().split())


def _running_heads(rows: list[Row], edges: set[int], codes_stand_alone: bool) -> set[str]:
    """What recurs, and at least once stands with no code, at the left or at a page's edge."""
    counts = Counter(_wording(row.text) for row in rows)
    margin = min((row.cells[0].at for row in rows), default=0)
    found = set()
    for row in rows:
        wording = _wording(row.text)
        if counts[wording] < 2 or words.bare_code(row.cells[0].text) or any(map(_is_content, row.cells)):
            continue
        # A single word at the margin is more likely the end of a wrapped title.
        is_at_margin = row.cells[0].at == margin and " " in wording and not codes_stand_alone
        if id(row) in edges or row.after_gap or is_at_margin:
            found.add(wording)
    return found


def _is_content(cell: Cell) -> bool:
    text = cell.text
    is_heading = words.is_only_an_area(text) or words.is_column_name(text)
    return bool(is_heading or words.code_and_title(text)[0] or words.is_note(text) or text[0].islower())


class _Reader:
    def __init__(self, listing: Listing) -> None:
        self.listing = listing
        self.axis = ""
        self.last: Entry | None = None
        """The entry of the line before, if that had one."""

    def add(self, row: Row, cell: Cell, code: str, title: str) -> Entry:
        title, note = words.title_and_note(title)
        if note:
            self.listing.notes.append(Line(row.where, note))
        self.last = Entry(row.where, code, title, cell.at, cell.numeric, row.axis or self.axis)
        self.listing.entries.append(self.last)
        return self.last

    def take_heading(self, row: Row, cell: Cell) -> bool:
        """Whether the cell names an axis, a macro-area, or both, as "Breast: anatomy" does."""
        parts = [part for part in re.split(r" ?[:,/] | [-–—] ", cell.text, maxsplit=1) if part]
        axes = [axis for part in parts if (axis := words.axis_heading(part))]
        others = [part for part in parts if not words.axis_heading(part)]
        if not axes:
            others = [cell.text]
        if others:
            code, title = words.code_and_title(others[0])
            if not code and words.is_only_an_area(title):
                code = words.area_named(title)
            elif not (axes and len(code) == 1):
                return False
            self.add(row, cell, code, title)
        if axes:
            self.axis = axes[0]
            # The last anatomy is followed by a heading too.
            if self.last and (others or (self.last.axis, self.axis) != (ANATOMY, PATHOLOGY)):
                self.last.heads_axes = True
            self.last = None
        return True

    def unread(self, row: Row, text: str) -> None:
        self.listing.unread.append(Line(row.where, text, _("It has no code.")))
        self.last = None


class _TextReader(_Reader):
    def __init__(self, listing: Listing, rows: list[Row]) -> None:
        super().__init__(listing)
        self.rows = rows
        self.note_at: int | None = None
        """Where the note starts that the line before belongs to."""
        titles = [title for row in rows for code, title in [self._parts(row)] if code and title]
        self.has_capitals = 5 * sum(title[0].islower() for title in titles) < len(titles)

    @staticmethod
    def _parts(row: Row) -> tuple[str, str]:
        texts = [cell.text for cell in row.cells]
        if len(texts) == 1 and (code := words.bare_code(texts[0])):
            return code, ""
        code, title = words.code_and_title(" ".join(texts))
        if not code and len(texts) > 1 and (code := words.bare_code(texts[-1])):
            return code, " ".join(texts[:-1])
        return code, title

    def read(self) -> None:
        for row in self.rows:
            cell = row.cells[0]._replace(text=" ".join(cell.text for cell in row.cells))
            code, title = self._parts(row)
            if words.is_note(cell.text) or self._goes_on_with_note(row, code):
                self.listing.notes.append(Line(row.where, cell.text))
                self.note_at = cell.at if self.note_at is None else self.note_at
                self.last = None
                continue
            self.note_at = None
            if self.last and self._goes_on_with_title(self.last, row, cell, code, title):
                self._extend(self.last, row, cell.text)
            elif not title.islower() and self.take_heading(row, cell):
                continue
            elif code:
                if not cell.text.lstrip("([").startswith(code) and words.has_leader(cell.text):
                    title = self._with_start(title)
                self.add(row, cell, code, title)
                if words.title_and_note(title)[1]:
                    self.note_at, self.last = cell.at + 1, None
            elif not all(words.is_column_name(each.text) for each in row.cells):
                self.unread(row, cell.text)

    def _with_start(self, title: str) -> str:
        """Where the code comes last, a wrapped title begins on the line before."""
        if title[:1].islower() and self.last is None and self.listing.unread:
            return f"{self.listing.unread.pop().text} {title}"
        return title

    def _extend(self, entry: Entry, row: Row, text: str) -> None:
        is_broken_word = re.search(r"[^\W\d]-$", entry.title) and text[0].islower()
        joined = entry.title[:-1] + text if is_broken_word else f"{entry.title} {text}".strip()
        entry.title, note = words.title_and_note(joined)
        if note:
            self.listing.notes.append(Line(row.where, note))

    def _goes_on_with_note(self, row: Row, code: str) -> bool:
        if self.note_at is None or row.after_gap:
            return False
        at, before = row.cells[0].at, self.listing.notes[-1].text
        if code:
            is_open = before.endswith((",", ":")) or words.is_note(before.rpartition(" ")[2])
            return row.text.startswith("(") or (is_open and at >= self.note_at)
        return not words.axis_heading(row.text) and (at > self.note_at or not words.is_only_an_area(row.text))

    def _goes_on_with_title(self, entry: Entry, row: Row, cell: Cell, code: str, title: str) -> bool:
        if not entry.title:
            return not code
        if row.after_gap or words.has_leader(cell.text) or len(entry.title) > _LONGEST_WRAPPED:
            return False
        if code:
            # As in "larger than" and then "3 cm".
            return code.isdigit() and self.has_capitals and title[:1].islower() and len(title.split()[0]) < 7
        is_open = entry.title.endswith((",", "-", "/")) or cues.hangs(entry.title)
        if is_open or cell.text[0].islower() or cell.text[0] == "(":
            return True
        is_heading = words.axis_heading(cell.text) or (
            words.is_only_an_area(cell.text) and cell.text.isupper()
        )
        return cell.at > entry.at and not is_heading and len(entry.code) > 1


class _SheetReader(_Reader):
    def __init__(self, listing: Listing, page: Page) -> None:
        super().__init__(listing)
        self.page = page
        self.above: list[tuple[int, str, str]] = []

    def read(self) -> None:
        first = len(self.listing.entries)
        name = self.page.name
        if name:
            row, cell = Row(_("Sheet {sheet}").format(sheet=name), []), Cell(0, name)
            code, title = words.code_and_title(name)
            if not self.take_heading(row, cell) and words.area_named(title) == code != "":
                self.add(row, cell, code, title)
        rows, left_out = wanted_columns(self.page.rows)
        if left_out:
            message = _("These columns were not read: {columns}.")
            self.listing.warnings.append(message.format(columns=", ".join(left_out)[:300]))
        for row in in_reading_order(rows, is_text=False):
            self._read_row(row)
        for entry in self.listing.entries[first : first + 1]:
            entry.opens_sheet = True

    def _read_row(self, row: Row) -> None:
        cells = row.cells
        if all(words.is_column_name(cell.text) for cell in cells) and not _is_one_level(cells):
            for cell in cells:
                self.take_heading(row, cell)
            return
        if len(cells) == 1 and not words.is_note(cells[0].text) and self.take_heading(row, cells[0]):
            return
        for cell in cells:
            if axis := words.axis_heading(cell.text) if not words.code_and_title(cell.text)[0] else "":
                row, cells = row._replace(axis=axis), [other for other in cells if other is not cell]
                break
        found, left_over = _pieces(_with_digits_joined(cells))
        if not found:
            text = "  ".join(cell.text for cell in left_over)
            if words.is_note(text):
                self.listing.notes.append(Line(row.where, text))
            else:
                self.unread(row, text)
            return
        for cell in left_over:
            if cell.at < found[0][0].at and words.is_only_an_area(cell.text):
                found.insert(0, (cell, words.area_named(cell.text), cell.text))
            else:
                self.listing.notes.append(Line(row.where, cell.text))
        # A row that spells out its whole path repeats the start of the row above.
        path = [(cell.at, code, title) for cell, code, title in found]
        for depth, (cell, code, title) in enumerate(found, 1):
            if depth == len(path) or path[:depth] != self.above[:depth]:
                self.add(row, cell, code, title)
        self.above = path


def _is_one_level(cells: list[Cell]) -> bool:
    """ "Chapter 2" beside its title is no header."""
    return any(words.bare_code(cell.text) for cell in cells)


def _with_digits_joined(cells: list[Cell]) -> list[Cell]:
    """Some sheets give each level's digit a column."""
    digits = 0
    while digits < len(cells) and len(cells[digits].text) == 1 and cells[digits].text.isdigit():
        digits += 1
    if digits < 2 or any(words.bare_code(cell.text) for cell in cells[digits:]):
        return cells
    return [Cell(cells[digits - 1].at, "".join(cell.text for cell in cells[:digits])), *cells[digits:]]


def _pieces(cells: list[Cell]) -> tuple[list[tuple[Cell, str, str]], list[Cell]]:
    """Each code of a row with its title, and the cells that are neither."""
    found: list[tuple[Cell, str, str]] = []
    left_over: list[Cell] = []
    for place, cell in enumerate(cells):
        code, title = words.code_and_title(cell.text)
        awaits_title = bool(found) and not found[-1][2]
        may_be_code = not awaits_title and place + 1 < len(cells) and not words.bare_code(cells[-1].text)
        is_letters = may_be_code and re.fullmatch(r"[A-Z]{1,4}", cell.text)
        if bare := words.bare_code(cell.text) or (cell.text if is_letters else ""):
            found.append((cell, bare, ""))
        elif awaits_title and not (code and len(found[-1][1]) == 1 and code.startswith((found[-1][1], "."))):
            found[-1] = (found[-1][0], found[-1][1], cell.text)
        elif code and not words.is_note(cell.text):
            found.append((cell, code, title))
        else:
            left_over.append(cell)
    if found and not found[-1][2] and left_over:
        # The title stands before the code.
        found[-1] = (found[-1][0], found[-1][1], left_over.pop().text)
    return found, left_over
