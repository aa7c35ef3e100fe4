"""The list of a study's reports, with its search."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from annotator.actions.history import log_access
from annotator.models import Member
from annotator.presentation.report_list import report_rows
from annotator.queries import hiding
from annotator.queries.access import EVERYONE
from annotator.queries.report_list import listed_reports, visible_codes
from annotator.queries.reports import Search
from annotator.views.base import PAGE_SIZE, study_view
from annotator.views.forms.reports import SearchForm
from annotator.views.paging import asked_page


@study_view(EVERYONE)
def reports(request: HttpRequest, member: Member) -> HttpResponse:
    form = SearchForm(member, request.GET)
    search = form.search() if form.is_valid() else None
    page = asked_page(request, listed_reports(member, search, PAGE_SIZE))
    if page.rows:
        log_access(member=member, action="listed", reports=page.rows)
    shown = [hiding.shown(member, report) for report in page.rows]
    rows = report_rows(shown, visible_codes(member, page.rows), with_identifiers=member.is_lead)
    context = {"form": form, "page": page, "rows": rows, "searched": search != Search()}
    return render(request, "reports/list.html", context)


urlpatterns = [path("reports/", reports, name="reports")]
