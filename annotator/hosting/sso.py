"""Single sign-on by OpenID Connect. The provider says who someone is; only a login made in Radloom lets them in."""

from functools import lru_cache
from typing import Any

import requests
from django.conf import settings
from django.contrib.auth.backends import ModelBackend
from django.core.exceptions import SuspiciousOperation
from mozilla_django_oidc.auth import OIDCAuthenticationBackend

from annotator.models import User
from classifier.errors import InputError

ENDPOINTS = {
    "OIDC_OP_AUTHORIZATION_ENDPOINT": "authorization_endpoint",
    "OIDC_OP_TOKEN_ENDPOINT": "token_endpoint",
    "OIDC_OP_USER_ENDPOINT": "userinfo_endpoint",
    "OIDC_OP_JWKS_ENDPOINT": "jwks_uri",
}


@lru_cache(maxsize=1)
def _discovery(issuer: str) -> dict[str, Any]:
    address = f"{issuer.rstrip('/')}/.well-known/openid-configuration"
    response = requests.get(address, timeout=settings.OIDC_TIMEOUT)
    response.raise_for_status()
    return response.json()


def provider_setting(name: str, *default: Any) -> Any:
    """The provider is asked for its addresses at the first sign-in, so that Radloom starts while it is down."""
    if name in ENDPOINTS:
        return _discovery(settings.OIDC_ISSUER).get(ENDPOINTS[name])
    return getattr(settings, name, *default)


class _Exchange(OIDCAuthenticationBackend):
    get_settings = staticmethod(provider_setting)

    def verify_token(self, token: str, **kwargs: Any) -> dict[str, Any]:
        """The library checks the signature, expiry and nonce, but not whom the token is from or for."""
        claims = super().verify_token(token, **kwargs)
        audience = claims.get("aud")
        for_us = settings.OIDC_RP_CLIENT_ID in (audience if isinstance(audience, list) else [audience])
        if not for_us or claims.get("iss", "").rstrip("/") != settings.OIDC_ISSUER.rstrip("/"):
            raise SuspiciousOperation
        return claims

    def get_or_create_user(self, access_token: str, id_token: str, payload: dict[str, Any]) -> User:
        claims = payload
        if settings.OIDC_NAME_CLAIM not in claims:
            claims = self.get_userinfo(access_token, id_token, payload)
            if claims.get("sub") != payload["sub"]:
                raise SuspiciousOperation
        return _login_for(claims, [payload["iss"], payload["sub"]])


def _login_for(claims: dict[str, Any], identity: list[str]) -> User:
    name = claims.get(settings.OIDC_NAME_CLAIM)
    if not name or (settings.OIDC_NAME_CLAIM == "email" and claims.get("email_verified") is False):
        raise InputError(
            "The sign-in service did not vouch for your name. Ask IT to check RADLOOM_OIDC_CLAIM."
        )
    user = User.objects.filter(username__iexact=name, is_active=True).first()
    if user is None:
        raise InputError(f'There is no login "{name}" here yet. Ask your study\'s lead to add that name.')
    # A name can pass to another person at the provider. The subject cannot, so the login keeps the first one.
    known = user.preferences.get("sso")
    if known and known[0] == identity[0] and known != identity:
        raise InputError(
            f'The login "{name}" belongs to another account of that name. If it is yours, ask IT to run '
            "`radloom invite` for it."
        )
    if known != identity:
        user.preferences["sso"] = identity
        user.save(update_fields=["preferences"])
    return user


class Backend(ModelBackend):
    """Django makes one of these at every request, so it is kept apart from what talks to the provider."""

    def authenticate(self, request: Any, **credentials: Any) -> User | None:  # type: ignore[override]
        return _Exchange().authenticate(request, **credentials) if "nonce" in credentials else None
