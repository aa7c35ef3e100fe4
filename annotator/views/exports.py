"""Downloading a study, as far as the asking lead may see it."""

from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.utils.text import slugify

from annotator.actions.exports import log_export
from annotator.formats.tables.writing import CSV_TYPE, XLSX_TYPE
from annotator.models import Member
from annotator.queries.access import LEADS
from annotator.queries.blinding import blinded_count
from annotator.queries.export_tables import export_chunks, table_names
from annotator.queries.exports import why_not_movable
from annotator.views.base import download, study_view, whole_number
from classifier.errors import InputError

CONTENT_TYPES = {"jsonl": "application/jsonl; charset=utf-8", "csv": CSV_TYPE, "xlsx": XLSX_TYPE}
# A workbook can be sent only once it is whole.
SLOW_WORKBOOK = 20_000


@study_view(LEADS)
def export(request: HttpRequest, member: Member) -> HttpResponse:
    samples = list(member.study.samples.order_by("pk"))
    context = {
        "samples": samples,
        "blind": sorted({sample.name for sample in samples if sample.blind and not sample.closed_at}),
        "blinded": blinded_count(member) if any(not sample.closed_at for sample in samples) else 0,
        "large": member.study.report_count > SLOW_WORKBOOK,
        "immovable": why_not_movable(member.study, member),
    }
    return render(request, "exports/export.html", context)


@study_view(LEADS)
def file(request: HttpRequest, member: Member) -> HttpResponseBase:
    """`file` is a table's name and a format, as in pairs.csv, or only a format."""
    study, sample = member.study, None
    table, _, form = request.GET.get("file", "jsonl").rpartition(".")
    if form not in CONTENT_TYPES or (table and (table not in table_names() or form == "jsonl")):
        raise InputError("There is no such export. Choose one on the Export page.")
    reports = study.reports.all()
    if request.GET.get("sample"):
        sample = get_object_or_404(study.samples, pk=whole_number(request.GET["sample"]))
        reports = reports.filter(sample_entries__sample=sample)
    log_export(study=study, member=member, what=f"{form} {table}".strip(), sample=sample)
    name = "-".join(filter(None, (study.slug, slugify(sample.name) if sample else "", table)))
    content = export_chunks(study, member, form=form, table=table, reports=reports)
    return download(content, f"{name}.{form}", CONTENT_TYPES[form])


urlpatterns = [
    path("export/", export, name="export"),
    path("export/file/", file, name="export-file"),
]
