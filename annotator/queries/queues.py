"""A reader's own queue."""

from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

from annotator.models import Annotation, Assignment, Member, Queue, Report, State
from annotator.queries.independence import with_exposure
from annotator.queries.rows import one_or_none
from annotator.tasks.base import TASKS

BEFORE, AFTER = 6, 18


class Stretch(NamedTuple):
    """Part of a queue, as (report id, label, state, position), and whether it goes on at either end."""

    rows: list[tuple[Any, ...]]
    earlier: bool
    later: bool


def _own(member: Member, task: str) -> QuerySet[Assignment]:
    return Assignment.objects.filter(annotator=member, task=task)


def counts(member: Member, task: str) -> Queue:
    return one_or_none(Queue.objects.filter(annotator=member, task=task)) or Queue(task=task)


def assignment_of(member: Member, task: str, report_id: int) -> Assignment | None:
    found = _own(member, task).filter(report_id=report_id).select_related("report")
    return one_or_none(with_exposure(found, member, task))


def still_to_do(member: Member, task: str, reports: QuerySet[Report]) -> QuerySet[Report]:
    return reports.filter(Exists(_own(member, task).filter(report=OuterRef("pk"), finished=False)))


def next_report(member: Member, task: str, after: int = 0) -> int | None:
    """The first report to do that follows the report `after` in the queue, or else the first of all."""
    waiting = (
        _own(member, task).filter(finished=False).order_by("position").values_list("report_id", flat=True)
    )
    position = _own(member, task).filter(report_id=after).values("position")
    following = waiting.filter(position__gt=position).first() if after else None
    return following or waiting.first()


def stretch(member: Member, task: str, position: int, before: int = BEFORE, after: int = AFTER) -> Stretch:
    """`before` entries ahead of `position`, and `after` from it on."""
    rows = _own(member, task).values_list("report_id", "report__label", "state", "position")
    ahead = list(rows.filter(position__lt=position).order_by("-position")[: before + 1]) if before else []
    behind = list(rows.filter(position__gte=position).order_by("position")[: after + 1]) if after else []
    return Stretch([*reversed(ahead[:before]), *behind[:after]], len(ahead) > before, len(behind) > after)


def last_finished(member: Member, task: str, adjudicated: bool, before: int = 0) -> int | None:
    """The report that the member finished last, or last before the report `before`."""
    done = Annotation.objects.filter(annotator=member, task=task, adjudicated=adjudicated).exclude(
        state=State.DRAFT
    )
    done = done.filter(Exists(Report.objects.filter(TASKS[task].eligible, pk=OuterRef("report"))))
    if moment := done.filter(report_id=before).values_list("finished_at", flat=True).first():
        done = done.filter(finished_at__lt=moment)
    return done.order_by("-finished_at").values_list("report_id", flat=True).first()


def own_annotation(member: Member, annotation_id: int) -> Annotation | None:
    found = Annotation.objects.filter(annotator=member, pk=annotation_id).select_related("report")
    annotation = one_or_none(found)
    if annotation:
        annotation.study, annotation.annotator = member.study, member
    return annotation
