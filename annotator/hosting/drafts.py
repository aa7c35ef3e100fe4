"""Working copies of the database, which must not outlive the command that makes them.

A killed command cannot remove its copy, and erasing would not know of it. So the path is noted in the data folder
before the copy is made, and whoever comes next removes what is noted.
"""

import os
import secrets
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from django.conf import settings

from annotator import home

SQLITE_COMPANIONS = ("-journal", "-wal", "-shm")


def _lock(patience: float) -> closing[sqlite3.Connection]:
    """Shared by those who have a draft. SQLite's locks are portable and end with their process."""
    return closing(sqlite3.connect(home.touch_private(settings.HOME / "drafts.lock"), timeout=patience))


def _remove(note: Path) -> None:
    path = os.fsdecode(note.read_bytes())
    # A note that was cut short must not be taken for the name of another file.
    if path.endswith(f".{note.stem}.partial"):
        for ending in ("", *SQLITE_COMPANIONS):
            Path(path + ending).unlink(missing_ok=True)
    note.unlink()


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """An empty private file beside `path`. It is removed afterwards, unless it has been renamed."""
    name = secrets.token_hex(8)
    draft, note = path.absolute().with_name(f"{path.name}.{name}.partial"), settings.HOME / f"{name}.draft"
    with _lock(home.A_DAY) as lock:
        lock.executescript("BEGIN; SELECT * FROM sqlite_master")
        try:
            with home.touch_private(note).open("wb") as file:
                file.write(os.fsencode(draft))
                file.flush()
                os.fsync(file.fileno())
            yield home.touch_private(draft)
        finally:
            with suppress(OSError):
                _remove(note)


def remove_abandoned() -> list[str]:
    """Remove the drafts of killed commands, and name any that this process may not remove."""
    left = []
    with _lock(0) as lock:
        try:
            # With no journal, since this has to work on a disk that the drafts have filled.
            lock.executescript("PRAGMA journal_mode=OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            # A backup or restore is running, and did this as it started.
            return []
        for note in settings.HOME.glob("*.draft"):
            try:
                _remove(note)
            except OSError as error:
                if os.path.lexists(error.filename):
                    left.append(error.filename)
        # Version 1.0 noted nothing, and had its drafts in these places.
        for folder in settings.HOME.glob("restoring-*"):
            shutil.rmtree(folder, ignore_errors=True)
        for file in settings.HOME.glob("backups/*.partial"):
            file.unlink()
    return left
