"""Term mining: which finding terms go with which conclusion terms."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path

from annotator.actions.history import log_access
from annotator.actions.jobs import enqueue
from annotator.features.mining.queries import ANALYSIS, Row, matching, with_examples
from annotator.formats.tables.writing import CSV_TYPE, XLSX_TYPE, csv_bytes, xlsx_bytes
from annotator.models import Analysis, Member, Report
from annotator.queries.access import ADJUDICATORS, ANALYSTS
from annotator.queries.latest import latest_analysis, unfinished_job
from annotator.queries.staleness import staleness_of
from annotator.views.base import download, page_of, study_view
from classifier.errors import InputError
from classifier.links.mining import EXAMPLES

JOB = "mining.mine"
ORDERS = {"evidence": "Best evidence", "npmi": "Strongest association", "reports": "Most reports"}
_COUNTS = ("reports", "links", "finding_links", "conclusion_links")


def _chosen(request: HttpRequest, analysis: Analysis) -> list[Row]:
    query = request.GET
    rows = matching(
        analysis.data["associations"],
        search=query.get("q", "")[:200],
        repeats="repeats" in query,
        negated="negated" in query,
    )
    order = query["order"] if query.get("order") in ORDERS else "evidence"
    return sorted(rows, key=lambda row: -row[order])


def _quoted(rows: Sequence[Row]) -> set[Report]:
    return {example.report for row in rows for example in row["examples"]}


@study_view(ANALYSTS)
def mining(request: HttpRequest, member: Member) -> HttpResponse:
    analysis = latest_analysis(member.study, ANALYSIS)
    context: dict[str, Any] = {"analysis": analysis, "job": unfinished_job(member.study, kind=JOB)}
    if analysis:
        chosen = _chosen(request, analysis)
        page = page_of(request, chosen)
        rows = with_examples(member, page.rows)
        if quoted := _quoted(rows):
            log_access(member=member, action="listed", reports=quoted)
        context |= {
            "page": page,
            "rows": rows,
            "count": len(chosen),
            "orders": ORDERS,
            "multilingual": len({row.get("language") for row in analysis.data["associations"]}) > 1,
            "stale": staleness_of(member.study, analysis),
        }
    return render(request, "features/mining/mining.html", context)


@study_view(ADJUDICATORS, "POST")
def run(request: HttpRequest, member: Member) -> HttpResponse:
    arguments = {"references_only": request.POST.get("source") == "references"}
    enqueue(study=member.study, kind=JOB, title="Mining terms", arguments=arguments, actor=member)
    return redirect("mining", member.study.slug)


def _table(member: Member, rows: Sequence[Row], all_links: int) -> Iterator[list[Any]]:
    terms = ["finding_term", "finding_negated", "conclusion_term", "conclusion_negated", "repeats"]
    parts = ("report", "finding", "conclusion")
    quotes = [f"example_{number}_{part}" for number in range(1, EXAMPLES + 1) for part in parts]
    yield [*terms, *_COUNTS, "all_links", "npmi", "evidence", *quotes, "language"]
    for row in rows:
        cells = [*row["finding"], *row["conclusion"], row["repeats"], *(row[name] for name in _COUNTS)]
        # The first release mined all languages as one.
        cells += [row.get("all_links", all_links), round(row["npmi"], 4), round(row["evidence"], 2)]
        for report, finding, conclusion in row["examples"]:
            cells += [report.identifier if member.is_lead else report.label, finding, conclusion]
        yield cells + [None] * (len(quotes) - len(parts) * len(row["examples"])) + [row.get("language")]


@study_view(ANALYSTS)
def export(request: HttpRequest, member: Member) -> HttpResponseBase:
    analysis = latest_analysis(member.study, ANALYSIS)
    if analysis is None:
        raise InputError("There is nothing to download yet. Mine the study first.")
    rows = with_examples(member, _chosen(request, analysis))
    log_access(
        member=member, action="exported", reports=_quoted(rows), detail="Example sentences of term mining"
    )
    table, stale = _table(member, rows, analysis.data["links"]), staleness_of(member.study, analysis)
    name = stale.file_name(f"{member.study.slug}-terms")
    if request.GET.get("format") == "xlsx":
        return download(xlsx_bytes({"Terms": table, **stale.sheets}), f"{name}.xlsx", XLSX_TYPE)
    return download(csv_bytes(table), f"{name}.csv", CSV_TYPE)


urlpatterns = [
    path("mining/", mining, name="mining"),
    path("mining/run/", run, name="mining-run"),
    path("mining/export/", export, name="mining-export"),
]
