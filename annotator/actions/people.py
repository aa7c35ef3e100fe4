"""Adding people to a study, their roles, and the one-time links by which they choose a password."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from annotator.actions import queues, samples
from annotator.actions.exposures import remember_exposures
from annotator.actions.history import record_event
from annotator.actions.locks import hold_study
from annotator.actions.references import refresh_references
from annotator.models import Invitation, Member, Origin, Role, Study, Task, User
from annotator.queries.access import may_reset
from classifier.errors import InputError

LINK_LIFETIME = timedelta(days=7)


def annotator_named(*, study: Study, name: str, origin: str = Origin.HUMAN) -> Member:
    """The study's annotator of that name, made without a login if there is none."""
    return Member.objects.get_or_create(study=study, name=name, defaults={"origin": origin})[0]


def check_username(name: str) -> None:
    try:
        UnicodeUsernameValidator()(name)
    except ValidationError:
        raise InputError(
            f'"{name}" cannot be a login name. Use letters, digits and . @ + - _ only.'
        ) from None
    if len(name) > 150:
        raise InputError("A login name can have at most 150 characters.")
    if name.lower() == Member.LEGACY_NAME:
        raise InputError(f'The name "{name}" is kept for codes that come with an import. Choose another.')


@transaction.atomic
def add_person(*, study: Study, name: str, role: str, actor: Member | None = None) -> Member:
    """Give the login `name` a role, making the login if it is new. It takes over answers imported in its name."""
    check_username(name)
    user = User.objects.filter(username__iexact=name).first() or User.objects.create_user(name)
    member = annotator_named(study=study, name=user.username)
    if member.user_id:
        raise InputError(f"{member.name} is already in this study.")
    if member.origin == Origin.MODEL:
        raise InputError(f'"{member.name}" is the name of a model\'s answers in this study. Choose another.')
    member.user, member.role, member.retired = user, role, False
    member.save()
    record_event(study=study, actor=actor, verb="added a person", name=member.name, role=role)
    return member


@transaction.atomic
def join_as_administrator(*, study: Study, user: User) -> Member:
    """An administrator who opens a study becomes one of its leads, for all its members to see."""
    name = user.username
    while study.members.filter(name=name).exclude(user=user).exists():
        name += "+"
    member, joined = Member.objects.get_or_create(
        study=study, user=user, defaults={"name": name, "role": Role.LEAD}
    )
    if joined:
        record_event(study=study, actor=member, verb="joined as an administrator")
    return member


def _hold(member: Member) -> None:
    """Two leads who demote each other at once must not each count on the other."""
    hold_study(member.study)
    member.refresh_from_db(fields=["role", "retired", "admitted_at"])


def _keep_a_lead(member: Member) -> None:
    leads = member.study.members.filter(role=Role.LEAD, retired=False, user__isnull=False)
    if list(leads[:2]) == [member]:
        raise InputError(f"{member.name} is the study's only lead. Make someone else a lead first.")


def _remember_exposures(member: Member) -> None:
    for task in Task.values:
        remember_exposures(study=member.study, task=task, reports=member.study.reports.all(), only=member)


def _free_queue(member: Member, actor: Member | None) -> dict[str, int]:
    """Take back all that the member has yet to finish. Returns what moved, for the history."""
    taken_back = dealt = 0
    for sample in member.samples.filter(closed_at=None):
        others = list(sample.readers.exclude(pk=member.pk))
        moved = samples.set_readers(sample=sample, readers=others, actor=actor)
        taken_back, dealt = taken_back + moved.taken_back, dealt + moved.dealt
    for task in Task.values:
        assignments = member.assignments.filter(task=task)
        waiting = list(assignments.filter(finished=False).values_list("report_id", flat=True))
        taken_back += queues.take_back(assignments=assignments, task=task)
        refresh_references(study=member.study, task=task, report_ids=waiting)
    member.queues.update(cursor=0, more=False)
    return {"readings_taken_back": taken_back, "dealt_to_others": dealt}


@transaction.atomic
def set_role(*, member: Member, role: str, actor: Member | None = None) -> None:
    _hold(member)
    if role == member.role:
        return
    _keep_a_lead(member)
    if not member.retired:
        _remember_exposures(member)
    moved = _free_queue(member, actor) if role == Role.VIEWER else {}
    member.role = role
    member.save(update_fields=["role"])
    record_event(
        study=member.study,
        actor=actor,
        verb="changed a role",
        report=None,
        name=member.name,
        role=role,
        **moved,
    )


@transaction.atomic
def set_retired(*, member: Member, retired: bool, actor: Member | None = None) -> None:
    """A retired person keeps their answers and loses access. Their unfinished reports go to the others."""
    _hold(member)
    if retired == member.retired:
        return
    if retired:
        _keep_a_lead(member)
        _remember_exposures(member)
    else:
        member.admitted_at = timezone.now()
    member.retired = retired
    member.save(update_fields=["retired", "admitted_at"])
    moved = _free_queue(member, actor) if retired else {}
    verb = "retired" if retired else "brought back"
    record_event(study=member.study, actor=actor, verb=verb, report=None, name=member.name, **moved)


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


@transaction.atomic
def invite(*, user: User | None, issuer: User | None = None) -> str:
    """A token that lets `user` choose a password once; with no user, that creates the first administrator."""
    if user and issuer and not may_reset(issuer, user):
        raise InputError(
            f"{user.username} also has access outside the studies that you lead, so only an administrator "
            "can make this link."
        )
    token = secrets.token_urlsafe(32)
    Invitation.objects.filter(user=user).delete()
    Invitation.objects.create(
        digest=_digest(token), user=user, issuer=issuer, expires_at=timezone.now() + LINK_LIFETIME
    )
    return token


@transaction.atomic
def invite_member(*, member: Member, actor: Member) -> str:
    if member.user is None:
        raise InputError(f"{member.name} has no login. Add a person of that name first.")
    token = invite(user=member.user, issuer=actor.user)
    record_event(study=member.study, actor=actor, verb="made a sign-in link", name=member.name)
    return token


def invitation_for(token: str) -> Invitation | None:
    """The invitation that `token` still opens."""
    invitation = Invitation.objects.filter(digest=_digest(token), expires_at__gt=timezone.now()).first()
    if invitation is None:
        return None
    if invitation.user is None:
        return None if User.objects.filter(is_superuser=True).exists() else invitation
    # The login may have joined another study since; a link kept by its maker must not open that one.
    return invitation if not invitation.issuer or may_reset(invitation.issuer, invitation.user) else None


@transaction.atomic
def accept_invitation(*, invitation: Invitation, password: str, name: str = "") -> User:
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise InputError("This link has already been used.")
    user = invitation.user
    if user is None:
        check_username(name)
        if User.objects.filter(username__iexact=name).exists():
            raise InputError(f'The login name "{name}" is taken. Choose another.')
        user = User(username=name, is_superuser=True)
    user.set_password(password)
    user.save()
    return user


def set_preference(*, user: User, name: str, value: object) -> None:
    user.preferences = {**user.preferences, name: value}
    user.save(update_fields=["preferences"])
