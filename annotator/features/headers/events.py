"""The events of mapping headers."""

from django.utils.translation import gettext_lazy as _

from annotator.events import kind

HEADERS_CHANGED = kind("headers.changed", _("Changed the section headers."))
HEADERS_APPLIED = kind("headers.applied", _("Applied the section headers."))
