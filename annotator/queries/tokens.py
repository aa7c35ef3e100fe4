"""The API tokens that still work."""

from django.db.models import Q, QuerySet
from django.utils import timezone

from annotator.models import User
from annotator.models.tokens import ApiToken


def live_tokens() -> QuerySet[ApiToken]:
    unexpired = Q(expires_at=None) | Q(expires_at__gt=timezone.now())
    return ApiToken.objects.filter(unexpired, revoked_at=None, user__is_active=True)


def tokens_of(user: User) -> QuerySet[ApiToken]:
    return live_tokens().filter(user=user)


def newest_tokens_of(user: User) -> QuerySet[ApiToken]:
    return tokens_of(user).select_related("study").order_by("-pk")
