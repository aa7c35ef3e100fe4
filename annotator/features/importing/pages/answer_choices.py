"""The part of the preview that says which question each column answers, and who answered."""

from dataclasses import replace
from itertools import count
from typing import Any

from django.http import QueryDict

from annotator.features.importing.pages.forms import GIVER_LABELS
from annotator.formats import validation
from annotator.formats.answer_cells import as_cell
from annotator.formats.answer_names import Names
from annotator.formats.options import GIVERS, THE_CODE, Answering, Column, Options, Reading
from annotator.formats.record import Record
from annotator.tasks.questions.form.kinds import KIND_WORDS
from classifier.questions import KINDS, Form
from classifier.questions.form import LISTED, LONGEST_NAME, NUMBER, ONE, YES_NO, one_line

ANNOTATORS_SHOWN = 4


def _rows(posted: QueryDict, *names: str) -> list[tuple[str, ...]]:
    return list(zip(*(validation.storable(posted.getlist(name)) for name in names), strict=False))


def with_answers(posted: QueryDict, before: Options) -> Options:
    """What the page showed of the columns of answers is fixed, so that one choice does not move the others."""
    answers, columns = dict(before.answers), dict(before.columns)
    renamed, new_questions = _new_questions(posted, before)
    for column, question, who, giver in _rows(posted, "answered", "question", "who", "giver"):
        validation.check_name(who)
        if question.strip() and giver in GIVERS:
            answers[column] = Answering.by(renamed.get(question, question), who.strip(), giver)._asdict()
    if "as answers" in posted:
        columns |= {column: "answer" for (column,) in _rows(posted, "like answers")}
    return replace(before, columns=columns, answers=answers, new_questions=new_questions)


def _new_questions(posted: QueryDict, before: Options) -> tuple[dict[str, str], dict[str, dict[str, Any]]]:
    """Their new names, and what has been said of each. What the lead has left alone goes on following the cells."""
    renamed = {}
    said: dict[str, dict[str, Any]] = {}
    fields = ("name", "kind", "detail")
    for row in _rows(posted, *(f"shown {name}" for name in fields), *(f"new {name}" for name in fields)):
        shown_name, shown_kind, shown_detail, name, kind, detail = row
        name = renamed[shown_name] = one_line(name) or shown_name
        if kind not in KINDS:
            continue
        if kind != shown_kind:
            said[name] = {"kind": kind}
        elif detail != shown_detail and kind in LISTED:
            said[name] = {
                "kind": kind,
                "options": [one_line(each) for each in detail.split("|") if each.strip()],
            }
        elif detail != shown_detail:
            said[name] = {"kind": kind, "unit": one_line(detail)}
        elif shown_name in before.new_questions:
            said[name] = before.new_questions[shown_name]
    kept = {name: each for name, each in before.new_questions.items() if name not in renamed}
    return renamed, kept | said


def _unused_name(column: Column, names: Names, reading: Reading) -> str:
    subject = (names.subject_and_who(column.name)[0] or column.name)[: LONGEST_NAME - 4].strip()
    taken = {name.casefold() for name in reading.new_questions}
    candidates = (subject if number == 1 else f"{subject} {number}" for number in count(1))
    return next(name for name in candidates if not names.question(name) and name.casefold() not in taken)


def _new_question(name: str, reading: Reading) -> dict[str, Any]:
    said = reading.options.new_questions.get(name, {})
    if question := reading.new_questions[name]:
        kind, detail = question.kind, " | ".join(question.options) or question.unit
    else:
        kind, detail = said.get("kind", ONE), " | ".join(said.get("options", ())) or said.get("unit", "")
    return {
        "name": name,
        "kind": kind,
        "detail": detail,
        "is_listed": kind in LISTED,
        "is_number": kind == NUMBER,
    }


def context(reading: Reading) -> dict[str, Any]:
    asked = [question.name for question in reading.form]
    names = Names(asked, reading.annotators)
    columns = list(reading.columns.values())
    answered = {column.answering.question for column in columns if column.answering} - {THE_CODE}
    return {
        "columns": [(each, _unused_name(each, names, reading) if each.answering else "") for each in columns],
        "questions": list(dict.fromkeys([*asked, *reading.new_questions])),
        "the_code": THE_CODE,
        "givers": GIVER_LABELS,
        "annotators": sorted(reading.annotators),
        "new_questions": [_new_question(name, reading) for name in reading.new_questions],
        "kinds": {kind: words.label for kind, words in KIND_WORDS.items()},
        "like_answers": [column.name for column in columns if column.looks_like_answers],
        "has_answers": bool(answered),
        "has_yes_no": any(each.kind == YES_NO and each.name in answered for each in reading.form),
    }


def _shown(value: Any) -> str:
    return ", ".join(map(as_cell, value if isinstance(value, list) else [value]))[:200]


def as_read(record: Record, form: Form) -> list[tuple[str, list[tuple[str, Any]], int]]:
    """For the first of its annotators: the answers other than "not there", and the number of those."""
    shown = []
    for answer in record.annotations:
        if answer.key == "answers":
            given = {name: value for name, value in answer.value.items() if name in form}
            stated = [(name, _shown(value)) for name, value in given.items() if value != form[name].negative]
            shown.append((answer.annotator, stated, len(given) - len(stated)))
    return shown[:ANNOTATORS_SHOWN]
