"""Reports whose reference code looks wrong, to a model or beside reports of the same text."""

from typing import Any

from django.db.models import Count, Exists, Min, OuterRef, Q, QuerySet, Subquery

from annotator.models import Annotation, Member, ModelVersion, Reference, State, Study
from annotator.queries import blinding
from annotator.tasks.codes import CODES

_ADJUDICATED = Q(source=Reference.Source.ADJUDICATED)


def judge(study: Study) -> ModelVersion | None:
    """The latest trained coder, in use or not: it has seen the most references. Ours is preferred to the paper's."""
    trained = study.versions.filter(task=CODES, source=ModelVersion.Source.TRAINED, ready=True)
    return trained.exclude(checksum="").order_by("method", "-number").first()


def _shown(member: Member) -> Q:
    return ~blinding.suggestions_blinded(CODES) & ~blinding.blinded(member, CODES)


def visible_references(member: Member) -> QuerySet[Reference]:
    return member.study.references.filter(_shown(member), task=CODES).exclude(code="")


def doubts(member: Member, version: ModelVersion) -> QuerySet[Any]:
    """Out-of-fold suggestions that dispute a reference, strongest first, with that code as `stored`.

    An adjudicated code has had its second look. One answered since training is not the code that was judged.
    """
    about = {"report": OuterRef("report"), "task": CODES}
    reference = Reference.objects.filter(~_ADJUDICATED, **about).exclude(code="")
    since = Annotation.objects.filter(**about, state=State.SUBMITTED, updated_at__gt=version.created_at)
    found = version.suggestions.filter(
        _shown(member), Exists(reference), ~Exists(since), miscoded__isnull=False
    )
    return found.annotate(stored=Subquery(reference.values("code"))).order_by("-miscoded", "report_id")


def doubt_after(member: Member, version: ModelVersion, report_id: int) -> int | None:
    """The report that follows this one in the queue, whether or not this one is still in it."""
    queue = doubts(member, version)
    place = version.suggestions.filter(report_id=report_id).values_list("miscoded", flat=True).first()
    if place is not None:
        queue = queue.filter(Q(miscoded__lt=place) | Q(miscoded=place, report_id__gt=report_id))
    return queue.values_list("report_id", flat=True).first()


def mixed_texts(member: Member) -> QuerySet[Reference, dict[str, Any]]:
    """Texts that several reports share under different codes, the most common first. `first` is one of the reports."""
    repeated = member.study.reports.values("digest").annotate(copies=Count("pk")).filter(copies__gt=1)
    return (
        visible_references(member)
        .filter(report__digest__in=repeated.values("digest"))
        .values("report__digest")
        .annotate(
            reports=Count("pk"),
            codes=Count("code", distinct=True),
            unsettled=Count("pk", filter=~_ADJUDICATED),
            first=Min("report_id"),
        )
        .filter(codes__gt=1, unsettled__gt=0)
        .order_by("-reports", "first")
    )


def same_text(member: Member, digest: str) -> QuerySet[Reference]:
    return visible_references(member).filter(report__in=member.study.reports.filter(digest=digest))
