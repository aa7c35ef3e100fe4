"""Records from any mix of files, folders and zips."""

import gzip
import hashlib
import io
import os
import tempfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from annotator.formats import limits
from annotator.formats.checks import storable
from annotator.formats.documents import KINDS, document_text, holds_several_reports
from annotator.formats.jsonrecords import json_records
from annotator.formats.messages.cda.records import cda_records
from annotator.formats.messages.dicom import dicom_records
from annotator.formats.messages.fhir import Resources
from annotator.formats.messages.hl7v2 import hl7_records
from annotator.formats.options import Question, Reading
from annotator.formats.privacy import mask_text
from annotator.formats.record import Item, Notice, Record, Rejected, Unreadable
from annotator.formats.sniffing import sniff
from annotator.formats.tabular import table_records
from annotator.formats.versions import resolve_versions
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
_FORMATS = {**_MANY_REPORTS, **KINDS, "dicom": "DICOM", "cda": "CDA"}
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini", "dicomdir"}


class Source(NamedTuple):
    name: str
    """Its path within its folder or zip, from which identifiers are made where there are none."""
    size: int
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    """Gives a seekable binary file."""
    member: bool = False
    """Whether it is one of the files of a folder or zip."""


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
            members = {file.resolve(): (file.relative_to(path), True) for file in _walk(path)}
            if not members:
                raise InputError(f"{path}: The folder holds no files.")
            found |= members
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
        folders[:] = sorted(name for name in folders if not _is_clutter(name))
        paths = (Path(parent, name) for name in sorted(files) if not _is_clutter(name))
        yield from filter(Path.is_file, paths)


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _CLUTTER


def read_sources(sources: Sequence[Source], reading: Reading) -> Iterator[Item]:
    """Every record, rejection and warning. No file's fault stops the others."""
    return resolve_versions(read_versions(sources, reading), reading.options.repeats)


def read_versions(sources: Sequence[Source], reading: Reading) -> Iterator[Item]:
    """The same, before the rows or messages of one report are brought together."""
    options = reading.options
    with Resources() as resources:
        for item in chain(_read_all(sources, reading, resources, 0), resources.records()):
            if isinstance(item, Record):
                item.language = item.language or options.language
                if options.mask_text:
                    item.text = mask_text(item.text)
            yield item


def _read_all(
    sources: Sequence[Source], reading: Reading, resources: Resources, depth: int
) -> Iterator[Item]:
    total, done = sum(source.size for source in sources) or 1, 0
    for source in sources:
        kind = ""
        try:
            if source.size > limits.FILE_BYTES:
                raise InputError(f"The file is larger than {limits.megabytes(limits.FILE_BYTES)}. Split it.")
            with source.open() as file:
                kind = sniff(file, source.name, bool(reading.options.columns))
                reading.formats.add(_FORMATS[kind])
                for item in _read_file(file, kind, source, reading, resources, depth):
                    if not depth and kind not in ("zip", "gzip"):
                        reading.share = (done + file.tell()) / total
                    yield item
        except Question as question:
            yield Unreadable(source.name, str(question), question.option)
        except (InputError, OSError) as error:
            reason = str(error) if isinstance(error, InputError) else f"It cannot be read: {error.strerror}."
            # Within a folder, a file that holds one report is like a table's row.
            like_a_row = source.member and kind not in _MANY_REPORTS
            yield (Rejected if like_a_row else Unreadable)(source.name, reason)
        done += source.size
        reading.share = done / total


def _read_file(
    file: IO[bytes], kind: str, source: Source, reading: Reading, resources: Resources, depth: int
) -> Iterator[Item]:
    name = source.name
    if kind == "table":
        yield from table_records(file, name, reading)
    elif kind in ("json", "jsonl"):
        yield from json_records(file, name, reading, resources, by_line=kind == "jsonl")
    elif kind == "hl7":
        yield from hl7_records(file, name, reading)
    elif kind in ("zip", "gzip"):
        if depth == limits.ZIP_NESTING:
            raise InputError(f"Archives are nested more than {limits.ZIP_NESTING} deep. Unpack it.")
        members = _zip_members(file, name if depth else "") if kind == "zip" else [_gzip_member(file, source)]
        yield from _read_all(members, reading, resources, depth + 1)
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
        suffix = PurePosixPath(name).suffix
        yield Record(text, name if suffix[1:].isdigit() else name.removesuffix(suffix), where=name)
        yield from (Notice(name, warning) for warning in warnings)
        if holds_several_reports(text):
            yield Notice(
                name, "This looks like several reports, but was read as one. Put each in a file of its own."
            )


def _zip_members(file: IO[bytes], prefix: str) -> list[Source]:
    archive = zipfile.ZipFile(file)
    limits.check_unzipped_size(archive)
    members = [
        (parts, member)
        for member in archive.infolist()
        if (parts := [part for part in member.filename.replace("\\", "/").split("/") if part.strip(".")])
        and not member.filename.endswith(("/", "\\"))
        and not any(map(_is_clutter, parts))
    ]
    if not members:
        raise InputError("The zip holds no files.")
    if any(member.flag_bits & 1 for _, member in members):
        raise InputError("The zip needs a password. Unpack it and import the folder, or zip it without one.")
    # A zipped folder gives the same identifiers as the folder itself.
    skip = all(len(parts) > 1 and parts[0] == members[0][0][0] for parts, _ in members)
    folder = [prefix.removesuffix(".zip")] if prefix else []
    return [
        Source(
            storable("/".join(folder + parts[skip:])),
            member.file_size,
            partial(_unpacked, partial(archive.open, member), member.file_size),
            member=True,
        )
        for parts, member in sorted(members, key=lambda found: found[0])
    ]


def _gzip_member(file: IO[bytes], source: Source) -> Source:
    file.seek(0)
    most = min(limits.FILE_BYTES, max(limits.DOCUMENT_BYTES, 200 * source.size))
    unpack = partial(_unpacked, partial(gzip.GzipFile, fileobj=file), most)
    return Source(source.name.removesuffix(".gz"), source.size, unpack, source.member)


@contextmanager
def _unpacked(open_packed: Callable[[], Any], most: int) -> Iterator[IO[bytes]]:
    """Readers go back and forth, which is slow in compressed data."""
    with tempfile.SpooledTemporaryFile(8 * limits.MB) as copy:
        try:
            with open_packed() as packed:
                while block := packed.read(limits.MB):
                    copy.write(block)
                    if copy.tell() > most:
                        raise InputError(
                            f"It unpacks to more than {limits.megabytes(most)}. Unpack it first."
                        )
        except InputError:
            raise
        except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError, ValueError):
            raise InputError("It cannot be unpacked. Make the archive again, as an ordinary zip.") from None
        yield copy
