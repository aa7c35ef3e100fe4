"""The page on which a lead codes an archive, lets the surest codes stand, and audits them."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from annotator import charts
from annotator.actions.history import log_access
from annotator.actions.samples import close_sample
from annotator.features.archive import actions
from annotator.features.archive import queries as archive
from annotator.features.archive.status import Status, Tally, export_rows, tally
from annotator.formats.tables.writing import CSV_TYPE, XLSX_TYPE, csv_chunks, xlsx_bytes
from annotator.models import Member, Role
from annotator.models.archive import ArchiveCoding, Audit
from annotator.queries.access import LEADS
from annotator.queries.latest import unfinished_job
from annotator.queries.learning import version_in_use
from annotator.tasks.codes import CODES
from annotator.views.base import download, study_view, whole_number
from classifier.errors import InputError

AUDIT_SIZE = 100
# A threshold is not worth choosing on fewer test reports than this.
FEWEST_TESTED = 10


def _readers(member: Member) -> list[Member]:
    people = member.study.members.filter(retired=False, user__isnull=False).exclude(role=Role.VIEWER)
    return list(people.order_by("name"))


def _chosen_readers(request: HttpRequest, member: Member) -> list[Member]:
    return [reader for reader in _readers(member) if str(reader.pk) in request.POST.getlist("readers")]


def _reliability_chart(curve: list[dict[str, Any]]) -> charts.Chart:
    points = []
    for part in curve:
        bounds = archive.share(round(part["accuracy"] * part["reports"]), part["reports"]) or {}
        points.append(
            charts.Point(
                part["confidence"],
                part["accuracy"],
                bounds["low"],
                bounds["high"],
                f"{part['reports']:,} reports",
            )
        )
    return charts.line_chart(
        "Confidence against accuracy",
        [charts.Series("", points)],
        x=charts.Axis("Confidence", 0, 1, percent=True),
        y=charts.Axis("Right", 0, 1, percent=True),
        diagonal=True,
    )


def _choices(coding: ArchiveCoding, found: Tally, seconds: float | None) -> list[dict[str, Any]]:
    """The thresholds at which a code would stand, highest first: today's counts with the stored accuracy."""
    choices = []
    for choice in reversed(coding.forecast["choices"]):
        standing = found.standing_from(choice["threshold"])
        queued = found.machine_coded - standing
        if standing or choice["threshold"] == coding.threshold:
            counts = {
                "standing": standing,
                "share": standing / found.machine_coded if standing else 0,
                "queued": queued,
                "seconds": seconds and seconds * queued,
                "thin": choice["tested"] < FEWEST_TESTED,
            }
            choices.append(choice | counts)
    return choices


def _coded(member: Member, coding: ArchiveCoding) -> dict[str, Any]:
    seconds, review = archive.seconds_per_report(member.study), coding.review
    readers = _readers(member)
    ticked = (
        review.readers.all() if review else [reader for reader in readers if not reader.is_lead] or readers
    )
    found = tally(member, coding)
    choices = _choices(coding, found, seconds)
    return {
        "statuses": [(status, found.statuses[status]) for status in Status if found.statuses[status]],
        "standing": found.statuses[Status.STANDS],
        "awaiting": found.statuses[Status.AWAITING],
        "waiting": found.statuses[Status.NOT_CODED],
        "hidden": found.statuses[Status.BLINDED],
        "unqueued": archive.to_review(coding).count() if coding.threshold else 0,
        "choices": choices,
        "chosen": next((choice for choice in choices if choice["threshold"] == coding.threshold), None),
        "timed": bool(seconds),
        "chart": _reliability_chart(coding.forecast["reliability"]) if coding.forecast["tested"] else None,
        "readers": readers,
        "ticked": set(ticked),
        "review": review and {"sample": review, **archive.progress_of(review)},
        "audit_size": AUDIT_SIZE,
        "most_audited": actions.MOST_AUDITED,
    }


@study_view(LEADS)
def page(request: HttpRequest, member: Member) -> HttpResponse:
    study = member.study
    coding, version = archive.coding_of(study), version_in_use(study, CODES)
    audits = Audit.objects.filter(sample__study=study).select_related("sample__study").order_by("-pk")
    context: dict[str, Any] = {
        "coding": coding,
        "version": version,
        "job": unfinished_job(study, kind__in=[actions.CODE, actions.QUEUE]),
        "audits": [
            {
                "audit": audit,
                **(
                    archive.audit_result(audit)
                    if audit.sample.closed_at
                    else archive.progress_of(audit.sample)
                ),
            }
            for audit in audits
        ],
    }
    context |= _coded(member, coding) if coding else {"waiting": archive.waiting_count(member)}
    return render(request, "features/archive/page.html", context)


@study_view(LEADS, "POST")
def start(request: HttpRequest, member: Member) -> HttpResponse:
    actions.start_coding(study=member.study, only_new="only_new" in request.POST, actor=member)
    return redirect("archive", member.study.slug)


@study_view(LEADS, "POST")
def threshold(request: HttpRequest, member: Member) -> HttpResponse:
    try:
        chosen = float(request.POST.get("threshold", ""))
    except ValueError:
        raise InputError("Choose a confidence in the table first.") from None
    actions.set_threshold(
        study=member.study, threshold=chosen, readers=_chosen_readers(request, member), actor=member
    )
    return redirect("archive", member.study.slug)


@study_view(LEADS, "POST")
def audit(request: HttpRequest, member: Member) -> HttpResponse:
    size, readers = whole_number(request.POST.get("size")), _chosen_readers(request, member)
    sample = actions.draw_audit(study=member.study, size=size, readers=readers, actor=member).sample
    messages.success(request, f"{sample} is now in its readers' coding queues.")
    return redirect("archive", member.study.slug)


@study_view(LEADS, "POST")
def close_audit(request: HttpRequest, member: Member) -> HttpResponse:
    found = get_object_or_404(Audit, sample__study=member.study, pk=whole_number(request.POST.get("audit")))
    close_sample(sample=found.sample, actor=member)
    return redirect("archive", member.study.slug)


@study_view(LEADS)
def codes(request: HttpRequest, member: Member) -> HttpResponseBase:
    if (coding := archive.coding_of(member.study)) is None:
        raise Http404
    log_access(member=member, action="exported", detail="The identifier and code of every report")
    rows, name = export_rows(member, coding), f"{member.study.slug}-codes"
    if request.GET.get("format") == "xlsx":
        return download(xlsx_bytes({"Codes": rows}), f"{name}.xlsx", XLSX_TYPE)
    return download(csv_chunks(rows), f"{name}.csv", CSV_TYPE)


urlpatterns = [
    path("archive/", page, name="archive"),
    path("archive/start/", start, name="archive-start"),
    path("archive/threshold/", threshold, name="archive-threshold"),
    path("archive/audit/", audit, name="archive-audit"),
    path("archive/audit/close/", close_audit, name="archive-audit-close"),
    path("archive/codes/", codes, name="archive-codes"),
]
