"""Browsing a study's code scheme, editing its titles, and bringing in the site's own."""

from collections import Counter
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path, reverse

from annotator.actions.history import log_access
from annotator.formats.flag_hints import without_flags
from annotator.formats.tables.scheme_file import KINDS, read_scheme, scheme_rows
from annotator.formats.tables.writing import CSV_TYPE, XLSX_TYPE, csv_bytes, xlsx_bytes
from annotator.models import Member, Report
from annotator.queries.access import ANALYSTS, LEADS
from annotator.queries.learning import open_model, version_in_use
from annotator.tasks.codes import CODES
from annotator.tasks.codes.queries import code_counts, counts_below, example_reports
from annotator.tasks.codes.scheme.actions import LONGEST_TITLE, replace_scheme, set_title
from annotator.tasks.codes.scheme.place import Place
from annotator.tasks.codes.scheme.queries import scheme_of
from annotator.views.base import download, page_of, study_view
from classifier.codes.scheme import PATHOLOGY
from classifier.codes.suggestion import Coder
from classifier.errors import InputError

MOST_FOUND = 50
ROWS = 100


@study_view(ANALYSTS)
def browse(request: HttpRequest, member: Member) -> HttpResponse:
    counts = code_counts(member)
    scheme = scheme_of(member.study)
    place, query = Place.asked(request, scheme), request.GET.get("q", "").strip()[:200]
    below = counts_below(scheme, place.axis, counts)
    version = version_in_use(member.study, CODES)
    coder = None if version.is_starter else open_model(version).model
    if query:
        nodes = scheme.search(place.axis, query, MOST_FOUND)
    else:
        nodes = sorted({*scheme.children(place.axis, place.node), *place.children_among(list(below))})
    page = page_of(request, nodes, ROWS)
    context = {
        "place": place,
        "query": query,
        "page": page,
        "rows": [_row(place, node, below, coder) for node in page.rows],
        "trained": coder is not None,
    }
    if place.node and not query:
        context |= {"this": _row(place, place.node, below, coder), "longest_title": LONGEST_TITLE}
        context["examples"] = _examples(member, place, counts)
    return render(request, "tasks/codes/scheme/browse.html", context)


def _row(place: Place, node: str, below: Counter[str], coder: Coder | None) -> dict[str, Any]:
    scheme, axis = place.scheme, place.axis
    title, ancestors = scheme.title(axis, node), scheme.path(axis, node)[:-1]
    return {
        "label": scheme.label(axis, node),
        "as_filter": f"{node[0]}.{node[1:]}" if axis == PATHOLOGY else node,
        "title": title,
        "href": place.href(node),
        "under": " › ".join(filter(None, (scheme.title(axis, step) for step in ancestors))),
        "words": coder.typical_words(axis, node) if coder and (not title or node == place.node) else [],
        "children": len(scheme.children(axis, node)),
        "reports": below[node],
        "legal": scheme.is_legal(axis, node),
    }


def _examples(member: Member, place: Place, counts: Counter[str]) -> list[dict[str, Any]]:
    def node_of(code: str) -> str:
        return place.scheme.parts(code)[place.axis]

    under = [
        code for code, _ in counts.most_common() if place.node in place.scheme.path(place.axis, node_of(code))
    ]
    found = example_reports(member, sorted(under, key=lambda code: node_of(code) != place.node))
    if found:
        log_access(member=member, action="listed", reports=[report for _, report in found])
    return [{"code": code, "report": report, "excerpt": _excerpt(report)} for code, report in found]


def _excerpt(report: Report) -> str:
    document = report.document
    return " ".join(map(document.sentence, document.conclusions)) or report.text


@study_view(LEADS, "POST")
def retitle(request: HttpRequest, member: Member) -> HttpResponse:
    place = Place.asked(request, scheme_of(member.study))
    title = request.POST.get("title", "")
    set_title(study=member.study, axis=place.axis, node=place.node, title=title, actor=member)
    messages.success(request, "The title is saved.")
    return redirect(reverse("scheme", args=[member.study.slug]) + place.here)


@study_view(LEADS, "POST")
def upload(request: HttpRequest, member: Member) -> HttpResponse:
    file = request.FILES.get("file")
    if file is None:
        raise InputError("Choose a CSV or xlsx file first.")
    current = scheme_of(member.study)
    kind = request.POST.get("kind", "") if request.POST.get("kind") in KINDS else ""
    try:
        scheme, warnings = read_scheme(file, file.name or "The file", kind=kind, current=current)
    except InputError as error:
        raise InputError(without_flags(error)) from error
    warnings += replace_scheme(study=member.study, scheme=scheme, actor=member)
    codes = sum(len(scheme.nodes(axis)) for axis in scheme.axes)
    shape = "ACR's two trees" if scheme.is_acr else "one tree"
    instead = ", in place of ACR's two" if current.is_acr and not scheme.is_acr else ""
    messages.success(request, f"The scheme was imported with {codes:,} codes in {shape}{instead}.")
    for warning in warnings:
        messages.warning(request, without_flags(warning))
    return redirect("scheme", member.study.slug)


@study_view(ANALYSTS)
def export(request: HttpRequest, member: Member, kind: str) -> HttpResponseBase:
    rows, name = scheme_rows(scheme_of(member.study)), f"{member.study.slug}-scheme.{kind}"
    if kind == "csv":
        return download(csv_bytes(rows), name, CSV_TYPE)
    return download(xlsx_bytes({"Scheme": rows}), name, XLSX_TYPE)


urlpatterns = [
    path("scheme/", browse, name="scheme"),
    path("scheme/title/", retitle, name="scheme-title"),
    path("scheme/import/", upload, name="scheme-import"),
    path("scheme/codes.csv", export, {"kind": "csv"}, name="scheme-csv"),
    path("scheme/codes.xlsx", export, {"kind": "xlsx"}, name="scheme-xlsx"),
]
