"""Drawing samples, and following their reading."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from annotator.actions import samples
from annotator.actions.sampling import Draw, draw_sample
from annotator.models import Member, ModelVersion, Role, Sample
from annotator.queries import progress
from annotator.queries.access import LEADS
from annotator.tasks.base import TASKS, task_choices
from annotator.views.base import page_of, study_view
from annotator.views.reports import SearchForm
from classifier.errors import InputError


def _possible_readers(member: Member) -> QuerySet[Member]:
    return (
        # After a move, readers keep their samples while they wait to be invited again.
        member.study.members.filter(Q(user__isnull=False) | Q(admitted_at__isnull=False), retired=False)
        .exclude(role=Role.VIEWER)
        .order_by("name")
    )


def _readers_field() -> forms.ModelMultipleChoiceField:
    return forms.ModelMultipleChoiceField(
        Member.objects.none(), widget=forms.CheckboxSelectMultiple, required=False
    )


class ReadersForm(forms.Form):
    readers = _readers_field()

    def __init__(self, member: Member, sample: Sample, data: Any) -> None:
        super().__init__(data, initial={"readers": list(sample.readers.all())})
        self.fields["readers"].queryset = _possible_readers(member)  # type: ignore[attr-defined]


class SampleForm(SearchForm):
    name = forms.CharField(max_length=100)
    task = forms.ChoiceField(choices=task_choices, widget=forms.RadioSelect, initial=lambda: TASKS.first)
    size = forms.IntegerField(
        label="Number of reports",
        min_value=1,
        required=False,
        help_text="Leave it empty to take all that qualify.",
    )
    practice = forms.BooleanField(
        label="These are practice reports",
        required=False,
        help_text="They come first in the queue, show the reference afterwards, and do not count.",
    )
    readers = _readers_field()
    readers_per_report = forms.IntegerField(
        label="Readers for each report",
        min_value=1,
        max_value=100,
        required=False,
        help_text="Leave it empty to have every reader read every report.",
    )
    suggestions = forms.ChoiceField(
        choices=[
            ("", "Hidden if a report has several readers"),
            ("shown", "Shown"),
            ("hidden", "Hidden (blind)"),
        ],
        required=False,
        help_text="Suggestions save time but inflate agreement. In a blind sample, readers also see nothing of each "
        "other's answers until you close it.",
    )
    training = forms.ChoiceField(
        choices=[("", "Held out if a report has several readers"), ("used", "Used"), ("held", "Held out")],
        required=False,
        help_text="Models never learn from a held-out sample, so it can test them.",
    )
    stratify_by = forms.ChoiceField(
        required=False, help_text="Draws from each value of the column in proportion."
    )
    equal_strata = forms.BooleanField(label="Draw equally many of each value instead", required=False)
    reuse = forms.BooleanField(label="Allow reports that are already in another sample", required=False)
    seed = forms.IntegerField(min_value=0, max_value=10**9, help_text="The same seed draws the same reports.")
    order = forms.ChoiceField(
        choices=Sample.Order.choices,
        help_text="The reports that the model is least sure of teach it the most.",
    )
    pinned = forms.ModelChoiceField(
        ModelVersion.objects.none(),
        label="Suggestions come from",
        required=False,
        empty_label="The model in use",
    )

    def __init__(self, member: Member, data: Any, initial: dict[str, Any]) -> None:
        super().__init__(member, data, initial=initial)
        fields: dict[str, Any] = self.fields
        fields["readers"].queryset = _possible_readers(member)
        fields["stratify_by"].choices = [("", "Nothing"), *((name, name) for name in self.columns)]
        fields["pinned"].queryset = member.study.versions.filter(ready=True).exclude(
            number__gt=0, checksum=""
        )
        fields["pinned"].label_from_instance = lambda version: (
            f"{version.get_task_display()}: always {version}"
        )

    def clean(self) -> None:
        pinned = self.cleaned_data.get("pinned")
        if pinned and pinned.task != self.cleaned_data.get("task"):
            self.add_error(None, "The model that suggestions are to come from is for another task.")

    def draw(self, member: Member) -> Sample:
        given = self.cleaned_data
        readers = list(given["readers"])
        several = (given["readers_per_report"] or len(readers)) > 1
        sample = Sample(
            study=member.study,
            purpose=Sample.Purpose.PRACTICE if given["practice"] else Sample.Purpose.STUDY,
            blind=given["suggestions"] == "hidden" or (several and not given["suggestions"]),
            held_out=given["training"] == "held"
            or (several and not given["training"] and not given["practice"]),
            **{
                name: given[name]
                for name in ("name", "task", "readers_per_report", "seed", "order", "pinned")
            },
        )
        draw = Draw(given["size"], self.search(), given["stratify_by"], given["equal_strata"], given["reuse"])
        return draw_sample(sample=sample, draw=draw, readers=readers, actor=member)


@study_view(LEADS)
def overview(request: HttpRequest, member: Member) -> HttpResponse:
    rows = [
        (sample, progress.describe(sample), done)
        for sample, done in progress.samples_with_progress(member.study)
    ]
    return render(request, "samples/list.html", {"rows": rows})


@study_view(LEADS, "GET POST")
def new(request: HttpRequest, member: Member) -> HttpResponse:
    searched = {name: request.GET[name] for name in SearchForm.base_fields if request.GET.get(name)}
    number = member.study.samples.count() + 1
    initial = {
        "name": f"S{number}",
        "seed": number,
        "readers": _possible_readers(member).filter(role=Role.ANNOTATOR),
        **searched,
    }
    form = SampleForm(member, request.POST or None, initial)
    if form.is_valid():
        try:
            sample = form.draw(member)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            dealt = sample.assignments.filter(finished=False).exists()
            where = " and is in its readers' queues" if dealt else ""
            messages.success(request, f"{sample} has been drawn{where}.")
            return redirect("samples-detail", member.study.slug, sample.pk)
    return render(request, "samples/new.html", {"form": form, "searched": searched})


@study_view(LEADS, "GET POST")
def detail(request: HttpRequest, member: Member, sample_id: int) -> HttpResponse:
    sample = get_object_or_404(member.study.samples, pk=sample_id)
    form = ReadersForm(member, sample, request.POST or None)
    if form.is_valid():
        moved = samples.set_readers(sample=sample, readers=list(form.cleaned_data["readers"]), actor=member)
        messages.success(
            request,
            f"The readers are saved. Readings dealt: {moved.dealt:,}. Taken back: {moved.taken_back:,}.",
        )
        return redirect("samples-detail", member.study.slug, sample.pk)
    page = page_of(request, sample.entries.order_by("pk").values_list("report_id", "report__label"))
    readings = progress.readings(sample, [report_id for report_id, _ in page.rows])
    readers = progress.sample_progress(sample)
    context = {
        "sample": sample,
        "form": form,
        "readers": readers,
        "unfinished": sum(row.progress.to_do for row in readers),
        "elsewhere": progress.given_elsewhere(sample),
        "begun": any(row.progress.submitted or row.progress.skipped for row in readers),
        "has_readers": sample.readers.exists(),
        "late": progress.submitted_late(sample),
        "not_blind": progress.not_blind(sample),
        "page": page,
        "rows": [(report_id, label, readings[report_id]) for report_id, label in page.rows],
    }
    return render(request, "samples/detail.html", context)


@study_view(LEADS, "POST")
def close(request: HttpRequest, member: Member, sample_id: int) -> HttpResponse:
    samples.close_sample(sample=get_object_or_404(member.study.samples, pk=sample_id), actor=member)
    messages.success(request, "The sample is closed. Its readers can now see its agreement.")
    return redirect("samples-detail", member.study.slug, sample_id)


@study_view(LEADS, "POST")
def remove(request: HttpRequest, member: Member, sample_id: int) -> HttpResponse:
    samples.delete_sample(sample=get_object_or_404(member.study.samples, pk=sample_id), actor=member)
    messages.success(request, "The sample is removed. Its reports stay in the study.")
    return redirect("samples", member.study.slug)


urlpatterns = [
    path("samples/", overview, name="samples"),
    path("samples/new/", new, name="samples-new"),
    path("samples/<int:sample_id>/", detail, name="samples-detail"),
    path("samples/<int:sample_id>/close/", close, name="samples-close"),
    path("samples/<int:sample_id>/remove/", remove, name="samples-remove"),
]
