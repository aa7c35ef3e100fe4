"""Changing a study's form. What a stored answer meant never changes."""

from django.db import transaction
from django.utils.translation import gettext as _

from annotator.actions.history import record_event
from annotator.actions.locks import hold_study
from annotator.models import Member, State, Study, Suggestion
from annotator.tasks.questions import QUESTIONS, events
from annotator.tasks.questions.form.queries import SETTING, answered_among, form_of
from classifier.errors import InputError
from classifier.questions import Form


@transaction.atomic
def store_form(*, study: Study, form: Form, actor: Member | None = None) -> None:
    hold_study(study)
    study.refresh_from_db()
    before = form_of(study)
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


def _withdraw_suggested(study: Study, names: set[str]) -> None:
    """From the reports that were only opened, which hold what was suggested under the earlier form."""
    for draft in study.annotations.filter(task=QUESTIONS, state=State.DRAFT, version=0):
        draft.value = {name: value for name, value in draft.value.items() if name not in names}
        if draft.suggested:
            draft.suggested["answers"] = draft.value
        draft.save(update_fields=["value", "suggested"])
