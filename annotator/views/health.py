"""For a load balancer or a monitor. It needs no login and tells nothing about the data."""

from django.contrib.auth.decorators import login_not_required
from django.db import Error as DatabaseError
from django.http import HttpRequest, JsonResponse
from django.urls import path
from django.views.decorators.http import require_safe

from annotator.hosting import disk
from annotator.queries.jobs import jobs_stalled


@login_not_required
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    try:
        disk.try_writing()
        return JsonResponse({"status": "ok", "jobs": "stalled" if jobs_stalled() else "ok"})
    except (DatabaseError, OSError) as error:
        return JsonResponse({"status": "disk full" if disk.is_full(error) else "no database"}, status=503)


urlpatterns = [path("health/", health, name="health")]
