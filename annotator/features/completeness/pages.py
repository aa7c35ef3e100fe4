"""The completeness worklist and its critical terms."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from annotator.actions.history import log_access
from annotator.features.completeness.actions import JOB, save_critical_terms, set_reviewed, start_check
from annotator.features.completeness.queries import ANALYSIS, count_by_kind, critical_terms, visible_notes
from annotator.models import Member
from annotator.models.completeness import CompletenessNote
from annotator.queries.access import ADJUDICATORS, ANALYSTS, LEADS
from annotator.queries.latest import latest_analysis, unfinished_job
from annotator.queries.staleness import staleness_of
from annotator.views.base import study_view
from annotator.views.paging import page_by_key
from classifier.checks.kinds import KINDS, MINOR, URGENCY
from classifier.errors import InputError
from classifier.text import LANGUAGES


def _row(note: CompletenessNote) -> dict[str, Any]:
    document = note.report.document
    places = (("Finding", note.finding), ("Conclusion", note.conclusion))
    quotes = [(name, document.sentence(index)) for name, index in places if index is not None]
    return {"note": note, "title": KINDS[note.kind], "quotes": quotes}


@study_view(ANALYSTS)
def worklist(request: HttpRequest, member: Member) -> HttpResponse:
    study = member.study
    kind, reviewed = request.GET.get("kind", ""), request.GET.get("state") == "reviewed"
    notes = visible_notes(member).filter(reviewed=reviewed)
    counts = count_by_kind(notes)
    notes = notes.filter(urgency=URGENCY[kind]) if kind in KINDS else notes.filter(urgency__lt=URGENCY[MINOR])
    page = page_by_key(request, notes.select_related("report").order_by("urgency", "report_id"))
    if page.rows:
        log_access(member=member, action="listed", reports={note.report for note in page.rows})
    analysis = latest_analysis(study, ANALYSIS)
    context = {
        "page": page,
        "rows": [_row(note) for note in page.rows],
        "kind": kind,
        "reviewed": reviewed,
        "kinds": [(name, title, counts.get(name, 0)) for name, title in KINDS.items()],
        "total": sum(counts.values()) - counts.get(MINOR, 0),
        "analysis": analysis,
        "stale": analysis and staleness_of(study, analysis),
        "job": unfinished_job(study, kind=JOB),
    }
    return render(request, "features/completeness/worklist.html", context)


@study_view(ADJUDICATORS, "POST")
def run(request: HttpRequest, member: Member) -> HttpResponse:
    start_check(study=member.study, actor=member)
    return redirect("completeness", member.study.slug)


@study_view(ADJUDICATORS, "POST")
def review(request: HttpRequest, member: Member, note_id: int) -> HttpResponse:
    note = get_object_or_404(visible_notes(member), pk=note_id)
    set_reviewed(note=note, reviewed=request.POST.get("reviewed") == "yes", actor=member)
    return render(request, "features/completeness/_review.html", {"note": note})


@study_view(LEADS, "GET POST")
def terms(request: HttpRequest, member: Member) -> HttpResponse:
    study = member.study
    language = request.GET.get("language", "")
    if language not in LANGUAGES:
        language = study.language or study.reports.values_list("language", flat=True).first() or "en"
    context: dict[str, Any] = {
        "languages": LANGUAGES,
        "language": language,
        "text": "\n".join(critical_terms(study, language)),
    }
    if request.method == "POST":
        text = None if "restore" in request.POST else request.POST.get("terms", context["text"])
        try:
            save_critical_terms(study=study, language=language, text=text, actor=member)
        except InputError as error:
            context |= {"text": text, "error": str(error)}
        else:
            messages.success(request, f"The critical terms in {LANGUAGES[language]} are saved.")
            return redirect("completeness", study.slug)
    context["edited"] = study.critical_terms.filter(language=language).exists()
    return render(request, "features/completeness/terms.html", context)


urlpatterns = [
    path("completeness/", worklist, name="completeness"),
    path("completeness/run/", run, name="completeness-run"),
    path("completeness/terms/", terms, name="completeness-terms"),
    path("completeness/<int:note_id>/", review, name="completeness-review"),
]
