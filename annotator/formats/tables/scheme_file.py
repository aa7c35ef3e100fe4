"""A code scheme as a CSV or xlsx file."""

import re
from typing import IO

from annotator.formats.tables.scheme_columns import axis_named, is_known, scheme_columns
from annotator.formats.tables.table import Table, read_table
from classifier.codes.scheme import Scheme
from classifier.codes.whole_codes import Look, look_of, with_whole_codes
from classifier.errors import InputError
from classifier.translation import gettext as _
from classifier.translation import ngettext

ACR, TREE = "acr", "tree"
KINDS = (ACR, TREE)
MOST_ROWS = 200_000
# The number that `Scheme.from_rows` gives to the first row in its errors, the header being 1.
_FIRST_ROW = 2
# Our CSV files put this apostrophe before text that a spreadsheet would take for a formula.
_GUARD = re.compile(r"^'(?=[=+\-@])")

Rows = list[dict[str, str]]


def read_scheme(
    file: IO[bytes], name: str, *, kind: str = "", current: Scheme | None = None
) -> tuple[Scheme, list[str]]:
    """The scheme, and what should be checked in it. One faulty row refuses the whole file.

    `kind` says what a file with no axis holds. Whole ACR codes are added to the study's `current` trees.
    """
    table = read_table(file, name, known=is_known)
    places = scheme_columns(table.header)
    if "code" not in places:
        message = _("{file}: The scheme has no column named code. Its columns are: {columns}.")
        raise InputError(message.format(file=name, columns=", ".join(table.header)[:300]))
    rows, numeric = _rows(table, places)
    try:
        scheme, remarks = _scheme(rows, kind, current or Scheme.acr())
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    warnings = [table.doubt, *remarks] if table.doubt else remarks
    if numeric:
        warning = ngettext(
            "{count:,} codes are stored as numbers, which drops zeros (05 becomes 5). "
            "Check them, or format the column as text and import the file again.",
            "{count:,} codes are stored as numbers, which drops zeros (05 becomes 5). "
            "Check them, or format the column as text and import the file again.",
            numeric,
        )
        warnings.append(warning.format(count=numeric))
    unread = [column for place, column in enumerate(table.header) if place not in places.values()]
    if "title" not in places:
        warnings.append(_("The file has no column named title or description, so the codes have no titles."))
    elif unread:
        warning = _('The titles are from "{column}". These columns were not read: {columns}.')
        warnings.append(warning.format(column=table.header[places["title"]], columns=", ".join(unread)[:300]))
    return scheme, warnings


def _rows(table: Table, places: dict[str, int]) -> tuple[Rows, int]:
    """Each row's cells by role, and how many rows hold a code as a number."""
    code_columns = {places[role] for role in ("code", "parent") if role in places}
    rows: Rows = []
    numeric = 0
    for row in table.rows:
        if row.fault:
            raise InputError(f"{table.where(row)}: {row.fault}")
        if row.number > MOST_ROWS:
            message = _("{file}: A scheme can have up to {limit:,} rows. Is this the right file?")
            raise InputError(message.format(file=table.place, limit=MOST_ROWS))
        # Empty rows make up for titles and gaps, so that an error names the row as the file has it.
        while len(rows) + _FIRST_ROW < row.number:
            rows.append({})
        cells = {role: _GUARD.sub("", row.cells[place]).strip() for role, place in places.items()}
        rows.append(cells | {"axis": axis_named(cells.get("axis", ""))})
        if row.numeric & code_columns:
            numeric += 1
    return rows, numeric


def _scheme(rows: Rows, kind: str, current: Scheme) -> tuple[Scheme, list[str]]:
    codes = [row["code"] for row in rows if row.get("code")]
    if kind == TREE or not codes or any(row.get("axis") for row in rows):
        return Scheme.from_rows(rows), []
    look = Look.ACR if kind == ACR else look_of(codes, has_parents=any(row.get("parent") for row in rows))
    if look == Look.ACR:
        return _whole_acr_codes(rows, current if current.is_acr else Scheme.acr(), guessed=not kind)
    if look == Look.EITHER and current.is_acr:
        raise InputError(
            _(
                "These may be whole ACR codes, which have an anatomy and a pathology, or the codes of one tree, as "
                "ICD's are. Nothing was changed. Say which they are, and import the file again (--scheme-kind)."
            )
        )
    remark = _(
        "These codes were read as one tree, as ICD's are, in place of ACR's anatomy and pathology. If they are "
        "ACR codes, say so and import the file again (--scheme-kind acr)."
    )
    may_be_a_mistake = look == Look.RATHER_NOT and current.is_acr
    return Scheme.from_rows(rows), [remark] if may_be_a_mistake else []


def _whole_acr_codes(rows: Rows, trees: Scheme, *, guessed: bool) -> tuple[Scheme, list[str]]:
    scheme, untitled = with_whole_codes(trees, rows)
    sentences = [
        _(
            "The file was read as whole ACR codes, and added to the trees of anatomy and pathology. "
            "The title of a whole code has gone to its pathology."
        )
    ]
    if untitled:
        sentences.append(
            _("Pathologies that took none, because their codes' titles differ: {count:,}.").format(
                count=untitled
            )
        )
    if guessed:
        sentences.append(
            _("If they are the codes of one tree, say so and import the file again (--scheme-kind tree).")
        )
    return scheme, [" ".join(sentences)]


def scheme_rows(scheme: Scheme) -> list[list[str]]:
    """A header and rows that `read_scheme` reads back."""
    header = ["axis", "code", "title"] if scheme.is_acr else ["code", "parent", "title"]
    return [header, *([row[column] for column in header] for row in scheme.to_rows())]
