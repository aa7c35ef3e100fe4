"""The critical terms of a study, and the completeness notes that a member may see."""

from collections import Counter

from django.db.models import Count, F, Q, QuerySet

from annotator.models import Member, Study
from annotator.models.completeness import CompletenessNote
from annotator.queries import blinding
from annotator.tasks.links import LINKS
from classifier.checks.critical import default_critical_terms
from classifier.checks.kinds import KINDS, MINOR, URGENCY

ANALYSIS = "completeness"


def critical_terms(study: Study, language: str) -> tuple[str, ...]:
    own = study.critical_terms.filter(language=language).first()
    return default_critical_terms(language) if own is None else tuple(own.lines)


def has_own_terms(study: Study, language: str) -> bool:
    return study.critical_terms.filter(language=language).exists()


def visible_notes(member: Member) -> QuerySet[CompletenessNote]:
    """A note tells which sentences are linked, so it is blinded wherever links are."""
    return member.study.completeness_notes.filter(
        blinding.nothing_blinded(member, LINKS), revision=F("report__revision")
    )


def listed_notes(member: Member, *, kind: str, state: str) -> QuerySet[CompletenessNote]:
    """Most urgent first. Unless `kind` is one of `KINDS`, they are of all kinds but the minor."""
    notes = visible_notes(member).filter(**CompletenessNote.fields_of(state))
    # The index is on the urgency, which two kinds may share.
    wanted = Q(urgency=URGENCY[kind], kind=kind) if kind in KINDS else Q(urgency__lt=URGENCY[MINOR])
    return notes.filter(wanted).select_related("report").order_by("urgency", "report_id")


def exported_notes(member: Member) -> QuerySet[CompletenessNote]:
    """Of every kind and state. A whole archive's texts would not fit in memory."""
    notes = visible_notes(member).select_related("report").defer("report__text")
    return notes.order_by("urgency", "report_id", "pk")


def count_notes(member: Member) -> Counter[tuple[str, str]]:
    """By kind and state."""
    rows = (
        visible_notes(member).order_by().values_list("kind", "reviewed", "false_alarm").annotate(Count("pk"))
    )
    counts: Counter[tuple[str, str]] = Counter()
    for kind, reviewed, false_alarm, count in rows:
        counts[kind, CompletenessNote(reviewed=reviewed, false_alarm=false_alarm).state] += count
    return counts
