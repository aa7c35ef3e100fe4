"""The events of a form."""

from django.utils.translation import gettext_lazy as _

from annotator.events import kind

FORM_CHANGED = kind("form.changed", _("Changed the form. Number of questions: {questions}."))
