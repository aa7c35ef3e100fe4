"""The data folder, which holds the SQLite database and the secret key."""

import os
import secrets
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    folder = Path(os.environ.get("RADLOOM_HOME") or platformdirs.user_data_dir("radloom", appauthor=False))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder.resolve()


def secret_key(folder: Path) -> str:
    """This installation's key, made on first use."""
    path = folder / "secret_key"
    if not path.exists():
        with open(path, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(secrets.token_urlsafe(50))
    return path.read_text().strip()
