"""Flagging a bad split, the lead's list of flags, and the page that mends one.

The page keeps its unsaved split in a hidden field, and the server applies each step to it. So readers see
nothing until the lead saves, and the browser never computes an offset.
"""

import json
from itertools import pairwise
from typing import Any

from django.contrib import messages
from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import path

from annotator.actions.history import log_access
from annotator.actions.mending import dismiss_flags, flag_split, mend_split
from annotator.features.splits import queries
from annotator.models import Member, OldSplit, Report
from annotator.models.mending import SplitFlag
from annotator.queries import splits
from annotator.queries.access import LEADS, READERS
from annotator.views.base import study_view, whole_number
from annotator.views.paging import page_by_key
from classifier.document import CONCLUSION, LINKABLE
from classifier.errors import InputError
from classifier.text import SECTION_KINDS, mending
from classifier.text.mending import Piece

LINKABLE_KINDS = LINKABLE
SHOWN_KINDS = tuple(kind for kind in SECTION_KINDS if kind not in LINKABLE)
UNDO_STEPS = 15


@study_view(READERS, "POST")
def flag(request: HttpRequest, member: Member, report_id: int) -> HttpResponse:
    report = get_object_or_404(member.study.reports, pk=report_id)
    flag_split(member=member, report=report, reason=request.POST.get("reason", ""))
    return HttpResponse("Flagged. The lead will look at it.", content_type="text/plain; charset=utf-8")


@study_view(LEADS)
def worklist(request: HttpRequest, member: Member) -> HttpResponse:
    unlinkable = request.GET.get("show") == "unlinkable"
    reports = (
        queries.unlinkable_reports(member.study) if unlinkable else queries.flagged_reports(member.study)
    )
    flags = SplitFlag.objects.filter(closed_at=None).select_related("reporter").order_by("pk")
    rows = reports.defer("text", "sentences", "sections", "metadata")
    page = page_by_key(request, rows.prefetch_related(Prefetch("split_flags", flags, to_attr="flags")))
    return render(request, "features/splits/list.html", {"page": page, "unlinkable": unlinkable})


def _pieces(report: Report, split: Report | OldSplit) -> list[Piece]:
    sentences, sections = splits.stored_split(split.sentences, split.sections)
    return mending.pieces_of(report.text, sentences, sections, report.language)


def _posted(request: HttpRequest, report: Report) -> list[list[Piece]]:
    """The unsaved split after each step so far, the latest last."""
    try:
        steps = [
            [Piece(int(start), int(end), str(kind)) for start, end, kind in step]
            for step in json.loads(request.POST["steps"])
        ]
        mending.check_pieces(report.text, steps[-1])
    except (LookupError, TypeError, ValueError, OverflowError, RecursionError):
        raise InputError(
            "These sentences do not fit the report's text. Reload the page and mend it again."
        ) from None
    return steps


def _after_step(request: HttpRequest, member: Member, report: Report, pieces: list[Piece]) -> list[Piece]:
    at, kind = whole_number(request.POST.get("at")), request.POST.get("kind", "")
    match request.POST.get("step"):
        case "cut":
            return mending.cut(report.text, pieces, at, report.language)
        case "merge":
            return mending.merge(pieces, at)
        case "kind" | "section" as step:
            return mending.set_kind(pieces, at, kind, whole_section=step == "section")
        case "automatic":
            split = splits.split_for(member.study, report.text, report.language)
            return mending.pieces_of(report.text, split.sentences, split.sections, report.language)
        case "revision":
            return _pieces(report, get_object_or_404(report.splits_of_this_text, revision=at))
    return pieces


