"""Frozen analyses, and who may open them."""

from django.db.models import QuerySet

from annotator.models import Analysis, Member
from annotator.queries import blinding
from annotator.queries.agreement.evidence import Scope, answered_keys, reports_among

KIND = "agreement"


def frozen_analyses(member: Member) -> QuerySet[Analysis]:
    analyses = member.study.analyses.filter(kind=KIND, frozen=True)
    return analyses.select_related("author").order_by("-created_at")


def listed(member: Member) -> QuerySet[Analysis]:
    return frozen_analyses(member).defer("data")


def may_open(member: Member, analysis: Analysis) -> bool:
    """Not while any report that it counts is being read and so blinded for the member."""
    task = analysis.data["report"]["analysis"]["task"]
    blinded = blinding.being_read(member, task, "pk")
    reports = reports_among(answered_keys(member.study, Scope(task))).filter(blinded)
    return set(analysis.data["report_ids"]).isdisjoint(reports.values_list("pk", flat=True))
