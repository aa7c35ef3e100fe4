"""Checks of a report against itself."""

from classifier.checks.completeness import Note, check_completeness, default_critical_terms
from classifier.checks.kinds import KINDS

__all__ = ["KINDS", "Note", "check_completeness", "default_critical_terms"]
