"""The completeness check of a whole study."""

from typing import Any

from annotator.actions.jobs import store_analysis
from annotator.features.completeness.actions import replace_notes
from annotator.features.completeness.queries import ANALYSIS, critical_terms
from annotator.jobs.kinds import job
from annotator.jobs.run import Run
from annotator.models.completeness import CompletenessNote
from annotator.queries import staleness
from annotator.queries.lexicon import word_lists_of
from annotator.tasks.links import LINKS
from annotator.tasks.links.actions import linked_batches
from classifier.checks.completeness import check_completeness
from classifier.checks.kinds import URGENCY
from classifier.text import LANGUAGES


@job("completeness.check")
def check(run: Run) -> dict[str, Any]:
    study = run.study
    terms = {language: critical_terms(study, language) for language in LANGUAGES}
    word_lists = word_lists_of(study)
    made_from = run.checkpoint.setdefault("basis", staleness.basis(study, LINKS, staleness.WHOLE_STUDY))
    counts = run.checkpoint.setdefault("counts", {"reports": 0, "blind": 0})
    waiting = study.reports.filter(pk__gt=run.checkpoint.get("after", 0))
    for ids, linked in linked_batches(study=study, reports=waiting):
        notes = [
            CompletenessNote(
                study=study,
                report=report,
                revision=report.revision,
                urgency=URGENCY[note.kind],
                **note._asdict(),
            )
            for report, links in linked
            for note in check_completeness(report.document, links, terms[report.language], word_lists)
        ]
        with run.writing():
            replace_notes(report_ids=[report.pk for report, _links in linked], notes=notes)
            counts["reports"] += len(linked)
            counts["blind"] += len(ids) - len(linked)
            run.checkpoint["after"] = ids[-1]
        run.progress(sum(counts.values()), study.report_count)
    with run.writing():
        store_analysis(
            study=study, kind=ANALYSIS, data={**counts, staleness.BASIS: made_from}, author=run.actor
        )
    return counts
