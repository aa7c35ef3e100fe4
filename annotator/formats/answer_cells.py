"""An answer to a question, from a cell as people write it. The words are in each language's `answers.toml`."""

import json
import re
from collections.abc import Collection, Iterable
from typing import Any

from annotator.formats import vocabulary
from classifier.caches import remember, remember_text
from classifier.errors import InputError
from classifier.questions.form import (
    ABSENT,
    MOST_OPTIONS,
    NO,
    NUMBER,
    ONE,
    ORDINAL,
    PRESENCE,
    PRESENT,
    SEVERAL,
    UNCERTAIN,
    YES,
    YES_NO,
    Question,
    Value,
)
from classifier.text.words import fold_accents
from classifier.translation import gettext as _

NOTHING = "(none)"
"""How an export writes a list with nothing chosen, or a report that cannot be coded."""

_LONGEST_CELL = 12_000
_BLANK = {"", "nan", "null", "\\n"}
_UNANSWERED = vocabulary.word_set("answers", "cells.unanswered")
_NOTHING = vocabulary.word_set("answers", "cells.nothing") | {NOTHING, "[]"}
_SIGNS = {"1": YES, "+": YES, "✓": YES, "✔": YES, "0": NO, "-1": UNCERTAIN, "?": UNCERTAIN, "+/-": UNCERTAIN}
_MEANINGS = _SIGNS | {
    word: meaning
    for meaning in (YES, NO, UNCERTAIN)
    for word in vocabulary.word_list("answers", f"cells.{meaning}")
}
_AS_PRESENCE = {YES: PRESENT, NO: ABSENT, UNCERTAIN: UNCERTAIN}
_WHOLE = re.compile(r"(-?\d+)[.,]0{1,2}")
_BEFORE_GRADE = re.compile(rf"(?:{vocabulary.any_word('answers', 'cells.before_grade')}(?![a-z])[ .:®-]*)*")
# What follows a grade may only describe it: "3-4" and "3 or 4" are no grades.
_GRADE = re.compile(r"(\d{1,3}(?: ?[a-z](?![a-z]))?|[a-z]{1,3})(?:(?::| ?\(| -|-(?=[a-z]{4})) ?[a-z]{3}.*)?")
_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "v": "5", "vi": "6"}
_NUMBER = re.compile(r"([-+]?(?:\d+(?:[.,]\d+)?|[.,]\d+)(?:e[-+]?\d{1,2})?) ?(.*)")
_PERHAPS_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_GROUPED = re.compile(r"-?([1-9]\d{0,2}(?:(?:,\d{3})+(?=\.\d)|(?:\.\d{3})+(?=,\d)|(?:[ ']\d{3})+(?!\d)))")
_WITH_UNIT = re.compile(r"(.*[^ _(\[])[ _(\[]+([^ _()\[\]]+)[)\]]?")
# Each unit's size, in the smallest one into which it converts exactly.
_SIZES = {
    "mm": (1, "mm"),
    "cm": (10, "mm"),
    "ml": (1, "ml"),
    "l": (1000, "ml"),
    "day": (1, "day"),
    "week": (7, "day"),
    "month": (1, "month"),
    "year": (12, "month"),
    "percent": (1, "percent"),
}
_UNITS = {word: _SIZES[unit] for unit in _SIZES for word in vocabulary.word_list("answers", f"units.{unit}")}
_SEPARATORS = ("|", "\n", ";", ",", "+", "/")


def _plain(text: str) -> str:
    """Without case, accents, spare spaces, and the ".0" that pandas adds to a whole number."""
    plain = " ".join(fold_accents(text.casefold()).replace("−", "-").replace("–", "-").split())
    whole = _WHOLE.fullmatch(plain)
    return whole[1] if whole else plain


def as_cell(given: Any) -> str:
    """Of any JSON value."""
    if given is None or isinstance(given, str):
        return (given or "").strip()
    return json.dumps(given, ensure_ascii=False)


def says_nothing(cell: str) -> bool:
    return _plain(cell) in _BLANK or _plain(cell) in _UNANSWERED


