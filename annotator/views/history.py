"""Who changed what and when: for the study, and for one report with everyone's answers."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path

from annotator.actions.history import log_access
from annotator.models import Member
from annotator.presentation.events import in_words
from annotator.queries import blinding, hiding
from annotator.queries.access import EVERYONE, LEADS
from annotator.queries.history import answers_to, report_events, study_events
from annotator.queries.paging import Page
from annotator.queries.texts import other_texts
from annotator.views.base import page_of, study_view


def _events(request: HttpRequest, events: QuerySet[Any]) -> Page:
    page = page_of(request, events, 50)
    rows = [(event, in_words(event.kind, blinding.visible_detail(event), event.task)) for event in page.rows]
    return Page(rows, page.number, page.has_next)


@study_view(LEADS)
def history(request: HttpRequest, member: Member) -> HttpResponse:
    events = study_events(member, with_answers="answers" in request.GET)
    return render(request, "history/study.html", {"page": _events(request, events)})


@study_view(EVERYONE)
def report_history(request: HttpRequest, member: Member, report_id: int) -> HttpResponse:
    report = hiding.shown(member, get_object_or_404(member.study.reports, pk=report_id))
    log_access(member=member, action="opened", reports=[report])
    document = report.document
    context = {
        "report": report,
        "sentences": [
            (each.section, document.sentence(index)) for index, each in enumerate(document.sentences)
        ],
        "other_texts": [] if hiding.applies_to(member) else other_texts(report, unused=member.is_lead),
        "answers": [
            (task, answers_to(member, report, task.name)) for task in hiding.open_tasks(member).values()
        ],
        "page": member.adjudicates and _events(request, report_events(member, report)),
    }
    return render(request, "history/report.html", context)


urlpatterns = [
    path("history/", history, name="history"),
    path("reports/<int:report_id>/history/", report_history, name="reports-history"),
]
