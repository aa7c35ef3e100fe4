"""Watching, cancelling and resuming a study's background jobs."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path

from annotator.actions.jobs import cancel_job, resume_job
from annotator.models import Member
from annotator.queries.access import ANALYSTS, LEADS
from annotator.queries.jobs import newest_jobs
from annotator.views.base import page_of, study_view


@study_view(LEADS)
def jobs(request: HttpRequest, member: Member) -> HttpResponse:
    return render(request, "jobs/list.html", {"page": page_of(request, newest_jobs(member.study))})


@study_view(ANALYSTS)
def status(request: HttpRequest, member: Member, job_id: int) -> HttpResponse:
    """Polled while the job is active. When it has ended, the page that shows it is loaded again."""
    job = get_object_or_404(member.study.jobs, pk=job_id)
    response = render(request, "jobs/_status.html", {"job": job})
    if not job.active:
        response["HX-Trigger"] = "job-ended"
    return response


@study_view(LEADS, "POST")
def cancel(request: HttpRequest, member: Member, job_id: int) -> HttpResponse:
    job = get_object_or_404(member.study.jobs, pk=job_id)
    cancel_job(job=job, actor=member)
    return render(request, "jobs/_status.html", {"job": job})


@study_view(LEADS, "POST")
def resume(request: HttpRequest, member: Member, job_id: int) -> HttpResponse:
    job = get_object_or_404(member.study.jobs, pk=job_id)
    resume_job(job=job, actor=member)
    return render(request, "jobs/_status.html", {"job": job})


urlpatterns = [
    path("jobs/", jobs, name="jobs"),
    path("jobs/<int:job_id>/", status, name="jobs-status"),
    path("jobs/<int:job_id>/cancel/", cancel, name="jobs-cancel"),
    path("jobs/<int:job_id>/resume/", resume, name="jobs-resume"),
]
