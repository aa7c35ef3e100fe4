"""A form as its page shows it: a row for each question, with what others answered beside it."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from annotator.models import Report
from annotator.tasks.questions.answering.keys import NONE, keys_of
from annotator.tasks.questions.answering.passages import quotes
from annotator.tasks.questions.wording import value_text
from classifier.questions import Answers, Form, Question
from classifier.questions.form import SEVERAL, Value

TAKING_KEYS = "qwetyio"
"""One for each different value among the readers'. R, U and P have other uses."""


class Given(NamedTuple):
    """Someone else's answer."""

    answers: Answers
    evidence: Mapping[str, list[list[int]]]


class Choice(NamedTuple):
    value: Value
    label: str
    keys: list[str]

    @property
    def shows_key(self) -> bool:
        """A grade that is its own key needs no second label."""
        return bool(self.keys) and self.label.lower().split()[0].rstrip(":.)") != self.keys[0]


class Opinion(NamedTuple):
    """One value, with all who gave it and what each pointed at."""

    value: Value
    label: str
    key: str
    names: list[str]
    quotes: list[tuple[str, str]]
    spans: list[list[int]]


@dataclass(frozen=True)
class Row:
    question: Question
    choices: list[Choice]
    opinions: list[Opinion]
    silent: list[str]
    """Those of the others who left it unanswered."""

    @property
    def disputed(self) -> bool:
        return len(self.opinions) > 1

    def for_script(self) -> dict[str, object]:
        return {
            "name": self.question.name,
            "kind": self.question.kind,
            "unit": self.question.unit,
            "retired": self.question.retired,
            "negative": self.question.negative,
            "choices": [{"value": each.value, "keys": each.keys} for each in self.choices],
            "opinions": [
                {"value": each.value, "key": each.key, "spans": each.spans} for each in self.opinions
            ],
        }


def _choices(question: Question) -> list[Choice]:
    keyed = zip(question.choices, keys_of(question), strict=True)
    choices = [Choice(value, value_text(value, question), keys) for value, keys in keyed]
    return [*choices, Choice([], value_text([]), [NONE])] if question.kind == SEVERAL else choices


def _opinions(question: Question, report: Report, others: Mapping[str, Given]) -> list[Opinion]:
    opinions: list[Opinion] = []
    for name, given in others.items():
        if (value := given.answers.get(question.name)) is None:
            continue
        opinion = next((each for each in opinions if each.value == value), None)
        if opinion is None:
            key = TAKING_KEYS[len(opinions) : len(opinions) + 1]
            opinion = Opinion(value, value_text(value, question), key, [], [], [])
            opinions.append(opinion)
        spans = given.evidence.get(question.name, [])
        opinion.names.append(name)
        opinion.spans.extend(spans)
        opinion.quotes.extend((name, quote) for quote in quotes(report, spans))
    return opinions


def form_rows(form: Form, report: Report, others: Mapping[str, Given], *, adjudicating: bool) -> list[Row]:
    """An adjudicator has the disputed questions first, and retired ones too where readers have answered them."""
    rows = []
    for question in form:
        opinions = _opinions(question, report, others)
        if not question.retired or (adjudicating and opinions):
            silent = [name for name, given in others.items() if question.name not in given.answers]
            rows.append(Row(question, _choices(question), opinions, silent))
    return sorted(rows, key=lambda row: not row.disputed)


def edition_of(form: Form) -> str:
    """Changes with whatever a page shows of the form, so that an open page can tell."""
    shown = [(each.name, each.kind, each.options, each.unit, each.prompt) for each in form.asked]
    return hashlib.sha256(json.dumps(shown).encode()).hexdigest()[:16]
