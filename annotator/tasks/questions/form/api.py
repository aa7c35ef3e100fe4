"""A study's form in the API."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.base import StudyView
from annotator.tasks.questions.form.actions import store_form
from annotator.tasks.questions.form.queries import form_of, revision_of
from classifier.questions import KINDS, Form


def _words(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), default=list, help_text=help_text)


class QuestionSerializer(serializers.Serializer):
    name = serializers.CharField(help_text="Names its answers.")
    kind = serializers.ChoiceField(KINDS)
    options = _words("For `one`, `several` and `ordinal`, whose lowest comes first.")
    terms = _words("Words by which reports speak of it, beside its name.")
    unit = serializers.CharField(default="", allow_blank=True, help_text="For `number`.")
    hint = serializers.CharField(source="prompt", default="", allow_blank=True, help_text="Readers see it.")
    retired = serializers.BooleanField(default=False, help_text="It keeps its answers, and is not asked.")


class FormSerializer(serializers.Serializer):
    questions = QuestionSerializer(many=True)
    revision = serializers.CharField(
        default="", help_text="Send back the one that you read, so as not to overwrite another's change."
    )


class StudyForm(StudyView):
    serializer_class = FormSerializer

    def _shown(self) -> Response:
        form = form_of(self.study)
        return Response(FormSerializer({"questions": form.to_json(), "revision": revision_of(form)}).data)

    @extend_schema(summary="The study's questions", tags=["studies"])
    def get(self, request: Request, study: str) -> Response:
        return self._shown()

    @extend_schema(summary="Set the study's questions", tags=["studies"])
    def put(self, request: Request, study: str) -> Response:
        """The whole form. A question that has answers must stay as it means, though it may be retired.

        A stale `revision` gives 409 and changes nothing.
        """
        wanted: dict[str, Any] = self.checked(FormSerializer, request.data)
        form = Form.from_json(wanted["questions"])
        store_form(study=self.study, form=form, actor=self.member, based_on=wanted["revision"])
        return self._shown()


urlpatterns = [path("form/", StudyForm.as_view(), name="api-form")]
