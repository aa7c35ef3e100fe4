"""The events of adding terms."""

from django.utils.translation import gettext_lazy as _

from annotator.events import kind

TERM_ADDED = kind("term.added", _("Added the term “{term}”, for “{meaning}”."))
TERM_REMOVED = kind("term.removed", _("Removed the term “{term}”."))
