"""Records from any mix of files, folders and zips."""

import hashlib
import io
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from annotator.formats import limits
from annotator.formats.damage import own_fault
from annotator.formats.documents import KINDS, document_text, holds_several_reports
from annotator.formats.files import ARCHIVES, Source, is_clutter, members
from annotator.formats.messages.cda.records import cda_records
from annotator.formats.messages.fhir import Resources
from annotator.formats.messages.hl7v2 import hl7_records
from annotator.formats.options import Question, Reading
from annotator.formats.privacy import mask_text
from annotator.formats.record import Failure, Item, Notice, Record, Rejected, Unreadable
from annotator.formats.repeats import resolve_repeats
from annotator.formats.sniffing import HEAD_BYTES, sniff
from annotator.formats.tables.document_index import Index, without_ending
from annotator.formats.tables.json_records import json_records
from annotator.formats.tables.records import table_records
from annotator.formats.validation import storable
from classifier.errors import InputError
from classifier.translation import gettext as _
from classifier.translation import gettext_noop

PASTED = "pasted-"
_MANY_REPORTS = {
    "table": gettext_noop("table"),
    "json": "JSON",
    "jsonl": "JSON",
    "hl7": "HL7",
    "zip": "zip",
    "gzip": "gzip",
}
_FORMATS = {**_MANY_REPORTS, **KINDS, "dicom": "DICOM", "cda": "CDA"}


def bytes_source(name: str, data: bytes) -> Source:
    return Source(name, len(data), partial(io.BytesIO, data))


def pasted_source(text: str) -> Source:
    """Pasting the same text again adds nothing."""
    data = storable(text).replace("\r\n", "\n").encode()
    return bytes_source(f"{PASTED}{hashlib.sha256(data).hexdigest()[:10]}.txt", data)


def open_source(name: str, size: int, file: IO[bytes]) -> Source:
    """For a file that its owner keeps open."""
    return Source(name, size, lambda: nullcontext(file))


def piped_source(stream: IO[bytes]) -> Source:
    """Standard input has no name, so it is named by what it holds."""
    copy = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the command.
    digest = hashlib.sha256()
    while block := stream.read(limits.MB):
        digest.update(block)
        copy.write(block)
    return open_source(f"piped-{digest.hexdigest()[:10]}", copy.tell(), copy)


class _Found(NamedTuple):
    name: Path
    member: bool


def path_sources(paths: Sequence[Path]) -> list[Source]:
    """Files of one name from several paths are told apart by their folders, as in jan/export.csv."""
    found: dict[Path, _Found] = {}
    for path in paths:
        found |= _files_at(path)
    namesakes = defaultdict(list)
    for file in found:
        namesakes[found[file].name].append(file)
    sources = []
    for file, (name, member) in found.items():
        same = namesakes[name]
        if len(same) > 1:
            on_one_drive = len({other.anchor for other in same}) == 1
            name = file.relative_to(os.path.commonpath(same)) if on_one_drive else file
        sources.append(_file_source(file, name.as_posix(), member))
    return sources


def _files_at(path: Path) -> dict[Path, _Found]:
    if path.is_file():
        return {path.resolve(): _Found(Path(path.name), member=False)}
    if not path.is_dir():
        raise InputError(_("{path}: There is no such file or folder.").format(path=path))
    inside = {file.resolve(): _Found(file.relative_to(path), member=True) for file in _walk(path)}
    if not inside:
        raise InputError(_("{path}: The folder holds no files.").format(path=path))
    return inside


def _file_source(path: Path, name: str, member: bool) -> Source:
    return Source(storable(name), path.stat().st_size, lambda: path.open("rb"), member)


def _walk(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        message = _("{path}: The folder cannot be opened: {cause}.")
        raise InputError(message.format(path=error.filename, cause=error.strerror))

    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not is_clutter(name))
        paths = (Path(parent, name) for name in sorted(files) if not is_clutter(name))
        yield from filter(Path.is_file, paths)


def read_sources(sources: Sequence[Source], reading: Reading) -> Iterator[Item]:
    """Every record, rejection and warning. No file's fault stops the others."""
    return resolve_repeats(_versions(sources, reading), reading.options.repeats)


def _versions(sources: Sequence[Source], reading: Reading) -> Iterator[Item]:
    options = reading.options
    with Resources() as resources, Index(reading) as index:
        for item in _Readers(reading, resources, index).read(sources):
            if isinstance(item, Record):
                item.language = item.language or options.language
                if options.mask_text:
                    item.text = mask_text(item.text)
            yield item


