"""Who may enter which study."""

from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from annotator.models import Invitation, Member, Role, Study, User
from annotator.models.studies import OPENING
from annotator.models.tokens import ApiToken
from annotator.queries.compiled import compiled
from annotator.queries.rows import one_or_none

LEADS = (Role.LEAD,)
ADJUDICATORS = (Role.LEAD, Role.ADJUDICATOR)
READERS = (Role.LEAD, Role.ADJUDICATOR, Role.ANNOTATOR)
# Those who see the study as a whole: its archive, trends and models.
ANALYSTS = (Role.LEAD, Role.ADJUDICATOR, Role.VIEWER)
EVERYONE = tuple(Role)


@compiled
def _memberships(*, user: int, slug: str) -> QuerySet[Member]:
    return Member.objects.select_related("study").filter(user=user, study__slug=slug, retired=False)


def membership(user: User, slug: str) -> Member | None:
    return one_or_none(_memberships(user=user.pk, slug=slug))


def study_with_slug(slug: str) -> Study | None:
    return Study.objects.filter(slug=slug).first()


def login_named(name: str) -> User | None:
    """No two logins differ only in case."""
    return User.objects.filter(username__iexact=name).first()


def whole_studies() -> QuerySet[Study]:
    """All but those whose file is still being opened."""
    return Study.objects.exclude(slug__startswith=OPENING)


def studies_of(user: User) -> QuerySet[Study]:
    if user.is_superuser:
        return whole_studies().order_by("name")
    return Study.objects.filter(members__user=user, members__retired=False).order_by("name")


def studies_with_role(user: User) -> QuerySet[Study]:
    """Each has the user's `role`, which is None for an administrator who has not joined."""
    own = Member.objects.filter(study=OuterRef("pk"), user=user, retired=False)
    return studies_of(user).annotate(role=Subquery(own.values("role")))


def has_administrator() -> bool:
    return User.objects.filter(is_superuser=True).exists()


def may_create_studies(user: User) -> bool:
    return user.is_superuser or user.memberships.filter(role=Role.LEAD, retired=False).exists()


def may_reset(issuer: User, user: User) -> bool:
    """A link to choose a password opens the login, so its maker must already see all that the login does.

    A study from which it has been retired counts too, since it can be brought back.
    """
    if issuer.is_superuser:
        return True
    led = issuer.memberships.filter(role=Role.LEAD, retired=False).values("study")
    return not user.is_superuser and not user.memberships.exclude(study__in=led).exists()


def _opened(only_study: int, is_superuser: bool, user: int, made_at: datetime) -> Q:
    """Being let into another study never widens a token."""
    if only_study:
        return Q(pk=only_study)
    if is_superuser:
        return Q()
    return ~Q(pk__in=Member.objects.filter(user=user, admitted_at__gt=made_at).values("study"))


def token_opens(token: ApiToken, studies: QuerySet[Study]) -> QuerySet[Study]:
    """Those of its user's `studies` that the token opens."""
    return studies.filter(
        _opened(token.study_id or 0, token.user.is_superuser, token.user_id, token.created_at)
    )


@compiled
def _if_opened(
    only_study: int, is_superuser: bool, *, user: int, made_at: datetime, slug: str
) -> QuerySet[Study, tuple[int]]:
    return Study.objects.filter(_opened(only_study, is_superuser, user, made_at), slug=slug).values_list("pk")


def token_opens_study(token: ApiToken, slug: str) -> bool:
    only_study, is_superuser = token.study_id or 0, token.user.is_superuser
    return bool(_if_opened(only_study, is_superuser, user=token.user_id, made_at=token.created_at, slug=slug))


def _still_valid(invitation: Invitation) -> bool:
    user, issuer = invitation.user, invitation.issuer
    if user is None:
        return not has_administrator()
    if issuer is None or may_reset(issuer, user):
        return True
    # The login has joined another study since. Its lead was told of a first link, and of no other.
    led = issuer.memberships.filter(role=Role.LEAD, retired=False).values("study")
    return user.is_unclaimed and user.memberships.filter(study__in=led, retired=False).exists()


def live_invitation(**which: Any) -> Invitation | None:
    invitation = Invitation.objects.filter(**which, expires_at__gt=timezone.now()).first()
    return invitation if invitation and _still_valid(invitation) else None


class KnownLogin(NamedTuple):
    """What a lead is told before adding a login that exists. Only studies that they are in are named."""

    user: User
    shared: list[Study]
    elsewhere: int
    # The other leads who can, or could, make a link that opens the login.
    leads: list[str]
    invitation: Invitation | None


def known_login(asker: User, user: User) -> KnownLogin:
    studies = Study.objects.filter(members__user=user)
    shared = list(studies.filter(pk__in=studies_of(asker)).order_by("name"))
    leads = User.objects.filter(memberships__study__in=studies, memberships__role=Role.LEAD)
    names = leads.exclude(pk__in=[asker.pk, user.pk]).order_by("username").values_list("username", flat=True)
    return KnownLogin(
        user, shared, studies.count() - len(shared), list(names.distinct()), live_invitation(user=user)
    )
