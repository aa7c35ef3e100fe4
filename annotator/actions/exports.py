"""Noting that a study has left the server."""

from annotator.actions.history import log_access
from annotator.models import Access, Member, Sample, Study

COMMAND_LINE = "(command line)"


def log_export(*, study: Study, member: Member | None, what: str, sample: Sample | None = None) -> None:
    extent = f'the {sample.size:,} reports of "{sample}"' if sample else f"all {study.report_count:,} reports"
    detail = f"{extent}, as {what}"
    if member is None:
        Access.objects.create(study_slug=study.slug, username=COMMAND_LINE, action="exported", detail=detail)
    else:
        log_access(member=member, action="exported", detail=detail)


def log_study_file(*, study: Study, member: Member | None, with_key: bool) -> None:
    log_export(
        study=study, member=member, what=f"a study file {'with' if with_key else 'without'} the secret key"
    )
