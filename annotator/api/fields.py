"""Fields and filters that several resources have."""

from typing import Any

from django import forms
from django_filters import NumberFilter
from rest_framework import serializers

from annotator.tasks.base import task_choices
from classifier.document import LINKABLE
from classifier.text import SECTION_KINDS


class IdFilter(NumberFilter):
    field_class = forms.IntegerField

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, min_value=0, max_value=2**63 - 1, **options)


class TaskField(serializers.ChoiceField):
    def __init__(self, **options: Any) -> None:
        super().__init__(task_choices(), **options)


def inserted(fields: dict[str, Any], more: dict[str, Any], *, after: str) -> dict[str, Any]:
    """A serializer's `fields` with those of the tasks among them."""
    result = {}
    for name, field in fields.items():
        result[name] = field
        if name == after:
            result |= more
    return result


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
    task = TaskField()
