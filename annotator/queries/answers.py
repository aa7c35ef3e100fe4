"""The answers that agreement is computed on."""

import json
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any, NamedTuple

from django.db.models import QuerySet

from annotator.models import Annotation, Member, Report, State, Study
from annotator.queries import blinding
from annotator.queries.bulk import Among, decoded, plain_columns
from annotator.tasks.base import TASKS


class Answer(NamedTuple):
    """One annotator's answer, which is `value`."""

    report_id: int
    annotator_id: int
    value: Any
    assisted: bool


class Readings(NamedTuple):
    """Answers by column. `stored` has each as its column's text, and `suggested` the JSON of what was on screen."""

    report_ids: list[int]
    annotator_ids: list[int]
    stored: list[str]
    assisted: list[bool]
    seconds: list[float]
    suggested: list[str | None]


def as_stored(task: str, answer: Any) -> str:
    return json.dumps(answer) if TASKS[task].column == "value" else str(answer)


def from_stored(task: str, stored: Sequence[str]) -> Sequence[Any]:
    return decoded(stored) if TASKS[task].column == "value" else stored


def independent_answers(
    study: Study, task: str, member: Member | None, reports: QuerySet[Report] | None = None
) -> list[Answer]:
    """Those of `readings` that `member` may see."""
    reports = study.reports.all() if reports is None else reports.filter(study=study)
    keys = blinding.unblinded_reports(member, task, reports).values_list("pk", flat=True)
    found, _revised = readings(task, keys)
    values = from_stored(task, found.stored)
    return list(map(Answer, found.report_ids, found.annotator_ids, values, map(bool, found.assisted)))


def readings(task: str, report_ids: Iterable[int]) -> tuple[Readings, list[Annotation]]:
    """Submitted answers as they stood before any revision, with no regard to blinding.

    Beside them come the annotations of which they have an earlier form, or nothing. Adjudicated and practice answers
    are left out. Legacy ones (`Member.legacy`) are not.
    """
    rows = Annotation.objects.filter(
        Among("report", report_ids), task=task, adjudicated=False, practice=False
    )
    names = ("report", "annotator", TASKS[task].column, "assisted", "seconds", "suggested")
    states, earlier, *columns = plain_columns(rows, "state", "independent", *names)
    found, submitted = Readings(*columns), State.SUBMITTED.value
    counts = [state == submitted for state in states]

    revised = []
    places = list(compress(range(len(earlier)), earlier))
    values = from_stored(task, [found.stored[place] for place in places])
    for place, value, before in zip(places, values, decoded(filter(None, earlier)), strict=True):
        now = Annotation(
            report_id=found.report_ids[place], annotator_id=found.annotator_ids[place], task=task
        )
        now.state, now.answer, now.independent = states[place], value, before
        if now.revised:
            revised.append(now)
            found.stored[place], counts[place] = as_stored(task, before[TASKS[task].key]), not now.too_late
    if not all(counts):
        found = Readings(*(list(compress(column, counts)) for column in columns))
    return found, revised
