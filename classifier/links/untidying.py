"""Written reports are tidier than a hospital's. This gives some of them stray lines, headings and lists."""

import random
import re
from typing import NamedTuple

from classifier.document import CONCLUSION, FINDINGS, Document, Link, Sentence
from classifier.languages import read

_SHARE_WITH_STRAY_LINES = 0.5
_SHARE_WITH_HEADINGS = 0.5
_SHARE_WITH_LISTS = 0.25
_LONGEST_LIST = 4
_LABELLED = re.compile(r"([^:]{2,25}:) (.+)")


class _Line(NamedTuple):
    gap: str
    """The white space before it."""
    text: str
    section: str
    was: tuple[int, ...] = ()
    """The sentences of the tidy report whose links it has."""


def untidied(document: Document, links: set[Link]) -> tuple[Document, set[Link]]:
    """The same report always gives the same, whatever others there are."""
    chance = random.Random(document.text)
    ends = [0, *(sentence.end for sentence in document.sentences)]
    lines = [
        _Line(
            document.text[ends[index] : sentence.start], document.sentence(index), sentence.section, (index,)
        )
        for index, sentence in enumerate(document.sentences)
    ]
    if chance.random() < _SHARE_WITH_HEADINGS:
        lines = [part for line in lines for part in _under_heading(line)]
    if chance.random() < _SHARE_WITH_STRAY_LINES:
        known = read(document.language, "starter").get("stray_lines", [])
        lines = _with_strays(lines, chance.sample(known, min(len(known), chance.randint(1, 2))))
    if chance.random() < _SHARE_WITH_LISTS:
        lines = _with_list(lines, {conclusion for _, conclusion in links})
    text, sentences = "", []
    for line in lines:
        text += line.gap + line.text
        sentences.append(Sentence(len(text) - len(line.text), len(text), line.section))
    moved = {was: index for index, line in enumerate(lines) for was in line.was}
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


def _with_list(lines: list[_Line], linked: set[int]) -> list[_Line]:
    """Conclusions that rest on findings run on in one sentence."""
    joined = lines[:1]
    for line in lines[1:]:
        last = joined[-1]
        are_items = last.section == line.section == CONCLUSION and linked.issuperset(last.was + line.was)
        if are_items and len(last.was) < _LONGEST_LIST:
            text = f"{last.text.removesuffix('.')}; {line.text}"
            joined[-1] = last._replace(text=text, was=last.was + line.was)
        else:
            joined.append(line)
    return joined
