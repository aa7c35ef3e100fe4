"""Starting the check through the API."""

from annotator.api.jobs import STARTS
from annotator.features.completeness.actions import start_check

STARTS["completeness"] = start_check
