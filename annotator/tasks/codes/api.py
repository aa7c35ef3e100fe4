"""Codes in the API."""

from collections.abc import Mapping
from typing import Any

from rest_framework import serializers

from annotator.models import Suggestion
from annotator.tasks.parts import Api
from classifier.code_lists import answer_of, apart, main_code, other_codes
from classifier.errors import InputError


class RankedCodeSerializer(serializers.Serializer):
    code = serializers.CharField()
    probability = serializers.FloatField()


class CodeSuggestionSerializer(serializers.Serializer):
    model = serializers.IntegerField(help_text="The model's version; 0 goes by the scheme's titles alone.")
    basis = serializers.ChoiceField(Suggestion.Basis.choices)
    code = serializers.CharField()
    other_codes = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="From a model that gives several codes."
    )
    confidence = serializers.FloatField(help_text="The probability that the code is right as far as it goes.")
    ranked = serializers.DictField(
        child=RankedCodeSerializer(many=True), help_text="The best codes of each axis."
    )


class CodeApi(Api):
    def answer_field(self, **options: Any) -> serializers.CharField:
        return serializers.CharField(help_text="Blank when submitted: it cannot be coded.", **options)

    def given_field(self, **options: Any) -> serializers.CharField:
        return serializers.CharField(
            allow_null=True, max_length=64, help_text="Null: cannot be coded.", **options
        )

    def shown(self, answer: str, fields: dict[str, Any]) -> dict[str, Any]:
        if not (others := other_codes(answer)):
            return fields
        return {**fields, "code": main_code(answer), "other_codes": [*others, *fields.get("other_codes", ())]}

    def given(self, answer: str | None, fields: Mapping[str, Any]) -> str | None:
        others = fields.get("other_codes", ())
        if answer is None and others:
            raise InputError('"other_codes" need a main "code".')
        return answer and answer_of([answer, *others])

    def suggestion_field(self) -> CodeSuggestionSerializer:
        return CodeSuggestionSerializer(allow_null=True, help_text="Null if withheld, or if it is too short.")

    def suggestion(self, data: Mapping[str, Any]) -> Mapping[str, Any]:
        ranked = {
            axis: [{"code": code, "probability": probability} for code, probability in entries]
            for axis, entries in data["ranked"].items()
        }
        shown = {**apart(data), "ranked": ranked}
        return {"other_codes": [], **shown} if shown.pop("several", False) else shown
