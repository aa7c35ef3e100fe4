"""Going through all of a study's reports for their headers."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from annotator.actions.jobs import store_analysis
from annotator.actions.pacing import step_size
from annotator.features.headers.actions import apply_splits, note_rules_applied, plan_splits
from annotator.features.headers.queries import ANALYSIS
from annotator.jobs.kinds import job
from annotator.jobs.run import Run
from annotator.models import Report
from annotator.queries.splits import rules_of, unknown_headers

BATCH = 200
COUNTS = ("changed", "kept", "answered", "flagged", "returned")


def _batches(run: Run, after: int = 0) -> Iterator[list[Report]]:
    reports = run.study.reports.defer("metadata").order_by("pk")
    done = reports.filter(pk__lte=after).count()
    while batch := list(reports.filter(pk__gt=after)[: step_size(BATCH)]):
        yield batch
        after, done = batch[-1].pk, done + len(batch)
        run.progress(done, run.study.report_count)


@job("headers.count", awaited=True)
def count(run: Run) -> dict[str, Any]:
    reports = (report for batch in _batches(run) for report in batch)
    data = {"reports": run.study.report_count, "headers": unknown_headers(run.study, reports)}
    with run.writing():
        store_analysis(study=run.study, kind=ANALYSIS, data=data, author=run.actor)
    return {"reports": data["reports"]}


@job("headers.apply", awaited=True)
def apply(run: Run) -> dict[str, Any]:
    """Split again the reports that the study's headers have changed."""
    rules = rules_of(run.study)
    if run.checkpoint.get("rules") != rules:
        run.checkpoint.update(rules=rules, after=0, counts={})
    counts = Counter(dict.fromkeys(COUNTS, 0) | run.checkpoint["counts"])
    for batch in _batches(run, run.checkpoint["after"]):
        changes, kept = plan_splits(study=run.study, reports=batch)
        with run.writing():
            answered_too = bool(run.arguments.get("answered_too"))
            done = apply_splits(study=run.study, actor=run.actor, changes=changes, answered_too=answered_too)
            counts.update(done, kept=kept)
            run.checkpoint.update(after=batch[-1].pk, counts=dict(counts))
    if not counts["answered"]:
        with run.writing():
            note_rules_applied(study=run.study, rules=rules)
    return dict(counts)
