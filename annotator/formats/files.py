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
from classifier.translation import gettext as _

ARCHIVES = ("zip", "gzip")
_ENCRYPTED = 0x1
_MOST_GZIP_GROWTH = 200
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
        raise InputError(
            _("Archives are nested more than {limit} deep. Unpack it.").format(limit=limits.ZIP_NESTING)
        )
    if kind == "gzip":
        return [_gzip_member(file, source)]
    return _zip_members(file, source.name if depth else "")


def _steps(member: zipfile.ZipInfo) -> list[str]:
    """The folders of a member, and then its name."""
    return [step for step in member.filename.replace("\\", "/").split("/") if step.strip(".")]


def _is_wanted(member: zipfile.ZipInfo) -> bool:
    steps = _steps(member)
    is_folder = member.filename.endswith(("/", "\\"))
    return bool(steps) and not is_folder and not any(map(is_clutter, steps))


def _zip_members(file: IO[bytes], prefix: str) -> list[Source]:
    archive = zipfile.ZipFile(file)
    limits.check_unzipped_size(archive)
    found = sorted(filter(_is_wanted, archive.infolist()), key=_steps)
    if not found:
        raise InputError(_("The zip holds no files."))
    if any(member.flag_bits & _ENCRYPTED for member in found):
        raise InputError(
            _("The zip needs a password. Unpack it and import the folder, or zip it without one.")
        )
    paths = [_steps(member) for member in found]
    # A zipped folder gives the same identifiers as the folder itself.
    is_one_folder = all(len(steps) > 1 for steps in paths) and len({steps[0] for steps in paths}) == 1
    if is_one_folder:
        paths = [steps[1:] for steps in paths]
    folder = [prefix.removesuffix(".zip")] if prefix else []
    return [
        Source(
            storable("/".join(folder + steps)),
            member.file_size,
            partial(_unpacked, partial(archive.open, member), member.file_size),
            member=True,
        )
        for steps, member in zip(paths, found, strict=True)
    ]


def _gzip_member(file: IO[bytes], source: Source) -> Source:
    file.seek(0)
    most = min(limits.FILE_BYTES, max(limits.DOCUMENT_BYTES, _MOST_GZIP_GROWTH * source.size))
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
                        message = _("It unpacks to more than {limit}. Unpack it first.")
                        raise InputError(message.format(limit=limits.megabytes(most)))
        except InputError:
            raise
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
            # A damaged archive may point before its own start. Other system errors are the disk's.
            if getattr(error, "errno", None) not in (None, errno.EINVAL):
                raise
            raise InputError(
                _("It cannot be unpacked. Make the archive again, as an ordinary zip.")
            ) from None
        yield copy
