"""The checks of a study file's answers and suggestions, which depend on their task."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from annotator.features.moving.actions.cells import converted, require
from annotator.features.moving.actions.values import Values
from annotator.features.moving.queries import shapes
from annotator.models import Report, Study
from annotator.tasks.base import TASKS
from annotator.tasks.codes import CODES
from annotator.tasks.codes.scheme.queries import scheme_of
from annotator.tasks.codes.several.queries import takes_several
from annotator.tasks.links import LINKS
from annotator.tasks.questions import QUESTIONS
from annotator.tasks.questions.form.queries import form_of
from classifier.code_lists import codes_of, other_codes
from classifier.codes import acr
from classifier.codes.scheme import Scheme
from classifier.codes.scheme_rows import LONGEST_CODE
from classifier.document import CONCLUSION
from classifier.questions import Form

_ACR_CODE = re.compile(r"[0-9]+\.[0-9]+")


class AnswerChecks:
    """For any task: its own `check` has to accept each answer."""

    def __init__(self, study: Study, task: str) -> None:
        self.study, self.task = study, TASKS[task]

    def shape(self, row: Values) -> None:
        """What can be told without the report. It is called first."""

    def answers(self, row: Values, report: Report) -> None:
        """`row` is a reference, an annotation, or the fields of an earlier answer."""
        self._check(row.get(self.task.column, self.task.blank), report)
        for name in ("independent", "suggested"):
            if row.get(name):
                self._check(row[name].get(self.task.key, self.task.blank), report)

    def suggested(self, data: Values) -> None:
        require(self.task.key in data, "it suggests no answer")

    def suggestion(self, row: Values, report: Report) -> None:
        if row["data"] and row["revision"] == report.revision:
            self._check(row["data"][self.task.key], report)

    def event(self, row: Values) -> None:
        """`row` is an event about an answer."""

    def _check(self, answer: Any, report: Report) -> None:
        if answer != self.task.blank:
            self.task.check(self.study, report, answer)


def check_event(row: Values) -> None:
    """For one about links, a code or no answer at all."""
    converted(row, shapes.LinksOrCodeEvent)
    require("finding" not in row["detail"] or "conclusion" in row["detail"], "it names half a link")


def _check_links(links: Iterable[Sequence[Any]], report: Report) -> None:
    sections = [section for _start, _end, section in report.sentences]
    for finding, conclusion, *_probability in links:
        require(max(finding, conclusion) < len(sections), "a link names a sentence that is not there")
        sides = sections[finding] != CONCLUSION and sections[conclusion] == CONCLUSION
        require(sides, "a link does not lead from a finding to a conclusion")


class _LinksOrCode(AnswerChecks):
    """These two fill archives, so they are checked without the report's text, and a code only for its form."""

    @cached_property
    def scheme(self) -> Scheme:
        return scheme_of(self.study)

    def code(self, answer: str) -> None:
        for code in codes_of(answer):
            require(0 < len(code) <= LONGEST_CODE, "a code is blank or too long")
            require(not self.scheme.is_acr or _ACR_CODE.fullmatch(code), "a code is no ACR code")

    def shape(self, row: Values) -> None:
        converted(row, shapes.LinksOrCode)

    def answers(self, row: Values, report: Report) -> None:
        self.code(row.get("code", ""))
        require(takes_several(self.study) or not other_codes(row.get("code", "")), "it has several codes")
        links = list(row["value"])
        for name in ("independent", "suggested"):
            if row.get(name):
                links += row[name].get("links", ())
        if links:
            _check_links(links, report)

    def suggestion(self, row: Values, report: Report) -> None:
        data = row["data"]
        require(row["code"] == data.get("code", ""), "it suggests two codes")
        require(not row["code"] or row["confidence"] >= 0, "its confidence is negative")
        if row["revision"] == report.revision:
            _check_links([*data.get("links", ()), *data.get("probabilities", ())], report)

    def event(self, row: Values) -> None:
        check_event(row)


class LinkChecks(_LinksOrCode):
    def suggested(self, data: Values) -> None:
        require("links" in data and "code" not in data, "it suggests no links")


class CodeChecks(_LinksOrCode):
    def suggested(self, data: Values) -> None:
        require(data.keys() >= {"code", "confidence", "ranked"}, "it suggests no code")
        self.code(data["code"])
        require(data["ranked"].keys() == set(self.scheme.axes), "it suggests by another scheme")
        for ranked in data["ranked"].values():
            are_nodes = not self.scheme.is_acr or all(acr.DIGITS.fullmatch(node) for node, _share in ranked)
            require(ranked and are_nodes, "it suggests by another scheme")


class QuestionChecks(AnswerChecks):
    """What was suggested is checked only for its shape: it may be about a question that has been removed since."""

    @cached_property
    def form(self) -> Form:
        return form_of(self.study)

    def shape(self, row: Values) -> None:
        converted(row, shapes.AnsweredForm)

    def answers(self, row: Values, report: Report) -> None:
        for given in (row["value"], (row.get("independent") or {}).get("answers", {})):
            require(self.form.check(given) == given, "a list of options is not in order")

    def suggestion(self, row: Values, report: Report) -> None:
        """Its shape is all."""

    def event(self, row: Values) -> None:
        converted(row, shapes.AnsweredFormEvent)


def checks_by_task(study: Study) -> dict[str, AnswerChecks]:
    special: dict[str, type[AnswerChecks]] = {LINKS: LinkChecks, CODES: CodeChecks, QUESTIONS: QuestionChecks}
    return {task: special.get(task, AnswerChecks)(study, task) for task in TASKS}
