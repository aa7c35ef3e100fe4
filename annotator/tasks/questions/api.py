"""Answers to questions in the API."""

from typing import Any

from rest_framework import serializers

from annotator.tasks.parts import Api


class QuestionApi(Api):
    def answer_field(self, **options: Any) -> serializers.DictField:
        return serializers.DictField(help_text="By question. One that is left out is unanswered.", **options)