@dataclass
class _Readers:
    """Takes each file to the reader of its format, with what the files of one import share."""

    reading: Reading
    resources: Resources
    index: Index

    def read(self, sources: Sequence[Source]) -> Iterator[Item]:
        self.reading.one_file = len(sources) == 1 and not sources[0].member
        if self.reading.options.index:
            try:
                yield from self.index.load(sources)
            except InputError as error:
                # Without it, the documents would be stored under the wrong identifiers.
                yield Unreadable(self.reading.options.index, str(error), getattr(error, "option", "index"))
                return
        yield from self._all(sources, 0)
        yield from self._start_of(self.resources.records())
        yield from self.index.unused()

    def _start_of(self, items: Iterator[Item]) -> Iterator[Item]:
        return self.reading.budget.start_of(items) if self.reading.budget else items

    def _all(self, sources: Sequence[Source], depth: int) -> Iterator[Item]:
        reading = self.reading
        total = sum(source.size for source in sources) or 1
        done = 0
        for source in sorted(sources, key=lambda each: not _is_codebook(each)):
            if reading.budget and not reading.budget.goes_on():
                return
            if source.name not in reading.options.left_out and source.name != reading.options.index:
                for item, bytes_read in self._guarded(source, depth):
                    if not depth and bytes_read is not None:
                        reading.share = (done + bytes_read) / total
                    yield item
            done += source.size
            reading.share = done / total

    def _guarded(self, source: Source, depth: int) -> Iterator[tuple[Item, int | None]]:
        """Each item with the bytes that have been read, where they tell of progress."""
        reading, kind = self.reading, ""
        try:
            if source.size > limits.FILE_BYTES:
                message = _("The file is larger than {limit}. Split it.")
                raise InputError(message.format(limit=limits.megabytes(limits.FILE_BYTES)))
            with source.open() as file:
                kind = sniff(file, source.name, bool(reading.options.columns))
                reading.formats.add(_(_FORMATS[kind]))
                if kind == "zip":
                    reading.one_file = False
                if kind in ARCHIVES:
                    for item in self._all(members(file, kind, source, depth), depth + 1):
                        yield item, None
                    return
                reading.note_file(source.name, is_document=kind in KINDS)
                for item in self._start_of(self._items(file, kind, source)):
                    yield item, file.tell()
        except Question as question:
            yield Unreadable(source.name, self._with_other_ways(question), question.option), None
        except InputError as error:
            yield _refusal(source, kind, str(error)), None
        except OSError as error:
            yield _refusal(source, kind, _("It cannot be read: {cause}.").format(cause=error.strerror)), None
        except Exception as error:
            yield Failure(source.name, own_fault(error)), None

    def _with_other_ways(self, question: Question) -> str:
        if self.reading.one_file:
            return str(question)
        if question.option == "columns":
            ways = _(
                "If it lists documents, make it their index (--index NAME). Or leave it out (--leave-out NAME)."
            )
        else:
            ways = _("Or leave the file out (--leave-out NAME).")
        return f"{question} {ways}"

    def _items(self, file: IO[bytes], kind: str, source: Source) -> Iterator[Item]:
        name, reading = source.name, self.reading
        if kind == "table":
            yield from table_records(file, name, reading)
        elif kind in ("json", "jsonl"):
            yield from json_records(file, name, reading, self.resources, by_line=kind == "jsonl")
        elif kind == "hl7":
            yield from hl7_records(file, name, reading)
        elif kind == "cda":
            yield from cda_records(_whole(file, source), name, reading.options.encoding)
        elif kind == "dicom":
            yield from _dicom_items(file, source)
        else:
            text, warnings = document_text(_whole(file, source), kind, reading.options.encoding)
            yield from self.index.described(Record(text, without_ending(name), where=name))
            yield from (Notice(name, warning) for warning in warnings)
            if holds_several_reports(text):
                yield Notice(
                    name,
                    _("This looks like several reports, but was read as one. Put each in a file of its own."),
                )


def _is_codebook(source: Source) -> bool:
    """It is read first, for the table that it describes."""
    return "codebook" in source.name.lower()


def _refusal(source: Source, kind: str, reason: str) -> Rejected:
    """Within a folder, a file that holds one report is like a table's row."""
    if source.member and kind not in _MANY_REPORTS:
        return Rejected(source.name, reason)
    return Unreadable(source.name, reason)


def _dicom_items(file: IO[bytes], source: Source) -> Iterator[Item]:
    from annotator.formats.messages.dicom import dicom_records, no_report  # pydicom is slow to import

    file.seek(0)
    if passed_over := no_report(file.read(HEAD_BYTES), source.name):
        yield passed_over
    else:
        yield from dicom_records(_whole(file, source), source.name)


def _whole(file: IO[bytes], source: Source) -> bytes:
    if source.size > limits.DOCUMENT_BYTES:
        message = _("A document may have at most {limit}.")
        raise InputError(message.format(limit=limits.megabytes(limits.DOCUMENT_BYTES)))
    file.seek(0)
    return file.read()
