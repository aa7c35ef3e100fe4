"""Answers to questions in the API."""

from collections.abc import Mapping
from typing import Any

from rest_framework import serializers

from annotator.models import Suggestion
from annotator.tasks.parts import Api


def _answers(**options: Any) -> serializers.DictField:
    help_text = "By question: an option, a list of options or a number. One that is left out is unanswered."
    return serializers.DictField(help_text=help_text, **options)


class QuestionSuggestionSerializer(serializers.Serializer):
    model = serializers.IntegerField(help_text="The model's version; 0 goes by names and terms alone.")
    basis = serializers.ChoiceField(Suggestion.Basis.choices)
    answers = _answers()
    confidence = serializers.DictField(
        child=serializers.FloatField(), help_text="By question, the probability that its answer is right."
    )
    evidence = serializers.DictField(
        child=serializers.ListField(child=serializers.ListField(child=serializers.IntegerField())),
        help_text="By question, the start and end of each sentence that its answer rests on, in code points.",
    )
    probabilities = serializers.DictField(
        child=serializers.DictField(child=serializers.FloatField()), help_text="By question and option."
    )


class QuestionApi(Api):
    def answer_field(self, **options: Any) -> serializers.DictField:
        return _answers(**options)

    def suggestion_field(self) -> QuestionSuggestionSerializer:
        return QuestionSuggestionSerializer(
            allow_null=True, help_text="Null if withheld, or if the study has no questions."
        )

    def suggestion(self, data: Mapping[str, Any]) -> Mapping[str, Any]:
        return {key: data.get(key, {}) for key in ("answers", "confidence", "evidence", "probabilities")}
