"""Tells one state of this package from another, so that what an earlier one suggested can be known."""

import hashlib
from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).parent


@cache
def edition() -> str:
    """A digest of the code, the words and the starter's weights. Nobody has to remember to raise it."""
    digest = hashlib.sha256()
    for path in sorted(_FOLDER.rglob("*")):
        if path.is_file() and path.parent.name != "__pycache__":
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
