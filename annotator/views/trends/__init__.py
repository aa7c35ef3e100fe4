"""The share of any code over time or by a metadata column."""

from annotator.views.trends.pages import urlpatterns

__all__ = ["urlpatterns"]
