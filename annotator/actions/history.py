"""The two logs: what was changed, and who saw which reports."""

from collections.abc import Iterable
from typing import Any

from annotator.actions import rows
from annotator.models import Access, Event, Member, Report, Study


def record_event(
    *, study: Study, actor: Member | None, kind: str, report: Report | None = None, **detail: Any
) -> Event:
    """`kind` is one of `events.KINDS`. `detail` is shown, so it holds no report text."""
    return Event.objects.create(study=study, actor=actor, kind=kind, report=report, detail=detail)


def log_access(*, member: Member, action: str, reports: Iterable[Report] = (), detail: str = "") -> Access:
    """Call wherever report text leaves the server: `action` is one of `Access.ACTIONS`."""
    access = Access(
        study_slug=member.study.slug,
        username=member.name,
        action=action,
        reports=[report.identifier for report in reports],
        detail=detail[:255],
    )
    rows.insert(access)
    return access
