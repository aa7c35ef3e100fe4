"""A report's text cut into sections and sentences for display. Every character of it is in some piece."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from html import escape
from typing import NamedTuple

from django.utils.safestring import SafeString, mark_safe

from annotator.models import Report
from classifier.document import CONCLUSION, Section

_IMPRESSION = (CONCLUSION, "recommendation")
_LIST_MARKER = re.compile(r"[\W_]*(?:(?:\d{1,2}|[a-zA-Z])\s?[.):-][\W_]*)?")


class Piece(NamedTuple):
    """A sentence with its index, or the text between two with none."""

    text: str
    sentence: int | None = None

    @property
    def is_marker(self) -> bool:
        return self.sentence is None and _LIST_MARKER.fullmatch(self.text) is not None


@dataclass
class Block:
    header: str
    impression: bool
    pieces: list[Piece] = field(default_factory=list)


def _sections(report: Report) -> list[Section]:
    """The stored sections, less any whose header a given sentence runs into, stretched to cover the text."""
    starts = [start for start, _end, _section in report.sentences]
    ends = [end for _start, end, _section in report.sentences]

    def crossed(section: Section) -> bool:
        following = bisect_right(ends, section.start)
        return following < len(starts) and starts[following] < max(section.body, section.start)

    kept = [section for section in sorted(Section(*each) for each in report.sections) if not crossed(section)]
    if not kept or kept[0].start:
        kept.insert(0, Section(0, 0, 0, "other"))
    limits = [section.start for section in kept[1:]] + [len(report.text)]
    return [each._replace(end=end, body=min(each.body, end)) for each, end in zip(kept, limits, strict=True)]


def blocks(report: Report) -> Iterator[Block]:
    """One for each section, or more where a section holds both findings and conclusions."""
    text, sentences, index = report.text, report.sentences, 0
    for start, place, end, kind in _sections(report):
        block = Block(text[start:place].strip(), kind in _IMPRESSION)
        while index < len(sentences) and sentences[index][0] < end:
            first, last, section = sentences[index]
            if block.impression != (section == CONCLUSION) and block.pieces:
                yield block
                block = Block("", False)
            block.impression = section == CONCLUSION
            gap = text[place:first]
            block.pieces += [Piece(gap if block.pieces else gap.lstrip()), Piece(text[first:last], index)]
            place, index = last, index + 1
        rest = text[place:end].rstrip()
        block.pieces.append(Piece(rest if block.pieces else rest.lstrip()))
        if block.header or any(piece.text for piece in block.pieces):
            yield block


def marked(text: str, spans: Iterable[tuple[int, int]]) -> SafeString:
    """`text` as HTML, with the `spans` marked. They are in order and do not overlap."""
    parts, place = [], 0
    for start, end in spans:
        parts += [escape(text[place:start]), f"<mark>{escape(text[start:end])}</mark>"]
        place = end
    parts.append(escape(text[place:]))
    return mark_safe("".join(parts))
