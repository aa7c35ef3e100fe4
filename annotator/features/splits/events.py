"""The events of mending a split. Flagging one is the core's, because a task's page does it."""

from django.utils.translation import gettext_lazy as _

from annotator.events import kind

SPLIT_LEFT = kind("split.left", _("Left the split as it was."))
SPLIT_MENDED = kind("split.mended", _("Mended the split."))
