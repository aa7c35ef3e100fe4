"""What an adjudicator sees: the disputes, and who chose what."""

import random
from string import ascii_uppercase
from typing import Any, NamedTuple

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery

from annotator.models import Annotation, Dispute, Member, Report, State
from annotator.queries import blinding

DISPUTE_KINDS = {
    "disputed": Q(settled=False, score__gt=0),
    "unanimous": Q(settled=False, score=0),
    "settled": Q(settled=True),
}


class Opinion(NamedTuple):
    """One reader's answer, under a letter in place of their name."""

    letter: str
    annotation: Annotation


def disputes(member: Member, task: str) -> QuerySet[Dispute]:
    """Most disputed first."""
    return member.study.disputes.filter(~blinding.blinded(member, task), task=task).order_by(
        "-score", "report_id"
    )


def dispute_counts(member: Member, task: str) -> dict[str, int]:
    """For each of `DISPUTE_KINDS`, under a key such as "settled_count"."""
    counts = {f"{kind}_count": Count("pk", filter=condition) for kind, condition in DISPUTE_KINDS.items()}
    return disputes(member, task).aggregate(**counts)


def dispute_rows(member: Member, task: str, kind: str) -> QuerySet[Dispute, Any]:
    found = disputes(member, task).filter(DISPUTE_KINDS[kind])
    # Looked up for the rows that are shown. A join would be made for all of them.
    label = Subquery(Report.objects.filter(pk=OuterRef("report")).values("label"))
    return found.values("report_id", "score", "answers", label=label)


def open_disputes(member: Member, task: str) -> QuerySet[Dispute]:
    return disputes(member, task).filter(settled=False)


def disagreements(member: Member, task: str) -> QuerySet[Dispute]:
    """The open disputes in which the readers are not unanimous."""
    return open_disputes(member, task).filter(score__gt=0)


def opinions(member: Member, report: Report, task: str) -> list[Opinion]:
    """The letters are dealt anew for each report, so that a reader's habits do not give them away."""
    submitted = report.annotations.filter(task=task, state=State.SUBMITTED, adjudicated=False, practice=False)
    answers = list(blinding.visible_annotations(member, submitted).select_related("annotator").order_by("pk"))
    random.Random(f"{member.study.key} {report.pk}").shuffle(answers)
    letters = [*ascii_uppercase, *map(str, range(27, len(answers) + 1))]
    return [Opinion(letter, answer) for letter, answer in zip(letters, answers, strict=False)]


def later_ruling(own: Annotation) -> Annotation | None:
    """Another adjudicator's ruling, if it has replaced the work in `own`."""
    rulings = own.report.annotations.filter(task=own.task, adjudicated=True, state=State.SUBMITTED)
    latest = rulings.order_by("updated_at", "pk").last() if own.version else None
    return None if latest == own else latest


def next_dispute(member: Member, task: str, *, after: int) -> int | None:
    """The most disputed report, other than `after`, that the member has not skipped."""
    skipped = Annotation.objects.filter(annotator=member, task=task, adjudicated=True, state=State.SKIPPED)
    waiting = (
        disagreements(member, task).exclude(report_id=after).exclude(report__in=skipped.values("report"))
    )
    return waiting.values_list("report_id", flat=True).first()
