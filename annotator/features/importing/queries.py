"""Reading an upload back from the database, and whether an import can be undone."""

from functools import partial
from typing import IO, NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotator.events import SPLIT_MENDED
from annotator.formats.chunks import open_chunks
from annotator.formats.options import Options, Reading
from annotator.formats.sources import Source
from annotator.models import Annotation, Event, Report, SampleReport, State
from annotator.models.imports import IMPORTED_VERSION, Import, Repeat, Upload, UploadChunk
from annotator.models.texts import OtherText
from classifier.errors import InputError


def _chunk(upload: Upload, number: int) -> bytes:
    data = upload.chunks.filter(position=number).values_list("data", flat=True).first()
    if data is None:
        raise InputError("The upload is no longer there. Upload the file again.")
    return bytes(data)


def _open(upload: Upload) -> IO[bytes]:
    return open_chunks(upload.size, UploadChunk.BYTES, partial(_chunk, upload))


def upload_sources(batch: Import) -> list[Source]:
    return [
        Source(upload.name, upload.size, partial(_open, upload)) for upload in batch.uploads.order_by("pk")
    ]


def reading_of(batch: Import) -> Reading:
    return Reading(Options(**batch.options), key=batch.study.key)


AS_IMPORTED = Q(batch__isnull=False) & ~Exists(Event.objects.filter(annotation=OuterRef("pk")))
"""A filter for the answers that stand as an import brought them. Whatever a reader does leaves an event."""


def work_since(batch: Import, report_ids: list[int] | None = None) -> QuerySet[Annotation]:
    """The answers that undoing the import would destroy, though it did not bring them as they now are."""
    answers = Annotation.objects.filter(study=batch.study)
    if report_ids is not None:
        answers = Annotation.objects.filter(report_id__in=report_ids)
    edited = Q(batch=batch, version__gt=IMPORTED_VERSION) & ~AS_IMPORTED
    added = Q(report__batch=batch) & ~Q(batch=batch) & ~Q(state=State.DRAFT, version=0)
    return answers.filter(edited | added)


def mended(reports: QuerySet[Report]) -> QuerySet[Report]:
    return reports.filter(
        Exists(Event.objects.filter(report=OuterRef("pk"), kind=SPLIT_MENDED)), revision__gt=1
    )


def restorable_texts(batch: Import, *, or_undone: bool = False) -> QuerySet[OtherText]:
    """The texts that the import replaced, where nobody has answered, mended or imported the report since.

    `or_undone` adds those of imports that were undone while a later one still stood in the way.
    """
    whose = (
        Q(batch=batch) | Q(study=batch.study, batch__state=Import.State.UNDONE)
        if or_undone
        else Q(batch=batch)
    )
    replaced_again = OtherText.objects.filter(report=OuterRef("report"), revision__gt=OuterRef("revision"))
    since = Event.objects.filter(report=OuterRef("report"), at__gt=OuterRef("created_at"))
    worked_on = since.filter(Q(annotation__isnull=False) | Q(kind=SPLIT_MENDED))
    again = Repeat.objects.filter(report=OuterRef("report"), batch__gt=OuterRef("batch")).exclude(batch=batch)
    earlier = OtherText.objects.filter(whose, revision__isnull=False)
    return earlier.filter(~Exists(replaced_again), ~Exists(worked_on), ~Exists(again))


class Undoing(NamedTuple):
    """What undoing an import would do, in reports."""

    removed: int
    in_samples: int
    mended: int
    brought_again: int
    other_imports: list[Import]
    restored: int
    not_restored: int


def undoing(batch: Import) -> Undoing:
    repeats = Repeat.objects.filter(report__batch=batch).exclude(batch=batch)
    again = batch.reports.filter(pk__in=repeats.values("report"))
    alone = batch.reports.exclude(pk__in=repeats.values("report"))
    removed = alone.exclude(pk__in=mended(alone))
    restored = restorable_texts(batch).count()
    return Undoing(
        removed=removed.count(),
        in_samples=removed.filter(
            pk__in=SampleReport.objects.filter(sample__study=batch.study).values("report")
        ).count(),
        mended=mended(alone).count(),
        brought_again=again.count(),
        other_imports=list(batch.study.imports.filter(pk__in=repeats.values("batch")).order_by("pk")[:3]),
        restored=restored,
        not_restored=batch.other_texts.filter(state=OtherText.State.EARLIER).count() - restored,
    )


def why_not_undoable(batch: Import) -> str:
    if batch.busy:
        return "It is still running."
    holds = (batch.reports, batch.annotations, batch.other_texts)
    has_added = batch.imported or any(rows.exists() for rows in holds)
    if batch.state in (Import.State.PREVIEW, Import.State.UNDONE) or not has_added:
        return "It has added nothing."
    if answer := work_since(batch).select_related("annotator").first():
        if answer.batch_id not in (None, batch.pk):
            return "A later import added answers to its reports. Undo that one first."
        return f"Its reports have been annotated since, by {answer.annotator}."
    return ""
