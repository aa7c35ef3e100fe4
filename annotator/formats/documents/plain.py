"""Plain text as a printer would have put it on paper."""

import re
import unicodedata

from annotator.formats.documents.extracted import Extracted
from annotator.formats.documents.page import Look, Page, Paragraph

_STRIKES = "-=/xX"
_ACCENTS = {"'": "\u0301", "`": "\u0300", "^": "\u0302", '"': "\u0308", "~": "\u0303", ",": "\u0327"}
_SIGNS = {frozenset("+_"): "±", frozenset("<_"): "≤", frozenset(">_"): "≥", frozenset("=/"): "≠"}


def plain_text(text: str) -> Extracted:
    """Old systems print in bold, underline and strike out by going back over the letters."""
    if "\b" not in text:
        return Extracted(text)
    page = Page()
    lines = re.split(r"([\r\n]+)", text)
    return Extracted(
        "".join(_printed(line, page) if "\b" in line else line for line in lines), page.warnings()
    )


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
        paragraph.write(*_overprinted(marks))
    return "".join(paragraph.take())


def _overprinted(marks: list[str]) -> tuple[str, Look]:
    """What the characters that were typed in one place come to."""
    if sign := _SIGNS.get(frozenset(marks)):
        return sign, Look()
    marks = [mark for mark in marks if mark != "_"] or marks or [" "]
    if len(marks) == 2:
        for letter, accent in (marks, marks[::-1]):
            if len(accented := unicodedata.normalize("NFC", letter + _ACCENTS.get(accent, "  "))) == 1:
                return accented, Look()
    return marks[-1], Look(struck=len(marks) > 1 and marks[-1] in _STRIKES)
