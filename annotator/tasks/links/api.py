"""Links in the API."""

from typing import Any

from rest_framework import serializers

from annotator.formats.limits import SENTENCE_PAIRS
from annotator.models import Suggestion
from annotator.tasks.parts import Api


class LinksField(serializers.ListField):
    child = serializers.ListField(child=serializers.IntegerField(min_value=0), min_length=2, max_length=2)

    def __init__(self, **options: Any) -> None:
        super().__init__(help_text="Each is [finding, conclusion]: indexes into `sentences`.", **options)


class LinkSuggestionSerializer(serializers.Serializer):
    model = serializers.IntegerField(help_text="The model's version; 0 is the starter.")
    basis = serializers.ChoiceField(Suggestion.Basis.choices)
    links = LinksField()
    probabilities = serializers.ListField(
        child=serializers.ListField(child=serializers.FloatField()),
        help_text="Each is [finding, conclusion, probability]. Negligible ones are left out.",
    )


class LinkApi(Api):
    def answer_field(self, **options: Any) -> LinksField:
        return LinksField(**options)

    def given_field(self, **options: Any) -> LinksField:
        return LinksField(max_length=SENTENCE_PAIRS, **options)

    def suggestion_field(self) -> LinkSuggestionSerializer:
        return LinkSuggestionSerializer(
            allow_null=True, help_text="Null if withheld, or if it cannot be linked."
        )
