from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path

from annotator.actions.jobs import enqueue
from annotator.charts import svg_response
from annotator.formats.tables.writing import XLSX_TYPE, xlsx_bytes
from annotator.models import Analysis, Member, Study
from annotator.queries.access import ANALYSTS, LEADS
from annotator.queries.latest import unfinished_job
from annotator.queries.learning import learnable_references
from annotator.queries.staleness import staleness_of
from annotator.tasks.codes import CODES
from annotator.tasks.codes.evaluation.jobs import ANALYSIS
from annotator.tasks.codes.evaluation.tables import COUNTINGS, LEARNERS, Comparison
from annotator.tasks.codes.scheme.place import Place
from annotator.tasks.codes.scheme.queries import scheme_of
from annotator.views.base import download, study_view
from classifier.errors import InputError

KIND = "code_evaluation.compare"


def _protocols(study: Study) -> dict[str, tuple[str, dict[str, Any]]]:
    """The form's choices, each with its job's arguments."""
    protocols: dict[str, tuple[str, dict[str, Any]]] = {
        "5": ("5 folds", {"folds": 5}),
        "10": ("10 folds", {"folds": 10}),
        "paper": ("Train on a third, as the paper did (quickest)", {"paper_split": True}),
    }
    metadata = learnable_references(study, CODES).values_list("report__metadata", flat=True).first()
    for name in metadata or ():
        if "fold" in name.casefold():
            protocols[f"column:{name}"] = (f"Folds from the column “{name}”", {"fold_column": name})
    return protocols


def _latest(study: Study) -> list[Analysis]:
    """The newest result, with the other learner's if that had the same reports and folds."""
    stored = list(study.analyses.filter(kind=ANALYSIS, frozen=False).order_by("-pk"))
    axes = list(scheme_of(study).axes)
    return [
        each for each in stored if each.data["basis"] == stored[0].data["basis"] and each.data["axes"] == axes
    ]


def _comparison(request: HttpRequest, study: Study, analyses: list[Analysis]) -> Comparison:
    if not analyses:
        raise Http404
    counting = request.GET.get("counting", "")
    counting = counting if counting in COUNTINGS else "usual"
    results = {method: each.data for method in LEARNERS for each in analyses if each.name == method}
    place = Place.asked(request, scheme_of(study), {"counting": counting})
    return Comparison(results, place, counting, staleness_of(study, analyses[-1]))


@study_view(ANALYSTS)
def evaluation(request: HttpRequest, member: Member) -> HttpResponse:
    study, analyses = member.study, _latest(member.study)
    context: dict[str, Any] = {
        "job": unfinished_job(study, kind__startswith="code_evaluation."),
        "protocols": {key: label for key, (label, _) in _protocols(study).items()},
        "coded": learnable_references(study, CODES).exists(),
    }
    if analyses:
        shown = _comparison(request, study, analyses)
        context |= {
            "shown": shown,
            "place": shown.place,
            "stale": shown.stale,
            "countings": COUNTINGS,
            "at": analyses[0].created_at,
        }
    return render(request, "tasks/codes/evaluation/page.html", context)


@study_view(LEADS, "POST")
def start(request: HttpRequest, member: Member) -> HttpResponse:
    protocol = _protocols(member.study).get(request.POST.get("protocol", "5"))
    if protocol is None:
        raise InputError("Choose one of the ways of testing in the list.")
    enqueue(
        study=member.study, kind=KIND, title="Evaluating both coders", arguments=protocol[1], actor=member
    )
    return redirect("evaluation-codes", member.study.slug)


@study_view(ANALYSTS)
def workbook(request: HttpRequest, member: Member) -> HttpResponseBase:
    shown = _comparison(request, member.study, _latest(member.study))
    name = shown.stale.file_name(f"{member.study.slug}-code-evaluation")
    return download(xlsx_bytes(shown.sheets()), f"{name}.xlsx", XLSX_TYPE)


@study_view(ANALYSTS)
def figure(request: HttpRequest, member: Member) -> HttpResponse:
    shown = _comparison(request, member.study, _latest(member.study))
    chart = shown.reliability_chart if "reliability" in request.GET else shown.shares_chart
    if chart is None:
        raise Http404
    return svg_response(chart, shown.stale.file_name(chart.title))


urlpatterns = [
    path("evaluation/codes/", evaluation, name="evaluation-codes"),
    path("evaluation/codes/start/", start, name="evaluation-codes-start"),
    path("evaluation/codes/tables.xlsx", workbook, name="evaluation-codes-xlsx"),
    path("evaluation/codes/figure.svg", figure, name="evaluation-codes-figure"),
]