def read_answer(question: Question, given: Any, *, blank: str = "", uncertain: str = "") -> Value | None:
    """None is unanswered. Raises `InputError` if `given` is no answer. `blank` and `uncertain` are of `Options`."""
    cell = as_cell(given)
    if cell in question.choices:
        return question.check([cell] if question.kind == SEVERAL else cell)
    if len(cell) > _LONGEST_CELL:
        return question.check(cell)
    plain = _plain(cell)
    if plain not in _spellings(question):
        if plain in _BLANK:
            return question.negative if blank else None
        if plain in _UNANSWERED:
            return None
    if question.kind == NUMBER:
        return question.check(_number(question, cell))
    if question.kind == SEVERAL:
        return question.check(_list(question, cell))
    if question.kind in (YES_NO, PRESENCE):
        return question.check(_finding(question, cell, uncertain))
    return question.check(_option(question, cell) or cell)


def is_answer(question: Question, cell: str) -> bool:
    try:
        read_answer(question, cell, uncertain=YES)
    except InputError:
        return False
    return True


def _finding(question: Question, cell: str, uncertain: str) -> str:
    meaning = _MEANINGS.get(_plain(cell).removesuffix("."))
    if meaning is None:
        return cell
    if question.kind == PRESENCE:
        return _AS_PRESENCE[meaning]
    if meaning == UNCERTAIN and not uncertain:
        message = _(
            '"{cell}" means uncertain, but "{question}" takes only yes or no. '
            "Choose which it counts as (--uncertain), or use a question that takes uncertain."
        )
        raise InputError(message.format(cell=cell, question=question.name))
    return uncertain if meaning == UNCERTAIN else meaning


def _by_sole_key(keyed: Iterable[tuple[str, str]]) -> dict[str, str]:
    """A key that two options share tells neither."""
    options: dict[str, str] = {}
    for key, option in keyed:
        options[key] = "" if key in options else option
    return {key: option for key, option in options.items() if key and option}


@remember(50_000)
def _spellings(question: Question) -> dict[str, str]:
    return _by_sole_key((_plain(option), option) for option in question.options)


@remember_text(100_000)
def _option(question: Question, cell: str) -> str:
    """The one that a cell names, or nothing."""
    if option := _spellings(question).get(_plain(cell)):
        return option
    for key_of in (_joined, lambda text: _grade(text, question.name), _worded_meaning):
        options = _by_sole_key((key_of(option), option) for option in question.options)
        if option := options.get(key_of(cell)):
            return option
    return ""


def _joined(text: str) -> str:
    return re.sub(r"(?<=[a-z])[ _-](?=[a-z])", "", _plain(text))


def _worded_meaning(text: str) -> str:
    """Among options, 1 may as well be the first or the second as "yes"."""
    return _MEANINGS.get(_plain(text), "") if len(text) > 1 and text[0].isalpha() else ""


def _grade(text: str, name: str = "") -> str:
    """ "4a" of "BI-RADS 4 A" and of "4a: low suspicion", or nothing."""
    rest = _plain(text)
    if name and rest.startswith(_plain(name)):
        rest = rest.removeprefix(_plain(name)).lstrip(" :")
    found = _GRADE.fullmatch(_BEFORE_GRADE.sub("", rest, count=1))
    return _ROMAN.get(found[1], found[1].replace(" ", "")) if found else ""


def _pieces(cell: str, separator: str) -> list[str]:
    """Of a list as JSON, Python or a person writes it."""
    if cell.startswith("[") and cell.endswith("]"):
        pieces = [piece.strip().strip("'\"") for piece in cell[1:-1].split(separator)]
    else:
        pieces = [piece.strip() for piece in cell.split(separator)]
    return [piece for piece in pieces if piece]


def _ways_to_part(cell: str) -> list[list[str]]:
    ways = [_pieces(cell, separator) for separator in _SEPARATORS if separator in cell]
    try:
        listed = json.loads(cell) if cell.startswith('["') else None
    except (ValueError, RecursionError):
        listed = None
    if listed:
        ways.insert(0, [as_cell(each) for each in listed])
    return [*ways, _pieces(cell, "|")]


def _list(question: Question, cell: str) -> list[str]:
    if whole := _spellings(question).get(_plain(cell)):
        return [whole]
    if _plain(cell) in _NOTHING:
        return []
    ways = _ways_to_part(cell)
    for pieces in ways:
        options = [_option(question, piece) for piece in pieces]
        if options and all(options):
            return options
    return [_option(question, piece) or piece for piece in ways[0]] or [cell]


def name_and_unit(column: str) -> tuple[str, str]:
    """Of "Size (cm)". The unit is empty if the name ends in none."""
    found = _WITH_UNIT.fullmatch(column[:300])
    return (found[1], found[2]) if found and _plain(found[2]) in _UNITS else (column, "")


