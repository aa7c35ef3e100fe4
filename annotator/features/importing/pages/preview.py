"""The preview of an upload, with its corrections."""

from dataclasses import replace
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.actions.history import log_access
from annotator.features.importing import queries
from annotator.features.importing.actions import uploads
from annotator.features.importing.actions.answers import repair_warning
from annotator.features.importing.actions.entries import split_of
from annotator.features.importing.actions.plan import Plan
from annotator.formats import encodings, validation
from annotator.formats.flag_hints import without_flags
from annotator.formats.options import DATE_ORDERS, REPEATS, ROLES, Options, Reading
from annotator.formats.preview import Preview, look_at
from annotator.formats.record import Notice, Record, Rejected
from annotator.models import Member, Report
from annotator.models.imports import Import
from annotator.presentation.report_text import blocks
from classifier.errors import InputError
from classifier.text import LANGUAGES

REPORTS_SHOWN = 3
PROBLEMS_SHOWN = 8
READ, LEAVE_OUT, INDEX = "read", "leave out", "index"


def _choice(label: str, unset: str, choices: dict[str, str]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=[("", unset), *choices.items()], required=False)


class OptionsForm(forms.Form):
    language = _choice("Language", "Detect for each report", LANGUAGES)
    encoding = _choice("Encoding", "Detect", encodings.CHOICES)
    date_order = _choice("Date order", "Tell from the dates", DATE_ORDERS)
    repeats = _choice("Reports that share an identifier", "Ask if there are any", REPEATS)
    annotator = forms.CharField(label="Credit the codes to", max_length=100, required=False)
    mask_text = forms.BooleanField(label="Mask text that looks identifying", required=False)


def save_options(request: HttpRequest, batch: Import) -> None:
    form = OptionsForm(request.POST)
    if not form.is_valid():
        raise InputError("One of the choices is not known. Load the page again.")
    before = Options(**batch.options)
    # Only what the lead changed is fixed; the other columns' roles go on being worked out.
    rows = zip(*map(request.POST.getlist, ("column", "role", "shown")), strict=False)
    changed = {column: role for column, role, shown in rows if role != shown and "\0" not in column}
    annotator = form.cleaned_data.pop("annotator")
    options = replace(before, columns=before.columns | changed, **form.cleaned_data)
    uploads.set_options(batch=batch, options=_with_files(request, options), annotator=annotator)


def _with_files(request: HttpRequest, before: Options) -> Options:
    """The list of files gives each one's use, and a button beside a question may then change one."""
    uses = dict.fromkeys(before.left_out, LEAVE_OUT) | ({before.index: INDEX} if before.index else {})
    uses.update(zip(request.POST.getlist("file"), request.POST.getlist("use"), strict=False))
    for use in (LEAVE_OUT, INDEX):
        uses.update(dict.fromkeys(request.POST.getlist(use), use))
    uses = validation.storable(uses)
    # There is one index, so one that has just been chosen takes the place of the other.
    indexes = sorted((name for name in uses if uses[name] == INDEX), key=lambda name: name == before.index)
    left_out = [name for name in uses if uses[name] == LEAVE_OUT]
    return replace(before, left_out=left_out, index=next(iter(indexes), ""))


def _open_question(preview: Preview, batch: Import) -> str:
    if preview.questions:
        return without_flags(preview.questions[0])
    if preview.repeated and not batch.options["repeats"]:
        return (
            f'Some identifiers, such as "{preview.repeated[0]}", come with more than one text. '
            "Choose what to do with reports that share an identifier."
        )
    return ""


def start(member: Member, batch: Import) -> None:
    preview = look_at(queries.upload_sources(batch), queries.reading_of(batch))
    if question := _open_question(preview, batch):
        raise InputError(f"Nothing has been imported yet. {question}")
    uploads.start_import(batch=batch, actor=member)


def page(request: HttpRequest, member: Member, batch: Import) -> HttpResponse:
    """The counts come from the plan that the import itself would make."""
    reading = queries.reading_of(batch)
    preview = look_at(queries.upload_sources(batch), reading)
    has_codes = any(
        not a.annotator for item in preview.items if isinstance(item, Record) for a in item.annotations
    )
    plan = Plan(member.study, preview.items, batch.annotator)
    if plan.taken and not request.htmx:  # type: ignore[attr-defined]
        log_access(member=member, action="opened", detail=f"the preview of import {batch.pk}")
    rejected = [problem for problem in plan.problems if isinstance(problem, Rejected)]
    warnings = [problem for problem in plan.problems if not isinstance(problem, Rejected)]
    if reason := repair_warning(plan.counts["coded"], plan.counts["repaired"], plan.scheme):
        warnings.insert(0, Notice(batch.name, reason))
    counts = plan.counts
    context = {
        "batch": batch,
        "preview": preview,
        "counts": {
            **counts,
            "added": counts["imported"] - counts["extended"] - counts["replaced"],
            "unchanged": counts["unchanged"],
            "rejected": len(rejected),
            "warned": len(warnings),
        },
        "has_work": bool(plan.taken or counts["waiting"] or not preview.whole),
        "reading": reading,
        "formats": sorted(reading.formats),
        "encodings": [encodings.CHOICES.get(name, name) for name in sorted(reading.encodings)],
        "form": OptionsForm(initial={**batch.options, "annotator": batch.annotator}),
        "roles": ROLES,
        "files": _files(preview, reading),
        "has_codes": has_codes,
        "question": _open_question(preview, batch),
        "asked_of": next(iter(preview.questions), None),
        "problems": [*rejected[:PROBLEMS_SHOWN], *warnings[:PROBLEMS_SHOWN]],
        "examples": [_example(plan, record) for record in plan.taken[:REPORTS_SHOWN]],
    }
    return render(request, "features/importing/preview.html", context)


def _files(preview: Preview, reading: Reading) -> list[dict[str, Any]]:
    """Those that can be left out. With only one there is nothing to choose."""
    options = reading.options
    named = [*(question.where for question in preview.questions), options.index, *options.left_out]
    names = sorted(
        {*reading.files, *filter(None, named)}, key=lambda name: (reading.files.get(name, False), name)
    )
    rows = [
        {
            "name": name,
            "use": INDEX if name == options.index else LEAVE_OUT if name in options.left_out else READ,
            "may_be_index": name == options.index or (reading.documents and not reading.files.get(name)),
        }
        for name in names
    ]
    return rows if len(rows) > 1 or options.left_out or options.index else []


def _example(plan: Plan, record: Record) -> dict[str, Any]:
    split = split_of(plan.study, record)
    report = Report(text=record.text)
    report.set_split(split.sentences, split.sections)
    typed = [answer.code_as_typed or answer.code for answer in record.annotations if answer.code][:1]
    return {
        "record": record,
        "report": report,
        "blocks": list(blocks(report)),
        "language": LANGUAGES[split.language],
        "codes": [(code, plan.scheme.read(code)) for code in typed],
    }
