"""The fields of the changes that the coding page sends."""

from rest_framework import serializers

from annotator.views.changes import Change


class CodeChoice(Change):
    code = serializers.CharField(allow_blank=True)
    seen = serializers.CharField(allow_blank=True)
    revision = serializers.IntegerField(required=False)


class CodeSubmission(CodeChoice):
    code = serializers.CharField(allow_null=True)
