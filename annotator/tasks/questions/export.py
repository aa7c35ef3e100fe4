"""Answers to questions in exported tables and records."""

import json
from collections.abc import Mapping
from typing import Any

from annotator.formats.answer_cells import NOTHING, written
from annotator.formats.record import Answer
from annotator.formats.tables.wide import Variable
from annotator.models import State, Study
from annotator.tasks.parts import Export
from annotator.tasks.questions.form.queries import form_of
from classifier.document import Document
from classifier.questions import Answers, Question
from classifier.questions.form import NUMBER, ORDINAL, SEVERAL


def _cells(answers: Answers) -> dict[str, Any]:
    return {name: written(value) for name, value in answers.items()}


def _values(question: Question) -> str:
    if question.kind == NUMBER:
        return f"A number, in {question.unit}" if question.unit else "A number"
    choices = " | ".join(question.choices)
    if question.kind == SEVERAL:
        return f'Any of these, parted by "|", or {NOTHING}: {choices}'
    return f"From lowest to highest: {choices}" if question.kind == ORDINAL else f"One of: {choices}"


class QuestionExport(Export):
    columns = ("question", "answer", "answer_suggested")
    last_columns = ("answer_independent", "evidence")

    def rows(self, answer: Answer, document: Document) -> list[dict[str, Any]]:
        """A row for each question that was answered, or had been before a revision."""
        before = answer.extra.get("independent", {"state": answer.state, self.key: answer.value})
        counted = _cells(before[self.key]) if before["state"] == State.SUBMITTED else {}
        given, suggested = _cells(answer.value), _cells(answer.extra.get("suggested", {}).get(self.key, {}))
        evidence = answer.extra.get("evidence", {})
        rows = [
            {
                "question": name,
                "answer": given.get(name),
                "answer_suggested": suggested.get(name),
                "answer_independent": counted.get(name),
                "evidence": json.dumps(evidence[name]) if name in evidence else None,
            }
            for name in sorted(given | counted)
        ]
        return rows or [{}]

    def defining_fields(self, study: Study) -> dict[str, Any]:
        return {"form": form_of(study) or None}

    def variables(self, study: Study) -> dict[str, Variable]:
        return {
            each.name: Variable(
                name=each.name,
                kind=each.kind,
                values=_values(each),
                options="|".join(each.options),
                unit=each.unit,
                terms="|".join(each.terms),
                hint=each.prompt,
                retired="yes" if each.retired else "",
            )
            for each in form_of(study)
        }

    def variable_cells(self, given: Mapping[str, Any]) -> dict[str, Any]:
        return _cells(given[self.key])
