"""The list of skipped reports with their reasons, and of readers' notes."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from annotator.actions.history import log_access
from annotator.models import Member, Task
from annotator.queries.access import ADJUDICATORS
from annotator.queries.remarks import remarks, some_veiled
from annotator.views.base import study_view
from annotator.views.paging import page_by_key


@study_view(ADJUDICATORS)
def listing(request: HttpRequest, member: Member) -> HttpResponse:
    task = request.GET.get("task", "")
    if task not in Task.values:
        task = next((each for each in Task.values if remarks(member, each).exists()), Task.LINKS)
    page = page_by_key(request, remarks(member, task))
    # A note may quote its report.
    if page.rows:
        log_access(member=member, action="listed", reports={row.report for row in page.rows}, detail="notes")
    context = {"task": task, "page": page, "veiled": some_veiled(member, task)}
    return render(request, "reports/remarks.html", context)


urlpatterns = [path("remarks/", listing, name="remarks")]
