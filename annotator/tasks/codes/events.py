"""The events of a code scheme."""

from django.utils.translation import gettext_lazy as _

from annotator.events import kind

SCHEME_REPLACED = kind("scheme.replaced", _("Replaced the code scheme."))
SCHEME_TITLE_CHANGED = kind("scheme.title_changed", _("Changed the title of the code {code}."))
