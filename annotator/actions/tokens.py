"""Making, using and revoking API tokens."""

import secrets
from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotator.actions.history import record_event
from annotator.models import Study, User
from annotator.models.tokens import ApiToken, token_digest

PREFIX = "radloom_"
# A token's last use is stored this seldom, so that reading stays free of writes.
_USE_INTERVAL = timedelta(minutes=5)


def live_tokens() -> QuerySet[ApiToken]:
    unexpired = Q(expires_at=None) | Q(expires_at__gt=timezone.now())
    return ApiToken.objects.filter(unexpired, revoked_at=None, user__is_active=True)


def _record(token: ApiToken, verb: str) -> None:
    members = token.user.memberships.filter(retired=False).select_related("study")
    for member in members.filter(study=token.study) if token.study else members:
        record_event(study=member.study, actor=member, verb=verb, token=token.name)


@transaction.atomic
def create_token(
    *, user: User, name: str, study: Study | None = None, may_write: bool = False, days: int | None = None
) -> str:
    """The secret, which is not stored and cannot be shown again."""
    secret = PREFIX + secrets.token_urlsafe(32)
    token = ApiToken.objects.create(
        user=user,
        name=name,
        digest=token_digest(secret),
        ending=secret[-4:],
        study=study,
        may_write=may_write,
        expires_at=timezone.now() + timedelta(days=days) if days else None,
    )
    _record(token, "made an API token")
    return secret


@transaction.atomic
def revoke_token(*, token: ApiToken) -> None:
    if ApiToken.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now()):
        _record(token, "revoked an API token")


def use_token(*, secret: str) -> ApiToken | None:
    token = live_tokens().select_related("user", "study").filter(digest=token_digest(secret)).first()
    now = timezone.now()
    if token and (token.used_at is None or now - token.used_at > _USE_INTERVAL):
        ApiToken.objects.filter(pk=token.pk).update(used_at=now)
    return token
