"""Changing a study's form. What a stored answer meant never changes."""

from django.db import transaction
from django.utils.translation import gettext as _

from annotator.actions.history import record_event
from annotator.actions.locks import hold_study
from annotator.formats.tables.form_file import FormReading
from annotator.models import Member, State, Study, Suggestion
from annotator.tasks.questions import QUESTIONS, events
from annotator.tasks.questions.form.merging import merged
from annotator.tasks.questions.form.queries import SETTING, answered_among, form_of
from classifier.errors import InputError
from classifier.questions import Form


@transaction.atomic
def store_form(*, study: Study, form: Form, actor: Member | None = None) -> None:
    before = _held_form(study)
    if form == before:
        return
    altered = [old.name for old in before if old.name not in form or not form[old.name].keeps_meaning_of(old)]
    if altered and (answered := answered_among(study, altered)):
        message = _(
            '"{question}" has been answered, so its name, kind, unit and options must stay. '
            "Retire it, and add a new question."
        )
        raise InputError(message.format(question=min(answered)))
    study.settings[SETTING] = form.to_json()
    study.save(update_fields=["settings"])
    Suggestion.objects.filter(version__study=study, version__task=QUESTIONS, version__number=0).delete()
    if altered:
        _withdraw_suggested(study, set(altered))
    record_event(study=study, actor=actor, kind=events.FORM_CHANGED, questions=len(form.asked))


@transaction.atomic
def bring_form(
    *, study: Study, reading: FormReading, adding: bool = False, actor: Member | None = None
) -> list[str]:
    """Take in the questions of a file. Returns what the lead should know besides."""
    _held_form(study)
    form, warnings = merged(study, reading, adding=adding)
    store_form(study=study, form=form, actor=actor)
    return warnings


def _held_form(study: Study) -> Form:
    """The form as stored, which nobody else can change until the transaction ends."""
    hold_study(study)
    study.refresh_from_db()
    return form_of(study)


def _withdraw_suggested(study: Study, names: set[str]) -> None:
    """From the reports that were only opened, which hold what was suggested under the earlier form."""
    for draft in study.annotations.filter(task=QUESTIONS, state=State.DRAFT, version=0):
        draft.value = {name: value for name, value in draft.value.items() if name not in names}
        if draft.suggested:
            draft.suggested["answers"] = draft.value
        draft.save(update_fields=["value", "suggested"])
