"""A report's text as sections, sentences and paragraphs."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from classifier.document import CONCLUSION, LINKABLE, Document, Section, Sentence
from classifier.languages import check_language
from classifier.text.asides import linkable_spans
from classifier.text.detection import detect_language
from classifier.text.labels import find_marks
from classifier.text.lines import LABEL_START, LINE_BREAK, has_blank_line
from classifier.text.sections import find_sections

_FIXED_SPACE = re.compile("[\xa0\u2000-\u200a\u202f]")


@dataclass(frozen=True, slots=True)
class Split:
    sentences: tuple[Sentence, ...]
    sections: tuple[Section, ...]
    language: str
    unknown_headers: tuple[str, ...] = ()


def split_report(
    text: str,
    language: str | None = None,
    headers: Mapping[str, str] | None = None,
    also_linkable: Collection[str] = (),
) -> Split:
    """Find a report's sections and linkable sentences.

    `headers` maps normalised headers to `SECTION_KINDS` or to `LABEL`, and overrules the language files.
    The sentences of the kinds in `also_linkable`, such as recommendations, count as conclusions.
    """
    language = language or detect_language(text)
    check_language(language)
    # Word processors scatter these. One stands for one, so the offsets hold for the text as it came.
    text = text if text.isascii() else _FIXED_SPACE.sub(" ", text)
    marks, unknown = find_marks(text, language, headers or {})
    sections = find_sections(text, marks, language)
    sentences = [
        Sentence(start, end, section.kind if section.kind in LINKABLE else CONCLUSION)
        for section in sections
        if section.kind in LINKABLE or section.kind in also_linkable
        for start, end in linkable_spans(text, section, language)
    ]
    return Split(tuple(sentences), sections, language, unknown)


def read_document(text: str, language: str | None = None) -> Document:
    split = split_report(text, language)
    return Document(text, split.sentences, split.language)


def paragraphs(text: str, sentences: Sequence[Sentence]) -> list[int]:
    """The paragraph of each sentence, counted from 0. A list item is a paragraph; a wrapped line is not."""
    wrapped = any(
        LINE_BREAK.search(text[start:end].rpartition(":")[2].lstrip()) for start, end, _ in sentences
    )
    numbers = [0] if sentences else []
    for above, below in pairwise(sentences):
        opens = _opens_paragraph(text, above, below, wrapped)
        numbers.append(numbers[-1] + 1 if opens else numbers[-1])
    return numbers


def _opens_paragraph(text: str, above: Sentence, below: Sentence, wrapped: bool) -> bool:
    gap = text[above.end : below.start]
    if above.section != below.section or gap.strip() or has_blank_line(text, above.end, below.start):
        return True
    if not LINE_BREAK.search(gap):
        return False
    return not wrapped or LABEL_START.match(text, below.start) is not None
