"""The page on which a lead maps the hospital's own headers to types of section."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django_htmx.http import HttpResponseClientRefresh

from annotator.actions.jobs import enqueue
from annotator.features.headers.actions import set_headers
from annotator.features.splits.pages import LINKABLE_KINDS, SHOWN_KINDS
from annotator.models import Member, Study
from annotator.queries.access import LEADS
from annotator.queries.splits import UnknownHeader, rules_of, spread_of_reports, unknown_headers
from annotator.views.base import study_view
from classifier.errors import InputError

# As many as can be split while the page loads.
QUICK_COUNT = 500


def _unknown(study: Study) -> tuple[list[UnknownHeader], int]:
    """The unrecognised headers, and in how many reports they were counted."""
    stored = study.analyses.filter(kind="headers").first()
    if stored and stored.data["reports"] == study.report_count:
        rows = [UnknownHeader(*row) for row in stored.data["headers"]]
        return [row for row in rows if row.name not in study.headers], study.report_count
    reports = list(spread_of_reports(study, QUICK_COUNT))
    return unknown_headers(study, reports), len(reports)


@study_view(LEADS, "GET POST")
def headers(request: HttpRequest, member: Member) -> HttpResponse:
    study = member.study
    if request.method == "POST":
        kinds = dict(zip(request.POST.getlist("header"), request.POST.getlist("kind"), strict=False))
        if typed := request.POST.get("new_header", "").strip():
            kinds[typed] = request.POST.get("new_kind", "")
        also = request.POST.getlist("also_linkable")
        changed = set_headers(study=study, actor=member, kinds=kinds, also_linkable=also)
        messages.success(
            request, "Saved. New imports will use these headers." if changed else "Nothing changed."
        )
        return redirect("headers", study.slug)
    unknown, counted = _unknown(study)
    context = {
        "unknown": unknown,
        "counted": counted,
        "rules": rules_of(study),
        "own": list(study.headers.items()),
        "job": study.jobs.filter(kind__startswith="headers.").order_by("-pk").first(),
        "linkable_kinds": LINKABLE_KINDS,
        "shown_kinds": SHOWN_KINDS,
    }
    return render(request, "features/headers/headers.html", context)


@study_view(LEADS, "POST")
def count(request: HttpRequest, member: Member) -> HttpResponse:
    enqueue(study=member.study, kind="headers.count", title="Counting unrecognised headers", actor=member)
    return HttpResponseClientRefresh()


@study_view(LEADS, "POST")
def apply(request: HttpRequest, member: Member) -> HttpResponse:
    if not member.study.settings.get("rules_pending"):
        raise InputError("The reports already follow these headers.")
    enqueue(
        study=member.study,
        kind="headers.apply",
        title="Applying the section headers",
        arguments={"answered_too": "answered_too" in request.POST},
        actor=member,
    )
    return redirect("headers", member.study.slug)


urlpatterns = [
    path("headers/", headers, name="headers"),
    path("headers/count/", count, name="headers-count"),
    path("headers/apply/", apply, name="headers-apply"),
]
