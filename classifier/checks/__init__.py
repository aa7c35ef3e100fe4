"""Checks of a report against itself."""

from classifier.checks.completeness import check_completeness
from classifier.checks.critical import default_critical_terms
from classifier.checks.kinds import KINDS, Note

__all__ = ["KINDS", "Note", "check_completeness", "default_critical_terms"]
