"""A code scheme from a file or pasted text, and as a table to download.

A tidy table, with a header and a code in each row, is read here. `formats.schemes` reads any other shape.
"""

import re
from collections.abc import Sequence
from typing import IO, NamedTuple

from annotator.formats.schemes import words
from annotator.formats.schemes.entries import Line, Listing, read_listing
from annotator.formats.schemes.index import Index, looks_like_index, numbers_warning
from annotator.formats.schemes.pages import Copy, read_copy
from annotator.formats.schemes.tree import tree_rows
from annotator.formats.tables.scheme_columns import axis_named, is_known, scheme_columns
from annotator.formats.tables.table import Table, read_table
from annotator.formats.tables.writing import without_guard
from classifier.codes.acr import AXES
from classifier.codes.scheme import Scheme
from classifier.codes.whole_codes import Look, look_of, with_whole_codes
from classifier.errors import InputError
from classifier.translation import gettext as _

ACR, TREE = "acr", "tree"
KINDS = (ACR, TREE)
# The number that `Scheme.from_rows` gives to the first row in its errors, the header being 1.
_FIRST_ROW = 2
_LONG_TABLE = 1000

Rows = list[dict[str, str]]


class SchemeReading(NamedTuple):
    scheme: Scheme
    warnings: list[str]
    unread: Sequence[Line] = ()
    """The lines that were not understood."""
    notes: Sequence[Line] = ()
    """Those that were understood as notes, running heads or page numbers."""

    def remarks(self, most_lines: int = 1000) -> list[str]:
        """All that a preview would show beside the tree, in sentences."""
        remarks = list(self.warnings)
        for line in self.unread[:most_lines]:
            message = _('{where}: "{text}" was left out. {reason}')
            remarks.append(message.format(where=line.where, text=line.text[:200], reason=line.reason))
        if more := len(self.unread[most_lines:]):
            remarks.append(_("Further lines that were left out: {count:,}.").format(count=more))
        if self.notes:
            message = _(
                'Notes, running heads and page numbers that were left out: {count:,}. The first is "{text}".'
            )
            remarks.append(message.format(count=len(self.notes), text=self.notes[0].text[:200]))
        return remarks


def read_scheme(
    file: IO[bytes], name: str, *, kind: str = "", current: Scheme | None = None
) -> tuple[Scheme, list[str]]:
    """The scheme, and what should be checked in it."""
    reading = scheme_reading(file, name, kind=kind, current=current)
    return reading.scheme, reading.remarks()


def scheme_reading(
    file: IO[bytes], name: str, *, kind: str = "", current: Scheme | None = None
) -> SchemeReading:
    """`kind` says what a file with no axis holds. Whole ACR codes are added to the study's `current` trees."""
    current = current or Scheme.acr()
    try:
        copy = read_copy(file, name)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    table = read_table(file, name, known=is_known) if copy.may_be_table else None
    places = scheme_columns(table.header) if table else {}
    rows, numeric = _rows(table, places) if table and "code" in places else ([], 0)
    listing = Listing() if table and _is_plainly_one_tree(table.header, rows) else read_listing(copy)
    is_index = kind != TREE and looks_like_index(listing.entries)
    if table and "code" in places and _is_tidy(copy, table.header, rows, listing, is_index=is_index):
        return _tidy_table(table, rows, numeric, kind, current, copy)
    if len(listing.entries) <= len(listing.unread) / 2:
        raise InputError(f"{name}: {_why_no_scheme(table)}")
    try:
        return _any_shape(listing, copy, kind, current, is_index=is_index)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def _why_no_scheme(table: Table | None) -> str:
    if table and len(table.header) > 1 and "code" not in scheme_columns(table.header):
        message = _("The scheme has no column named code. Its columns are: {columns}.")
        return message.format(columns=", ".join(table.header)[:300])
    return _("Few of its lines or none have a code and a title, as in “05 Nipple”. Is this the right file?")


