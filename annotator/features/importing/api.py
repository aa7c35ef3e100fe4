"""Importing through the API, by posting to the list of reports."""

import json

from django.urls import path
from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.actions.studies import refuse_if_fictional
from annotator.api.reports import EXAMPLE, ReportList
from annotator.features.importing.actions.storing import store_records
from annotator.features.importing.queries import listed_problems, reading_for
from annotator.formats.options import Options
from annotator.formats.sources import bytes_source, read_sources
from classifier.errors import InputError

MOST_RECORDS = 500


class ProblemSerializer(serializers.Serializer):
    where = serializers.CharField()
    reason = serializers.CharField()


class ImportSerializer(serializers.Serializer):
    imported = serializers.IntegerField()
    unchanged = serializers.IntegerField()
    rejected = ProblemSerializer(many=True)
    warnings = ProblemSerializer(many=True)


class Reports(ReportList):
    @extend_schema(
        summary="Import reports, with any annotations",
        request={"application/json": {"type": "array", "items": {"type": "object"}}},
        responses=ImportSerializer,
        examples=[OpenApiExample("One report", [{"id": "00123", "text": EXAMPLE}], request_only=True)],
    )
    def post(self, request: Request, study: str) -> Response:
        """Takes a record in the form of the JSONL export, or a list of them. Sending it again is harmless."""
        refuse_if_fictional(self.study)
        records = request.data if isinstance(request.data, list) else [request.data]
        if not 0 < len(records) <= MOST_RECORDS:
            raise InputError(f"Send from 1 to {MOST_RECORDS} records at a time.")
        for number, record in enumerate(records, 1):
            if not isinstance(record, dict) or record.get("id") in (None, "") or "text" not in record:
                raise InputError(f'Record {number} needs an "id" and a "text". Nothing was imported.')
        source = bytes_source("request.jsonl", "\n".join(map(json.dumps, records)).encode())
        items = read_sources([source], reading_for(self.study, Options()))
        batch = store_records(study=self.study, records=items, name="Sent to the API", actor=self.member)
        return Response(
            {
                "imported": batch.imported,
                "unchanged": batch.unchanged,
                "rejected": list(listed_problems(batch, rejected=True)),
                "warnings": list(listed_problems(batch, rejected=False)),
            }
        )


urlpatterns = [path("reports/", Reports.as_view(), name="api-reports")]
