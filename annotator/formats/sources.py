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
from typing import IO

from annotator.formats import limits
from annotator.formats.damage import own_fault
from annotator.formats.documents import KINDS, document_text, holds_several_reports
from annotator.formats.files import ARCHIVES, Source, is_clutter, members
from annotator.formats.messages.cda.records import cda_records
from annotator.formats.messages.dicom import dicom_records, no_report
from annotator.formats.messages.fhir import Resources
from annotator.formats.messages.hl7v2 import hl7_records
from annotator.formats.options import Question, Reading
from annotator.formats.privacy import mask_text
from annotator.formats.record import Failure, Item, Notice, Record, Rejected, Unreadable
from annotator.formats.repeats import resolve_repeats
from annotator.formats.sniffing import sniff
from annotator.formats.tables.document_index import Index, without_ending
from annotator.formats.tables.json_records import json_records
from annotator.formats.tables.records import table_records
from annotator.formats.validation import storable
from classifier.errors import InputError

PASTED = "pasted-"
_MANY_REPORTS = {
    "table": "table",
    "json": "JSON",
    "jsonl": "JSON",
    "hl7": "HL7",
    "zip": "zip",
    "gzip": "gzip",
}
_SEVERAL = "This looks like several reports, but was read as one. Put each in a file of its own."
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


def path_sources(paths: Sequence[Path]) -> list[Source]:
    """Files of one name from several paths are told apart by their folders, as in jan/export.csv."""
    found: dict[Path, tuple[Path, bool]] = {}
    for path in paths:
        if path.is_dir():
            inside = {file.resolve(): (file.relative_to(path), True) for file in _walk(path)}
            if not inside:
                raise InputError(f"{path}: The folder holds no files.")
            found |= inside
        elif path.is_file():
            found[path.resolve()] = (Path(path.name), False)
        else:
            raise InputError(f"{path}: There is no such file or folder.")
    namesakes = defaultdict(list)
    for file, (name, _) in found.items():
        namesakes[name].append(file)
    sources = []
    for file, (name, member) in found.items():
        same = namesakes[name]
        if len(same) > 1:
            on_one_drive = len({other.anchor for other in same}) == 1
            name = file.relative_to(os.path.commonpath(same)) if on_one_drive else file
        sources.append(_file_source(file, name.as_posix(), member))
    return sources


def _file_source(path: Path, name: str, member: bool) -> Source:
    return Source(storable(name), path.stat().st_size, lambda: path.open("rb"), member)


def _walk(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: The folder cannot be opened: {error.strerror}.")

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
        total, done = sum(source.size for source in sources) or 1, 0
        for source in sources:
            if reading.budget and not reading.budget.goes_on():
                return
            if source.name not in reading.options.left_out and source.name != reading.options.index:
                for item, share in self._guarded(source, depth):
                    if not depth and share is not None:
                        reading.share = (done + share) / total
                    yield item
            done += source.size
            reading.share = done / total

    def _guarded(self, source: Source, depth: int) -> Iterator[tuple[Item, int | None]]:
        """Each item with the bytes that have been read, where they tell of progress."""
        reading, kind = self.reading, ""
        try:
            if source.size > limits.FILE_BYTES:
                raise InputError(f"The file is larger than {limits.megabytes(limits.FILE_BYTES)}. Split it.")
            with source.open() as file:
                kind = sniff(file, source.name, bool(reading.options.columns))
                reading.formats.add(_FORMATS[kind])
                if kind in ARCHIVES:
                    reading.one_file &= kind == "gzip"
                    yield from (
                        (item, None) for item in self._all(members(file, kind, source, depth), depth + 1)
                    )
                    return
                reading.note_file(source.name, is_document=kind in KINDS)
                for item in self._start_of(self._items(file, kind, source)):
                    yield item, file.tell()
        except Question as question:
            yield Unreadable(source.name, f"{question}{self._other_ways(question)}", question.option), None
        except (InputError, OSError) as error:
            reason = str(error) if isinstance(error, InputError) else f"It cannot be read: {error.strerror}."
            # Within a folder, a file that holds one report is like a table's row.
            like_a_row = source.member and kind not in _MANY_REPORTS
            yield (Rejected if like_a_row else Unreadable)(source.name, reason), None
        except Exception as error:
            yield Failure(source.name, own_fault(error)), None

    def _other_ways(self, question: Question) -> str:
        if self.reading.one_file:
            return ""
        if question.option == "columns":
            return " If it lists documents, make it their index (--index NAME). Or leave it out (--leave-out NAME)."
        return " Or leave the file out (--leave-out NAME)."

    def _items(self, file: IO[bytes], kind: str, source: Source) -> Iterator[Item]:
        name, reading = source.name, self.reading
        if kind == "table":
            yield from table_records(file, name, reading)
        elif kind in ("json", "jsonl"):
            yield from json_records(file, name, reading, self.resources, by_line=kind == "jsonl")
        elif kind == "hl7":
            yield from hl7_records(file, name, reading)
        elif kind == "dicom" and (passed_over := no_report(_head(file), name)):
            yield passed_over
        elif source.size > limits.DOCUMENT_BYTES:
            raise InputError(f"A document may have at most {limits.megabytes(limits.DOCUMENT_BYTES)}.")
        elif kind == "cda":
            file.seek(0)
            yield from cda_records(file.read(), name, reading.options.encoding)
        elif kind == "dicom":
            file.seek(0)
            yield from dicom_records(file.read(), name)
        else:
            file.seek(0)
            text, warnings = document_text(file.read(), kind, reading.options.encoding)
            yield from self.index.described(Record(text, without_ending(name), where=name))
            yield from (Notice(name, warning) for warning in warnings)
            if holds_several_reports(text):
                yield Notice(name, _SEVERAL)


def _head(file: IO[bytes]) -> bytes:
    file.seek(0)
    return file.read(16384)
