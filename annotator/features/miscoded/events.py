"""The events of reviewing doubted codes."""

from django.utils.translation import gettext_lazy as _

from annotator.events import kind

RULING_TAKEN_BACK = kind("ruling.taken_back", _("Took back a ruling."))
