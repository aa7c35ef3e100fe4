"""The names, numbers and birth dates that a document labels as such, in a header block or a table."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from annotator.formats import columns
from annotator.formats.field_labels import (
    Identity,
    identity_of,
    is_only_first_or_last,
    label_words,
    names_the_patient,
)
from annotator.formats.privacy.numbers import DATE
from annotator.formats.privacy.spelling import WORD, Meaning, Span, is_title_letter, listed, meaning_of, plain
from classifier.progress import may_stop

_LINE = re.compile(r"[^\r\n]+")
_RULE = re.compile(r"[\s|:+=_-]*")
# The colon of a time parts nothing.
_SEPARATOR = re.compile(r"((?:[\t|]|(?<!\d):|:(?!\d)|[ \xa0]{2}| [-–] )[ \xa0]*)")
_MAY_PART = re.compile(r"[\t|:]|  | [-–] ")
_DATE = re.compile(DATE, re.IGNORECASE)
_NUMBER = re.compile(r"#? ?((?:[A-Za-z]{1,8}-?)?\d(?:\w|[./-](?=\w)| (?=\d{2,4}(?![\w/.-]|\s?[a-z]))){2,30})")
_NAME_GAP = re.compile(r" ?[,^/] ?|[ \xa0'’ʼ‐‑-]")
_MOST_WORDS = 8
_LONGEST_CELL = 200
_NAMES = (Identity.NAME, Identity.PERHAPS_NAME)


class Field(NamedTuple):
    identity: Identity
    label: str
    value: Span


class _Cell(NamedTuple):
    text: str
    start: int
    before_colon: bool


def labelled_fields(text: str) -> Iterator[Field]:
    lines = [line for line in _LINE.finditer(text) if not _RULE.fullmatch(line[0])]
    for number, line in enumerate(lines):
        is_prose = len(line[0]) > 60 and not _MAY_PART.search(line[0])
        if is_prose:
            continue
        cells = _cells(line)
        labels = {at: label for at in range(len(cells)) if (label := _label(cells, at))}
        if not labels:
            continue
        if not _is_row_of_labels(cells):
            for at, label in labels.items():
                value = next((cell for cell in cells[at + 1 : at + 3] if cell.text), None)
                if value and (found := _field(label, value._replace(text=_before_next_label(value)))):
                    yield found
        elif number + 1 < len(lines):
            yield from _fields_below(cells, labels, _cells(lines[number + 1]))


def _cells(line: re.Match[str]) -> list[_Cell]:
    pieces = [*_SEPARATOR.split(line[0]), ""]
    cells: list[_Cell] = []
    start = line.start()
    for content, separator in zip(pieces[::2], pieces[1::2], strict=True):
        # Only tabs and bars leave a cell empty, and not those that follow a label's colon.
        may_be_empty = bool(cells) and not cells[-1].before_colon and bool(separator.strip(" "))
        if content.strip() or may_be_empty:
            indent = len(content) - len(content.lstrip())
            cells.append(_Cell(content.strip(), start + indent, separator.startswith(":")))
        start += len(content) + len(separator)
    return cells


def is_label(text: str) -> bool:
    """Stricter than for a column, since "First:" and "Birth history:" may open a report's own lines."""
    return identity_of(text) not in (None, Identity.OTHER) and not is_only_first_or_last(text)


def _label(cells: list[_Cell], at: int) -> str:
    """The cell if it labels an identifier, or the label that ends it, as in "Jane Doe DOB:"."""
    may_stop()
    cell = cells[at]
    if is_label(cell.text):
        return cell.text
    if not cell.before_colon:
        return ""
    words = cell.text[-60:].split()
    after_value = at > 0 and cells[at - 1].before_colon
    for first in range(max(1, len(words) - 4), len(words)):
        ending = " ".join(words[first:])
        identity = identity_of(ending)
        previous = words[first - 1]
        follows_a_value = after_value and ending.istitle() and not previous.islower()
        starts_afresh = previous[-1] in ".,;-–" or follows_a_value
        if identity is Identity.PERHAPS_NAME or (identity is Identity.NAME and not names_the_patient(ending)):
            # "Doctor's last name" and "Position of the patient" end as labels do.
            if starts_afresh or (after_value and identity is Identity.NAME):
                return ending
        elif identity and identity is not Identity.OTHER:
            return ending
    return ""


def _is_heading(text: str) -> bool:
    words = label_words(text)
    # Any words that end in "DOB" look identifying.
    if identity_of(text) is Identity.OTHER:
        return len(words) == 1
    return bool(words) and (words <= listed("fields") or columns.is_known(text))


def _is_row_of_labels(cells: list[_Cell]) -> bool:
    """Otherwise labels and values take turns."""
    filled = [cell for cell in cells if cell.text]
    if any(cell.before_colon for cell in filled[1:]) and not all(cell.before_colon for cell in filled):
        return False
    if any(re.search(r"\d\d", cell.text) for cell in filled):
        return False
    would_be_values = [cell.text for cell in filled[1::2]]
    return len(filled) == 1 or any(_is_heading(text) and not _is_organ(text) for text in would_be_values)


