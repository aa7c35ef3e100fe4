"""The fields of the changes that the form's page sends."""

from rest_framework import serializers

from annotator.views.changes import Change
from classifier.questions.form import MOST_OPTIONS, MOST_QUESTIONS


def _names(most: int = MOST_QUESTIONS, **options: bool) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), max_length=most, **options)  # type: ignore[arg-type]


class FormChange(Change):
    revision = serializers.IntegerField(required=False)


class ValueChange(FormChange):
    question = serializers.CharField()
    value = serializers.JSONField(allow_null=True)
    seen = _names(MOST_OPTIONS, required=False)
    unit = serializers.CharField(allow_blank=True, required=False)


class RestChange(FormChange):
    questions = _names()
    absent = serializers.BooleanField()


class EvidenceChange(FormChange):
    question = serializers.CharField()
    span = serializers.ListField(child=serializers.IntegerField(), min_length=2, max_length=2)
    pointed = serializers.BooleanField()


class FormSubmission(FormChange):
    seen = serializers.DictField()
    unanswered = _names()
