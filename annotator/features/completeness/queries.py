"""The critical terms of a study, and the completeness notes that a member may see."""

from django.db.models import Count, F, QuerySet

from annotator.models import Member, Study
from annotator.models.completeness import CompletenessNote
from annotator.queries import blinding
from annotator.tasks.links import LINKS
from classifier.checks.completeness import default_critical_terms

ANALYSIS = "completeness"


def critical_terms(study: Study, language: str) -> tuple[str, ...]:
    own = study.critical_terms.filter(language=language).first()
    return default_critical_terms(language) if own is None else tuple(own.lines)


def visible_notes(member: Member) -> QuerySet[CompletenessNote]:
    """A note tells which sentences are linked, so it is hidden wherever links are."""
    return member.study.completeness_notes.filter(
        ~blinding.blinded(member, LINKS),
        ~blinding.suggestions_blinded(LINKS),
        revision=F("report__revision"),
    )


def count_by_kind(notes: QuerySet[CompletenessNote]) -> dict[str, int]:
    return dict(notes.order_by().values_list("kind").annotate(Count("pk")))
