"""Splitting reports in another process, which imports little but this module."""

from typing import Any

from classifier.document import Section, Sentence
from classifier.text import Split, split_report

Asked = tuple[str, str | None, dict[str, Any]]
"""A text, its language, and the further arguments of `split_report`."""
Packed = tuple[list[tuple[Any, ...]], list[tuple[Any, ...]], str]
"""A split as plain tuples, which are pickled ten times as quickly as named ones."""


def packed_splits(asked: list[Asked]) -> list[Packed]:
    splits = (split_report(text, language, **rules) for text, language, rules in asked)
    return [([*map(tuple, each.sentences)], [*map(tuple, each.sections)], each.language) for each in splits]


def unpacked(packed: Packed) -> Split:
    sentences, sections, language = packed
    return Split(tuple(map(Sentence._make, sentences)), tuple(map(Section._make, sections)), language)
