"""The page on which a form is answered."""

from collections.abc import Mapping
from typing import Any

from django.http import HttpRequest, HttpResponse

from annotator.actions.work import Work
from annotator.models import Annotation
from annotator.tasks.parts import Pages


class QuestionPages(Pages):
    changes = {}

    def page(
        self, request: HttpRequest, work: Work, others: Mapping[str, Annotation] | None = None, **extra: Any
    ) -> HttpResponse:
        raise NotImplementedError


urlpatterns = []
