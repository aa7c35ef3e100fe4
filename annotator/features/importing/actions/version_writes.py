"""Writing what an import's plan holds for the versions of stored reports."""

from collections.abc import Iterable, Mapping

from annotator.features.importing.actions.entries import Entry, PlanOutOfDate
from annotator.features.importing.actions.texts import drop_unused_texts, replace_texts
from annotator.features.importing.actions.versions import Change, Outcome
from annotator.models import Report
from annotator.models.imports import Import
from annotator.models.texts import OtherIdentifier
from annotator.queries.texts import answered_reports


def check_still_true(*, batch: Import, entries: Iterable[Entry], changes: Mapping[int, Change]) -> None:
    """`entries` are the stored reports that get answers."""
    planned = {entry.pk: entry.fields for entry in (*entries, *(change.entry for change in changes.values()))}
    stored = Report.objects.filter(pk__in=planned).values_list("pk", "revision", "marks")
    now = {pk: (revision, marks) for pk, revision, marks in stored}
    if now != {pk: (fields["revision"], fields["marks"]) for pk, fields in planned.items()}:
        raise PlanOutOfDate
    replaced = [pk for pk, change in changes.items() if change.verdict.outcome == Outcome.REPLACES]
    if not batch.options.get("replace_answered") and answered_reports(replaced):
        raise PlanOutOfDate


def write_versions(*, batch: Import, entries: Iterable[Entry], changes: Mapping[int, Change]) -> None:
    """The study must be held."""
    OtherIdentifier.objects.bulk_create(
        OtherIdentifier(study=batch.study, report_id=entry.pk, identifier=name)
        for entry in entries
        for name in entry.other_ids
    )
    replacing = []
    for entry, verdict, later, split in changes.values():
        later.batch = batch
        if verdict.outcome == Outcome.REPLACES and split:
            replacing.append((later, split))
        elif verdict.outcome == Outcome.WAITS and verdict.is_new:
            later.save()
        elif verdict.outcome == Outcome.SAME_TEXT and later.marks != entry.fields["marks"]:
            drop_unused_texts(report_ids=[entry.pk])
            Report.objects.filter(pk=entry.pk).update(marks=later.marks, metadata=later.metadata)
    if replacing:
        replace_texts(study=batch.study, texts=replacing, actor=batch.actor)
