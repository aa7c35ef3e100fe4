"""The data folder, which holds the SQLite database and the secret key."""

import os
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import platformdirs

from classifier.errors import InputError

A_DAY = 24 * 3600


def data_folder() -> Path:
    named = os.environ.get("RADLOOM_HOME") or platformdirs.user_data_dir("radloom", appauthor=False)
    folder = Path(named).expanduser().resolve()
    advice = "Set RADLOOM_HOME to a folder that you may write to."
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"The data folder {folder} cannot be made ({error.strerror}). {advice}") from None
    if not os.access(folder, os.W_OK):
        raise InputError(f"The data folder {folder} is read-only. {advice}")
    return folder


def touch_private(path: Path) -> Path:
    """Make an empty file that only its owner may read, unless it exists."""
    # Opening and closing an SQLite file that this process has open would drop the process's locks on it.
    if not path.exists():
        path.touch(mode=0o600)
    return path


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait until no other process holds the folder. SQLite's lock is portable and ends with its process."""
    with closing(sqlite3.connect(touch_private(folder / "lock"), timeout=A_DAY)) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        yield


def secret_key(folder: Path) -> str:
    """This installation's key, made on first use."""
    path = folder / "secret_key"
    if not path.exists():
        with locked(folder):
            if not path.exists():
                draft = touch_private(path.with_suffix(".new"))
                with draft.open("w") as file:
                    file.write(secrets.token_urlsafe(50))
                    file.flush()
                    os.fsync(file.fileno())
                draft.replace(path)
    return path.read_text().strip()
