"""A report's text as sections, sentences and paragraphs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from classifier.document import LINKABLE, Document, Section, Sentence
from classifier.text.headers import normalise_header
from classifier.text.languages import detect_language

_KINDS = {
    "history": "history|indication|clinical history|clinique|quesito diagnostico",
    "findings": "findings|description|referto|resultats|befund|hallazgos",
    "conclusion": "impression|conclusion|conclusioni|beurteilung|conclusion y valoracion",
    "technique": "exam|technique",
    "comparison": "comparison",
    "recommendation": "recomendaciones|recommendation",
}
_HEADERS = {header: kind for kind, names in _KINDS.items() for header in names.split("|")}


@dataclass(frozen=True, slots=True)
class Split:
    sentences: tuple[Sentence, ...]
    sections: tuple[Section, ...]
    language: str
    unknown_headers: tuple[str, ...] = ()


def split_report(text: str, language: str | None = None, headers: Mapping[str, str] | None = None) -> Split:
    known = {**_HEADERS, **(headers or {})}
    marks = [(0, 0, "findings")]
    for match in re.finditer(r"(?:^|(?<=\. ))(\w[\w ]{1,40}):", text, re.M):
        if kind := known.get(normalise_header(match[1])):
            marks.append((match.start(), match.end(), kind))
    ends = [mark[0] for mark in marks[1:]] + [len(text)]
    sections = tuple(Section(s, b, e, k) for (s, b, k), e in zip(marks, ends, strict=True) if e > s)
    pattern = re.compile(r"(?:\d\. )?(\w.*?)(?:(?<=\.)(?= )|[ \r]*$)", re.M)
    sentences = tuple(
        Sentence(*match.span(1), section.kind)
        for section in sections
        if section.kind in LINKABLE
        for match in pattern.finditer(text, section.body, section.end)
    )
    return Split(sentences, sections, language or detect_language(text))


def read_document(text: str, language: str | None = None) -> Document:
    split = split_report(text, language)
    return Document(text, split.sentences, split.language)


def paragraphs(text: str, sentences: Sequence[Sentence]) -> list[int]:
    numbers = [0] if sentences else []
    for before, after in zip(sentences, sentences[1:], strict=False):
        numbers.append(
            numbers[-1] + (before.section != after.section or "\n" in text[before.end : after.start])
        )
    return numbers
