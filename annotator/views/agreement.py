"""The agreement report, the reports behind its figures, and its frozen copies."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse

from annotator.actions.agreement import ask_model, freeze_analysis
from annotator.actions.history import log_access
from annotator.actions.jobs import enqueue
from annotator.models import Job, Member
from annotator.presentation.agreement.figures import figures
from annotator.presentation.agreement.files import file_response
from annotator.presentation.agreement.grid import LinkTo, figure, nowhere
from annotator.presentation.agreement.methods import VERDICTS, methods_paragraph
from annotator.presentation.agreement.tables import Tables, outsider_title
from annotator.queries import blinding
from annotator.queries.access import EVERYONE, LEADS
from annotator.queries.agreement import frozen
from annotator.queries.agreement.disagreements import Focus, disputed_links, reports_behind
from annotator.queries.agreement.evidence import (
    KINDS,
    Evidence,
    Scope,
    answered_reports,
    gather,
    samples_of,
)
from annotator.queries.agreement.report import AgreementReport, agreement_report, thin_pairs
from annotator.tasks.base import TASKS
from annotator.tasks.codes.scheme.queries import scheme_of
from annotator.tasks.links import LINKS
from annotator.views.base import page_of, study_view, whole_number
from classifier.agreement.codes import UNCODABLE_LABEL, Cut
from classifier.agreement.results import MODEL
from classifier.errors import InputError

ASKING = "agreement.ask"


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A large study is half a million small lists, and searching them for cycles took a third of the page."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@study_view(EVERYONE)
@_collector_paused()
def report_page(request: HttpRequest, member: Member) -> HttpResponse:
    study, scope = member.study, _scope(request, member)
    waiting = ask_model(study=study, scope=scope)
    evidence = gather(study, member, scope)
    report = agreement_report(study, evidence)
    query = _query(scope)
    behind = reverse("agreement-reports", args=[study.slug])

    def link(**focus: Any) -> str:
        return f"{behind}?{urlencode(query | {'answers': report['kind']} | focus, doseq=True)}"

    files = f"{reverse('agreement-download', args=[study.slug])}?{urlencode(query, doseq=True)}&file="
    hidden = (
        evidence.version and evidence.reports.filter(blinding.suggestions_blinded(scope.task, "pk")).exists()
    )
    context = {
        **_presented(report, methods_paragraph(report), link, files),
        "scope": scope,
        "query": urlencode(query, doseq=True),
        "filtered": bool(scope.sample or scope.readers or scope.where or scope.answers),
        "evidence": evidence,
        "subsets": [
            (column, [(f"{column}={value}", value) for value in values])
            for column, values in evidence.values.items()
        ],
        "samples": samples_of(study, scope.task),
        "waiting": waiting,
        "job": study.jobs.filter(kind=ASKING, state__in=Job.ACTIVE).first() if waiting else None,
        "model_blinded": hidden,
        "frozen_list": frozen.frozen_analyses(member).defer("data"),
    }
    return render(request, "agreement/live.html", context)


@study_view(EVERYONE)
@_collector_paused()
def report_file(request: HttpRequest, member: Member) -> HttpResponseBase:
    _, report = _computed(request, member)
    stem = f"{member.study.slug}-agreement-{report['analysis']['task']}"
    return file_response(report, methods_paragraph(report), stem, request.GET.get("file", "xlsx"))


@study_view(LEADS, "POST")
def start_asking(request: HttpRequest, member: Member) -> HttpResponse:
    scope = _scope(request, member)
    title = "Asking the model about the answered reports"
    enqueue(study=member.study, kind=ASKING, title=title, arguments={"task": scope.task}, actor=member)
    return redirect(
        f"{reverse('agreement', args=[member.study.slug])}?{urlencode(_query(scope), doseq=True)}"
    )


@study_view(LEADS, "POST")
def freeze(request: HttpRequest, member: Member) -> HttpResponse:
    evidence, report = _computed(request, member)
    name, methods = request.POST.get("name", ""), methods_paragraph(report)
    analysis = freeze_analysis(member=member, name=name, evidence=evidence, report=report, methods=methods)
    messages.success(request, "Frozen. These figures will stay as they are, whatever is annotated later.")
    return redirect("agreement-frozen", member.study.slug, analysis.pk)


@study_view(EVERYONE)
def frozen_page(request: HttpRequest, member: Member, analysis_id: int) -> HttpResponseBase:
    analysis = get_object_or_404(frozen.frozen_analyses(member), pk=analysis_id)
    if not frozen.may_open(member, analysis):
        reason = "It counts reports that you have yet to submit, or that belong to a blind sample that is still open."
        context = {"title": "This analysis is not open to you yet", "reason": reason}
        return render(request, "error.html", context, status=403)
    report, methods = analysis.data["report"], analysis.data["methods"]
    if wanted := request.GET.get("file"):
        return file_response(report, methods, f"{member.study.slug}-agreement-frozen-{analysis.pk}", wanted)
    presented = _presented(report, methods, nowhere, f"{request.path}?file=")
    return render(request, "agreement/frozen.html", {**presented, "frozen": analysis})


@study_view(EVERYONE)
@_collector_paused()
def reports_page(request: HttpRequest, member: Member) -> HttpResponse:
    study, scope, asked = member.study, _scope(request, member), request.GET
    evidence = gather(study, member, scope)
    focus = Focus(
        asked.get("a", ""),
        tuple(asked.getlist("b")),
        asked.get("level", ""),
        tuple(asked.getlist("code")),
        "colleague" in asked,
    )
    kind = evidence.kind(evidence.kinds())
    level, rows = reports_behind(study, evidence, kind, focus)
    page = page_of(request, rows)
    reports = study.reports.in_bulk([row.report_id for row in page.rows])
    given = {
        case.report_id: answers
        for case, answers in zip(evidence.cases, evidence.answers_of(kind), strict=True)
    }
    scheme, shown = scheme_of(study), []
    for row in page.rows:
        report = reports[row.report_id]
        answers = {name: value for name, value in given[report.pk].items() if name in row.answers}
        if scope.task == LINKS:
            detail: dict[str, Any] = {"disputed": disputed_links(report, answers)}
        else:
            groups = [
                (
                    code or UNCODABLE_LABEL,
                    Cut().name(scheme, code),
                    [n for n in answers if answers[n] == code],
                )
                for code in dict.fromkeys(answers.values())
            ]
            detail = {"codes": sorted(groups, key=lambda group: -len(group[2]))}
        shown.append({"report": report, "agreement": row.agreement, **detail})
    if scope.task == LINKS and reports:
        log_access(member=member, action="listed", reports=reports.values(), detail="disagreements")
    context = {
        "scope": scope,
        "focus": focus,
        "level": level,
        "kind": kind,
        "query": urlencode(_query(scope), doseq=True),
        "page": page,
        "rows": shown,
        "total": len(rows),
        "disputed": sum(row.agreement not in (1, None) for row in rows),
        "without_links": sum(row.agreement is None for row in rows),
    }
    return render(request, "agreement/reports.html", context)


def _scope(request: HttpRequest, member: Member) -> Scope:
    asked, study = request.GET, member.study
    task, answers = asked.get("task") or _first_task(member), asked.get("answers", "")
    if task not in TASKS:
        raise InputError(f'There is no task "{task}". Choose links or codes.')
    if answers and answers not in KINDS:
        raise InputError(f'"{answers}" is no kind of answer. Choose {", ".join(KINDS)}.')
    chosen = asked.get("sample")
    sample = get_object_or_404(samples_of(study, task), pk=whole_number(chosen)) if chosen else None
    return Scope(task, sample, tuple(asked.getlist("reader")), asked.get("where", ""), answers, starter=True)


def _first_task(member: Member) -> str:
    worked_on = (task for task in TASKS if answered_reports(member.study, Scope(task)).exists())
    return next(worked_on, LINKS)


def _query(scope: Scope) -> dict[str, Any]:
    query = {
        "task": scope.task,
        "sample": scope.sample.pk if scope.sample else "",
        "reader": scope.readers,
        "where": scope.where,
        "answers": scope.answers,
    }
    return {key: value for key, value in query.items() if value}


def _computed(request: HttpRequest, member: Member) -> tuple[Evidence, AgreementReport]:
    scope = _scope(request, member)
    ask_model(study=member.study, scope=scope)
    evidence = gather(member.study, member, scope)
    return evidence, agreement_report(member.study, evidence)


def _presented(report: AgreementReport, methods: str, link: LinkTo, files: str) -> dict[str, Any]:
    analysis, tables = report["analysis"], Tables(report, link)
    drawn = [(*one, files + name) for name, one in figures(analysis, link).items()]
    outsiders = []
    for outsider in analysis["outsiders"]:
        colleague, href = outsider["colleague"], link(a=outsider["name"], colleague=1)
        outsiders.append(
            {
                "title": outsider_title(outsider),
                "table": tables.outsider(outsider),
                "colleague": colleague if outsider["origin"] == MODEL else None,
                "verdict": VERDICTS[colleague["verdict"]],
                "figures": {
                    "Model to reader": figure(colleague["model"], href),
                    "Reader to reader": figure(colleague["readers"], href),
                    "Difference": figure(colleague["difference"], href),
                },
            }
        )
    return {
        "report": report,
        "analysis": analysis,
        "links": tables.links,
        "compared": any(pair["reports"] for pair in analysis["pairs"]),
        "f": figure(analysis["overall"]["f"], link()),
        "kappa": figure(analysis["overall"]["kappa"], link()),
        "thin_pairs": thin_pairs(analysis),
        "behind": link(),
        "readers": tables.readers(),
        "outsiders": outsiders,
        "assistance": tables.assistance(),
        "deeper": tables.deeper(),
        "figures": drawn[:2],
        "more_figures": drawn[2:],
        "methods": methods,
        "files": files,
    }


urlpatterns = [
    path("agreement/", report_page, name="agreement"),
    path("agreement/reports/", reports_page, name="agreement-reports"),
    path("agreement/download/", report_file, name="agreement-download"),
    path("agreement/ask-model/", start_asking, name="agreement-ask"),
    path("agreement/freeze/", freeze, name="agreement-freeze"),
    path("agreement/frozen/<int:analysis_id>/", frozen_page, name="agreement-frozen"),
]
