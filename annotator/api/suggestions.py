"""What the models in use say of stored reports, and of posted text."""

from collections.abc import Sequence
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.actions.reading import read_text
from annotator.actions.suggestions import suggestions_for
from annotator.api.base import StudyView
from annotator.api.bodies import JsonParser, TextParser
from annotator.api.fields import LinksField
from annotator.api.reports import EXAMPLE, ReportFilter, SplitSerializer
from annotator.models import ModelVersion, Report, Study, Suggestion, Task
from annotator.queries import blinding
from annotator.queries.learning import version_in_use
from classifier.text import LANGUAGES, birads


class LinkSuggestionSerializer(serializers.Serializer):
    model = serializers.IntegerField(help_text="The model's version; 0 is the starter.")
    basis = serializers.ChoiceField(Suggestion.Basis.choices)
    links = LinksField()
    probabilities = serializers.ListField(
        child=serializers.ListField(child=serializers.FloatField()),
        help_text="Each is [finding, conclusion, probability]. Negligible ones are left out.",
    )


class RankedCodeSerializer(serializers.Serializer):
    code = serializers.CharField()
    probability = serializers.FloatField()


class CodeSuggestionSerializer(serializers.Serializer):
    model = serializers.IntegerField(help_text="The model's version; 0 goes by the scheme's titles alone.")
    basis = serializers.ChoiceField(Suggestion.Basis.choices)
    code = serializers.CharField()
    confidence = serializers.FloatField(help_text="The probability that the code is right as far as it goes.")
    ranked = serializers.DictField(
        child=RankedCodeSerializer(many=True), help_text="The best codes of each axis."
    )


class SuggestionsSerializer(serializers.Serializer):
    links = LinkSuggestionSerializer(
        allow_null=True, help_text="Null if withheld, or if it cannot be linked."
    )
    codes = CodeSuggestionSerializer(allow_null=True, help_text="Null if withheld, or if it is too short.")
    withheld = serializers.ListField(
        child=serializers.CharField(), help_text="The tasks for which the report is in an open blind sample."
    )


class ReportSuggestionsSerializer(SuggestionsSerializer):
    report = serializers.IntegerField()
    revision = serializers.IntegerField()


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


def _shown(version: ModelVersion, suggestion: Suggestion | None) -> dict[str, Any] | None:
    if suggestion is None or not suggestion.data:
        return None
    shown = {"model": version.number, "basis": suggestion.basis, **suggestion.data}
    if version.task == Task.CODES:
        shown["ranked"] = {
            axis: [{"code": code, "probability": probability} for code, probability in entries]
            for axis, entries in shown["ranked"].items()
        }
    return shown


def _for_reports(study: Study, reports: Sequence[Report]) -> list[dict[str, Any]]:
    rows: dict[int, dict[str, Any]] = {
        report.pk: {"report": report.pk, "revision": report.revision, "withheld": []} for report in reports
    }
    for task in Task.values:
        version = version_in_use(study, task)
        blind = Report.objects.filter(blinding.suggestions_hidden(task, "pk"), pk__in=rows)
        hidden = set(blind.values_list("pk", flat=True))
        asked = [
            report
            for report in reports
            if report.pk not in hidden and not (task == Task.LINKS and report.why_unlinkable)
        ]
        found = suggestions_for(version=version, reports=asked)
        for pk, row in rows.items():
            row[task] = _shown(version, found.get(pk))
            row["withheld"] += [task] if pk in hidden else []
    return list(rows.values())


class SuggestionList(StudyView):
    serializer_class = ReportSuggestionsSerializer
    filterset_class = ReportFilter
    queryset = Report.objects.none()

    @extend_schema(summary="Suggestions for many reports", responses=ReportSuggestionsSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        page = self.paginate_queryset(self.filter_queryset(self.study.reports.all()))
        return self.get_paginated_response(_for_reports(self.study, page or []))


class ReportSuggestions(StudyView):
    serializer_class = ReportSuggestionsSerializer

    @extend_schema(summary="Suggestions for one report", tags=["suggestions"])
    def get(self, request: Request, study: str, report_id: int) -> Response:
        return Response(_for_reports(self.study, [get_object_or_404(self.study.reports, pk=report_id)])[0])


class TextSuggestions(StudyView):
    parser_classes = (JsonParser, TextParser)
    writers = None

    @extend_schema(
        summary="Links, a code and the completeness check for posted text",
        tags=["suggestions"],
        request={"application/json": TextSerializer, "text/plain": {"type": "string"}},
        responses=TextSuggestionsSerializer,
        examples=[OpenApiExample("A short report", {"text": EXAMPLE}, request_only=True)],
    )
    def post(self, request: Request, study: str) -> Response:
        """Nothing of the text is stored or logged. A token that may only read can call this."""
        posted = self.checked(TextSerializer, request.data)
        reading = read_text(member=self.member, **posted)
        found = {Task.LINKS: reading.link_suggestion, Task.CODES: reading.code_suggestion}
        withheld = {Task.LINKS: reading.links_hidden, Task.CODES: reading.code_suggestion is None}
        return Response(
            {
                **SplitSerializer(reading.report).data,
                **{task: _shown(version_in_use(self.study, task), each) for task, each in found.items()},
                "withheld": [task for task, hidden in withheld.items() if hidden],
                "birads": birads(posted["text"]),
                "completeness": None if reading.links_hidden else [note.as_json() for note in reading.notes],
            }
        )
