"""The list of a study's reports, with its search."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from annotator.actions.history import log_access
from annotator.models import Member, Reference, Report, Sample
from annotator.queries.access import EVERYONE
from annotator.queries.reports import Search, metadata_columns, states, visible_codes
from annotator.views.base import study_view
from annotator.views.paging import page_by_key

EXCERPT = 160


class SearchForm(forms.Form):
    q = forms.CharField(label="Words or identifier", required=False, max_length=255, widget=forms.SearchInput)
    code = forms.CharField(required=False, max_length=64, widget=forms.TextInput({"size": 7}))
    column = forms.ChoiceField(required=False)
    value = forms.CharField(
        label="equal to", required=False, max_length=200, widget=forms.TextInput({"size": 9})
    )
    state = forms.ChoiceField(required=False, choices=lambda: [("", "Any"), *states().items()])
    sample = forms.ModelChoiceField(Sample.objects.none(), required=False, empty_label="Any")

    def __init__(self, member: Member, data: Any, **options: Any) -> None:
        super().__init__(data, **options)
        fields: dict[str, Any] = self.fields
        # Columns can hold anything that the export had, so only leads and viewers search them.
        self.columns = metadata_columns(member.study) if member.role != "annotator" else []
        fields["column"].choices = [("", "Any"), *((name, name) for name in self.columns)]
        fields["sample"].queryset = member.study.samples.order_by("pk")
        fields["sample"].label_from_instance = lambda sample: (
            f"{sample} ({sample.get_task_display().lower()})"
        )
        if not self.columns:
            del fields["column"], fields["value"]

    def search(self) -> Search:
        return Search(
            **{name: self.cleaned_data[name] for name in SearchForm.base_fields if name in self.fields}
        )


def _excerpt(report: Report) -> str:
    document = report.document
    text = " ".join(map(document.sentence, document.conclusions[:3])) or report.text
    return text[:EXCERPT] + ("…" if len(text) > EXCERPT else "")


def _row(report: Report, reference: Reference | None) -> tuple[str, ...]:
    """Plain strings, which a template renders several times faster than models and dates."""
    code, source = (reference.code or "none", reference.get_source_display()) if reference else ("", "")
    date = report.date.isoformat() if report.date else ""
    return (
        str(report.pk),
        report.label,
        report.identifier,
        date,
        report.why_unlinkable,
        _excerpt(report),
        code,
        source,
    )


@study_view(EVERYONE)
def reports(request: HttpRequest, member: Member) -> HttpResponse:
    form = SearchForm(member, request.GET)
    search = form.search() if form.is_valid() else None
    found = search.reports(member) if search else member.study.reports.none()
    page = page_by_key(request, found.defer("sections", "metadata").order_by("pk"))
    if page.rows:
        log_access(member=member, action="listed", reports=page.rows)
    codes = visible_codes(member, page.rows)
    rows = [_row(report, codes.get(report.pk)) for report in page.rows]
    context = {"form": form, "page": page, "rows": rows, "searched": search != Search()}
    return render(request, "reports/list.html", context)


urlpatterns = [path("reports/", reports, name="reports")]
