"""An answer's values in the reader's language."""

from typing import Any

from django.utils.formats import number_format
from django.utils.translation import gettext as _
from django.utils.translation import pgettext_lazy

from classifier.questions.form import ABSENT, LISTED, NO, PRESENT, UNCERTAIN, YES, Question

_FIXED = {
    YES: pgettext_lazy("answer", "yes"),
    NO: pgettext_lazy("answer", "no"),
    PRESENT: pgettext_lazy("answer", "present"),
    ABSENT: pgettext_lazy("answer", "absent"),
    UNCERTAIN: pgettext_lazy("answer", "uncertain"),
}


def value_text(value: Any, question: Question | None = None) -> str:
    """Without its question, a number has no unit and a list is in alphabetical order."""
    if isinstance(value, list):
        chosen = [each for each in question.options if each in value] if question else value
        return ", ".join(map(str, chosen)) or _("none")
    if isinstance(value, int | float):
        return f"{number_format(value)} {question.unit if question else ''}".strip()
    return str(value) if question and question.kind in LISTED else str(_FIXED.get(str(value), value))
