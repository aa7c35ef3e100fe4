"""The completeness worklist: its critical terms, its notes, and marking them as reviewed."""

from collections.abc import Sequence

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotator.actions.history import record_event
from annotator.actions.jobs import cancel_job, enqueue
from annotator.features.completeness import events
from annotator.features.completeness.queries import critical_terms
from annotator.models import Job, Member, Study
from annotator.models.completeness import CompletenessNote, CriticalTerms
from classifier.checks.critical import default_critical_terms, read_term_lines
from classifier.errors import InputError
from classifier.text import LANGUAGES

JOB = "completeness.check"
JOB_TITLE = gettext_noop("Checking completeness")


def start_check(*, study: Study, actor: Member | None = None) -> Job:
    return enqueue(study=study, kind=JOB, title=JOB_TITLE, actor=actor)


@transaction.atomic
def save_critical_terms(
    *, study: Study, language: str, text: str | None, actor: Member | None = None
) -> None:
    """Store the list, or with None go back to the default one, and check the study again."""
    if language not in LANGUAGES:
        message = _('The language "{language}" is not known. Use one of {known}.')
        raise InputError(message.format(language=language, known=", ".join(LANGUAGES)))
    lines = default_critical_terms(language) if text is None else read_term_lines(text)
    before = critical_terms(study, language)
    if lines == before:
        return
    study.critical_terms.filter(language=language).delete()
    if lines != default_critical_terms(language):
        CriticalTerms.objects.create(study=study, language=language, lines=lines)
    record_event(
        study=study,
        actor=actor,
        kind=events.COMPLETENESS_TERMS_CHANGED,
        language=LANGUAGES[language],
        added="; ".join(line for line in lines if line not in before),
        removed="; ".join(line for line in before if line not in lines),
    )
    # A check that is under way has read the old list.
    for job in study.jobs.filter(kind=JOB, state__in=Job.ACTIVE):
        cancel_job(job=job, actor=actor)
    start_check(study=study, actor=actor)


@transaction.atomic
def replace_notes(*, report_ids: Sequence[int], notes: Sequence[CompletenessNote]) -> None:
    """Make `notes` the notes of these reports. One that was there before keeps its row, and so its review."""
    stored = {note.key: note for note in CompletenessNote.objects.filter(report_id__in=report_ids)}
    current = {note.key for note in notes}
    gone = [note.pk for key, note in stored.items() if key not in current]
    CompletenessNote.objects.filter(pk__in=gone).delete()
    CompletenessNote.objects.bulk_create(note for note in notes if note.key not in stored)


@transaction.atomic
def set_reviewed(*, note: CompletenessNote, reviewed: bool, actor: Member) -> None:
    note.reviewed = reviewed
    if CompletenessNote.objects.filter(pk=note.pk, reviewed=not reviewed).update(reviewed=reviewed):
        kind = events.COMPLETENESS_REVIEWED if reviewed else events.COMPLETENESS_REOPENED
        record_event(study=actor.study, actor=actor, kind=kind, report=note.report)
