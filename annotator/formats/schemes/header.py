"""What a sheet's header says of its columns: which to read, and in which order."""

from collections import Counter, defaultdict

from annotator.formats.schemes import words
from annotator.formats.schemes.pages import Cell, Row, column_of
from annotator.formats.tables.rows import LOOK_AHEAD
from annotator.formats.tables.scheme_columns import scheme_columns


def wanted_columns(rows: list[Row]) -> tuple[list[Row], list[str]]:
    """The rows without columns such as a serial number, and the names of those. It takes a header to tell them."""
    for place, row in enumerate(rows[:LOOK_AHEAD]):
        roles = scheme_columns([cell.text for cell in row.cells])
        if {"code", "title"} <= roles.keys():
            below, left_out = _under_header(rows[place:], roles)
            return [*rows[:place], *below], left_out
    return rows, []


def _under_header(rows: list[Row], roles: dict[str, int]) -> tuple[list[Row], list[str]]:
    header = rows[0].cells
    code = header[roles["code"]]
    others = [cell for at, cell in enumerate(header) if at not in roles.values()]
    lists = [cell for cell in others if cell.text == code.text or _is_part_of_list(cell, rows)]
    levels = [
        cell for cell in others if words.names_a_level(cell.text) and not _holds_depths(cell, code, rows)
    ]
    unwanted = [cell for cell in others if cell not in lists and cell not in levels]
    if "parent" in roles:
        unwanted.append(header[roles["parent"]])
    dropped = set(map(column_of, unwanted))
    # A heading may stand in any column.
    rows = [
        row._replace(cells=[cell for cell in row.cells if column_of(cell) not in dropped] or row.cells)
        for row in rows
    ]
    if not lists and any(level.at > min(code.at, header[roles["title"]].at) for level in levels):
        rows = _put_first(set(map(column_of, levels)), rows)
    return rows, [cell.text for cell in unwanted]


def _put_first(columns: set[int], rows: list[Row]) -> list[Row]:
    """A row is read from the top of the tree down, so its area must stand before its code."""
    width = max(cell.at for row in rows for cell in row.cells) + 1
    moved = []
    for row in rows:
        cells = [
            cell if column_of(cell) in columns else cell._replace(at=cell.at + width) for cell in row.cells
        ]
        moved.append(row._replace(cells=sorted(cells, key=lambda cell: cell.at)))
    return moved


def _holds_depths(header: Cell, code: Cell, rows: list[Row]) -> bool:
    """Whether a column of digits says how deep each code lies, and not in which area. Such go by a code's length."""
    by_length: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for row in rows[1:]:
        texts = {column_of(cell): cell.text for cell in row.cells}
        digit = texts.get(column_of(header), "")
        if len(digit) == 1 and digit.isdigit() and column_of(code) in texts:
            by_length[len(texts[column_of(code)])][digit] += 1
    usual = [by_length[length].most_common(1)[0] for length in sorted(by_length)]
    depths = [digit for digit, _count in usual]
    fitting = sum(count for _digit, count in usual)
    rises = depths == sorted(depths) and len(set(depths)) >= max(2, len(depths) - 1)
    return rises and 3 * fitting >= 2 * sum(counts.total() for counts in by_length.values())


def _is_part_of_list(header: Cell, rows: list[Row]) -> bool:
    """Whether a further column belongs to a second list, or to a further level, whose header is numbered."""
    is_numbered = any(character.isdigit() for character in header.text)
    names = [cell.text for row in rows[:LOOK_AHEAD] if header in row.cells for cell in row.cells]
    is_twice_there = names.count(header.text) > 1
    names_an_axis = any(words.axis_heading(word) for word in header.text.split())
    return words.is_column_name(header.text) and (is_numbered or is_twice_there or names_an_axis)
