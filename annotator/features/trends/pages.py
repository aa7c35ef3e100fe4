from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils import translation

from annotator.charts import svg_response
from annotator.features.trends.actions import JOB, start_estimate
from annotator.features.trends.queries import stored_trends
from annotator.features.trends.selection import METHOD_NAMES, Selection
from annotator.features.trends.tables import about_table, overall_table, shares_table
from annotator.formats.tables.writing import CSV_TYPE, XLSX_TYPE, csv_chunks, xlsx_bytes
from annotator.models import Member
from annotator.queries.access import ANALYSTS, LEADS
from annotator.queries.latest import unfinished_job
from annotator.queries.lexicon import word_lists_of
from annotator.tasks.codes.scheme.queries import scheme_of
from annotator.views.base import download, study_view

MOST_FOUND = 8


@study_view(ANALYSTS)
def trends(request: HttpRequest, member: Member) -> HttpResponse:
    study, stored = member.study, stored_trends(member.study)
    context: dict[str, Any] = {"job": unfinished_job(study, kind=JOB), "trends": stored}
    if stored:
        shown = Selection.asked(request, study, stored)
        place, query = shown.place, request.GET.get("q", "").strip()[:200]
        scheme, word_lists = scheme_of(study), word_lists_of(study)
        found = scheme.search(place.axis, query, MOST_FOUND, word_lists=word_lists) if query else []
        if len(found) == 1 or (found and found[0] == query):
            return redirect(request.path + place.href(found[0]))
        context |= {
            "shown": shown,
            "place": place,
            "methods": METHOD_NAMES,
            "stale": shown.stale,
            "query": query,
            "found": [(place.scheme.name(place.axis, node), place.href(node)) for node in found],
        }
    return render(request, "features/trends/page.html", context)


@study_view(LEADS, "POST")
def estimate(request: HttpRequest, member: Member) -> HttpResponse:
    start_estimate(study=member.study, actor=member)
    return redirect(f"{reverse('trends', args=[member.study.slug])}?{request.GET.urlencode()}")


def _selection(request: HttpRequest, member: Member) -> Selection:
    stored = stored_trends(member.study)
    if stored is None:
        raise Http404
    return Selection.asked(request, member.study, stored)


@study_view(ANALYSTS)
def table(request: HttpRequest, member: Member, kind: str) -> HttpResponseBase:
    """The codes on screen, or with `all` every code of the axis that occurs."""
    with translation.override("en"):
        shown = _selection(request, member)
        about = about_table(shown)
    nodes = shown.occurring(shown.view.places) if "all" in request.GET else [*shown.own, *shown.children]
    name = shown.stale.file_name(f"{member.study.slug}-trends")
    if kind == "csv":
        return download(csv_chunks(shares_table(shown, nodes)), f"{name}.csv", CSV_TYPE)
    sheets = {"Shares": shares_table(shown, nodes), "Overall": overall_table(shown, nodes), "About": about}
    return download(xlsx_bytes(sheets), f"{name}.xlsx", XLSX_TYPE)


@study_view(ANALYSTS)
def figure(request: HttpRequest, member: Member) -> HttpResponse:
    shown = _selection(request, member)
    chart = shown.own_chart if "own" in request.GET else shown.children_chart
    if chart is None:
        raise Http404
    return svg_response(chart, shown.stale.file_name(chart.title))


urlpatterns = [
    path("trends/", trends, name="trends"),
    path("trends/estimate/", estimate, name="trends-estimate"),
    path("trends/shares.csv", table, {"kind": "csv"}, name="trends-csv"),
    path("trends/shares.xlsx", table, {"kind": "xlsx"}, name="trends-xlsx"),
    path("trends/figure.svg", figure, name="trends-figure"),
]
