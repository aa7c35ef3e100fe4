"""Drawing one link at a time, and going through a study's links."""

from collections.abc import Iterator, Sequence

from django.db import transaction
from django.db.models import QuerySet

from annotator.actions import annotations
from annotator.actions.annotations import NONE, Activity
from annotator.actions.mending import flag_split
from annotator.actions.pacing import steps
from annotator.actions.suggestions import suggestions_for
from annotator.models import Annotation, Reference, Report, Study
from annotator.queries import blinding
from annotator.queries.learning import version_in_use
from annotator.tasks.base import TASKS
from annotator.tasks.links import LINKS, events
from annotator.tasks.links.answers import as_links, as_stored
from annotator.tasks.links.learner import suggested_links
from classifier.document import Link


@transaction.atomic
def set_link(
    *,
    annotation: Annotation,
    finding: int,
    conclusion: int,
    linked: bool,
    revision: int | None = None,
    activity: Activity = NONE,
) -> None:
    if not annotations.begin_change(annotation=annotation, revision=revision, activity=activity):
        return
    link, drawn = (finding, conclusion), as_links(annotation.answer)
    TASKS[LINKS].check(annotation.study, annotation.report, [link])
    annotations.keep_working(
        annotation=annotation,
        answer=as_stored(drawn | {link} if linked else drawn - {link}),
        kind=events.LINKED if linked else events.UNLINKED,
        detail={"finding": finding, "conclusion": conclusion, "revision": annotation.revision},
        activity=activity,
    )


def submit_seen(*, annotation: Annotation, seen: list[list[int]], revision: int, activity: Activity) -> None:
    """Each link has been saved as it was drawn. If those are not the ones `seen` on screen, nothing changes."""
    annotations.submit(annotation=annotation, answer=seen, seen=seen, revision=revision, activity=activity)


def flag(*, annotation: Annotation, reason: str, activity: Activity) -> None:
    annotations.note_activity(annotation=annotation, activity=activity)
    flag_split(member=annotation.annotator, report=annotation.report, reason=reason)


def linked_batches(
    *, study: Study, reports: QuerySet[Report]
) -> Iterator[tuple[Sequence[int], list[tuple[Report, set[Link]]]]]:
    """Reports in batches by key, each with its reference links or else the model's.

    A batch's keys include the reports of open blind samples, which are left out of its list.
    """
    version = version_in_use(study, LINKS)
    shown = study.reports.filter(~blinding.suggestions_blinded(LINKS, "pk")).defer("metadata", "sections")
    for ids in steps(list(reports.order_by("pk").values_list("pk", flat=True))):
        batch = list(shown.filter(pk__in=ids).order_by("pk"))
        references = Reference.objects.filter(report_id__in=ids, task=LINKS)
        links = {reference.report_id: as_links(reference.answer) for reference in references}
        unlabelled = [report for report in batch if report.pk not in links and not report.why_unlinkable]
        for pk, suggestion in suggestions_for(version=version, reports=unlabelled).items():
            links[pk] = suggested_links(suggestion)
        yield ids, [(report, links.get(report.pk, set())) for report in batch]