def _editor(
    member: Member, report: Report, steps: list[list[Piece]], revision: int, cutting: int | None = None
) -> dict[str, Any]:
    text, pieces, saved = report.text, steps[-1], _pieces(report, report)
    ends_above = dict(zip(pieces, [0, *(piece.end for piece in pieces)], strict=False))
    unchanged = set(saved)

    def row(piece: Piece) -> dict[str, Any]:
        points = mending.cut_points(text, piece)
        stretches = pairwise([piece.start, *points, piece.end]) if piece.start == cutting else ()
        return {
            "piece": piece,
            "marker": text[ends_above[piece] : piece.start].strip(),
            "text": text[piece.start : piece.end],
            "words": [(start, text[start:end]) for start, end in stretches],
            "may_cut": bool(points),
            "is_first": piece == pieces[0],
            "is_new": piece not in unchanged,
        }

    sentences, _ = mending.split_of(text, pieces)
    conclusions = sum(sentence.section == CONCLUSION for sentence in sentences)
    move = mending.Move(text, report.document.sentences, sentences)
    return {
        "report": report,
        "revision": revision,
        "steps": json.dumps(steps[-UNDO_STEPS:], separators=(",", ":")),
        "may_undo": len(steps) > 1,
        "changed": pieces != saved,
        "groups": [
            {"kind": group[-1].kind, "start": group[0].start, "rows": [row(piece) for piece in group]}
            for group in mending.groups_of(pieces)
        ],
        "findings": len(sentences) - conclusions,
        "conclusions": conclusions,
        "affected": queries.worked_on([report]).count() if move.pairs_changed else 0,
        "loss": queries.loss_by(move, report, sentences, member),
        "earlier": report.splits_of_this_text.order_by("-revision").values_list("revision", flat=True),
        "flags": report.split_flags.filter(closed_at=None).select_related("reporter").order_by("pk"),
        "linkable_kinds": LINKABLE_KINDS,
        "shown_kinds": SHOWN_KINDS,
    }


@study_view(LEADS, "GET POST")
def mend(request: HttpRequest, member: Member, report_id: int) -> HttpResponse:
    report = get_object_or_404(member.study.reports, pk=report_id)
    if request.method == "GET":
        log_access(member=member, action="opened", reports=[report])
        return render(
            request,
            "features/splits/mend.html",
            _editor(member, report, [_pieces(report, report)], report.revision),
        )
    steps, revision = _posted(request, report), whole_number(request.POST.get("revision"))
    if steps[-1] == _pieces(report, report):
        dismiss_flags(report=report, actor=member)
        messages.success(request, "The split stays as it is.")
    else:
        editor = _editor(member, report, steps, revision)
        # The form names how many answers were warned of, since more may have come in while it was open.
        if editor["loss"].answers > whole_number(request.POST.get("accept_loss")):
            return render(request, "features/splits/mend.html", editor | {"unconfirmed": True})
        returned = mend_split(report=report, pieces=steps[-1], revision=revision, actor=member)
        sent = f" {returned} answer{pluralize(returned)} went back to be checked." if returned else ""
        messages.success(request, f"The split is saved.{sent}")
    return redirect("splits-mend", member.study.slug, report.pk)


@study_view(LEADS, "POST")
def step(request: HttpRequest, member: Member, report_id: int) -> HttpResponse:
    """Apply one step to the unsaved split. Nothing is stored."""
    report = get_object_or_404(member.study.reports, pk=report_id)
    steps, name = _posted(request, report), request.POST.get("step")
    if name == "undo":
        steps = steps[:-1] or steps
    elif (pieces := _after_step(request, member, report, steps[-1])) != steps[-1]:
        steps.append(pieces)
    mending.check_pieces(report.text, steps[-1])
    cutting = whole_number(request.POST.get("at")) if name == "words" else None
    context = _editor(member, report, steps, whole_number(request.POST.get("revision")), cutting)
    return render(request, "features/splits/_editor.html", context)


@study_view(LEADS, "POST")
def dismiss(request: HttpRequest, member: Member, report_id: int) -> HttpResponse:
    dismiss_flags(report=get_object_or_404(member.study.reports, pk=report_id), actor=member)
    return redirect("splits", member.study.slug)


urlpatterns = [
    path("splits/", worklist, name="splits"),
    path("splits/<int:report_id>/", mend, name="splits-mend"),
    path("splits/<int:report_id>/step/", step, name="splits-step"),
    path("splits/<int:report_id>/flag/", flag, name="splits-flag"),
    path("splits/<int:report_id>/dismiss/", dismiss, name="splits-dismiss"),
]
