"""The events of moving a study."""

from django.utils.translation import gettext_lazy as _

from annotator.events import kind

STUDY_OPENED = kind("study.opened", _("Opened the study from a file."))
