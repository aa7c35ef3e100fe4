"""The changes that the page of any task can send. A task adds its own in `Pages.changes`."""

from typing import Any

from rest_framework import serializers

from annotator.actions import annotations
from annotator.models import State
from annotator.tasks.parts import Handler


class Change(serializers.Serializer[Any]):
    """The fields of an `annotations.Activity`, which come with every change."""

    token = serializers.CharField(max_length=40, default="")
    seconds = serializers.FloatField(min_value=0, max_value=1e9, default=0)
    visited = serializers.ListField(child=serializers.IntegerField(), default=list)
    on_state = serializers.ChoiceField(State.values, default="")
    on_draft = serializers.BooleanField(default=False)


class Reason(Change):
    reason = serializers.CharField(allow_blank=True)


class Note(Change):
    note = serializers.CharField(allow_blank=True, max_length=20_000)
    seen = serializers.CharField(allow_blank=True, required=False)


SHARED = {
    "skip": Handler(Reason, annotations.skip),
    "note": Handler(Note, annotations.set_note),
    "reopen": Handler(Change, annotations.reopen),
    "activity": Handler(Change, annotations.note_activity),
}
