"""What an import works out from a report's text. Another process can do it, and imports little but this module."""

from typing import Any, NamedTuple

from classifier.document import Section, Sentence, text_digest
from classifier.text import Split, birads, split_report

Asked = tuple[str, str | None, dict[str, Any]]
"""A text, its language, and the further arguments of `split_report`."""


class Found(NamedTuple):
    """A split, in plain tuples, which are pickled ten times as quickly as named ones, and what goes with it."""

    sentences: list[tuple[Any, ...]]
    sections: list[tuple[Any, ...]]
    language: str
    birads: str | None
    digest: str

    @classmethod
    def of(cls, text: str, split: Split) -> "Found":
        sentences, sections = [*map(tuple, split.sentences)], [*map(tuple, split.sections)]
        return cls(sentences, sections, split.language, birads(text, split), text_digest(text))

    @property
    def split(self) -> Split:
        sentences, sections = map(Sentence._make, self.sentences), map(Section._make, self.sections)
        return Split(tuple(sentences), tuple(sections), self.language)


def find_all(asked: list[Asked]) -> list[Found]:
    return [Found.of(text, split_report(text, language, **rules)) for text, language, rules in asked]
