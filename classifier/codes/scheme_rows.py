"""Turns the rows of a scheme file into trees, or says which row is at fault."""

from collections.abc import Container, Iterable, Mapping
from typing import Any, NamedTuple

from classifier.codes import acr
from classifier.errors import InputError

CODE = "code"
LONGEST_CODE = 64

Tree = dict[str, tuple[str | None, str]]
"""The parent (None on the first level) and the title of each node."""


class _Row(NamedTuple):
    number: int
    code: str
    title: str
    parent: str
    axis: str

    def fault(self, cause: str) -> InputError:
        return InputError(f"Row {self.number} of the scheme: {cause}")


def read_rows(rows: Iterable[Mapping[str, Any]]) -> dict[str, Tree]:
    """A tree for each axis. Rows are numbered as in a spreadsheet, where the header is row 1."""
    filled = [row for number, cells in enumerate(rows, 2) if (row := _read_row(number, cells))]
    if not filled:
        raise InputError("The scheme has no codes. It needs the columns code and title, and a row per code.")
    if any(row.axis not in ("", CODE) for row in filled):
        return _acr_trees(filled)
    return {CODE: _single_tree(filled)}


def longest_prefix(code: str, known: Container[str]) -> str | None:
    return next((code[:end] for end in range(len(code) - 1, 0, -1) if code[:end] in known), None)


def _read_row(number: int, cells: Mapping[str, Any]) -> _Row | None:
    named = {
        str(name).strip().casefold(): " ".join(str("" if cell is None else cell).replace("\0", "").split())
        for name, cell in cells.items()
    }
    if not any(named.values()):
        return None
    if "code" not in named:
        raise InputError(f"The scheme has no column named code. Its columns are: {', '.join(named)}.")
    code, title, parent, axis = (named.get(name, "") for name in ("code", "title", "parent", "axis"))
    row = _Row(number, code, title, parent, axis.casefold())
    if not code:
        raise row.fault("the code is empty. Fill it in or delete the row.")
    if len(code) > LONGEST_CODE:
        raise row.fault(f"the code is longer than {LONGEST_CODE} characters. Are the columns swapped?")
    return row


def _distinct(rows: Iterable[_Row]) -> list[_Row]:
    first: dict[tuple[str, str], _Row] = {}
    for row in rows:
        earlier = first.setdefault((row.axis, row.code), row)
        if (earlier.title, earlier.parent) != (row.title, row.parent):
            raise row.fault(
                f'the code "{row.code}" is also in row {earlier.number}, with another title or parent. '
                "Keep one of them. If a spreadsheet dropped a zero, format the column as text."
            )
    return list(first.values())


def _acr_node(row: _Row) -> _Row:
    if row.axis not in acr.AXES:
        raise row.fault(f'the axis is "{row.axis}". Write anatomy or pathology in every row.')
    area, dot, digits = row.code.partition(".")
    node = area[:1] + digits if dot and area and row.axis == acr.PATHOLOGY else row.code.removesuffix(".")
    if not acr.DIGITS.fullmatch(node):
        raise row.fault(
            f'"{row.code}" is not an ACR {row.axis} code. Write digits only, with the macro-area digit '
            "first: 05 for an anatomy, 0311 for a pathology."
        )
    return row._replace(code=node, parent="")


def _acr_trees(rows: list[_Row]) -> dict[str, Tree]:
    trees: dict[str, Tree] = {axis: {} for axis in acr.AXES}
    for row in _distinct(map(_acr_node, rows)):
        for depth in range(1, len(row.code)):
            trees[row.axis].setdefault(row.code[:depth], (row.code[: depth - 1] or None, ""))
        trees[row.axis][row.code] = (row.code[:-1] or None, row.title)
    for area in "0123456789":
        titles = [tree[area][1] for tree in trees.values() if area in tree]
        for tree in trees.values():
            if titles and not tree.get(area, (None, ""))[1]:
                tree[area] = (None, max(titles, key=len))
    return trees


def _single_tree(rows: list[_Row]) -> Tree:
    listed = {row.code: row for row in _distinct(row._replace(axis="") for row in rows)}
    if not any(row.parent for row in rows):
        return {code: (longest_prefix(code, listed), row.title) for code, row in listed.items()}
    for row in listed.values():
        if row.parent and row.parent not in listed:
            raise row.fault(f'the parent "{row.parent}" has no row of its own. Add one, or empty the cell.')
    for row in listed.values():
        passed, parent = {row.code}, row.parent
        while parent:
            if parent in passed:
                raise listed[parent].fault(f'the code "{parent}" is its own ancestor. Correct its parent.')
            passed.add(parent)
            parent = listed[parent].parent
    return {code: (row.parent or None, row.title) for code, row in listed.items()}
