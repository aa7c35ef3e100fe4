"""The access log, and erasing a report or a study."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse

from annotator.actions import erasing
from annotator.formats.tables.writing import CSV_TYPE, csv_chunks
from annotator.models import Member, State, Study
from annotator.queries import access_log
from annotator.queries.access import LEADS
from annotator.views.base import download, page_of, study_view


class AccessFilter(forms.Form):
    person = forms.ChoiceField(required=False)
    report = forms.CharField(label="Report identifier", required=False, max_length=255)
    since = forms.DateField(label="From", required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(label="To", required=False, widget=forms.DateInput({"type": "date"}))

    def __init__(self, study: Study, request: HttpRequest) -> None:
        super().__init__(request.GET)
        names = study.members.exclude(user=None).order_by("name").values_list("name", flat=True)
        self.fields["person"].choices = [("", "Everyone"), *((name, name) for name in names)]  # type: ignore[attr-defined]


class Confirmation(forms.Form):
    typed = forms.CharField(widget=forms.TextInput({"autocomplete": "off"}))

    def __init__(self, expected: str, request: HttpRequest) -> None:
        super().__init__(request.POST if request.method == "POST" else None)
        self.expected = expected
        self.fields["typed"].label = f"To confirm, type {expected}"

    def clean_typed(self) -> None:
        if self.cleaned_data["typed"].lower() != self.expected.lower():
            raise forms.ValidationError(f"That is not {self.expected}. Nothing was erased.")


@study_view(LEADS)
def access(request: HttpRequest, member: Member) -> HttpResponseBase:
    form = AccessFilter(member.study, request)
    valid = form.is_valid()
    rows = access_log.accesses(member.study.slug, **form.cleaned_data)
    if valid and "csv" in request.GET:
        return download(csv_chunks(access_log.table(rows)), f"{member.study.slug}-access.csv", CSV_TYPE)
    context = {"form": form, "page": page_of(request, rows if valid else []), "filtered": form.has_changed()}
    return render(request, "privacy/access.html", context)


@study_view(LEADS, "GET POST")
def erase_report(request: HttpRequest, member: Member, report_id: int) -> HttpResponse:
    report = get_object_or_404(member.study.reports.defer("text"), pk=report_id)
    form = Confirmation(report.label, request)
    if form.is_valid():
        erasing.erase_report(report=report, actor=member, with_models="models" in request.POST)
        messages.success(
            request, f"Report {report.label} has been erased. This job clears what is left of it."
        )
        return redirect("jobs", member.study.slug)
    context = {
        "report": report,
        "form": form,
        "twins": member.study.reports.filter(digest=report.digest).exclude(pk=report.pk).only("label")[:20],
        "with_models": "models" in request.POST or not form.is_bound,
    }
    return render(request, "privacy/erase_report.html", context)


@study_view(LEADS, "GET POST")
def erase_study(request: HttpRequest, member: Member) -> HttpResponse:
    study = member.study
    form = Confirmation(study.slug, request)
    if form.is_valid():
        erasing.begin_erasing_study(actor=member)
        messages.success(
            request, f"{study.name} is being erased, and will leave this list when that is done."
        )
        return redirect(f"{reverse('home')}?all")
    answers = study.annotations.filter(state=State.SUBMITTED).count()
    return render(request, "privacy/erase_study.html", {"form": form, "answers": answers})


urlpatterns = [
    path("access/", access, name="access"),
    path("reports/<int:report_id>/erase/", erase_report, name="reports-erase"),
    path("settings/erase/", erase_study, name="settings-erase"),
]
