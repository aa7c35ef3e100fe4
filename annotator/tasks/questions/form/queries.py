"""A study's form, and which of its questions have answers."""

from collections.abc import Collection

from django.db.models import Q

from annotator.models import State, Study
from annotator.tasks.questions import QUESTIONS
from classifier.questions import Form

SETTING = "questions"


def has_form(study: Study) -> bool:
    return bool(study.settings.get(SETTING))


def form_of(study: Study) -> Form:
    return Form.from_json(study.settings.get(SETTING, ()))


def answered_among(study: Study, names: Collection[str]) -> set[str]:
    """Those that anyone has answered, in a draft too. A report that was only opened holds no more than suggestions."""
    if not names:
        return set()
    given = study.annotations.filter(~Q(state=State.DRAFT, version=0), task=QUESTIONS)
    found: set[str] = set()
    for answers, independent in given.values_list("value", "independent").iterator():
        found.update(name for name in (*answers, *(independent or {}).get("answers", ())) if name in names)
        if len(found) == len(names):
            break
    return found
