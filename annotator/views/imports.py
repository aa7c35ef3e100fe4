"""Uploading reports, the preview with its corrections, and what became of each import."""

from dataclasses import replace
from itertools import chain
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import RequestDataTooBig, TooManyFilesSent
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from annotator.actions import uploads
from annotator.actions.history import log_access
from annotator.actions.import_plan import split_of
from annotator.actions.undoing import start_undo
from annotator.formats import encodings
from annotator.formats.options import DATE_ORDERS, REPEATS, ROLES, Options
from annotator.formats.preview import Preview, look_at
from annotator.formats.record import Record
from annotator.formats.sources import open_source, pasted_source
from annotator.formats.writing import CSV_TYPE, csv_chunks
from annotator.models import Member, Report, Study
from annotator.models.imports import Import
from annotator.queries import imports as queries
from annotator.queries.access import LEADS
from annotator.queries.schemes import scheme_of
from annotator.request_limits import UPLOAD_BYTES, UPLOAD_TOO_LARGE
from annotator.views.base import download, page_of, study_view
from annotator.views.errors import OVER_LIMIT
from annotator.views.report_text import blocks
from classifier.errors import InputError
from classifier.text import LANGUAGES

REPORTS_SHOWN = 3
PROBLEMS_SHOWN = 8
# What the server would refuse, and its words, for the upload page to say before it sends anything.
LIMITS = {
    "files": (settings.DATA_UPLOAD_MAX_NUMBER_FILES, OVER_LIMIT[TooManyFilesSent]),
    "pasted": (settings.DATA_UPLOAD_MAX_MEMORY_SIZE, OVER_LIMIT[RequestDataTooBig]),
    "bytes": (UPLOAD_BYTES, UPLOAD_TOO_LARGE),
}


def _choice(label: str, unset: str, choices: dict[str, str]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=[("", unset), *choices.items()], required=False)


class OptionsForm(forms.Form):
    language = _choice("Language", "Detect for each report", LANGUAGES)
    encoding = _choice("Encoding", "Detect", encodings.CHOICES)
    date_order = _choice("Date order", "Tell from the dates", DATE_ORDERS)
    repeats = _choice("Rows that share an identifier", "Ask if there are any", REPEATS)
    annotator = forms.CharField(label="Credit the codes to", max_length=100, required=False)
    mask_text = forms.BooleanField(label="Mask text that looks identifying", required=False)


@study_view(LEADS, "GET POST")
def upload(request: HttpRequest, member: Member) -> HttpResponse:
    uploads.discard_abandoned_uploads()
    if request.method == "POST":
        files = request.FILES.getlist("files")
        sources = [open_source(file.name or "upload", file.size or 0, file) for file in files]
        if (text := request.POST.get("text", "")).strip():
            sources.append(pasted_source(text))
        batch = uploads.receive_upload(member=member, sources=sources)
        if batch.study != member.study:
            messages.info(
                request, f'Your reports have a study of their own, "{batch.study.name}", which you lead.'
            )
        return redirect("import-detail", batch.study.slug, batch.pk)
    history = member.study.imports.select_related("actor", "job").order_by("-pk")
    return render(request, "imports/upload.html", {"page": page_of(request, history), "limits": LIMITS})


@study_view(LEADS, "GET POST")
def detail(request: HttpRequest, member: Member, batch_id: int) -> HttpResponse:
    batch = get_object_or_404(member.study.imports, pk=batch_id)
    if request.method == "POST":
        if batch.state == Import.State.PREVIEW:
            _save_options(request, batch)
            if "start" in request.POST:
                _start(member, batch)
        return redirect("import-detail", member.study.slug, batch.pk)
    if batch.state == Import.State.PREVIEW:
        return _preview(request, member, batch)
    context = {
        "batch": batch,
        "page": page_of(request, batch.problems.order_by("-rejected", "pk")),
        "why_not_undoable": queries.why_not_undoable(batch),
        "has_files": batch.uploads.exists(),
        "has_readers": member.study.members.filter(user__isnull=False, retired=False).count() > 1,
        "left": batch.reports.count() if batch.state == Import.State.UNDONE else 0,
    }
    return render(request, "imports/result.html", context)


