"""The answers that agreement is computed on."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.db.models import QuerySet

from annotator.models import Annotation, Member, Report, State, Study
from annotator.queries import blinding
from annotator.tasks.base import TASKS


class Answer(NamedTuple):
    """One annotator's answer, which is `value`."""

    report_id: int
    annotator_id: int
    value: Any
    assisted: bool
    seconds: float
    suggested: dict[str, Any] | None


def _readings(
    study: Study, task: str, member: Member | None, reports: QuerySet[Report] | None
) -> QuerySet[Annotation]:
    rows = Annotation.objects.filter(study=study, task=task, adjudicated=False, practice=False)
    if reports is not None:
        rows = rows.filter(report__in=reports.values("pk"))
    return rows if member is None else rows.filter(~blinding.blinded(member, task))


def independent_answers(
    study: Study, task: str, member: Member | None, reports: QuerySet[Report] | None = None
) -> Iterator[Answer]:
    """Submitted answers that `member` may see, as they stood before any revision.

    Adjudicated and practice answers are left out. Legacy ones (`Member.legacy`) are not.
    """
    column, key = TASKS[task].column, TASKS[task].key
    columns = (
        "report_id",
        "annotator_id",
        column,
        "assisted",
        "seconds",
        "suggested",
        "state",
        "independent",
    )
    rows = _readings(study, task, member, reports).values_list(*columns)
    for report_id, annotator_id, value, assisted, seconds, suggested, state, before in rows:
        if before is not None:
            state, value = before["state"], before[key]
        if state == State.SUBMITTED:
            yield Answer(report_id, annotator_id, value, assisted, seconds, suggested)


def revised_answers(
    study: Study, task: str, member: Member | None, reports: QuerySet[Report]
) -> list[Annotation]:
    """The answers of which `independent_answers` gives an earlier form, or nothing."""
    rows = _readings(study, task, member, reports).filter(independent__isnull=False)
    columns = ("report_id", "annotator_id", "task", "state", TASKS[task].column, "independent")
    return [annotation for annotation in rows.only(*columns) if annotation.revised]
