"""A code scheme as a CSV or xlsx file."""

import re
from typing import IO

from annotator.formats.tables import read_table
from classifier.codes.scheme import Scheme
from classifier.errors import InputError

COLUMNS = ("code", "title", "parent", "axis")
MOST_ROWS = 200_000
# Our CSV files put this apostrophe before text that a spreadsheet would take for a formula.
_GUARD = re.compile(r"^'(?=[=+\-@])")


def read_scheme(file: IO[bytes], name: str) -> tuple[Scheme, list[str]]:
    """The scheme, and what should be checked in it. One faulty row refuses the whole file."""
    table = read_table(file, name, known=lambda cell: cell.strip().casefold() in COLUMNS)
    code_columns = {i for i, title in enumerate(table.header) if title.casefold() in ("code", "parent")}
    rows: list[dict[str, str]] = []
    numeric = 0
    for row in table.rows:
        if row.fault:
            raise InputError(f"{table.where(row)}: {row.fault}")
        if row.number > MOST_ROWS:
            raise InputError(f"{name}: A scheme can have up to {MOST_ROWS:,} rows. Is this the right file?")
        # Empty rows make up for titles and gaps, so that an error names the row as the file has it.
        rows += [{}] * (row.number - 2 - len(rows))
        rows.append(
            {title: _GUARD.sub("", cell) for title, cell in zip(table.header, row.cells, strict=True)}
        )
        numeric += bool(row.numeric & code_columns)
    try:
        scheme = Scheme.from_rows(rows)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    warnings = [table.doubt] if table.doubt else []
    if numeric:
        warnings.append(
            f"{numeric:,} codes are stored as numbers, which drops zeros (05 becomes 5). "
            "Check them, or format the column as text and import the file again."
        )
    if not any(title.casefold() == "title" for title in table.header):
        warnings.append("The file has no column named title, so the codes have no titles.")
    return scheme, warnings


def scheme_rows(scheme: Scheme) -> list[list[str]]:
    """A header and rows that `read_scheme` reads back."""
    header = ["axis", "code", "title"] if scheme.is_acr else ["code", "parent", "title"]
    return [header, *([row[column] for column in header] for row in scheme.to_rows())]
