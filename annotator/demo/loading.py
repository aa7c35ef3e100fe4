"""Loading the demonstration study once, and telling its logins each time."""

from itertools import count
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models.functions import Lower
from django.utils.crypto import salted_hmac

from annotator.actions.jobs import enqueue
from annotator.demo.study import LOGINS, build_study
from annotator.models import Study, User

CHANGED = "(changed since)"
_MARK = "demo_logins"
_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"
# The quick ones first: the worker takes them in this order while the visitor signs in.
# Half the paper's folds make the nested protocol four times shorter, so that a first import need not wait.
_ANALYSES: tuple[tuple[str, str, dict[str, Any]], ...] = (
    ("completeness.check", "Checking completeness", {}),
    ("mining.mine", "Mining terms", {"references_only": False}),
    ("trends.estimate", "Estimating trends", {}),
    ("link_evaluation.transfer", "Testing the link model on S2", {"test": "S2", "train": ["S1", "S3"]}),
    ("code_evaluation.compare", "Evaluating the coders", {}),
    ("link_evaluation.protocol", "Evaluating the link model", {"folds": 6}),
)


class Login(NamedTuple):
    name: str
    password: str
    role: str


def demo_study() -> Study | None:
    return Study.objects.filter(fictional=True, settings__has_key=_MARK).first()


def load_demo() -> list[Login]:
    """Build the study unless it is there, and queue its analyses. An interrupted load leaves nothing behind."""
    existing = demo_study()
    study = existing or _create()
    logins = []
    for user in _logins(study):
        password = _password(study, user)
        if existing and not user.check_password(password):
            password = CHANGED
        logins.append(Login(user.username, password, user.memberships.get(study=study).role))
    return logins


@transaction.atomic
def _create() -> Study:
    # A real study or login of the same name is never taken over.
    slugs = set(Study.objects.values_list("slug", flat=True))
    taken = set(User.objects.values_list(Lower("username"), flat=True))
    slug = next(name for number in count(1) if (name := _numbered(number)) not in slugs)
    prefixes = (f"{_numbered(number)}-" if number else "" for number in count())
    prefix = next(each for each in prefixes if taken.isdisjoint(each + name for name in LOGINS))
    study = build_study(slug=slug, login_prefix=prefix)
    study.settings[_MARK] = [prefix + name for name in LOGINS]
    study.save(update_fields=["settings"])
    for user in _logins(study):
        user.set_password(_password(study, user))
        user.save(update_fields=["password"])
    for kind, title, arguments in _ANALYSES:
        enqueue(study=study, kind=kind, title=title, arguments=arguments)
    return study


def _numbered(number: int) -> str:
    return "demo" if number == 1 else f"demo-{number}"


def _logins(study: Study) -> list[User]:
    return list(
        User.objects.filter(memberships__study=study, username__in=study.settings[_MARK]).order_by("pk")
    )


def _password(study: Study, user: User) -> str:
    """Made from the installation's secret key, so that it can be shown at each start without being stored."""
    digest = salted_hmac("demo password", f"{study.key} {user.username}", algorithm="sha256").digest()
    letters = "".join(_LETTERS[byte % len(_LETTERS)] for byte in digest[:12])
    return f"{letters[:4]}-{letters[4:8]}-{letters[8:]}"
