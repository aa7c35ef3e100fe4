"""A reader's own queue."""

from typing import Any, NamedTuple

from django.db.models import QuerySet

from annotator.models import Annotation, Assignment, Member, Queue, Report, State, Task
from annotator.queries.independence import with_exposure

BEFORE, AFTER = 6, 18


class Stretch(NamedTuple):
    """Part of a queue, as (report id, label, state, position), and whether it goes on at either end."""

    rows: list[tuple[Any, ...]]
    earlier: bool
    later: bool


def _own(member: Member, task: str) -> QuerySet[Assignment]:
    return Assignment.objects.filter(annotator=member, task=task)


def counts(member: Member, task: str) -> Queue:
    return next(iter(Queue.objects.filter(annotator=member, task=task)), Queue(task=task))


def assignment_of(member: Member, task: str, report_id: int) -> Assignment | None:
    found = _own(member, task).filter(report_id=report_id).select_related("report")
    return next(iter(with_exposure(found, member, task)), None)


def may_answer_unassigned(member: Member, task: str, report: Report) -> bool:
    """Work begun can be gone on with. A blind sample takes answers only from those it was dealt to."""
    if report.annotations.filter(annotator=member, task=task, adjudicated=False).exists():
        return True
    samples = report.sample_entries.filter(sample__task=task)
    if member.adjudicates:
        return not samples.filter(sample__blind=True).exists()
    return task in member.study.open_tasks and not samples.exists()


def next_report(member: Member, task: str, after: int = 0) -> int | None:
    """The first report to do that follows the report `after` in the queue, or else the first of all."""
    waiting = (
        _own(member, task).filter(finished=False).order_by("position").values_list("report_id", flat=True)
    )
    position = _own(member, task).filter(report_id=after).values("position")
    return (after and waiting.filter(position__gt=position).first()) or waiting.first()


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
    if task == Task.LINKS:
        done = done.filter(report__finding_count__gt=0, report__conclusion_count__gt=0)
    if moment := done.filter(report_id=before).values_list("finished_at", flat=True).first():
        done = done.filter(finished_at__lt=moment)
    return done.order_by("-finished_at").values_list("report_id", flat=True).first()


def recent_codes(member: Member, most: int = 6) -> list[str]:
    own = Annotation.objects.filter(annotator=member, task="codes", state=State.SUBMITTED).exclude(code="")
    return list(dict.fromkeys(own.order_by("-finished_at").values_list("code", flat=True)[:40]))[:most]
