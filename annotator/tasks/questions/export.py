"""Answers to questions in exported tables and records."""

from annotator.tasks.parts import Export


class QuestionExport(Export):
    pass
