"""Reports whose reference code looks wrong, to a model or beside reports of the same text."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.db.models import Count, Exists, Min, OuterRef, Q, QuerySet, Subquery

from annotator.models import Annotation, Member, ModelVersion, Reference, Report, State, Study, Suggestion
from annotator.queries import blinding
from annotator.tasks.codes import CODES

MOST_COPIES = 50
_ADJUDICATED = Q(source=Reference.Source.ADJUDICATED)


def judge(study: Study) -> ModelVersion | None:
    """The latest trained coder, in use or not: it has seen the most references. Ours is preferred to the paper's."""
    trained = study.versions.filter(task=CODES, source=ModelVersion.Source.TRAINED, ready=True)
    return trained.exclude(checksum="").order_by("method", "-number").first()


def visible_references(member: Member) -> QuerySet[Reference]:
    return member.study.references.filter(blinding.nothing_blinded(member, CODES), task=CODES).exclude(
        code=""
    )


def doubts(member: Member, version: ModelVersion) -> QuerySet[Any]:
    """Out-of-fold suggestions that dispute a reference, strongest first, with that code as `stored`.

    An adjudicated code has had its second look. One answered since training is not the code that was judged.
    """
    about = {"report": OuterRef("report"), "task": CODES}
    reference = Reference.objects.filter(~_ADJUDICATED, **about).exclude(code="")
    since = Annotation.objects.filter(**about, state=State.SUBMITTED, updated_at__gt=version.created_at)
    found = version.suggestions.filter(
        blinding.nothing_blinded(member, CODES), Exists(reference), ~Exists(since), miscoded__isnull=False
    )
    return found.annotate(stored=Subquery(reference.values("code"))).order_by("-miscoded", "report_id")


def listed_doubts(member: Member, version: ModelVersion) -> QuerySet[Any, dict[str, Any]]:
    return doubts(member, version).values("report_id", "report__label", "stored", "miscoded", "data")


def doubt_about(member: Member, version: ModelVersion, report: Report) -> Any | None:
    """Its row of `doubts`."""
    return doubts(member, version).filter(report=report).first()


def proposals(version: ModelVersion) -> QuerySet[Suggestion]:
    """The version's suggestions that have a code, doubts or not."""
    return version.suggestions.exclude(code="")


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


def text_after(member: Member, report: Report) -> int | None:
    """A report of the text that follows this one's in `mixed_texts`, or of the first text if this one has left."""
    groups = list(mixed_texts(member))
    digests = [group["report__digest"] for group in groups]
    if report.digest in digests:
        groups = groups[digests.index(report.digest) + 1 :]
    return groups[0]["first"] if groups else None


def reports_by_key(report_ids: Iterable[int]) -> dict[int, Report]:
    return Report.objects.only("identifier", "text").in_bulk(report_ids)


def code_uses(member: Member, digests: Iterable[str]) -> defaultdict[str, list[tuple[str, int]]]:
    """By text: each of its codes with how many reports have it, the commonest first."""
    references = visible_references(member).filter(report__in=member.study.reports.filter(digest__in=digests))
    counted = references.values_list("report__digest", "code").annotate(reports=Count("pk"))
    uses = defaultdict(list)
    for digest, code, reports in counted.order_by("-reports", "code"):
        uses[digest].append((code, reports))
    return uses


def first_copies(member: Member, digest: str) -> QuerySet[Reference, Any]:
    references = same_text(member, digest).order_by("report_id")
    return references.values("report_id", "report__label", "report__date", "code")[:MOST_COPIES]
