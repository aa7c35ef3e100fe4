"""Claiming jobs. Any number of workers, on any number of machines, may share the table."""

import logging
import threading
import time

from django.contrib.sessions.backends.db import SessionStore
from django.db import Error as DatabaseError
from django.db import close_old_connections, connection
from django.db.models import F, Max, Q
from django.utils import timezone

from annotator.actions import training
from annotator.actions.uploads import discard_abandoned_uploads
from annotator.jobs import run
from annotator.models import Event, Job, Study
from classifier.errors import InputError

logger = logging.getLogger(__name__)

MAX_TRIES = 3
POLL_SECONDS = 0.5
RETRAIN_SECONDS = 15
TIDY_SECONDS = 3600

_running: set[run.Run] = set()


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


def work_one() -> bool:
    """Run the next job, and say whether there was one."""
    job = claim()
    if job is None:
        return False
    attempt = run.Run(job)
    _running.add(attempt)
    try:
        attempt.execute()
    except (run.Stopped, InputError):
        pass
    except Exception:
        logger.exception("Job %s (%s) failed", job.pk, job.kind)
    finally:
        _running.discard(attempt)
    return True


def work_off() -> int:
    """Run jobs until none is waiting, and say how many."""
    count = 0
    while work_one():
        count += 1
    return count


def hand_back() -> None:
    """Give up what this process is running, so that no other worker has to wait for the lease to end."""
    for attempt in list(_running):
        attempt.hand_back()


def queue_retraining(after_event: int) -> int:
    """Queue any training that is due in the studies changed since an event, and return the latest event."""
    latest = Event.objects.aggregate(latest=Max("pk", default=0))["latest"]
    studies = Study.objects.filter(retrain=True)
    if after_event:
        studies = studies.filter(pk__in=Event.objects.filter(pk__gt=after_event).values("study"))
    for study in studies:
        try:
            training.retrain_due(study=study)
        except DatabaseError:
            raise
        except Exception:
            logger.exception("Could not tell whether study %s is due for training", study.pk)
    return latest


def tidy() -> None:
    SessionStore.clear_expired()
    discard_abandoned_uploads()


def work_until(stop: threading.Event) -> None:
    """A worker's life. It waits for a database that has gone away."""
    last_event, retrain_at, tidy_at = 0, time.monotonic() + RETRAIN_SECONDS, 0.0
    while not stop.is_set():
        try:
            close_old_connections()
            if time.monotonic() >= tidy_at:
                tidy()
                tidy_at = time.monotonic() + TIDY_SECONDS
            if time.monotonic() >= retrain_at:
                last_event = queue_retraining(last_event)
                retrain_at = time.monotonic() + RETRAIN_SECONDS
            if not work_one():
                stop.wait(POLL_SECONDS)
        except DatabaseError as error:
            logger.error("The worker cannot use the database (%s) and will try again", type(error).__name__)
            connection.close()
            stop.wait(5)
