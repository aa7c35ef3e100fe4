"""The answers that agreement is computed on."""

from collections.abc import Iterable
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

from django.db.models import QuerySet

from annotator.models import Annotation, Member, Report, State, Study
from annotator.queries import blinding
from annotator.queries.bulk import Among, decoded, decoded_under, plain_columns
from annotator.tasks.base import TASKS


class Answer(NamedTuple):
    """One annotator's answer, which is `value`. `suggested` is the answer that was on screen, or None."""

    report_id: int
    annotator_id: int
    value: Any
    assisted: bool
    seconds: float
    suggested: Any


# Unlike `Answer._make`, it runs no Python for each row.
_as_answer = partial(tuple.__new__, Answer)


class Readings(NamedTuple):
    """`revised` are the annotations of which `answers` has an earlier form, or nothing."""

    answers: list[Answer]
    revised: list[Annotation]


def independent_answers(
    study: Study, task: str, member: Member | None, reports: QuerySet[Report] | None = None
) -> list[Answer]:
    """Those of `readings` that `member` may see."""
    reports = study.reports.all() if reports is None else reports.filter(study=study)
    keys = blinding.unblinded_reports(member, task, reports).values_list("pk", flat=True)
    return readings(task, keys).answers


def readings(task: str, report_ids: Iterable[int]) -> Readings:
    """Submitted answers as they stood before any revision, with no regard to blinding.

    Adjudicated and practice answers are left out. Legacy ones (`Member.legacy`) are not.
    """
    column, key = TASKS[task].column, TASKS[task].key
    rows = Annotation.objects.filter(
        Among("report", report_ids), task=task, adjudicated=False, practice=False
    )
    reports, annotators, stored, assisted, seconds, shown, states, earlier = plain_columns(
        rows, "report", "annotator", column, "assisted", "seconds", "suggested", "state", "independent"
    )
    values = decoded(stored) if column == "value" else list(stored)
    submitted = State.SUBMITTED.value
    counts = [state == submitted for state in states]

    revised = []
    places = list(compress(range(len(earlier)), earlier))
    for place, before in zip(places, decoded(filter(None, earlier)), strict=True):
        if before is None:
            continue
        now = Annotation(report_id=reports[place], annotator_id=annotators[place], task=task)
        now.state, now.answer, now.independent = states[place], values[place], before
        if now.revised:
            revised.append(now)
        values[place], counts[place] = before[key], not now.too_late

    suggested = decoded_under(key, shown, missing=TASKS[task].blank)
    fields = zip(reports, annotators, values, map(bool, assisted), seconds, suggested, strict=True)
    return Readings(list(map(_as_answer, compress(fields, counts))), revised)