def _save_options(request: HttpRequest, batch: Import) -> None:
    form = OptionsForm(request.POST)
    if not form.is_valid():
        raise InputError("One of the choices is not known. Load the page again.")
    before = Options(**batch.options)
    # Only what the lead changed is fixed; the other columns' roles go on being worked out.
    rows = zip(*map(request.POST.getlist, ("column", "role", "shown")), strict=False)
    changed = {column: role for column, role, shown in rows if role != shown and "\0" not in column}
    annotator = form.cleaned_data.pop("annotator")
    options = replace(before, columns=before.columns | changed, **form.cleaned_data)
    uploads.set_options(batch=batch, options=options, annotator=annotator)


def _open_question(preview: Preview, batch: Import) -> str:
    if preview.questions:
        return str(preview.questions[0])
    if preview.repeated and not batch.options["repeats"]:
        return (
            f'Some identifiers, such as "{preview.repeated[0]}", come with more than one text. '
            "Choose what to do with rows that share an identifier."
        )
    return ""


def _start(member: Member, batch: Import) -> None:
    preview = look_at(queries.upload_sources(batch), queries.reading_of(batch))
    if question := _open_question(preview, batch):
        raise InputError(f"Nothing has been imported yet. {question}")
    uploads.start_import(batch=batch, actor=member)


def _preview(request: HttpRequest, member: Member, batch: Import) -> HttpResponse:
    reading = queries.reading_of(batch)
    preview = look_at(queries.upload_sources(batch), reading)
    if preview.records and not request.htmx:  # type: ignore[attr-defined]
        log_access(member=member, action="opened", detail=f"the preview of import {batch.pk}")
    context = {
        "batch": batch,
        "preview": preview,
        "reading": reading,
        "formats": sorted(reading.formats),
        "encodings": [encodings.CHOICES.get(name, name) for name in sorted(reading.encodings)],
        "form": OptionsForm(initial={**batch.options, "annotator": batch.annotator}),
        "roles": ROLES,
        "has_codes": any(not a.annotator for record in preview.records for a in record.annotations),
        "question": _open_question(preview, batch),
        "problems": [*preview.rejected[:PROBLEMS_SHOWN], *preview.warnings[:PROBLEMS_SHOWN]],
        "examples": [_example(member.study, record) for record in preview.records[:REPORTS_SHOWN]],
    }
    return render(request, "imports/preview.html", context)


def _example(study: Study, record: Record) -> dict[str, Any]:
    split = split_of(study, record)
    report = Report(text=record.text)
    report.set_split(split.sentences, split.sections)
    typed = [answer.code for answer in record.annotations if answer.code][:1]
    return {
        "record": record,
        "report": report,
        "blocks": list(blocks(report)),
        "language": LANGUAGES[split.language],
        "codes": [(code, scheme_of(study).read(code)) for code in typed],
    }


@study_view(LEADS)
def status(request: HttpRequest, member: Member, batch_id: int) -> HttpResponse:
    batch = get_object_or_404(member.study.imports, pk=batch_id)
    response = render(request, "imports/_counts.html", {"batch": batch})
    if not batch.busy:
        response["HX-Trigger"] = "job-ended"
    return response


@study_view(LEADS)
def problems(request: HttpRequest, member: Member, batch_id: int) -> HttpResponseBase:
    batch = get_object_or_404(member.study.imports, pk=batch_id)
    found = batch.problems.order_by("-rejected", "pk").values_list("rejected", "where", "reason")
    rows = (["rejected" if rejected else "warning", *rest] for rejected, *rest in found.iterator())
    content = csv_chunks(chain([["kind", "where", "reason"]], rows))
    return download(content, f"{member.study.slug}-import-{batch.pk}-problems.csv", CSV_TYPE)


@study_view(LEADS, "POST")
def discard(request: HttpRequest, member: Member, batch_id: int) -> HttpResponse:
    uploads.discard_upload(batch=get_object_or_404(member.study.imports, pk=batch_id))
    messages.success(request, "The upload has been removed.")
    return redirect("import", member.study.slug)


@study_view(LEADS, "POST")
def undo(request: HttpRequest, member: Member, batch_id: int) -> HttpResponse:
    start_undo(batch=get_object_or_404(member.study.imports, pk=batch_id), actor=member)
    return redirect("import-detail", member.study.slug, batch_id)


urlpatterns = [
    path("import/", upload, name="import"),
    path("import/<int:batch_id>/", detail, name="import-detail"),
    path("import/<int:batch_id>/status/", status, name="import-status"),
    path("import/<int:batch_id>/problems/", problems, name="import-problems"),
    path("import/<int:batch_id>/discard/", discard, name="import-discard"),
    path("import/<int:batch_id>/undo/", undo, name="import-undo"),
]
