"""The list of a study's reports, with its search."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from annotator.actions.history import log_access
from annotator.models import Member
from annotator.presentation.report_list import report_row
from annotator.queries import hiding
from annotator.queries.access import EVERYONE
from annotator.queries.reports import Search, listed_reports, visible_codes
from annotator.views.base import study_view
from annotator.views.forms.reports import SearchForm
from annotator.views.paging import page_by_key


@study_view(EVERYONE)
def reports(request: HttpRequest, member: Member) -> HttpResponse:
    form = SearchForm(member, request.GET)
    search = form.search() if form.is_valid() else None
    page = page_by_key(request, listed_reports(member, search))
    if page.rows:
        log_access(member=member, action="listed", reports=page.rows)
    codes = visible_codes(member, page.rows)
    rows = [report_row(hiding.shown(member, report), codes.get(report.pk)) for report in page.rows]
    context = {"form": form, "page": page, "rows": rows, "searched": search != Search()}
    return render(request, "reports/list.html", context)


urlpatterns = [path("reports/", reports, name="reports")]
