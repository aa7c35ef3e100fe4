"""The fields of the changes that the linking page sends."""

from rest_framework import serializers

from annotator.views.changes import Change


class LinkChange(Change):
    finding = serializers.IntegerField()
    conclusion = serializers.IntegerField()
    linked = serializers.BooleanField()
    revision = serializers.IntegerField()


class LinksSubmission(Change):
    seen = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField(), min_length=2, max_length=2)
    )
    revision = serializers.IntegerField()
