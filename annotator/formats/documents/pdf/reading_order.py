"""The order in which a page is read: down each column of prose, but across a table or a label and its text."""

from itertools import pairwise, zip_longest

from annotator.formats.documents import cues, typography
from annotator.formats.documents.pdf import tables
from annotator.formats.documents.pdf.fragments import Fragment, merged, rows_of
from annotator.formats.documents.pdf.paragraphs import Line, set_margin, text_of, wraps
from annotator.formats.documents.pdf.regions import Strip, flat, is_set_off, region_at, sides, strips_of
from annotator.formats.documents.pdf.sheet import Box, Effort, Role
from classifier.document import CONCLUSION, FINDINGS
from classifier.text.lines import is_finished

_DEEPEST = 6
_BODY = (FINDINGS, CONCLUSION)


class PageOrder:
    def __init__(self, rules: list[Box], effort: Effort) -> None:
        self._rules = rules
        self._effort = effort

    def lines(self, fragments: list[Fragment], depth: int = 0) -> list[Line]:
        strips = strips_of(fragments)
        lines: list[Line] = []
        done = place = 0
        while place < len(strips) and depth < _DEEPEST:
            region = region_at(strips, place, done, self._rules, self._effort)
            if region is None:
                place += 1
                continue
            inside = self._one_layout(strips[region.start : region.end], region.gutter)
            core = _core(inside, region.gutter)
            gutter = self._between_columns(flat(inside[core]), flat(inside), region.gutter)
            if gutter is None:
                kept = _table_part(inside, core, region.gutter)
                found = self._table(flat(inside[kept]), region.gutter, depth)
            else:
                kept = _columns_part(inside, core, gutter, ends_page=inside[-1] is strips[-1])
                found = self._columns(flat(inside[kept]), gutter, depth)
            lines += _plain(strips[done : region.start + kept.start]) + found
            done = place = region.start + kept.stop
        return lines + _plain(strips[done:])

    def _one_layout(self, strips: list[Strip], gutter: float) -> list[Strip]:
        """The strips, as far as they are one table or one set of columns."""
        self._effort.spend(len(strips) * (len(flat(strips)) + len(self._rules)) // 10)
        core = _core(strips, gutter)
        flows = [len(_carried_on(tables.lines_of(side))) > 1 for side in sides(flat(strips[core]), gutter)]
        count = tables.first_table(strips[core], self._rules)
        return strips if all(flows) or count == len(strips[core]) else strips[: core.start + count]

    def _bands(self, fragments: list[Fragment], gutter: float, gutters: list[float]) -> list[tables.Band]:
        self._effort.spend(len(self._rules) // 5)
        ruled = tables.ruled_bands(fragments, gutter, self._rules)
        if len(ruled) > 2:
            return ruled
        return [band for part in ruled for band in tables.drawn_bands(part, gutters)]

    def _between_columns(self, core: list[Fragment], whole: list[Fragment], gutter: float) -> float | None:
        """The gutter, if any, whose sides have nothing to do with each other."""
        gutters = tables.gutters_of(core, self._rules) or [gutter]
        bands = self._bands(whole, gutter, gutters)
        is_shared = len(gutters) == 1
        rows = sum(all(sides(band, gutter)) for band in bands)
        most_rows = 2 if is_shared else 1
        if rows > most_rows:
            return None
        columns = [tables.lines_of(cell) for cell in tables.cells_of(whole if is_shared else core, gutters)]
        if not is_shared and _first_names_rows(columns):
            return None
        for between, (left, right) in zip(gutters, pairwise(columns), strict=True):
            if left and right and _are_apart(left, right):
                return gutter if is_shared else between
        return None

    def _columns(self, fragments: list[Fragment], gutter: float, depth: int) -> list[Line]:
        lines: list[Line] = []
        for band in _under_their_headers(self._bands(fragments, gutter, [gutter]), gutter):
            left, right = sides(band, gutter)
            columns = [right, left] if left and right and _is_side_bar(right, left) else [left, right]
            for place, column in enumerate(filter(None, columns)):
                found = self.lines(column, depth + 1)
                set_margin(found, None)
                found[0].opens_column = place > 0
                lines += found
        return lines

    def _table(self, fragments: list[Fragment], gutter: float, depth: int) -> list[Line]:
        gutters = tables.gutters_of(fragments, self._rules) or [gutter]
        margins = [max((f.right for f in cell), default=0) for cell in tables.cells_of(fragments, gutters)]
        rows = []
        for row in tables.rows_in(self._bands(fragments, gutter, gutters), gutters):
            cells = []
            for at, cell in enumerate(tables.cells_of(row, gutters)):
                lines = self.lines(cell, depth + 1)
                set_margin(lines, margins[at])
                text = text_of(lines)
                is_label = at == 0 and _is_one_label(text)
                cells.append(" ".join(text.split()) if is_label else text)
            rows.append(cells)
        by_row = rows_of(fragments)
        first, last = merged(by_row[0][:1]), merged(by_row[-1][-1:])
        return [Line(typography.table_text(rows), first, last)]


def _first_names_rows(columns: list[list[Fragment]]) -> bool:
    """Whether three or more columns are a table whose first holds the labels."""
    if not all(columns) or _is_prose(columns[0]) or _are_apart(columns[0], columns[1]):
        return False
    return not any(_opens_body(column[1:]) for column in columns[2:])


def _is_one_label(cell: str) -> bool:
    upper_lines = cell.split("\n")[:-1]
    return len(cell) <= 40 and not any(map(cues.has_label, upper_lines))


def _plain(strips: list[Strip]) -> list[Line]:
    return [Line(line.text, line, line) for line in tables.lines_of(flat(strips))]


def _under_their_headers(bands: list[tables.Band], gutter: float) -> list[tables.Band]:
    """Sections whose headers stand side by side go on down their columns, across the rows of a table."""
    joined: list[tables.Band] = []
    is_headed = False
    for band in bands:
        opens = _open_sections(band, gutter)
        if is_headed and not any(opens):
            joined[-1] += band
        else:
            joined.append([*band])
            is_headed = all(opens)
    return joined


def _open_sections(fragments: list[Fragment], gutter: float) -> list[bool]:
    """For each side, whether it starts with a section's header."""
    return [
        bool(side and cues.section_kind(tables.lines_of(side)[0].text)) for side in sides(fragments, gutter)
    ]


def _core(strips: list[Strip], gutter: float) -> slice:
    """From the first to the last strip with text on both sides."""
    both = [place for place, strip in enumerate(strips) if all(sides(strip, gutter))]
    return slice(both[0], both[-1] + 1)


def _table_part(strips: list[Strip], core: slice, gutter: float) -> slice:
    """The core, and the lines above and below it that belong to its cells."""
    start, end = core.start, core.stop
    label = min(fragment.order for fragment in sides(strips[start], gutter)[0])
    while start:
        above = strips[start - 1]
        is_top_of_value = not sides(above, gutter)[0] and above[0].order > label
        if not is_top_of_value:
            break
        start -= 1
    edge = min(fragment.left for fragment in sides(strips[end - 1], gutter)[1])
    last_drawn = max(fragment.order for fragment in strips[end - 1])
    first_row = strips[core.start]
    is_headed = all(_open_sections(first_row, gutter)) and _opens_body(sides(first_row, gutter)[0])
    while end < len(strips):
        above, strip = strips[end - 1], strips[end]
        left, right = sides(strip, gutter)
        is_next_row = strip[0].y - above[0].y < 2.6 * strip[0].size
        in_section = is_headed and is_next_row and not any(_open_sections(strip, gutter))
        close = not is_set_off(above, strip)
        in_left_cell = close and left and left[0].order < last_drawn and above[0].role is not Role.TYPED
        in_right_cell = right and (close or abs(right[0].left - edge) < 2 * right[0].size)
        if not (in_section or in_left_cell or in_right_cell):
            break
        end += 1
    return slice(start, end)


def _columns_part(strips: list[Strip], core: slice, gutter: float, ends_page: bool) -> slice:
    """The core, and the rest of the longer column, but no heading that stands over or under both."""
    start, end = core.start, core.stop
    while start and not is_set_off(strips[start - 1], strips[start]):
        start -= 1
    left, right = sides(flat(strips[core]), gutter)
    if right and _is_side_bar(right, sides(flat(strips), gutter)[0]):
        return slice(0, len(strips))
    left_first = max(f.order for f in left) < min(f.order for f in right)
    right_concludes = any(cues.section_kind(f.text) == CONCLUSION for f in right)
    for place in range(end, len(strips)):
        below = sides(strips[place], gutter)[0]
        if not below:
            continue
        if left_first:
            is_after = below[0].order > right[0].order
        else:
            concludes = cues.section_kind(below[0].text) == CONCLUSION and not right_concludes
            is_after = is_set_off(strips[place - 1], strips[place]) and (concludes or not ends_page)
        if is_after:
            return slice(start, place)
    return slice(start, len(strips))


def _is_prose(lines: list[Fragment]) -> bool:
    carried_on = set(_carried_on(lines))
    worded = 0
    for line, following in zip_longest(lines, lines[1:]):
        if line.role is not Role.TYPED and _is_wordy(line.text, wraps=following in carried_on):
            worded += 1
    is_two_fifths = 5 * worded >= 2 * len(lines)
    return is_two_fifths and (len(lines) > 1 or is_finished(lines[0].text))


def _is_wordy(text: str, wraps: bool) -> bool:
    if cues.is_sentence(text) or (wraps and len(text) > 20):
        return True
    return not cues.has_label(text) and (len(text.split()) > 4 or len(text) > 30)


def _width(fragments: list[Fragment]) -> float:
    return max(f.right for f in fragments) - min(f.left for f in fragments)


def _opens_body(fragments: list[Fragment]) -> bool:
    return any(cues.section_kind(fragment.text) in _BODY for fragment in fragments)


def _is_side_bar(side: list[Fragment], main: list[Fragment]) -> bool:
    """One on the right is read first, or it would end up in the report's last section."""
    is_report = _opens_body(main) and _is_prose(main)
    return is_report and _width(side) < 0.6 * _width(main) and not _opens_body(side) and not _is_prose(side)


def _carried_on(lines: list[Fragment]) -> list[Fragment]:
    """The lines that go on with a sentence from the line above."""
    margin = max(line.right for line in lines)
    return [below for above, below in pairwise(lines) if wraps(above, below, margin)]


def _are_apart(left: list[Fragment], right: list[Fragment]) -> bool:
    top, bottom = max(left[0].top, right[0].top), min(left[-1].bottom, right[-1].bottom)
    beside_left = [line for line in left if line.bottom > top and line.top < bottom]
    beside_right = [line for line in right if line.bottom > top and line.top < bottom]
    if not beside_left or not beside_right:
        return False
    is_one_row = len(beside_left) == len(beside_right) == 1 and abs(beside_left[0].y - beside_right[0].y) < 3
    if is_one_row:
        return False
    left_is_prose, right_is_prose = _is_prose(beside_left), _is_prose(right)
    if left_is_prose:
        return right_is_prose or _is_apart_from_prose(beside_right, left, may_be_headers=False)
    if _opens_body(right[1:]):
        return True
    if not right_is_prose and len(_carried_on(right)) < 2:
        return _are_staggered(beside_left, beside_right) and not _opens_body(left)
    if _opens_body(right[:1]) and right[0].text.endswith(":"):
        return True
    return _is_apart_from_prose(beside_left, right, may_be_headers=True)


def _are_staggered(left: list[Fragment], right: list[Fragment]) -> bool:
    """Whether each side has several lines, and none is level with one of the other's."""
    if len(left) < 2 or len(right) < 2:
        return False
    return not any(abs(one.y - other.y) < 0.15 * one.size for one in left for other in right)


def _is_apart_from_prose(brief: list[Fragment], prose: list[Fragment], may_be_headers: bool) -> bool:
    """Whether short lines are a column of their own, rather than the labels or values of the prose."""
    complete = [line for line in brief if cues.has_label(line.text) and not line.text.endswith(":")]
    if len(complete) >= len(brief) / 2:
        return True
    # Labels and values stand level with the start of what they belong to.
    carried_on = {*_carried_on(prose), *_carried_on(brief)}
    starts = [line.y for line in prose if line not in carried_on]
    items = [line for line in brief if line not in carried_on]
    level = [line for line in items if any(abs(line.y - y) < 0.45 * line.size for y in starts)]
    named = [line for line in items if line.text.endswith(":") or cues.section_kind(line.text)]
    are_headers = may_be_headers and len(named) > len(items) / 2 and len(level) >= len(items) / 2
    return not are_headers and len(level) < 0.75 * len(items)