def _is_plainly_one_tree(header: list[str], rows: Rows) -> bool:
    """Such a table may be long, and is spared the search for another shape."""
    places = scheme_columns(header)
    if "code" not in places or "axis" in places:
        return False
    codes = [row["code"] for row in rows if any(row.values())]
    have_letters = all(codes) and 2 * sum(code[0].isalpha() for code in codes) > len(codes)
    return "parent" in places or (
        len(header) == len(places) == 2 and have_letters and len(codes) > _LONG_TABLE
    )


def _is_tidy(copy: Copy, header: list[str], rows: Rows, listing: Listing, *, is_index: bool) -> bool:
    """Whether each row says by itself where its code belongs."""
    places = scheme_columns(header)
    filled = [row for row in rows if any(row.values())]
    if any(row["axis"] for row in filled):
        if not all(row["axis"] in AXES for row in filled) or not is_index:
            return not is_index or all(row["code"] and row["axis"] for row in filled)
        has_area_column = any(map(words.names_a_level, header))
        has_all_digits = all(re.fullmatch(r"[0-9]+[xX]?\.?[0-9]*", row["code"]) for row in filled)
        titled = {(row["axis"], row["code"], row.get("title")) for row in filled}
        # A spreadsheet has made 5 of 05, which is there twice then.
        repeats = len(titled) > len({(row["axis"], row["code"]) for row in filled})
        return has_all_digits and not (repeats or has_area_column or len(copy.pages) > 1)
    if is_index:
        return False
    if "parent" in places or not listing.entries:
        return True
    has_titles_in_codes = "title" not in places and any(entry.title for entry in listing.entries)
    has_more_codes = len({entry.code for entry in listing.entries if entry.title}) > 1.2 * len(filled)
    return all(row["code"] for row in filled) and not (has_titles_in_codes or has_more_codes)


def _any_shape(listing: Listing, copy: Copy, kind: str, current: Scheme, *, is_index: bool) -> SchemeReading:
    has_whole_codes = any(re.match(r"[0-9]{2,}[.,][0-9]", entry.code) for entry in listing.entries)
    remarks: list[str]
    if is_index or (kind == ACR and not has_whole_codes):
        scheme, remarks = Scheme.from_rows(Index(listing, is_text=copy.is_text).rows()), []
    else:
        scheme, remarks = _scheme(tree_rows(listing), kind, current)
        if numeric := sum(entry.numeric for entry in listing.entries):
            remarks.append(numbers_warning(numeric))
    return SchemeReading(scheme, listing.warnings + remarks, listing.unread, listing.notes)


def _tidy_table(
    table: Table, rows: Rows, numeric: int, kind: str, current: Scheme, copy: Copy
) -> SchemeReading:
    """One faulty row refuses the whole file."""
    places = scheme_columns(table.header)
    try:
        scheme, remarks = _scheme(rows, kind, current)
    except InputError as error:
        raise InputError(f"{table.file}: {error}") from error
    warnings = [table.doubt, *remarks] if table.doubt else remarks
    if numeric:
        warnings.append(numbers_warning(numeric))
    unread = [column for place, column in enumerate(table.header) if place not in places.values()]
    if "title" not in places:
        warnings.append(_("The file has no column named title or description, so the codes have no titles."))
    elif unread:
        warning = _('The titles are from "{column}". These columns were not read: {columns}.')
        warnings.append(warning.format(column=table.header[places["title"]], columns=", ".join(unread)[:300]))
    if len(copy.pages) > 1 and not copy.is_text:
        warning = _('Only the sheet "{sheet}" was read.')
        warnings.append(warning.format(sheet=table.sheet or copy.pages[0].name))
    return SchemeReading(scheme, warnings)


def _rows(table: Table, places: dict[str, int]) -> tuple[Rows, int]:
    """Each row's cells by role, and how many rows hold a code as a number."""
    code_columns = {places[role] for role in ("code", "parent") if role in places}
    rows: Rows = []
    numeric = 0
    for row in table.rows:
        if row.fault:
            raise InputError(f"{table.where(row)}: {row.fault}")
        # Empty rows make up for titles and gaps, so that an error names the row as the file has it.
        while len(rows) + _FIRST_ROW < row.number:
            rows.append({})
        cells = {role: without_guard(row.cells[place]).strip() for role, place in places.items()}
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
