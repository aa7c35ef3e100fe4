"""The queue of disputes, and the linking and coding pages as an adjudicator sees them."""

from collections import defaultdict
from typing import Any

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import path, reverse

from annotator.actions.adjudication import accept_unanimous, open_adjudication
from annotator.actions.miscoded import note_doubt
from annotator.models import Member, Task
from annotator.queries.access import ADJUDICATORS
from annotator.queries.adjudication import disputes, later_ruling, open_disputes, opinions
from annotator.queries.schemes import scheme_of
from annotator.views.base import study_view
from annotator.views.coding import coding_page, whole
from annotator.views.linking import linking_page
from annotator.views.miscoded import FROM_MISCODED
from annotator.views.paging import page_by_key
from annotator.views.work import Work, nothing_to_link

SHOWN = {
    "disputed": Q(settled=False, score__gt=0),
    "unanimous": Q(settled=False, score=0),
    "settled": Q(settled=True),
}


@study_view(ADJUDICATORS)
def queue(request: HttpRequest, member: Member) -> HttpResponse:
    task = Task.CODES if request.GET.get("task") == Task.CODES else Task.LINKS
    shown = request.GET.get("show") if request.GET.get("show") in SHOWN else "disputed"
    found = disputes(member, task)
    counts = found.aggregate(**{f"{name}_count": Count("pk", filter=kind) for name, kind in SHOWN.items()})
    rows = found.filter(SHOWN[str(shown)]).values("report_id", "report__label", "score", "answers")
    context = {"task": task, "shown": shown, "page": page_by_key(request, rows), **counts}
    return render(request, "adjudication/queue.html", context)


@study_view(ADJUDICATORS, "POST")
def unanimous(request: HttpRequest, member: Member, task: str) -> HttpResponse:
    count = accept_unanimous(member=member, task=task)
    messages.success(
        request, f"The readers' answer is now the adjudicated one for {count} report{pluralize(count)}."
    )
    return redirect(f"{reverse('adjudicate', args=[member.study.slug])}?task={task}")


@study_view(ADJUDICATORS)
def adjudicate(request: HttpRequest, member: Member, task: str, report_id: int) -> HttpResponse:
    report = get_object_or_404(member.study.reports, pk=report_id)
    if task == Task.LINKS and report.why_unlinkable:
        return nothing_to_link(request, report, reverse("adjudicate", args=[member.study.slug]))
    ruling = open_adjudication(member=member, report=report, task=task)
    from_miscoded = task == Task.CODES and FROM_MISCODED in request.GET
    if from_miscoded:
        note_doubt(ruling=ruling)
    work = Work(ruling, query=f"?{FROM_MISCODED}" if from_miscoded else "")
    named = "names" in request.GET
    answers = {
        annotation.annotator.name if named else letter: annotation
        for letter, annotation in opinions(member, report, task)
    }
    extra: dict[str, Any] = {
        "named": named,
        "from_miscoded": from_miscoded,
        "answers": answers,
        "disputes": open_disputes(member, task).filter(score__gt=0).values("report_id", "report__label")[:25],
    }
    if overruled := later_ruling(work.annotation):
        extra["overruled"], answers = overruled, {**answers, "ruling": overruled}
    if task == Task.LINKS:
        return linking_page(request, work, {name: answer.links for name, answer in answers.items()}, **extra)
    choosers = defaultdict(list)
    for name, answer in answers.items():
        choosers[answer.code].append(name)
    by_support = sorted(choosers.items(), key=lambda entry: -len(entry[1]))
    choices = [whole(scheme_of(member.study), code, ", ".join(names)) for code, names in by_support]
    return coding_page(request, work, choices=choices, **extra)


urlpatterns = [
    path("adjudicate/", queue, name="adjudicate"),
    path("adjudicate/<task:task>/unanimous/", unanimous, name="adjudicate-unanimous"),
    path("adjudicate/<task:task>/<int:report_id>/", adjudicate, name="adjudicate-report"),
]
