"""The worklist through the API: starting the check, listing its notes and marking them."""

from django.db.models import QuerySet
from django.urls import path
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.actions.history import log_access
from annotator.api.base import StudyView
from annotator.api.fields import IdFilter
from annotator.api.jobs import STARTS
from annotator.features.completeness.actions import mark_note, start_check
from annotator.features.completeness.queries import visible_notes
from annotator.models.completeness import CompletenessNote, NoteState
from annotator.queries.access import ADJUDICATORS, ANALYSTS
from classifier.checks.kinds import KINDS

STARTS["completeness"] = start_check


class StoredNoteSerializer(serializers.ModelSerializer):
    title = serializers.SerializerMethodField()

    class Meta:
        model = CompletenessNote
        fields = [
            "id",
            "report",
            "revision",
            "kind",
            "title",
            "message",
            "finding",
            "conclusion",
            "reviewed",
            "false_alarm",
        ]

    def get_title(self, note: CompletenessNote) -> str:
        return KINDS[note.kind]


class MarkSerializer(serializers.Serializer):
    mark = serializers.ChoiceField(NoteState.values, help_text="`open` undoes a review or a false alarm.")


class NoteFilter(filters.FilterSet):
    report = IdFilter()

    class Meta:
        model = CompletenessNote
        fields = ["kind", "reviewed", "false_alarm"]


class NoteView(StudyView):
    serializer_class = StoredNoteSerializer
    queryset = CompletenessNote.objects.none()
    lookup_url_kwarg = "note_id"
    roles = ANALYSTS
    writers = ADJUDICATORS

    def get_queryset(self) -> QuerySet[CompletenessNote]:
        return visible_notes(self.member).select_related("report")


class Notes(NoteView):
    filterset_class = NoteFilter

    @extend_schema(
        summary="The notes of the last completeness check",
        tags=["completeness"],
        responses=StoredNoteSerializer(many=True),
    )
    def get(self, request: Request, study: str) -> Response:
        notes = self.paginate_queryset(self.filter_queryset(self.get_queryset())) or []
        # A note quotes its report.
        if notes:
            log_access(member=self.member, action="listed", reports={note.report for note in notes})
        return self.get_paginated_response(self.get_serializer(notes, many=True).data)


class OneNote(NoteView):
    @extend_schema(
        summary="Mark a note as reviewed or as a false alarm", tags=["completeness"], request=MarkSerializer
    )
    def put(self, request: Request, study: str, note_id: int) -> Response:
        note = self.get_object()
        mark_note(note=note, state=self.checked(MarkSerializer, request.data)["mark"], actor=self.member)
        return Response(self.get_serializer(note).data)


urlpatterns = [
    path("completeness/", Notes.as_view(), name="api-notes"),
    path("completeness/<int:note_id>/", OneNote.as_view(), name="api-note"),
]
