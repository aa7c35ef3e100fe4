"""What the models in use say of posted text."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.base import StudyView
from annotator.api.bodies import JsonParser, TextParser
from annotator.api.reports import EXAMPLE, SplitSerializer
from annotator.api.suggestions import SuggestionsSerializer, shown_suggestion
from annotator.features.reading.actions import read_text, unsaved_suggestion
from annotator.queries.learning import version_in_use
from annotator.tasks.base import TASKS
from annotator.tasks.codes import CODES
from annotator.tasks.links import LINKS
from annotator.tasks.questions import QUESTIONS
from annotator.tasks.questions.form.queries import has_form
from classifier.caches import forgetting
from classifier.text import LANGUAGES, birads

SUGGESTED = (LINKS, CODES, QUESTIONS)


class NoteSerializer(serializers.Serializer):
    kind = serializers.CharField()
    title = serializers.CharField()
    message = serializers.CharField()
    finding = serializers.IntegerField(allow_null=True)
    conclusion = serializers.IntegerField(allow_null=True)


class TextSerializer(serializers.Serializer):
    text = serializers.CharField(trim_whitespace=False)
    language = serializers.ChoiceField(
        list(LANGUAGES), required=False, help_text="Else the study's, or detected."
    )


class TextSuggestionsSerializer(SplitSerializer, SuggestionsSerializer):
    birads = serializers.CharField(allow_null=True)
    completeness = NoteSerializer(many=True, allow_null=True, help_text="Null if the links are withheld.")

    def get_fields(self) -> dict[str, Any]:
        other_tasks = set(TASKS) - set(SUGGESTED)
        return {name: field for name, field in super().get_fields().items() if name not in other_tasks}


class TextSuggestions(StudyView):
    parser_classes = (JsonParser, TextParser)
    writers = None

    @extend_schema(
        summary="Links, a code, answers and the completeness check for posted text",
        tags=["suggestions"],
        request={"application/json": TextSerializer, "text/plain": {"type": "string"}},
        responses=TextSuggestionsSerializer,
        examples=[OpenApiExample("A short report", {"text": EXAMPLE}, request_only=True)],
    )
    @forgetting()
    def post(self, request: Request, study: str) -> Response:
        """Nothing of the text is stored or logged. A token that may only read can call this."""
        posted = self.checked(TextSerializer, request.data)
        reading = read_text(member=self.member, **posted)
        found = {LINKS: reading.link_suggestion, CODES: reading.code_suggestion}
        blinded = {LINKS: reading.links_blinded, CODES: reading.code_suggestion is None}
        if has_form(self.study):
            found[QUESTIONS] = unsaved_suggestion(self.member, reading.report, QUESTIONS)
            blinded[QUESTIONS] = found[QUESTIONS] is None
        return Response(
            {
                **SplitSerializer(reading.report).data,
                **{
                    task: shown_suggestion(version_in_use(self.study, task), found.get(task))
                    for task in SUGGESTED
                },
                "withheld": [task for task, is_blinded in blinded.items() if is_blinded],
                "birads": birads(posted["text"]),
                "completeness": None if reading.links_blinded else [note.as_json() for note in reading.notes],
            }
        )


urlpatterns = [path("suggest/", TextSuggestions.as_view(), name="api-suggest")]
