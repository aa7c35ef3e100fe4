"""Remembering who could see others' answers, since blinding them again does not undo that."""

from django.db.models import QuerySet

from annotator.models import Exposure, Member, Report, Study
from annotator.queries.independence import reports_with_answers, sees_another


def remember_exposures(
    *, study: Study, task: str, reports: QuerySet[Report], only: Member | None = None
) -> None:
    """Call before any change that may blind an answer to `reports`, for anyone or for `only`."""
    answered = reports & reports_with_answers(study, task)
    if not answered.exists():
        return
    members = [only] if only else study.members.filter(user__isnull=False, retired=False)
    for member in members:
        seen = answered.filter(sees_another(member, task)).values_list("pk", flat=True)
        Exposure.objects.bulk_create(
            (Exposure(annotator=member, task=task, report_id=pk) for pk in seen),
            batch_size=2000,
            ignore_conflicts=True,
        )
