"""Tells one release's scripts from another's."""

import hashlib
from functools import cache

from django.conf import settings


@cache
def scripts_edition() -> str:
    """A page may stay open across an upgrade, and must not be handed reports that its scripts do not know."""
    digest = hashlib.sha256()
    for path in sorted((settings.ASSETS / "static").rglob("*")):
        if path.suffix in (".js", ".css"):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:12]
