"""Mining a study's links for finding terms and conclusion terms that go together."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from annotator.actions.jobs import store_analysis
from annotator.features.mining.queries import ANALYSIS, reports_to_mine
from annotator.jobs.kinds import job
from annotator.jobs.run import Run
from annotator.queries import staleness
from annotator.tasks.links import LINKS
from annotator.tasks.links.actions import linked_batches
from classifier.document import Document, Link
from classifier.links import mining


@job("mining.mine")
def mine(run: Run) -> dict[str, Any]:
    """With the argument `references_only`, reports that only the model has linked are left out."""
    study = run.study
    references_only = bool(run.arguments.get("references_only"))
    made_from = staleness.basis(
        study, LINKS, staleness.REFERENCES if references_only else staleness.WHOLE_STUDY
    )
    reports = reports_to_mine(study, references_only=references_only)
    total = reports.count()
    revisions: dict[int, int] = {}

    def linked_reports() -> Iterator[tuple[int, Document, set[Link]]]:
        for _ids, linked in linked_batches(study=study, reports=reports):
            for report, links in linked:
                revisions[report.pk] = report.revision
                yield report.pk, report.document, links
            run.progress(len(revisions), total)

    found = mining.mine(linked_reports())
    associations = [
        {**asdict(each), "examples": [[*place, revisions[place.report]] for place in each.examples]}
        for each in found.associations
    ]
    data = {
        **found._asdict(),
        "associations": associations,
        "references_only": references_only,
        staleness.BASIS: made_from,
    }
    with run.writing():
        store_analysis(study=study, kind=ANALYSIS, data=data, author=run.actor)
    return {"reports": found.reports, "associations": len(associations)}
