"""Who changed what and when: for the study, and for one report with everyone's answers."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path

from annotator.actions.history import log_access
from annotator.models import Event, Member, Report, State, Task
from annotator.queries import blinding
from annotator.queries.access import EVERYONE, LEADS
from annotator.queries.history import visible_events
from annotator.queries.texts import other_texts
from annotator.views.base import Page, page_of, study_view

_ABOUT_SUGGESTIONS = ("suggested", "kept", "removed", "added")
_LINK_LISTS = ("links", *_ABOUT_SUGGESTIONS)


def _link(finding: int, conclusion: int) -> str:
    return f"{finding + 1}→{conclusion + 1}"


def _worded(event: Event) -> str:
    """The event's detail. Sentences are numbered from 1, as on the report's history page."""
    detail = dict(event.detail)
    if event.blind:  # type: ignore[attr-defined]
        detail = {name: value for name, value in detail.items() if name not in _ABOUT_SUGGESTIONS}
    if detail.get("revision") == 1:
        del detail["revision"]
    parts = [_link(detail.pop("finding"), detail.pop("conclusion"))] if "finding" in detail else []
    for name, value in detail.items():
        if isinstance(value, list):
            value = ", ".join(_link(*each) if name in _LINK_LISTS else str(each) for each in value) or "none"
        parts.append(f"{name.replace('_', ' ')}: {value}")
    return "; ".join(parts)


def _events(request: HttpRequest, events: Any) -> Page:
    page = page_of(request, events, 50)
    return Page([(event, _worded(event)) for event in page.rows], page.number, page.has_next)


@study_view(LEADS)
def history(request: HttpRequest, member: Member) -> HttpResponse:
    events = visible_events(member)
    if "answers" not in request.GET:
        events = events.filter(annotation=None)
    return render(request, "history/study.html", {"page": _events(request, events)})


def _answers(member: Member, report: Report, task: str) -> dict[str, Any]:
    found = blinding.visible_annotations(
        member, report.annotations.filter(task=task).exclude(state=State.DRAFT)
    )
    veiled = blinding.is_veiled(member, report, task)
    return {
        "task": task,
        "veiled": veiled,
        "reference": None if veiled else report.references.filter(task=task).first(),
        "answers": found.select_related("annotator").order_by("adjudicated", "annotator__name"),
    }


@study_view(EVERYONE)
def report_history(request: HttpRequest, member: Member, report_id: int) -> HttpResponse:
    report = get_object_or_404(member.study.reports, pk=report_id)
    log_access(member=member, action="opened", reports=[report])
    document = report.document
    context = {
        "report": report,
        "sentences": [
            (each.section, document.sentence(index)) for index, each in enumerate(document.sentences)
        ],
        "other_texts": other_texts(report, unused=member.is_lead),
        "tasks": [_answers(member, report, task) for task in Task.values],
        "page": member.adjudicates and _events(request, visible_events(member).filter(report=report)),
    }
    return render(request, "history/report.html", context)


urlpatterns = [
    path("history/", history, name="history"),
    path("reports/<int:report_id>/history/", report_history, name="reports-history"),
]
