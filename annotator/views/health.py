"""For a load balancer or a monitor. It needs no login and tells nothing about the data."""

from datetime import timedelta

from django.contrib.auth.decorators import login_not_required
from django.db import Error as DatabaseError
from django.http import HttpRequest, JsonResponse
from django.urls import path
from django.utils import timezone
from django.views.decorators.http import require_safe

from annotator.hosting import disk
from annotator.models import Job

PATIENCE = timedelta(minutes=2)


def _jobs_stalled() -> bool:
    """Whether work has been waiting while no worker runs anything."""
    before = timezone.now() - PATIENCE
    waiting = Job.objects.filter(state__in=Job.ACTIVE, created_at__lt=before)
    return waiting.exists() and not Job.objects.filter(lease_until__gt=before).exists()


@login_not_required
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    try:
        disk.try_writing()
        return JsonResponse({"status": "ok", "jobs": "stalled" if _jobs_stalled() else "ok"})
    except (DatabaseError, OSError) as error:
        return JsonResponse({"status": "disk full" if disk.is_full(error) else "no database"}, status=503)


urlpatterns = [path("health/", health, name="health")]
