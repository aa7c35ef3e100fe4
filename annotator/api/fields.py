"""Fields and filters that several resources have."""

from typing import Any

from django import forms
from django_filters import NumberFilter
from rest_framework import serializers

from annotator.models import Task
from classifier.document import LINKABLE
from classifier.text import SECTION_KINDS


class IdFilter(NumberFilter):
    field_class = forms.IntegerField

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, min_value=0, max_value=2**63 - 1, **options)


class LinksField(serializers.ListField):
    child = serializers.ListField(child=serializers.IntegerField(min_value=0), min_length=2, max_length=2)

    def __init__(self, **options: Any) -> None:
        super().__init__(
            **{"help_text": "Each is [finding, conclusion]: indexes into `sentences`.", **options}
        )


class SentenceSerializer(serializers.Serializer):
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    section = serializers.ChoiceField(LINKABLE)


class SectionSerializer(serializers.Serializer):
    start = serializers.IntegerField()
    body = serializers.IntegerField(help_text="Where the header ends.")
    end = serializers.IntegerField()
    kind = serializers.CharField(help_text=f"One of {', '.join(SECTION_KINDS)}.")


class TaskQuery(serializers.Serializer):
    task = serializers.ChoiceField(Task.choices)
