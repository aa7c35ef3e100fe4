"""The released path of `classifier.checks.check_completeness`, which people's scripts import."""

from classifier.checks import check_completeness

__all__ = ["check_completeness"]
