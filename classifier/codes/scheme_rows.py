"""Turns the rows of a scheme file into trees, or says which row is at fault."""

from collections.abc import Container, Iterable, Mapping
from typing import Any, NamedTuple

from classifier.codes import acr
from classifier.errors import InputError
from classifier.translation import gettext as _
from classifier.translation import ngettext

CODE = "code"
LONGEST_CODE = 64
MOST_LEVELS = 100
"""Of a scheme that is read from rows. A coder keeps each code's whole path, so its cost goes by the depth."""
FIRST_ROW = 2
"""Rows are numbered as in a spreadsheet, where the header is row 1."""

Tree = dict[str, tuple[str | None, str]]
"""The parent (None on the first level) and the title of each node."""


class _Row(NamedTuple):
    number: int
    code: str
    title: str
    parent: str
    axis: str

    def fault(self, cause: str) -> InputError:
        return row_fault(self.number, cause)


def row_fault(number: int, cause: str) -> InputError:
    return InputError(_("Row {number} of the scheme: {cause}").format(number=number, cause=cause))


def read_rows(rows: Iterable[Mapping[str, Any]]) -> dict[str, Tree]:
    """A tree for each axis."""
    read = (_read_row(number, cells) for number, cells in enumerate(rows, FIRST_ROW))
    filled = [row for row in read if row is not None]
    if not filled:
        raise InputError(
            _("The scheme has no codes. It needs the columns code and title, and a row per code.")
        )
    if any(row.axis not in ("", CODE) for row in filled):
        return _acr_trees(filled)
    return {CODE: _single_tree(filled)}


def longest_prefix(code: str, known: Container[str]) -> str | None:
    for end in range(len(code) - 1, 0, -1):
        if code[:end] in known:
            return code[:end]
    return None


def title_in(tree: Tree, node: str) -> str:
    """Empty for a node that is untitled or not listed."""
    _parent, title = tree.get(node, (None, ""))
    return title


def one_line(text: str) -> str:
    return " ".join(text.replace("\0", "").split())


def _read_row(number: int, cells: Mapping[str, Any]) -> _Row | None:
    named = {}
    for name, cell in cells.items():
        named[str(name).strip().casefold()] = "" if cell is None else one_line(str(cell))
    if not any(named.values()):
        return None
    if "code" not in named:
        message = _("The scheme has no column named code. Its columns are: {columns}.")
        raise InputError(message.format(columns=", ".join(named)))
    code, title, parent, axis = (named.get(name, "") for name in ("code", "title", "parent", "axis"))
    row = _Row(number, code, title, parent, axis.casefold())
    if not code:
        raise row.fault(_("the code is empty. Fill it in or delete the row."))
    if len(code) > LONGEST_CODE:
        cause = ngettext(
            "the code is longer than {count} character. Are the columns swapped?",
            "the code is longer than {count} characters. Are the columns swapped?",
            LONGEST_CODE,
        )
        raise row.fault(cause.format(count=LONGEST_CODE))
    return row


def _distinct(rows: Iterable[_Row]) -> list[_Row]:
    first: dict[tuple[str, str], _Row] = {}
    for row in rows:
        earlier = first.setdefault((row.axis, row.code), row)
        if (earlier.title, earlier.parent) != (row.title, row.parent):
            cause = _(
                'the code "{code}" is also in row {number}, with another title or parent. '
                "Keep one of them. If a spreadsheet dropped a zero, format the column as text."
            )
            raise row.fault(cause.format(code=row.code, number=earlier.number))
    return list(first.values())


def _acr_node(row: _Row) -> _Row:
    if row.axis not in acr.AXES:
        cause = _('the axis is "{axis}". Write anatomy or pathology in every row.')
        raise row.fault(cause.format(axis=row.axis))
    area, dot, digits = row.code.partition(".")
    written_as_whole = row.axis == acr.PATHOLOGY and area and dot
    node = area[:1] + digits if written_as_whole else row.code.removesuffix(".")
    if acr.DIGITS.fullmatch(node):
        return row._replace(code=node, parent="")
    if row.axis == acr.ANATOMY:
        cause = _(
            '"{code}" is not an ACR anatomy code. Write digits only, with the macro-area digit '
            "first: 05 for an anatomy, 0311 for a pathology."
        )
    else:
        cause = _(
            '"{code}" is not an ACR pathology code. Write digits only, with the macro-area digit '
            "first: 05 for an anatomy, 0311 for a pathology."
        )
    raise row.fault(cause.format(code=row.code))


def _acr_trees(rows: list[_Row]) -> dict[str, Tree]:
    trees: dict[str, Tree] = {axis: {} for axis in acr.AXES}
    for row in _distinct(map(_acr_node, rows)):
        for depth in range(1, len(row.code)):
            ancestor = row.code[:depth]
            trees[row.axis].setdefault(ancestor, (ancestor[:-1] or None, ""))
        trees[row.axis][row.code] = (row.code[:-1] or None, row.title)
    # A macro-area that one axis lists is on the other too, by the same title unless it has its own.
    for area in acr.AREAS:
        titles = [title_in(tree, area) for tree in trees.values() if area in tree]
        for tree in trees.values():
            if titles and not title_in(tree, area):
                tree[area] = (None, max(titles, key=len))
    return trees


def _single_tree(rows: list[_Row]) -> Tree:
    listed = {row.code: row for row in _distinct(row._replace(axis="") for row in rows)}
    if not any(row.parent for row in rows):
        return {code: (longest_prefix(code, listed), row.title) for code, row in listed.items()}
    for row in listed.values():
        if row.parent and row.parent not in listed:
            cause = _('the parent "{parent}" has no row of its own. Add one, or empty the cell.')
            raise row.fault(cause.format(parent=row.parent))
    _check_levels(listed)
    return {code: (row.parent or None, row.title) for code, row in listed.items()}


def _check_levels(listed: Mapping[str, _Row]) -> None:
    """Each code is climbed from only as far as one whose level is known."""
    levels = {"": 0}
    for code in listed:
        climbed: dict[str, _Row] = {}
        while code not in levels:
            if code in climbed:
                cause = _('the code "{code}" is its own ancestor. Correct its parent.')
                raise listed[code].fault(cause.format(code=code))
            climbed[code] = listed[code]
            code = listed[code].parent
        for row in reversed(climbed.values()):
            levels[row.code] = levels[row.parent] + 1
            if levels[row.code] > MOST_LEVELS:
                cause = _(
                    'the code "{code}" is on level {level}, and a scheme can have {most}. '
                    "Check that each code's parent is the group that it belongs to, and not the row above it."
                )
                raise row.fault(cause.format(code=row.code, level=levels[row.code], most=MOST_LEVELS))
