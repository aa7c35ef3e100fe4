"""Both coders' cross-validated scores, in the tables of Baccianella et al."""

from annotator.views.code_evaluation.pages import urlpatterns

__all__ = ["urlpatterns"]
