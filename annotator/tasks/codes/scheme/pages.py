"""Browsing a study's code scheme, editing its titles, and bringing in the site's own."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext as _

from annotator.actions.history import log_access
from annotator.formats.flag_hints import without_flags
from annotator.formats.tables.scheme_file import KINDS, read_scheme, scheme_rows
from annotator.formats.tables.writing import CSV_TYPE, XLSX_TYPE, csv_bytes, xlsx_bytes
from annotator.models import Member
from annotator.queries.access import ANALYSTS, LEADS
from annotator.queries.learning import open_model, version_in_use
from annotator.tasks.codes import CODES
from annotator.tasks.codes.queries import code_counts, counts_below
from annotator.tasks.codes.scheme import tables
from annotator.tasks.codes.scheme.actions import LONGEST_TITLE, replace_scheme, set_title
from annotator.tasks.codes.scheme.place import Place
from annotator.tasks.codes.scheme.queries import scheme_of
from annotator.views.base import download, page_of, study_view
from classifier.codes.scheme import Scheme
from classifier.errors import InputError

ROWS = 100


@study_view(ANALYSTS)
def browse(request: HttpRequest, member: Member) -> HttpResponse:
    counts = code_counts(member)
    scheme = scheme_of(member.study)
    place, query = Place.asked(request, scheme), request.GET.get("q", "").strip()[:200]
    below = counts_below(scheme, place.axis, counts)
    version = version_in_use(member.study, CODES)
    coder = None if version.is_starter else open_model(version).model
    page = page_of(request, tables.listed_nodes(place, query, below), ROWS)
    context = {
        "place": place,
        "query": query,
        "page": page,
        "rows": [tables.row(place, node, below, coder) for node in page.rows],
        "trained": coder is not None,
    }
    if place.node and not query:
        context |= {"this": tables.row(place, place.node, below, coder), "longest_title": LONGEST_TITLE}
        context["examples"] = examples = tables.examples(member, place, counts)
        if examples:
            log_access(member=member, action="listed", reports=[example.report for example in examples])
    return render(request, "tasks/codes/scheme/browse.html", context)


@study_view(LEADS, "POST")
def retitle(request: HttpRequest, member: Member) -> HttpResponse:
    place = Place.asked(request, scheme_of(member.study))
    title = request.POST.get("title", "")
    set_title(study=member.study, axis=place.axis, node=place.node, title=title, actor=member)
    messages.success(request, _("The title is saved."))
    return redirect(reverse("scheme", args=[member.study.slug]) + place.here)


def _imported(scheme: Scheme, before: Scheme) -> str:
    if scheme.is_acr:
        message = _("The scheme was imported with {codes:,} codes in ACR's two trees.")
    elif before.is_acr:
        message = _("The scheme was imported with {codes:,} codes in one tree, in place of ACR's two.")
    else:
        message = _("The scheme was imported with {codes:,} codes in one tree.")
    return message.format(codes=sum(len(scheme.nodes(axis)) for axis in scheme.axes))


@study_view(LEADS, "POST")
def upload(request: HttpRequest, member: Member) -> HttpResponse:
    file = request.FILES.get("file")
    if file is None:
        raise InputError(_("Choose a CSV or xlsx file first."))
    current = scheme_of(member.study)
    kind = request.POST.get("kind", "") if request.POST.get("kind") in KINDS else ""
    try:
        scheme, warnings = read_scheme(file, file.name or _("The file"), kind=kind, current=current)
    except InputError as error:
        raise InputError(without_flags(error)) from error
    warnings += replace_scheme(study=member.study, scheme=scheme, actor=member)
    messages.success(request, _imported(scheme, current))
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