def _is_organ(text: str) -> bool:
    """Such a word heads a section, but is a family name too."""
    return plain(text) in listed("terms", "findings") and plain(text) not in listed("fields")


def _fields_below(header: list[_Cell], labels: dict[int, str], row: list[_Cell]) -> Iterator[Field]:
    if len(header) == 1 and (len(row) > 1 or row[0].before_colon or _is_heading(row[0].text)):
        return
    for at, label in labels.items():
        # A table of measurements has a column "Name" too.
        is_bare = identity_of(label) is Identity.PERHAPS_NAME and not names_the_patient(label)
        if is_bare and len(labels) == 1 and len(header) > 1:
            continue
        # Where a row has lost its empty cells, a value may have moved to the left.
        lost = max(0, len(header) - len(row))
        for cell in reversed(row[max(0, at - lost) : at + 1][-4:]):
            found = None if _is_heading(cell.text) else _field(label, cell)
            if found and (len(header) > 1 or _ends_cell(found, cell)):
                yield found
                break


def _ends_cell(field: Field, cell: _Cell) -> bool:
    _, end = field.value
    return end == cell.start + len(cell.text)


def _before_next_label(cell: _Cell) -> str:
    """A value without the label or section header that follows it in the same cell."""
    if not cell.before_colon:
        return cell.text
    starts = [word.start() for word in re.finditer(r"\S+", cell.text[:_LONGEST_CELL])]
    for start in starts[-4:]:
        if _is_heading(cell.text[start:]):
            return cell.text[:start]
    return cell.text[: starts[-1]] if starts else ""


def _field(label: str, cell: _Cell) -> Field | None:
    identity, value = identity_of(label), cell.text[:_LONGEST_CELL]
    span = None
    if identity in _NAMES:
        span = name_at_start(value, certain=identity is Identity.NAME)
        if names_the_patient(label) and re.fullmatch(r"[A-Z]{0,4}\d{5,20} *", value):
            identity, span = Identity.PATIENT_NUMBER, (0, len(value.rstrip()))
    elif identity is Identity.BIRTH_DATE and (date := _DATE.match(value)):
        span = date.span()
    elif identity in (Identity.PATIENT_NUMBER, Identity.OTHER_NUMBER) and (number := _NUMBER.match(value)):
        span = number.span(1)
    if not identity or not span:
        return None
    start, end = span
    return Field(identity, label, (cell.start + start, cell.start + end))


def name_at_start(text: str, *, certain: bool) -> Span | None:
    """The name that the text begins with. Unless it is `certain` to be one, "Supine" or "Known COPD" is not."""
    words = list(WORD.finditer(text))
    in_lower_case = certain and text.islower() and len(words) <= 4
    name: list[re.Match[str]] = []
    end = 0
    for at, word in enumerate(words[:_MOST_WORDS]):
        key, gap = plain(word[0]), text[end : word.start()]
        end = word.end()
        after_initial = bool(name) and len(name[-1][0]) == 1 and gap in (".", ". ", ".-")
        if name and not after_initial and not _NAME_GAP.fullmatch(gap):
            break
        if not name and re.search(r"\d", gap):
            break
        if not name and key in listed("titles", "weak_titles") and not is_title_letter(key):
            continue
        if key in listed("particles") and word[0].islower():
            name.append(word)
            continue
        if name and text.startswith(":", end) and _is_heading(word[0]):
            break
        following = words[at + 1][0] if at + 1 < len(words) and text[end : end + 1] == " " else ""
        if (word[0].islower() and not in_lower_case) or _ends_name(word[0], following, len(name), certain):
            break
        name.append(word)
    while name and name[-1][0].islower() and plain(name[-1][0]) in listed("particles"):
        name.pop()
    if not name or not (certain or _is_surely_name(name, text)):
        return None
    return name[0].start(), name[-1].end()


def _ends_name(word: str, following: str, count: int, certain: bool) -> bool:
    """Whether a word is no part of a name that has `count` words so far."""
    key = plain(word)
    if len(key) == 1:
        return count > 1 and key in listed("articles") and following.islower()
    if key in listed("no_names", "examinations", "fields", "labels", "doings"):
        return True
    if meaning_of(word) is Meaning.NOTHING or key in listed("particles") or (certain and not count):
        return False
    if count and plain(following) in listed("findings"):
        return True
    describes = (
        following.islower()
        and not word.islower()
        and plain(following) not in listed("small_words", "verbs", "doings")
    )
    return (describes and count != 1) or (count > 1 and meaning_of(word) is Meaning.TERM)


def _is_surely_name(name: list[re.Match[str]], text: str) -> bool:
    first = name[0][0]
    may_begin_name = (
        len(first) == 1 or plain(first) in listed("particles") or text.startswith(",", name[0].end())
    )
    if meaning_of(first) is Meaning.TERM and not may_begin_name:
        return False
    if all(meaning_of(word[0]) is Meaning.TERM for word in name):
        return False
    goes_on = re.match(r" ([^\W\d]+)", text[name[-1].end() :])
    return len(name) > 1 or not goes_on or plain(goes_on[1]) in listed("fields", "doings")
