"""Lists of jobs, and whether any worker is taking them."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from annotator.models import Job, Study

STALLED_AFTER = timedelta(minutes=2)


def newest_jobs(study: Study) -> QuerySet[Job]:
    return study.jobs.select_related("actor").defer("result", "checkpoint").order_by("-pk")


def active_jobs(study: Study) -> list[Job]:
    """Those that are running come before those that wait."""
    return list(study.jobs.filter(state__in=Job.ACTIVE).order_by("-state", "pk"))


def jobs_stalled() -> bool:
    """Whether work has been waiting while no worker runs anything."""
    before = timezone.now() - STALLED_AFTER
    waiting = Job.objects.filter(state__in=Job.ACTIVE, created_at__lt=before)
    return waiting.exists() and not Job.objects.filter(lease_until__gt=before).exists()
