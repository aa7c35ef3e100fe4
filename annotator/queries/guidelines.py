"""The versions of a study's guideline."""

from django.db.models import QuerySet

from annotator.models import Guideline, Study


def current_guideline(study: Study) -> Guideline:
    return study.guidelines.latest("version")


def guideline_versions(study: Study) -> QuerySet[Guideline]:
    """Newest first, without their texts."""
    return study.guidelines.select_related("author").defer("text").order_by("-version")
