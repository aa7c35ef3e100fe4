"""Claiming jobs. Any number of workers, on any number of machines, may share the table."""

import logging

from django.db.models import F, Q
from django.utils import timezone

from annotator.jobs import run
from annotator.models import Job
from classifier.errors import InputError

logger = logging.getLogger(__name__)

MAX_TRIES = 3


def claim() -> Job | None:
    """The oldest job that is waiting or whose worker has died, now held by this one."""
    now = timezone.now()
    free = Job.objects.filter(Q(state=Job.State.QUEUED) | Q(state=Job.State.RUNNING, lease_until__lt=now))
    for job in free.order_by("pk")[:10]:
        unclaimed = free.filter(pk=job.pk, attempt=job.attempt)
        if job.tries >= MAX_TRIES:
            error = f"Its worker stopped {MAX_TRIES} times. The machine may have run out of memory."
            unclaimed.update(state=Job.State.FAILED, error=error, finished_at=now)
        elif unclaimed.update(
            state=Job.State.RUNNING,
            attempt=F("attempt") + 1,
            tries=F("tries") + 1,
            lease_until=now + run.LEASE,
        ):
            return Job.objects.filter(pk=job.pk, attempt=job.attempt + 1).first()
    return None


def work_off() -> int:
    """Run jobs until none is waiting, and say how many."""
    count = 0
    while job := claim():
        count += 1
        try:
            run.Run(job).execute()
        except (run.Stopped, InputError):
            continue
        except Exception:
            logger.exception("Job %s (%s) failed", job.pk, job.kind)
    return count
