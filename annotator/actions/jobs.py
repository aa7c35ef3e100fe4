"""Queueing, cancelling and resuming background jobs, and storing what they found."""

from typing import Any

from django.db import transaction
from django.utils import timezone

from annotator import events
from annotator.actions.history import record_event
from annotator.models import Analysis, Job, Member, Study


@transaction.atomic
def enqueue(
    *,
    study: Study,
    kind: str,
    title: str,
    arguments: dict[str, Any] | None = None,
    actor: Member | None = None,
) -> Job:
    """Queue a job, unless the same is waiting or running. `title` is marked by `gettext_noop`."""
    arguments = arguments or {}
    for job in study.jobs.filter(kind=kind, state__in=Job.ACTIVE):
        if job.arguments == arguments:
            return job
    if actor:
        record_event(study=study, actor=actor, kind=events.JOB_STARTED, job=title)
    return Job.objects.create(study=study, kind=kind, title=title[:200], arguments=arguments, actor=actor)


@transaction.atomic
def cancel_job(*, job: Job, actor: Member | None = None) -> None:
    """A running job stops at its next step, and can write nothing from now on."""
    active = Job.objects.filter(pk=job.pk, state__in=Job.ACTIVE)
    if active.update(state=Job.State.CANCELLED, finished_at=timezone.now()):
        record_event(study=job.study, actor=actor, kind=events.JOB_CANCELLED, job=job.title)
    job.refresh_from_db()


@transaction.atomic
def resume_job(*, job: Job, actor: Member | None = None) -> None:
    """Queue a cancelled or failed job again. It goes on from its checkpoint."""
    stopped = Job.objects.filter(pk=job.pk, state__in=[Job.State.CANCELLED, Job.State.FAILED])
    if stopped.update(state=Job.State.QUEUED, tries=0, error="", finished_at=None):
        record_event(study=job.study, actor=actor, kind=events.JOB_RESUMED, job=job.title)
    job.refresh_from_db()


@transaction.atomic
def store_analysis(
    *, study: Study, kind: str, data: Any, name: str = "", author: Member | None = None
) -> Analysis:
    """Replace the study's analysis of this kind and name."""
    study.analyses.filter(kind=kind, name=name, frozen=False).delete()
    return Analysis.objects.create(study=study, kind=kind, name=name, data=data, author=author)
