"""The reports behind a figure, worst first."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, combinations
from typing import Any, NamedTuple

from annotator.models import Report, Study
from annotator.queries.agreement.evidence import Case, Evidence
from annotator.tasks.base import TASKS


@dataclass(frozen=True)
class Focus:
    """Which figure: `a` against those in `b` (by default the readers), or without `a` every two readers.

    `confused` keeps the reports given those two answers; `colleague`, those that `a` and two readers answered.
    With `reference`, `a` and `b` are each compared with that, where a task does so.
    """

    a: str = ""
    b: tuple[str, ...] = ()
    level: str = ""
    confused: tuple[str, ...] = ()
    colleague: bool = False
    reference: bool = False

    def pairs(self, readers: Sequence[str], answered: Container[str]) -> list[tuple[str, str]]:
        """Those of its pairs that are among the `answered`."""
        if not self.a:
            return list(combinations([name for name in readers if name in answered], 2))
        others = (self.b or readers) if self.a in answered else ()
        return [(self.a, b) for b in others if b != self.a and b in answered]


class Compared(NamedTuple):
    """A case with its answers of the wanted kind, and those of the focus' pairs that answered it, if any."""

    case: Case
    answers: dict[str, Any]
    pairs: list[tuple[str, str]]
    paired: frozenset[str]
    """The names in those pairs."""

    @property
    def paired_answers(self) -> dict[str, Any]:
        return {name: answer for name, answer in self.answers.items() if name in self.paired}


class Row(NamedTuple):
    """`agreement` is the mean over the pairs, or None where it is undefined. Among equals, more `at_stake` leads."""

    compared: Compared
    agreement: float | None
    at_stake: float = 0

    @property
    def disputed(self) -> bool:
        return self.agreement not in (1, None)


def reports_behind(study: Study, evidence: Evidence, kind: str, focus: Focus) -> tuple[str, list[Row]]:
    """The level's name, and a row for each report on which the figure rests."""
    readers = evidence.readers

    @cache
    def pairs_among(answered: frozenset[str]) -> tuple[list[tuple[str, str]], frozenset[str]]:
        pairs = focus.pairs(readers, answered)
        return pairs, frozenset(chain.from_iterable(pairs))

    cases = []
    for case, answers in zip(evidence.cases, evidence.answers_of(kind), strict=True):
        if focus.colleague and sum(name in answers for name in readers) < 2:
            continue
        cases.append(Compared(case, answers, *pairs_among(frozenset(answers))))
    level, rows = TASKS[evidence.scope.task].agreement.reports_within(study, evidence, cases, focus)
    return level, sorted(rows, key=_worst_first)


def _worst_first(row: Row) -> tuple[bool, float, float]:
    return row.agreement is None, row.agreement or 0, -row.at_stake


def reports_of(study: Study, rows: Sequence[Row]) -> list[Report]:
    keys = [row.compared.case.report_id for row in rows]
    reports = study.reports.in_bulk(keys)
    return [reports[key] for key in keys]
