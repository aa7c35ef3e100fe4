"""Plain text as a printer would have put it on paper."""

import re
import unicodedata
from itertools import dropwhile, takewhile

from annotator.formats.documents import cues
from annotator.formats.documents.extracted import Extracted
from annotator.formats.documents.page import Look, Page, Paragraph
from classifier.document import CONCLUSION, FINDINGS
from classifier.text.lines import is_finished

_MOST_RUNNING_LINES = 8
_UNDERLINE = "_"
_STRIKES = "-=/xX"
_ACCENTS = {"'": "\u0301", "`": "\u0300", "^": "\u0302", '"': "\u0308", "~": "\u0303", ",": "\u0327"}
_SIGNS = {frozenset("+_"): "±", frozenset("<_"): "≤", frozenset(">_"): "≥", frozenset("=/"): "≠"}


def plain_text(text: str) -> Extracted:
    """Old systems print in bold, underline and strike out by going back over the letters."""
    text = _without_running_lines(text)
    if "\b" not in text:
        return Extracted(text)
    page = Page()
    lines = re.split(r"([\r\n]+)", text)
    printed = "".join(_printed(line, page) if "\b" in line else line for line in lines)
    return Extracted(printed, page.warnings())


def _without_running_lines(text: str) -> str:
    """Pages end at form feeds. The first keeps its heading, which may hold the report's title."""
    if "\f" not in text:
        return text
    pages = [page.splitlines() for page in text.split("\f") if page.strip()]
    if len(pages) < 2 or not any(_is_page_line(line) for page in pages for line in page):
        return text
    heading = {_without_number(line) for line in takewhile(_may_run, pages[0][:_MOST_RUNNING_LINES])}
    foot = set.intersection(*map(_last_lines, pages))
    joined = ""
    for page in pages:
        if joined:
            page = _after_running(page, heading)
            ends_sentence = is_finished(joined[-200:].rstrip())
            joined += "\n\f" if ends_sentence else "\n"
        joined += "\n".join(_before_running(page, foot))
    return joined


def _last_lines(page: list[str]) -> set[str]:
    return {_without_number(line) for line in page[-_MOST_RUNNING_LINES:]}


def _without_number(line: str) -> str:
    return " ".join(cues.PAGE_NUMBER.sub("", line).split())


def _is_page_line(line: str) -> bool:
    return bool(cues.PAGE_NUMBER.search(line)) and _may_run(line)


def _may_run(line: str) -> bool:
    line = _without_number(line)
    opens_body = cues.section_kind(line) in (FINDINGS, CONCLUSION)
    return not (opens_body or cues.is_sentence(line) or cues.reads_as_finding(line))


def _after_running(lines: list[str], running: set[str]) -> list[str]:
    def runs(line: str) -> bool:
        if not line.strip() or _is_page_line(line):
            return True
        return _without_number(line) in running and _may_run(line)

    return list(dropwhile(runs, lines))


def _before_running(lines: list[str], running: set[str]) -> list[str]:
    return _after_running(lines[::-1], running)[::-1]


def _printed(line: str, page: Page) -> str:
    places: list[list[str]] = []
    column = 0
    for character in line:
        if character == "\b":
            column = max(0, column - 1)
            continue
        if column == len(places):
            places.append([])
        places[column].append(character)
        column += 1
    paragraph = Paragraph(page)
    for typed in places:
        marks = list(dict.fromkeys(character for character in typed if character != " "))
        shown, look = _overprinted(marks)
        paragraph.write(shown, look)
    return "".join(paragraph.take())


def _overprinted(marks: list[str]) -> tuple[str, Look]:
    """What the characters that were typed in one place come to."""
    if sign := _SIGNS.get(frozenset(marks)):
        return sign, Look()
    if not marks:
        return " ", Look()
    if len(marks) > 1:
        marks = [mark for mark in marks if mark != _UNDERLINE]
    if len(marks) == 2:
        first, second = marks
        if letter := _accented(first, second) or _accented(second, first):
            return letter, Look()
    return marks[-1], Look(struck=len(marks) > 1 and marks[-1] in _STRIKES)


def _accented(letter: str, accent: str) -> str:
    """Empty if the two make no one letter."""
    if accent not in _ACCENTS:
        return ""
    composed = unicodedata.normalize("NFC", letter + _ACCENTS[accent])
    return composed if len(composed) == 1 else ""
