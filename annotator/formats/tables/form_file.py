"""A form of questions from a table, and as a table to download. Its words are in each language's `form_file.toml`."""

from collections.abc import Iterable, Sequence
from typing import IO, NamedTuple

from annotator.formats import vocabulary
from annotator.formats.columns import name_key
from annotator.formats.tables.table import Table, read_table
from annotator.formats.tables.writing import without_guard
from classifier.errors import InputError
from classifier.questions.form import KINDS, LISTED, NUMBER, Form, Question, one_line
from classifier.translation import gettext as _

# For each field of a question, its column in a download.
HEADER = {
    "name": "name",
    "kind": "kind",
    "options": "options",
    "terms": "terms",
    "unit": "unit",
    "prompt": "hint",
    "retired": "retired",
}


def _keys(list_name: str) -> list[str]:
    return [name_key(word) for word in vocabulary.word_list("form_file", list_name)]


_COLUMNS = {field: _keys(f"columns.{field}") for field in HEADER}
_KINDS = {key: kind for kind in KINDS for key in _keys(f"kinds.{kind}")}
_YES, _NO = _keys("yes"), _keys("no")


class FormReading(NamedTuple):
    form: Form
    unstated: tuple[str, ...] = ()
    """The fields of a question for which the file has no column."""
    warnings: Sequence[str] = ()


def read_form(file: IO[bytes], name: str) -> FormReading:
    """One faulty row refuses the whole file."""
    table = read_table(file, name, known=_is_known)
    places = _places(table)
    questions: dict[str, Question] = {}
    warnings = [table.doubt] if table.doubt else []
    for row in table.rows:
        cells = {field: without_guard(row.cells[place]) for field, place in places.items()}
        if not row.fault and not any(map(one_line, cells.values())):
            continue
        try:
            if row.fault:
                raise InputError(row.fault)
            question, remarks = _question(cells)
            if question.name.casefold() in questions:
                raise InputError(_('Two questions are named "{name}".').format(name=question.name))
            questions[question.name.casefold()] = question
            form = Form(tuple(questions.values()))
        except InputError as error:
            raise InputError(f"{table.where(row)}: {error}") from error
        warnings += remarks
    if not questions:
        raise InputError(f"{name}: " + _("The file has no questions below its header."))
    if unread := [column for place, column in enumerate(table.header) if place not in places.values()]:
        warnings.append(_("These columns were not read: {columns}.").format(columns=", ".join(unread)[:300]))
    return FormReading(form, tuple(field for field in HEADER if field not in places), warnings)


def _is_known(cell: str) -> bool:
    return any(name_key(cell) in keys for keys in _COLUMNS.values())


def _places(table: Table) -> dict[str, int]:
    """The column of each field that has one."""
    free = {name_key(column): place for place, column in reversed(list(enumerate(table.header)))}
    places = {}
    for field, keys in _COLUMNS.items():
        if found := [key for key in keys if key in free]:
            places[field] = free.pop(found[0])
    if "name" not in places or "kind" not in places:
        message = _("A file of questions needs the columns name and kind. This one has: {columns}.")
        raise InputError(f"{table.place}: " + message.format(columns=", ".join(table.header)[:300]))
    return places


def _parted(cell: str) -> tuple[str, ...]:
    """A line break parts them too, unless the cell has a "|" and was merely wrapped."""
    parts = cell.split("|") if "|" in cell else cell.splitlines()
    return tuple(filter(None, map(one_line, parts)))


def _question(cells: dict[str, str]) -> tuple[Question, list[str]]:
    """With what should be checked in it."""
    name, written_kind = one_line(cells["name"]), one_line(cells["kind"])
    if not name:
        raise InputError(_("The question has no name."))
    kind = _KINDS.get(name_key(written_kind), written_kind)
    options, unit = _parted(cells.get("options", "")), one_line(cells.get("unit", ""))
    terms = tuple(dict.fromkeys(_parted(cells.get("terms", ""))))
    remarks = []
    if kind in LISTED and len(options) == 1:
        raise InputError(
            _('"{question}" has only one option. Part its options by "|".').format(question=name)
        )
    if kind == NUMBER and len(options) == 1 and not unit:
        unit, options = options[0], ()
        remarks.append(_('"{unit}" was read as the unit of "{question}".').format(unit=unit, question=name))
    if kind not in LISTED and {option.casefold() for option in options} == set(Question(name, kind).choices):
        options = ()
    if len(terms) == 1 and set(terms[0]) & set(",;"):
        message = _('"{term}" was read as one term of "{question}". Part several by "|".')
        remarks.append(message.format(term=terms[0], question=name))
    prompt, retired = one_line(cells.get("prompt", "")), _is_retired(one_line(cells.get("retired", "")))
    return Question(name, kind, options, terms, unit, prompt, retired), remarks


def _is_retired(cell: str) -> bool:
    if cell and name_key(cell) not in (*_YES, *_NO):
        raise InputError(_('The column retired takes yes or no, not "{cell}".').format(cell=cell[:40]))
    return name_key(cell) in _YES


def form_rows(questions: Iterable[Question]) -> list[list[str]]:
    """A header and rows that `read_form` reads back."""
    rows = [list(HEADER.values())]
    for each in questions:
        options, terms, retired = "|".join(each.options), "|".join(each.terms), "yes" if each.retired else ""
        rows.append([each.name, each.kind, options, terms, each.unit, each.prompt, retired])
    return rows
