"""A backup as a file: an SQLite database, and after its last page a line with the database's checksum."""

import hashlib
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from io import BufferedRandom
from pathlib import Path

from annotator.hosting.drafts import draft_of
from classifier.errors import InputError

SQLITE_HEADER = b"SQLite format 3\0"
SMALLEST_PAGE = 512
# The byte of SQLite's header that is 2 in a database with a write-ahead log, as an installation's own has.
WRITE_VERSION = 18


def _checksum_line(file: BufferedRandom) -> bytes:
    file.seek(0)
    digest = hashlib.file_digest(file, "sha256").hexdigest()
    return f"\nRadloom backup, SHA-256 {digest}\n".encode()


def _has_table(database: sqlite3.Connection, name: str) -> bool:
    return bool(database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [name]).fetchall())


def is_backup(path: Path) -> bool:
    """Whether the file looks like a backup, and not like anyone's database, Radloom's included."""
    with path.open("rb") as file:
        header = file.read(SMALLEST_PAGE)
    if not header.startswith(SQLITE_HEADER) or header[WRITE_VERSION:].startswith(b"\2"):
        return False
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)) as database:
            return _has_table(database, "annotator_study")
    except sqlite3.DatabaseError:
        return False


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    """An empty file to copy the database into. It then becomes the backup `path`, whole or not at all."""
    with draft_of(path) as draft:
        yield draft
        with closing(sqlite3.connect(draft)) as database:
            # Whoever reads a backup must not find a way into the running server.
            if _has_table(database, "django_session"):
                database.executescript("PRAGMA secure_delete=ON; DELETE FROM django_session")
        with draft.open("r+b") as file:
            file.write(_checksum_line(file))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def _take_checksum_off(copy: Path) -> bool:
    """Whether the checksum is right, or the backup is an older one with none.

    The length tells the two apart, since a database is whole pages. So no changed bit can hide a checksum.
    """
    size = copy.stat().st_size
    with copy.open("r+b") as file:
        end = file.seek(size - size % SMALLEST_PAGE)
        line = file.read()
        file.truncate(end)
        return not line or line == _checksum_line(file)


def _is_sound(copy: Path) -> bool:
    try:
        with closing(sqlite3.connect(copy)) as database:
            intact = database.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok"
            return intact and _has_table(database, "annotator_study")
    except (sqlite3.DatabaseError, UnicodeDecodeError):
        return False


def copy_checked(path: Path, copy: Path) -> None:
    """Put the backup's database in `copy`. It is the copy that is checked, since that is what gets restored."""
    with path.open("rb") as file:
        if file.read(len(SQLITE_HEADER)) != SQLITE_HEADER:
            raise InputError(f"{path} is not a Radloom backup. Name a file that `radloom backup` wrote.")
    if Path(f"{path}-wal").exists():
        raise InputError(f"{path} is a database in use, not a backup. Run `radloom backup` where it is used.")
    shutil.copyfile(path, copy)
    if not (_take_checksum_off(copy) and _is_sound(copy)):
        raise InputError(
            f"{path} is damaged or is not a Radloom backup. Nothing was changed. Use another copy of it, or an "
            "earlier backup."
        )
