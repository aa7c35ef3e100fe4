"""The completeness worklist and its critical terms."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _

from annotator.actions.history import log_access
from annotator.features.completeness import queries
from annotator.features.completeness.actions import JOB, save_critical_terms, set_reviewed, start_check
from annotator.features.completeness.presentation import kind_title, worklist_row
from annotator.models import Member
from annotator.presentation.languages import LANGUAGE_NAMES
from annotator.queries.access import ADJUDICATORS, ANALYSTS, LEADS
from annotator.queries.latest import latest_analysis, unfinished_job
from annotator.queries.staleness import staleness_of
from annotator.views.base import study_view
from annotator.views.paging import page_by_key
from classifier.checks.kinds import KINDS, MINOR
from classifier.errors import InputError


@study_view(ANALYSTS)
def worklist(request: HttpRequest, member: Member) -> HttpResponse:
    study = member.study
    kind, reviewed = request.GET.get("kind", ""), request.GET.get("state") == "reviewed"
    counts = queries.count_by_kind(member, reviewed=reviewed)
    page = page_by_key(request, queries.listed_notes(member, kind=kind, reviewed=reviewed))
    if page.rows:
        log_access(member=member, action="listed", reports={note.report for note in page.rows})
    analysis = latest_analysis(study, queries.ANALYSIS)
    context = {
        "page": page,
        "rows": [worklist_row(note) for note in page.rows],
        "kind": kind,
        "reviewed": reviewed,
        "kinds": [(name, kind_title(name), counts.get(name, 0)) for name in KINDS],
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
    note = get_object_or_404(queries.visible_notes(member), pk=note_id)
    set_reviewed(note=note, reviewed=request.POST.get("reviewed") == "yes", actor=member)
    return render(request, "features/completeness/_review.html", {"note": note})


@study_view(LEADS, "GET POST")
def terms(request: HttpRequest, member: Member) -> HttpResponse:
    study = member.study
    language = request.GET.get("language", "")
    if language not in LANGUAGE_NAMES:
        language = queries.usual_language(study)
    context: dict[str, Any] = {
        "languages": LANGUAGE_NAMES,
        "language": language,
        "text": "\n".join(queries.critical_terms(study, language)),
    }
    if request.method == "POST":
        text = None if "restore" in request.POST else request.POST.get("terms", context["text"])
        try:
            save_critical_terms(study=study, language=language, text=text, actor=member)
        except InputError as error:
            context |= {"text": text, "error": str(error)}
        else:
            saved = _("The critical terms in {language} are saved.")
            messages.success(request, saved.format(language=LANGUAGE_NAMES[language]))
            return redirect("completeness", study.slug)
    context["edited"] = queries.has_own_terms(study, language)
    return render(request, "features/completeness/terms.html", context)


urlpatterns = [
    path("completeness/", worklist, name="completeness"),
    path("completeness/run/", run, name="completeness-run"),
    path("completeness/terms/", terms, name="completeness-terms"),
    path("completeness/<int:note_id>/", review, name="completeness-review"),
]
