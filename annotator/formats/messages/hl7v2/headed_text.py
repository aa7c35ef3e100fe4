"""Passages as one text under headers, with the place of each."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from annotator.formats.messages.headings import headed
from annotator.formats.messages.hl7v2.passages import Passage, sections_of
from annotator.formats.record import Part
from classifier.document import FINDINGS

_BETWEEN_SECTIONS = "\n\n"


class HeadedText(NamedTuple):
    text: str
    parts: tuple[Part, ...]


def _sections(passages: list[Passage]) -> Iterator[list[Passage]]:
    section: list[Passage] = []
    last: Passage | None = None
    narrative: list[str] = []
    for passage in passages:
        if passage.text.strip():
            leaves_narrative = passage.is_value and bool(narrative) and _ends_outside_findings(narrative)
            if last and (passage.header != last.header or leaves_narrative or passage.stands_apart):
                yield section
                section = []
            if passage.is_value or passage.header:
                narrative = []
            else:
                narrative.append(passage.text)
            last = passage
        section.append(passage)
    yield section


def _ends_outside_findings(narrative: list[str]) -> bool:
    """A measurement that is sent after the narrative is no part of its conclusion."""
    text = "\n".join(narrative).strip()
    sections = sections_of(text)
    return bool(sections) and sections[-1].kind != FINDINGS and not text.endswith(":")


def laid_out(passages: list[Passage]) -> HeadedText:
    """A passage without text has an empty part. A header belongs to the part that it stands before."""
    texts: list[str] = []
    parts: list[Part] = []
    seen: Counter[str] = Counter()
    end = 0
    for section in _sections(passages):
        shown = [passage for passage in section if not passage.is_absent]
        lines = "\n".join(passage.text for passage in shown)
        body = lines.strip()
        # Without a header of its own, text would count as part of the section before it.
        header = next((passage.header for passage in shown if passage.text.strip()), "")
        if texts and not header:
            header = "FINDINGS"
        text = headed(header, body)
        start = end + len(_BETWEEN_SECTIONS) if texts and text else end
        end = start + len(text)
        stripped_before = len(lines) - len(lines.lstrip())
        place = end - len(body) - stripped_before
        is_first = True
        for passage in section:
            seen[passage.key] += 1
            key = passage.key if seen[passage.key] == 1 else f"{passage.key}#{seen[passage.key]}"
            first = start if is_first else min(place, end)
            if passage.text.strip():
                parts.append(Part(key, first, min(place + len(passage.text), end)))
                is_first = False
            else:
                parts.append(Part(key, first, first))
            if not passage.is_absent:
                place += len(passage.text) + len("\n")
        if text:
            texts.append(text)
    return HeadedText(_BETWEEN_SECTIONS.join(texts), tuple(parts))
