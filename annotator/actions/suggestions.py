"""Asking a model version about reports, and storing what it says."""

import time
from collections.abc import Iterable, Mapping, Sequence

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet

from annotator.actions.references import batches
from annotator.models import Assignment, ModelVersion, Queue, Report, Study, Suggestion, Task
from annotator.models.annotations import as_stored
from annotator.models.reports import LINKABLE
from annotator.queries.learning import open_model, version_in_use
from annotator.queries.texts import known_by_an_earlier_text
from classifier.codes.suggestion import CodeSuggestion
from classifier.document import Link
from classifier.links import uncertainty
from classifier.progress import Progress, silent

NEGLIGIBLE = 0.02
# Between two bulk writes, so that readers' saves get their turn on SQLite.
PAUSE = 0.01
AHEAD = 200
_ANSWER = ["revision", "basis", "code", "confidence", "miscoded", "data"]


def link_suggestion(probabilities: Mapping[Link, float], threshold: float) -> Suggestion:
    data = {
        "links": as_stored(link for link, p in probabilities.items() if p >= threshold),
        "probabilities": [
            [*link, round(float(p), 3)] for link, p in probabilities.items() if p >= NEGLIGIBLE
        ],
    }
    return Suggestion(data=data, confidence=1 - uncertainty(dict(probabilities)))


def code_suggestion(answer: CodeSuggestion | None) -> Suggestion:
    if answer is None:
        return Suggestion()
    return Suggestion(data=answer.to_json(), code=answer.code, confidence=answer.confidence)


def compute_suggestions(*, version: ModelVersion, reports: Sequence[Report]) -> list[Suggestion]:
    """Unsaved suggestions, one for each report."""
    model, trained_on = open_model(version)
    documents = [report.document for report in reports]
    if version.task == Task.LINKS:
        found = [link_suggestion(each, model.threshold) for each in model.probabilities(documents)]
    else:
        found = [code_suggestion(each) for each in model.suggest(documents)]
    revised = [report.pk for report in reports if report.revision > 1]
    known = known_by_an_earlier_text(revised, trained_on)
    for suggestion, report, document in zip(found, reports, documents, strict=True):
        suggestion.version_id, suggestion.report_id, suggestion.revision = (
            version.pk,
            report.pk,
            report.revision,
        )
        # A link model also knows its training sentences under other headers.
        is_known = report.digest in trained_on or report.pk in known
        if is_known or (version.task == Task.LINKS and model.has_seen(document)):
            suggestion.basis = Suggestion.Basis.SEEN
    return found


def store_suggestions(*, suggestions: Iterable[Suggestion]) -> None:
    Suggestion.objects.bulk_create(
        suggestions, update_conflicts=True, unique_fields=["version", "report"], update_fields=_ANSWER
    )


def suggestions_for(
    *, version: ModelVersion, reports: Sequence[Report], keep: bool = True
) -> dict[int, Suggestion]:
    """By report, the stored suggestion or else a new one. Ask `queries.blinding` before showing any."""
    found = {}
    for batch in batches(reports):
        revisions = {report.pk: report.revision for report in batch}
        for stored in Suggestion.objects.filter(version=version, report_id__in=revisions):
            if version.task == Task.CODES or stored.revision == revisions[stored.report_id]:
                found[stored.report_id] = stored
        if missing := [report for report in batch if report.pk not in found]:
            computed = compute_suggestions(version=version, reports=missing)
            if keep:
                store_suggestions(suggestions=computed)
            found |= {suggestion.report_id: suggestion for suggestion in computed}
    return found


def suggestion_for(*, version: ModelVersion, report: Report) -> Suggestion:
    return suggestions_for(version=version, reports=[report])[report.pk]


def suggest_reports(*, version: ModelVersion, reports: QuerySet[Report], progress: Progress = silent) -> None:
    """Store a suggestion for each of `reports` that lacks one."""
    stored = Suggestion.objects.filter(version=version, report=OuterRef("pk"))
    if version.task == Task.LINKS:
        stored, reports = stored.filter(revision=OuterRef("revision")), reports.filter(LINKABLE)
    ids = list(reports.filter(~Exists(stored)).order_by("pk").values_list("pk", flat=True).distinct())
    done = 0
    for batch in batches(ids):
        if done:
            time.sleep(PAUSE)
        rows = list(Report.objects.filter(pk__in=batch).defer("metadata", "sections"))
        computed = compute_suggestions(version=version, reports=rows)
        with transaction.atomic():
            store_suggestions(suggestions=computed)
        done += len(batch)
        progress(done, len(ids))


def suggest_ahead(*, study: Study) -> None:
    """Store suggestions for the reports that come next in each queue, so that opening one need not wait."""
    for queue in Queue.objects.filter(annotator__study=study, finished__lt=F("total")):
        waiting = Assignment.objects.filter(annotator=queue.annotator_id, task=queue.task, finished=False)
        ids = list(waiting.order_by("position").values_list("report_id", flat=True)[:AHEAD])
        suggest_reports(version=version_in_use(study, queue.task), reports=Report.objects.filter(pk__in=ids))
