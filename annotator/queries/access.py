"""Who may enter which study."""

from django.db.models import QuerySet

from annotator.models import Member, Role, Study, User

LEADS = (Role.LEAD,)
ADJUDICATORS = (Role.LEAD, Role.ADJUDICATOR)
READERS = (Role.LEAD, Role.ADJUDICATOR, Role.ANNOTATOR)
# Those who see the study as a whole: its archive, trends and models.
ANALYSTS = (Role.LEAD, Role.ADJUDICATOR, Role.VIEWER)
EVERYONE = tuple(Role)


def membership(user: User, slug: str) -> Member | None:
    members = Member.objects.select_related("study").filter(user=user, study__slug=slug, retired=False)
    return next(iter(members), None)


def studies_of(user: User) -> QuerySet[Study]:
    if user.is_superuser:
        return Study.objects.order_by("name")
    return Study.objects.filter(members__user=user, members__retired=False).order_by("name")


def may_create_studies(user: User) -> bool:
    return user.is_superuser or user.memberships.filter(role=Role.LEAD, retired=False).exists()


def may_reset(issuer: User, user: User) -> bool:
    """A link to choose a password opens the login, so its maker must already see all that the login does."""
    if issuer.is_superuser:
        return True
    led = issuer.memberships.filter(role=Role.LEAD, retired=False).values("study")
    return (
        not user.is_superuser and not user.memberships.filter(retired=False).exclude(study__in=led).exists()
    )
