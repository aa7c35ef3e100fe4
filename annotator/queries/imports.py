"""Reading an upload back from the database, and whether an import can be undone."""

from functools import partial
from typing import IO

from django.db.models import Q, QuerySet

from annotator.formats.chunks import open_chunks
from annotator.formats.options import Options, Reading
from annotator.formats.sources import Source
from annotator.models import Annotation, State
from annotator.models.imports import IMPORTED_VERSION, Import, Upload, UploadChunk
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


def work_since(batch: Import, report_ids: list[int] | None = None) -> QuerySet[Annotation]:
    """The answers that undoing the import would destroy, though it did not bring them as they now are."""
    answers = Annotation.objects.filter(study=batch.study)
    if report_ids is not None:
        answers = Annotation.objects.filter(report_id__in=report_ids)
    edited = Q(batch=batch, version__gt=IMPORTED_VERSION)
    added = Q(report__batch=batch) & ~Q(batch=batch) & ~Q(state=State.DRAFT, version=0)
    return answers.filter(edited | added)


def why_not_undoable(batch: Import) -> str:
    if batch.busy:
        return "It is still running."
    if batch.state in (Import.State.PREVIEW, Import.State.UNDONE) or not batch.imported:
        return "It has added nothing."
    if answer := work_since(batch).select_related("annotator").first():
        if answer.batch_id not in (None, batch.pk):
            return "A later import added answers to its reports. Undo that one first."
        return f"Its reports have been annotated since, by {answer.annotator}."
    return ""
