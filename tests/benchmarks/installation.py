"""An installation for a benchmark: on SQLite, or in a database of its own on the server that DATABASE_URL names."""

import hashlib
import os
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from tests.operating.site import Site


@contextmanager
def installation(keep=None):
    """With `keep`, a folder, the files and the database stay, and serve again the next time."""
    with ExitStack() as stack:
        folder = Path(keep or stack.enter_context(tempfile.TemporaryDirectory())).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        variables = {}
        if url := os.environ.get("DATABASE_URL"):
            server = Site(folder, DATABASE_URL=url)
            name = f"benchmark_{hashlib.sha256(bytes(folder)).hexdigest()[:16]}"
            if not server.query(f"SELECT 1 FROM pg_database WHERE datname = '{name}'"):
                server.query(f"CREATE DATABASE {name}")
            if not keep:
                stack.callback(server.query, f"DROP DATABASE {name} WITH (FORCE)")
            variables["DATABASE_URL"] = urlsplit(url)._replace(path=name).geturl()
            folder /= "postgresql"
        # As a user has it, without the tests' tuning of each process.
        variables["PYTHONPATH"] = ""
        yield stack.enter_context(Site(folder, **variables))
