"""The latest job and the latest stored result of a kind."""

from typing import Any

from annotator.models import Analysis, Job, Study


def latest_job(study: Study, **filters: Any) -> Job | None:
    return study.jobs.filter(**filters).defer("result").order_by("-pk").first()


def unfinished_job(study: Study, **filters: Any) -> Job | None:
    """The latest such job, unless it ended well."""
    job = latest_job(study, **filters)
    return job if job and job.state != Job.State.DONE else None


def latest_analysis(study: Study, kind: str) -> Analysis | None:
    return study.analyses.filter(kind=kind).order_by("-pk").first()
