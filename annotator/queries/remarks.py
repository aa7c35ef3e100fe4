"""The reports that readers have skipped or left a note on."""

from django.db.models import Q, QuerySet

from annotator.models import Annotation, Member, State
from annotator.queries import blinding


def _all(member: Member, task: str) -> QuerySet[Annotation]:
    return member.study.annotations.filter(Q(state=State.SKIPPED) | ~Q(note=""), task=task)


def remarks(member: Member, task: str) -> QuerySet[Annotation]:
    """Those that the member may read, the latest report first. A note on a draft is meant to be read too."""
    shown = _all(member, task).filter(Q(annotator=member) | ~blinding.veiled(member, task))
    return shown.select_related("annotator", "report", "sample").order_by("-pk")


def veiled_count(member: Member, task: str) -> int:
    return _all(member, task).exclude(annotator=member).filter(blinding.veiled(member, task)).count()
