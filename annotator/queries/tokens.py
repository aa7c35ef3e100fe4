"""The API tokens that still work."""

from datetime import datetime

from django.db.models import Q, QuerySet
from django.utils import timezone

from annotator.models import User
from annotator.models.tokens import ApiToken, token_digest
from annotator.queries.compiled import compiled
from annotator.queries.rows import one_or_none


def _live_at(now: datetime) -> QuerySet[ApiToken]:
    unexpired = Q(expires_at=None) | Q(expires_at__gt=now)
    return ApiToken.objects.filter(unexpired, revoked_at=None, user__is_active=True)


@compiled
def _with_digest(*, digest: str, now: datetime) -> QuerySet[ApiToken]:
    return _live_at(now).select_related("user", "study").filter(digest=digest)


def live_token(secret: str) -> ApiToken | None:
    return one_or_none(_with_digest(digest=token_digest(secret), now=timezone.now()))


def tokens_of(user: User) -> QuerySet[ApiToken]:
    return _live_at(timezone.now()).filter(user=user)


def newest_tokens_of(user: User) -> QuerySet[ApiToken]:
    return tokens_of(user).select_related("study").order_by("-pk")
