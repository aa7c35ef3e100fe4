"""A study's model versions: training, going back, and their files."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _

from annotator.actions import training, versions
from annotator.charts import Axis, Point, Series, line_chart
from annotator.models import Job, Member, ModelVersion
from annotator.queries.access import ANALYSTS, LEADS
from annotator.queries.latest import latest_job
from annotator.queries.learning import version_in_use
from annotator.tasks.base import TASKS
from annotator.views.base import download, study_view
from classifier.errors import InputError

LISTED = 30
MAX_FILE_BYTES = 1024**3


def _summary(member: Member, task: str) -> dict[str, Any]:
    found = list(member.study.versions.filter(task=task, ready=True).order_by("-number"))
    learner = TASKS[task].learner
    rows = [
        (version, version.scores.get(learner.headline), learner.is_flattered(version)) for version in found
    ]
    curves: dict[str, dict[int, Point]] = {}
    for version, score, _flattered in reversed(rows):
        if score is not None:
            curves.setdefault(version.method, {})[version.reports] = Point(
                version.reports, score, label=str(version)
            )
    series = [Series(method, [points[size] for size in sorted(points)]) for method, points in curves.items()]
    measure = str(learner.words.measure)
    job = latest_job(member.study, kind=training.KIND, arguments__task=task)
    return {
        "task": task,
        "learner": learner,
        "measure": measure,
        "rows": [
            row for place, row in enumerate(rows) if place < LISTED or row[0].in_use or row[0].is_starter
        ],
        "job": job if job and job.state != Job.State.DONE else None,
        "needless": job if job and job.actor_id and job.result.get("nothing_new") else None,
        "method": version_in_use(member.study, task).method,
        "chart": any(len(each.points) > 1 for each in series)
        and line_chart(
            "Learning curve", series, x=Axis("Training reports", 0, whole=True), y=Axis(measure, 0, 1)
        ),
    }


@study_view(ANALYSTS)
def overview(request: HttpRequest, member: Member) -> HttpResponse:
    return render(request, "models/list.html", {"tasks": [_summary(member, task) for task in TASKS]})


@study_view(LEADS, "POST")
def train(request: HttpRequest, member: Member, task: str) -> HttpResponse:
    method = "paper" if request.POST.get("method") == "paper" else "default"
    training.queue_training(study=member.study, task=task, method=method, actor=member)
    return redirect("models", member.study.slug)


@study_view(LEADS, "POST")
def use(request: HttpRequest, member: Member, version_id: int) -> HttpResponse:
    version = get_object_or_404(member.study.versions, pk=version_id)
    versions.use_version(version=version, actor=member)
    messages.success(request, f"Reports opened from now on get their suggestions from: {version}.")
    return redirect("models", member.study.slug)


@study_view(LEADS)
def export(request: HttpRequest, member: Member, version_id: int) -> HttpResponseBase:
    version: ModelVersion = get_object_or_404(member.study.versions, pk=version_id, ready=True)
    data = versions.download_model(version=version, actor=member)
    return download(
        data, f"{member.study.slug}-{version.task}-{version.number}.npz", "application/octet-stream"
    )


@study_view(LEADS, "POST")
def upload(request: HttpRequest, member: Member, task: str) -> HttpResponse:
    file = request.FILES.get("file")
    if file is None or (file.size or 0) > MAX_FILE_BYTES:
        raise InputError("Choose a model file of at most 1 GB.")
    remark = _("From the file {name}").format(name=file.name)
    version = versions.import_model(
        study=member.study, task=task, data=file.read(), remark=remark, actor=member
    )
    messages.success(request, f"The file is kept as {version}. Choose Use to have it make the suggestions.")
    return redirect("models", member.study.slug)


urlpatterns = [
    path("models/", overview, name="models"),
    path("models/<int:version_id>/use/", use, name="models-use"),
    path("models/<int:version_id>/file/", export, name="models-export"),
    path("models/<task:task>/train/", train, name="models-train"),
    path("models/<task:task>/import/", upload, name="models-import"),
]
