"""The answers that agreement is computed on."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.db.models import QuerySet

from annotator.models import Annotation, Member, Report, State, Study, Task
from annotator.queries import blinding


class Answer(NamedTuple):
    """`value` is a list of links, or a code that is blank for "cannot be coded"."""

    report_id: int
    annotator_id: int
    value: Any
    assisted: bool
    seconds: float
    suggested: dict[str, Any] | None


def independent_answers(
    study: Study, task: str, member: Member | None, reports: QuerySet[Report] | None = None
) -> Iterator[Answer]:
    """Submitted answers that `member` may see, as they stood before any revision.

    Adjudicated and practice answers are left out. Legacy ones (`Member.legacy`) are not.
    """
    field = "links" if task == Task.LINKS else "code"
    rows = Annotation.objects.filter(study=study, task=task, adjudicated=False, practice=False)
    if reports is not None:
        rows = rows.filter(report__in=reports.values("pk"))
    if member is not None:
        rows = rows.filter(~blinding.veiled(member, task))
    columns = ("report_id", "annotator_id", field, "assisted", "seconds", "suggested", "state", "independent")
    for report_id, annotator_id, value, assisted, seconds, suggested, state, before in rows.values_list(
        *columns
    ):
        if before is not None:
            state, value = before["state"], before[field]
        if state == State.SUBMITTED:
            yield Answer(report_id, annotator_id, value, assisted, seconds, suggested)
