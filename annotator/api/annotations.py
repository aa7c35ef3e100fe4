"""Annotations and references."""

from typing import Any

from django.db import transaction
from django.db.models import BooleanField, Case, QuerySet, When
from django.http import Http404
from django_filters import rest_framework as filters
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.actions import annotations as actions
from annotator.api.base import StudyView
from annotator.api.fields import IdFilter, LinksField
from annotator.formats.limits import SENTENCE_PAIRS
from annotator.models import Annotation, Member, Reference, State, Task
from annotator.queries import blinding
from annotator.queries.access import READERS
from annotator.views.work import own_work
from classifier.errors import InputError


class AnswerSerializer(serializers.ModelSerializer):
    """Leaves out `links` or `code`, whichever belongs to the other task."""

    links = LinksField(required=False)
    code = serializers.CharField(required=False, help_text="Blank when submitted: it cannot be coded.")

    def to_representation(self, answer: Annotation | Reference) -> dict[str, Any]:
        shown = super().to_representation(answer)
        del shown["code" if answer.task == Task.LINKS else "links"]
        return shown


class AnnotationSerializer(AnswerSerializer):
    annotator = serializers.CharField(source="annotator.name")
    origin = serializers.CharField(source="annotator.origin")
    other_codes = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Annotation
        fields = [
            *("id", "report", "task", "annotator", "origin", "state", "links", "code", "code_as_typed"),
            *("other_codes", "revision", "adjudicated", "practice", "assisted", "sample", "seconds", "note"),
            *("skip_reason", "returned", "guideline_version", "updated_at"),
        ]

    def to_representation(self, annotation: Any) -> dict[str, Any]:
        """`annotation` comes from `_visible`."""
        shown = super().to_representation(annotation)
        # An unfinished answer may still hold the suggestions that it began from.
        if annotation.blinded and annotation.suggested and annotation.state != State.SUBMITTED:
            shown["links" if annotation.task == Task.LINKS else "code"] = None
        return shown


class ReferenceSerializer(AnswerSerializer):
    class Meta:
        model = Reference
        fields = ["report", "task", "source", "links", "code", "assisted", "model_labelled"]


class AnnotationFilter(filters.FilterSet):
    report = IdFilter()
    sample = IdFilter(label="A sample's id.")
    annotator = filters.CharFilter("annotator__name")
    changed_since = filters.IsoDateTimeFilter("updated_at", "gte")

    class Meta:
        model = Annotation
        fields = ["task", "state", "adjudicated", "practice", "assisted"]


class ReferenceFilter(filters.FilterSet):
    report = IdFilter()
    code = filters.CharFilter(lookup_expr="startswith", label="The code, or its beginning.")

    class Meta:
        model = Reference
        fields = ["task", "source"]


def _visible(member: Member) -> QuerySet[Annotation]:
    hidden = [When(blinding.suggestions_hidden(task), task=task, then=True) for task in Task.values]
    rows = blinding.visible_annotations(member, member.study.annotations.select_related("annotator"))
    return rows.annotate(blinded=Case(*hidden, default=False, output_field=BooleanField()))


class Annotations(mixins.ListModelMixin, StudyView):
    serializer_class = AnnotationSerializer
    filterset_class = AnnotationFilter
    queryset = Annotation.objects.none()

    def get_queryset(self) -> QuerySet[Annotation]:
        # A report that was only opened has no answer yet.
        return _visible(self.member).exclude(state=State.DRAFT, version=0)

    @extend_schema(summary="Your annotations, and others' where you may see them")
    def get(self, request: Request, study: str) -> Response:
        return self.list(request)


class References(mixins.ListModelMixin, StudyView):
    serializer_class = ReferenceSerializer
    filterset_class = ReferenceFilter
    queryset = Reference.objects.none()

    def get_queryset(self) -> QuerySet[Reference]:
        references = self.study.references.all()
        for task in Task.values:
            references = references.exclude(blinding.veiled(self.member, task), task=task)
        return references

    @extend_schema(summary="The answers that models train and are scored on", tags=["annotations"])
    def get(self, request: Request, study: str) -> Response:
        return self.list(request)


class OwnAnswerSerializer(serializers.Serializer):
    state = serializers.ChoiceField(
        State.choices, default=State.SUBMITTED, help_text="`draft` reopens an answer."
    )
    links = LinksField(required=False, max_length=SENTENCE_PAIRS)
    code = serializers.CharField(
        required=False, allow_null=True, max_length=64, help_text="Null: cannot be coded."
    )
    revision = serializers.IntegerField(required=False, help_text="The report's revision that `links` index.")
    skip_reason = serializers.CharField(default="", max_length=200)
    note = serializers.CharField(required=False, allow_blank=True, max_length=10_000)


class OwnAnswer(StudyView):
    serializer_class = AnnotationSerializer
    writers = READERS

    @extend_schema(
        summary="Submit, skip or reopen your own answer",
        tags=["annotations"],
        parameters=[OpenApiParameter("task", str, OpenApiParameter.PATH, enum=Task.values)],
        request=OwnAnswerSerializer,
    )
    def put(self, request: Request, study: str, report_id: int, task: str) -> Response:
        """Sending the same answer again is harmless. A stale `revision` gives 409 and changes nothing."""
        if task not in Task.values:
            raise Http404
        wanted = self.checked(OwnAnswerSerializer, request.data)
        needed = {"links", "revision"} if task == Task.LINKS else {"code"}
        if wanted["state"] == State.SUBMITTED and (missing := needed - wanted.keys()):
            raise InputError(f"A submitted answer to this task needs {' and '.join(sorted(missing))}.")
        if wanted["state"] != State.SUBMITTED and wanted.keys() & {"links", "code"}:
            raise InputError("Links and codes are saved only in a submitted answer.")
        annotation = own_work(self.member, task, report_id).annotation
        with transaction.atomic():
            if wanted["state"] == State.SKIPPED:
                actions.skip(annotation=annotation, reason=wanted["skip_reason"])
            elif wanted["state"] == State.DRAFT:
                actions.reopen(annotation=annotation)
            elif task == Task.LINKS:
                actions.submit_links(
                    annotation=annotation, links=wanted["links"], revision=wanted["revision"]
                )
            else:
                actions.submit_code(
                    annotation=annotation, code=wanted["code"], revision=wanted.get("revision")
                )
            if "note" in wanted:
                actions.set_note(annotation=annotation, note=wanted["note"])
        return Response(AnnotationSerializer(_visible(self.member).get(pk=annotation.pk)).data)
