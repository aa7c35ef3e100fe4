"""A page's rows in reading order: lists that stand side by side are read one after the other."""

import re
from collections.abc import Iterator
from itertools import pairwise

from annotator.formats.schemes import words
from annotator.formats.schemes.pages import Cell, Row

_MOST_COLUMNS = 12


def in_reading_order(rows: list[Row], *, is_text: bool, columns: int = _MOST_COLUMNS) -> Iterator[Row]:
    gutter = _gutter(rows, is_text) if columns > 1 else None
    if gutter is None:
        yield from rows
        return
    lefts = [row._replace(cells=[cell for cell in row.cells if cell.at < gutter]) for row in rows]
    rights = [
        row._replace(cells=[cell._replace(at=cell.at - gutter) for cell in row.cells if cell.at >= gutter])
        for row in rows
    ]
    are_axes = any(_heads_both_axes(*pair) for pair in zip(lefts, rights, strict=True))
    if are_axes:
        lefts, rights = _under_axes(lefts), _under_axes(rights)
    shares_headings = are_axes and not any(map(_is_area_heading, rights))
    # A heading over both columns ends the columns above it.
    starts = [
        place
        for place, (left, right) in enumerate(zip(lefts, rights, strict=True))
        if _is_area_heading(left) and (shares_headings or (left.after_gap and not right.cells))
    ]
    for start, end in pairwise([0, *starts, len(rows)]):
        yield from (row for row in lefts[start:end] if row.cells)
        rest = [row for row in rights[start:end] if row.cells]
        yield from in_reading_order(rest, is_text=is_text, columns=columns - 1)


def _entries(row: Row) -> list[Cell]:
    """The codes that have a title beside them, each placed where the two begin."""
    cells, found = row.cells, []
    if cells and words.bare_code(cells[-1].text) and not words.bare_code(cells[0].text):
        return [
            title._replace(text=code)
            for title, cell in pairwise(cells)
            if (code := words.bare_code(cell.text))
        ]
    for cell, following in zip(row.cells, [*row.cells[1:], None], strict=True):
        if code := words.bare_code(cell.text):
            if following and not words.bare_code(following.text):
                found.append(cell._replace(text=code))
        elif code := words.code_and_title(cell.text)[0]:
            found.append(cell._replace(text=code))
    return found


def _gutter(rows: list[Row], is_text: bool) -> int | None:
    """Where the second list starts, if there is one. A column for each level is one list."""
    entries = [_entries(row) for row in rows]
    pairs = [(found[0], found[1]) for found in entries if len(found) > 1]
    headings = [_axis_headings(row) for row in rows]
    second_axis = [found[1].at for found in headings if len(found) > 1]
    if not second_axis:
        nested = sum(_is_below(right.text, left.text) for left, right in pairs)
        left_repeats = len({left.text for left, _right in pairs}) < len(pairs)
        if len(pairs) < 2 or 2 * nested >= len(pairs) or (left_repeats and not is_text):
            return None
        if not is_text and _is_staircase(entries):
            return None
    gutter = min([right.at for _left, right in pairs] or second_axis)
    # A heading of the second column may start further left than any code that has a neighbour.
    last_left = max((left.at for left, _right in pairs), default=0)
    halfway = (last_left + 3 * gutter) / 4
    starts = [*second_axis, *(found[0].at for found in entries if found)]
    return min([gutter, *(at for at in starts if at > halfway)])


def _is_staircase(entries: list[list[Cell]]) -> bool:
    """Whether the first column is filled only where it changes, as merged cells leave it."""
    filled = [found for found in entries if found]
    first = min(found[0].at for found in filled)
    starts = [found[0].at == first for found in filled]
    return any(not above and below for above, below in pairwise(starts))


def _is_below(code: str, parent: str) -> bool:
    code, parent = (re.sub(r"[.,x]", "", each) for each in (code, parent))
    return code.startswith(parent) and code != parent


def _axis_headings(row: Row) -> list[Cell]:
    """The first heading of each axis."""
    first: dict[str, Cell] = {}
    for cell in row.cells:
        if axis := words.axis_heading(cell.text):
            first.setdefault(axis, cell)
    return list(first.values())


def _heads_both_axes(left: Row, right: Row) -> bool:
    return bool(_axis_headings(left) and _axis_headings(right))


def _under_axes(rows: list[Row]) -> list[Row]:
    axis, marked = "", []
    for row in rows:
        if headings := _axis_headings(row):
            axis = words.axis_heading(headings[0].text)
        marked.append(row._replace(axis=axis))
    return marked


def _is_area_heading(row: Row) -> bool:
    text = " ".join(cell.text for cell in row.cells)
    code, title = words.code_and_title(text)
    return words.area_named(title) == code != "" or (not code and words.is_only_an_area(text))