def with_unit(given: Any, unit: str) -> Any:
    cell = as_cell(given)
    return f"{cell} {unit}" if unit and cell[-1:].isdigit() else given


def _without_grouping(plain: str) -> str:
    """Where it is sure that the marks group thousands, as in 1.250,5 and 1 250."""
    found = _GROUPED.match(plain)
    return plain.replace(found[1], re.sub("[ .,']", "", found[1]), 1) if found else plain


def _number(question: Question, cell: str) -> float | str:
    found = _NUMBER.fullmatch(_without_grouping(_plain(cell)))
    if not found:
        return cell
    digits, unit, asked = found[1], found[2].removesuffix("."), _plain(question.unit)
    if _PERHAPS_THOUSANDS.fullmatch(digits):
        message = _('"{cell}" may have a decimal comma or a thousands separator. Write it without the comma.')
        raise InputError(message.format(cell=cell[:40]))
    number = float(digits.replace(",", "."))
    if unit in ("", asked.removesuffix(".")):
        return number
    if unit not in _UNITS:
        return cell
    size, base = _UNITS[unit]
    asked_size, asked_base = _UNITS.get(asked, (1, ""))
    if base != asked_base:
        message = _('The unit of "{cell}" is not that of "{question}".')
        raise InputError(message.format(cell=cell[:40], question=question.name))
    return round(number * size / asked_size, 9)


def are_findings(cells: Collection[str]) -> bool:
    """Whether some say yes, no or uncertain, and nine in ten of those that say anything."""
    said = [_plain(cell) for cell in cells if not says_nothing(cell)]
    return bool(said) and sum(cell in _MEANINGS for cell in said) >= 0.9 * len(said)


def question_for(name: str, cells: Collection[str], kind: str = "") -> Question:
    """A new question that takes the different `cells`, of the likeliest kind unless one is given."""
    said = [" ".join(cell.split()) for cell in cells if not says_nothing(cell)]
    kind = kind or _likeliest_kind(name, said)
    if kind == NUMBER:
        units = (found[2] for cell in said if (found := _NUMBER.fullmatch(_plain(cell))))
        return Question(name, kind, unit=next((unit for unit in units if unit in _UNITS), ""))
    if kind in (YES_NO, PRESENCE):
        return Question(name, kind)
    if kind == SEVERAL:
        said = [piece for cell in said if _plain(cell) not in _NOTHING for piece in _ways_to_part(cell)[0]]
    if kind == ORDINAL and all(_grade(cell, name) for cell in said):
        said = _with_gaps_filled([_grade(cell, name).upper() for cell in said])
    options = sorted({_plain(cell): cell for cell in reversed(said)}.values(), key=_natural_order)
    return Question(name, kind, tuple(options))


def _likeliest_kind(name: str, said: list[str]) -> str:
    plain = {_plain(cell) for cell in said}
    numbers = [found for cell in plain if (found := _NUMBER.fullmatch(cell)) and found[2] in ("", *_UNITS)]
    meanings = [_MEANINGS[cell] for cell in plain if cell in _MEANINGS]
    # A stray word among ones and zeros is a slip, but another number makes them grades.
    has_other_numbers = any(found[0] not in _MEANINGS for found in numbers)
    if not plain or (len(meanings) > len(plain) / 2 and not has_other_numbers):
        return PRESENCE if UNCERTAIN in meanings else YES_NO
    grades = {_grade(cell, name) for cell in plain}
    if len(grades) > 1 and all(re.fullmatch(r"\d[a-c]?|[a-e]", grade) for grade in grades):
        return ORDINAL
    if len(numbers) > len(plain) / 2:
        return NUMBER
    return SEVERAL if any(set(cell) & set("|;") or cell.startswith("[") for cell in plain) else ONE


def _with_gaps_filled(grades: list[str]) -> list[str]:
    """Options are evenly spaced, so a grade that nobody gave still needs its place."""
    numbers = {int(found[0]) for grade in grades if (found := re.match(r"\d+", grade))}
    if not numbers or max(numbers) - min(numbers) >= MOST_OPTIONS:
        return grades
    return [*grades, *(str(number) for number in range(min(numbers), max(numbers)) if number not in numbers)]


def _natural_order(option: str) -> list[str]:
    return [piece.zfill(12) if piece.isdigit() else piece for piece in re.split(r"(\d+)", _plain(option))]


def written(value: Value) -> str | float:
    """The cell that `read_answer` reads back."""
    return ("|".join(value) or NOTHING) if isinstance(value, list) else value
