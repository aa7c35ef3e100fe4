"""Written reports are tidier than a hospital's. This gives some of them the lines that a real split leaves in."""

import random
import re
from typing import NamedTuple

from classifier.document import FINDINGS, Document, Link, Sentence
from classifier.languages import read

_SHARE_WITH_STRAY_LINES = 0.5
_SHARE_WITH_HEADINGS = 0.5
_LABELLED = re.compile(r"([^:]{2,25}:) (.+)")


class _Line(NamedTuple):
    gap: str
    """The white space before it."""
    text: str
    section: str
    was: int | None = None
    """Its index in the tidy report, if it keeps that sentence's links."""


def untidied(document: Document, links: set[Link]) -> tuple[Document, set[Link]]:
    """The same report always gives the same, whatever others there are."""
    chance = random.Random(document.text)
    ends = [0, *(sentence.end for sentence in document.sentences)]
    lines = [
        _Line(document.text[ends[index] : sentence.start], document.sentence(index), sentence.section, index)
        for index, sentence in enumerate(document.sentences)
    ]
    if chance.random() < _SHARE_WITH_HEADINGS:
        lines = [part for line in lines for part in _under_heading(line)]
    if chance.random() < _SHARE_WITH_STRAY_LINES:
        known = read(document.language, "starter").get("stray_lines", [])
        lines = _with_strays(lines, chance.sample(known, min(len(known), chance.randint(1, 2))))
    text, sentences = "", []
    for line in lines:
        text += line.gap + line.text
        sentences.append(Sentence(len(text) - len(line.text), len(text), line.section))
    moved = {line.was: index for index, line in enumerate(lines)}
    return (
        Document(text, tuple(sentences), document.language),
        {(moved[finding], moved[conclusion]) for finding, conclusion in links},
    )


def _under_heading(line: _Line) -> list[_Line]:
    """A finding such as "L4-5: Disc bulge." on two lines."""
    match = _LABELLED.fullmatch(line.text)
    if match is None or line.section != FINDINGS:
        return [line]
    return [_Line(line.gap, match[1], FINDINGS), line._replace(gap="\n", text=match[2])]


def _with_strays(lines: list[_Line], strays: list[str]) -> list[_Line]:
    """They open the findings."""
    first = next((index for index, line in enumerate(lines) if line.section == FINDINGS), None)
    if first is None:
        return lines
    opening = [*(_Line(" ", text, FINDINGS) for text in strays), lines[first]._replace(gap=" ")]
    opening[0] = opening[0]._replace(gap=lines[first].gap)
    return lines[:first] + opening + lines[first + 1 :]
