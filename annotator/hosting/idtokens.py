"""Checking that a token is signed by the sign-in provider, meant for Radloom, and of the present."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import timedelta
from typing import Any

import jwt
from django.conf import settings

# Those that only the holder of a private key can sign with. Any other has to be named in the settings.
PUBLIC_KEY_ALGORITHMS = [
    "RS256",
    "RS384",
    "RS512",
    "PS256",
    "PS384",
    "PS512",
    "ES256",
    "ES384",
    "ES512",
    "EdDSA",
]
CLOCK_DIFFERENCE = timedelta(minutes=2)


def _fitting(published: list[dict[str, Any]], header: dict[str, Any]) -> Iterator[jwt.PyJWK]:
    """The keys that may have signed a token. Neither a key nor a token needs a name (`kid`)."""
    for key in published:
        if not isinstance(key, dict) or key.get("use", "sig") != "sig":
            continue
        if all(key[field] == header[field] for field in ("kid", "alg") if field in key and field in header):
            # One of another type cannot be read for this algorithm.
            with suppress(jwt.PyJWTError):
                yield jwt.PyJWK(key, header["alg"])


def claims_of(token: str, published_keys: Callable[[], list[dict[str, Any]]]) -> dict[str, Any]:
    """Raises a `jwt.PyJWTError`, whose type is all that the log will say of the cause."""
    header = jwt.get_unverified_header(token)
    algorithms = [settings.OIDC_RP_SIGN_ALGO] if settings.OIDC_RP_SIGN_ALGO else PUBLIC_KEY_ALGORITHMS
    if header.get("alg") not in algorithms or header["alg"] == "none":
        raise jwt.InvalidAlgorithmError
    uses_secret = header["alg"].startswith("HS")
    keys = [settings.OIDC_RP_CLIENT_SECRET] if uses_secret else _fitting(published_keys(), header)
    issuer = settings.OIDC_ISSUER.rstrip("/")
    for key in keys:
        with suppress(jwt.InvalidSignatureError):
            return jwt.decode(
                token,
                key,
                algorithms,
                issuer=[issuer, f"{issuer}/"],
                audience=settings.OIDC_RP_CLIENT_ID,
                leeway=CLOCK_DIFFERENCE,
                options={"require": ["sub"]},
            )
    raise jwt.InvalidSignatureError
