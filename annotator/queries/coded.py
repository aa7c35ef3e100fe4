"""The reference codes of a study, counted and sampled by node."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from django.db.models import Count, QuerySet

from annotator.models import Member, Reference, Report, SampleReport, Task
from annotator.queries.blinding import veiled
from classifier.codes.scheme import Scheme

EXAMPLES = 4


def veiled_reports(member: Member) -> QuerySet[Any, int]:
    """The keys of the reports whose codes a lead, adjudicator or viewer may not know.

    For these roles only an open sample or their own queue veils a report, and asking about those is far quicker.
    """
    entries = SampleReport.objects.filter(
        sample__study=member.study, sample__task=Task.CODES, sample__closed_at=None
    )
    sampled = entries.filter(veiled(member, Task.CODES)).values_list("report", flat=True)
    if not member.reads_blind:
        return sampled
    queued = member.assignments.filter(veiled(member, Task.CODES), task=Task.CODES, sample=None)
    return sampled.union(queued.values_list("report", flat=True))


def code_counts(member: Member) -> Counter[str]:
    """How many reports have each whole code, as far as a lead, adjudicator or viewer may know."""
    references = member.study.references.filter(task=Task.CODES).exclude(code="")
    veiled_ones = Reference.objects.filter(task=Task.CODES, report__in=veiled_reports(member))
    hidden = veiled_ones.values_list("code", flat=True)
    return Counter(dict(references.values_list("code").annotate(Count("pk")))) - Counter(hidden)


def counts_below(scheme: Scheme, axis: str, counts: Counter[str]) -> Counter[str]:
    below: Counter[str] = Counter()
    for code, reports in counts.items():
        for node in scheme.path(axis, scheme.parts(code)[axis]):
            below[node] += reports
    return below


def example_reports(member: Member, codes: Iterable[str]) -> list[tuple[str, Report]]:
    """A few reports with their codes: one for each of the first codes, or more where codes are few."""
    codes = list(codes)[:EXAMPLES]
    references = member.study.references.filter(~veiled(member, Task.CODES), task=Task.CODES)
    return [
        (code, reference.report)
        for code in codes
        for reference in references.filter(code=code).select_related("report")[: EXAMPLES // len(codes)]
    ]
