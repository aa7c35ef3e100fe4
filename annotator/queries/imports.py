"""Reading an upload back from the database, and whether an import can be undone."""

import io
from functools import partial
from typing import IO, Any

from django.db.models import Q, QuerySet

from annotator.formats.options import Options, Reading
from annotator.formats.sources import Source
from annotator.models import Annotation, State
from annotator.models.imports import IMPORTED_VERSION, Import, Upload, UploadChunk
from classifier.errors import InputError


class _Chunks(io.RawIOBase):
    """An upload as a seekable file, with one chunk in memory."""

    def __init__(self, upload: Upload) -> None:
        self.upload = upload
        self.position = 0
        self.held: tuple[int, bytes] = (-1, b"")

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = (
            offset + {io.SEEK_SET: 0, io.SEEK_CUR: self.position, io.SEEK_END: self.upload.size}[whence]
        )
        if position < 0:
            raise OSError("The position is before the start of the file.")
        self.position = position
        return position

    def readinto(self, buffer: Any) -> int:
        if self.position >= self.upload.size:
            return 0
        number, start = divmod(self.position, UploadChunk.BYTES)
        if self.held[0] != number:
            data = self.upload.chunks.filter(position=number).values_list("data", flat=True).first()
            if data is None:
                raise InputError("The upload is no longer there. Upload the file again.")
            self.held = (number, bytes(data))
        part = self.held[1][start : start + len(buffer)]
        buffer[: len(part)] = part
        self.position += len(part)
        return len(part)


def _open(upload: Upload) -> IO[bytes]:
    return io.BufferedReader(_Chunks(upload), 64 * 1024)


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
