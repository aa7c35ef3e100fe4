"""A file to be read, and the files inside a zip or gzip."""

import errno
import gzip
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import IO, Any, NamedTuple

from annotator.formats import limits
from annotator.formats.validation import storable
from classifier.errors import InputError

ARCHIVES = ("zip", "gzip")
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini", "dicomdir"}


class Source(NamedTuple):
    name: str
    """Its path within its folder or zip, from which identifiers are made where there are none."""
    size: int
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    """Gives a seekable binary file."""
    member: bool = False
    """Whether it is one of the files of a folder or zip."""


def is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _CLUTTER


def members(file: IO[bytes], kind: str, source: Source, depth: int) -> list[Source]:
    """The files of an archive that lies within `depth` others."""
    if depth == limits.ZIP_NESTING:
        raise InputError(f"Archives are nested more than {limits.ZIP_NESTING} deep. Unpack it.")
    return _zip_members(file, source.name if depth else "") if kind == "zip" else [_gzip_member(file, source)]


def _zip_members(file: IO[bytes], prefix: str) -> list[Source]:
    archive = zipfile.ZipFile(file)
    limits.check_unzipped_size(archive)
    found = [
        (parts, member)
        for member in archive.infolist()
        if (parts := [part for part in member.filename.replace("\\", "/").split("/") if part.strip(".")])
        and not member.filename.endswith(("/", "\\"))
        and not any(map(is_clutter, parts))
    ]
    if not found:
        raise InputError("The zip holds no files.")
    if any(member.flag_bits & 1 for _, member in found):
        raise InputError("The zip needs a password. Unpack it and import the folder, or zip it without one.")
    # A zipped folder gives the same identifiers as the folder itself.
    skip = all(len(parts) > 1 and parts[0] == found[0][0][0] for parts, _ in found)
    folder = [prefix.removesuffix(".zip")] if prefix else []
    return [
        Source(
            storable("/".join(folder + parts[skip:])),
            member.file_size,
            partial(_unpacked, partial(archive.open, member), member.file_size),
            member=True,
        )
        for parts, member in sorted(found, key=lambda entry: entry[0])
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
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
            # A damaged archive may point before its own start. Other system errors are the disk's.
            if getattr(error, "errno", None) not in (None, errno.EINVAL):
                raise
            raise InputError("It cannot be unpacked. Make the archive again, as an ordinary zip.") from None
        yield copy
