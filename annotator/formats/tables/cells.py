"""What a workbook's cell shows, given its value and its format."""

import datetime
import math
import re
from typing import NamedTuple
from xml.etree.ElementTree import Element

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils.datetime import from_excel

from annotator.formats.documents.page import PATTERNED, WHITE, Look, Page, Paragraph
from annotator.formats.documents.typography import is_symbol_font
from annotator.formats.office_package import integer, is_on, value

_ESCAPES = re.compile(r"(?:_x[0-9A-Fa-f]{4}_)+")
_FIXED_DIGITS = re.compile(r"(0+)(?:\.(0+))?")
_DIGIT_GROUPS = re.compile(r"0+(?:[-/ ]0+)+")
_LITERAL = r'(?:"[^"]*"|\\.|[ %])*'
_WITH_WORDS = re.compile(rf"({_LITERAL})([0#,.]+|General)({_LITERAL})")


class Format(NamedTuple):
    look: Look = Look()
    pattern: str = ""
    is_date: bool = False


def _look(font: Element | None) -> Look:
    name = value(font, "name") or value(font, "rFont")
    return Look(
        struck=font is not None and is_on(font.find("strike")),
        raised=value(font, "vertAlign") == "superscript",
        font=name if is_symbol_font(name) else "",
        colour=WHITE if font is not None and _is_white(font.find("color")) else "",
    )


def _is_white(colour: Element | None) -> bool:
    if colour is None or colour.get("tint", "0").strip("0."):
        return False
    return (
        colour.get("rgb", "")[-6:].lower() == WHITE
        or colour.get("theme") == "0"
        or colour.get("indexed") in ("1", "9")
    )


def cell_formats(styles: Element) -> list[Format]:
    looks = dict(enumerate(map(_look, styles.findall("fonts/font"))))
    own = {
        integer(node.get("numFmtId")): node.get("formatCode", "") for node in styles.findall("numFmts/numFmt")
    }
    patterns = BUILTIN_FORMATS | own
    formats = []
    for style in styles.findall("cellXfs/xf"):
        pattern = patterns.get(integer(style.get("numFmtId")), "")[:255]
        look = looks.get(integer(style.get("fontId")), Look())
        look = look._replace(
            hidden=pattern == ";;;", background=PATTERNED if integer(style.get("fillId")) else WHITE
        )
        formats.append(Format(look, pattern, is_date_format(pattern)))
    return formats


Runs = list[tuple[str, Look | None]]
"""A cell's text. A run with no look of its own has the cell's."""


def _unescaped(escapes: re.Match[str]) -> str:
    return bytes.fromhex(re.sub("[_x]", "", escapes[0])).decode("utf-16-be", "replace")


def unescaped(text: str) -> str:
    return _ESCAPES.sub(_unescaped, text)


def runs_of(item: Element) -> Runs:
    """Of a shared or an inline string, without its phonetic guides."""
    runs: Runs = []
    for part in item:
        if part.tag == "t":
            runs.append((unescaped(part.text or ""), None))
        elif part.tag == "r":
            font = part.find("rPr")
            runs.append((unescaped(part.findtext("t", "")), None if font is None else _look(font)))
    return runs


def shown_text(runs: Runs, cell_look: Look, page: Page) -> str:
    looks = [cell_look if look is None else look._replace(hidden=cell_look.hidden) for _, look in runs]
    # A cell that is white throughout most likely lies on the colour of a table's style or of a conditional format.
    if cell_look.background != WHITE or all(look.colour for look in looks):
        looks = [look._replace(colour="", background=WHITE) for look in looks]
    # An ordinary cell is data, and gives exactly what it would in CSV.
    if all(look == Look() for look in looks):
        return "".join(text for text, _ in runs)
    paragraph = Paragraph(page)
    for (text, _), look in zip(runs, looks, strict=True):
        paragraph.write(text, look)
    return "".join(paragraph.take())


def shown_date(moment: object) -> str:
    if isinstance(moment, datetime.datetime) and moment.time() == datetime.time():
        return moment.date().isoformat()
    return str(moment)


def shown_number(number: float, format: Format, epoch: datetime.datetime) -> str:
    """With its zeros and its unit, but never rounded."""
    pattern = format.pattern
    if format.is_date:
        try:
            return shown_date(from_excel(number, epoch, timedelta=is_timedelta_format(pattern)))
        except (OverflowError, ValueError):
            return _digits(number, "")
    groups = re.sub(r'[\\"]', "", pattern)
    places = groups.count("0")
    if _DIGIT_GROUPS.fullmatch(groups) and isinstance(number, int) and 0 <= number < 10**places:
        digits = iter(str(number).zfill(places))
        return re.sub("0", lambda _: next(digits), groups)
    if worded := _WITH_WORDS.fullmatch(pattern.partition(";")[0]):
        is_percentage = "%" in re.sub(r'"[^"]*"|\\.', "", worded[0])
        before, digit_pattern, after = worded.groups()
        shown = _digits(number * 100 if is_percentage else number, digit_pattern)
        return f"{_unquoted(before)}{shown}{_unquoted(after)}".strip()
    return _digits(number, "")


def _unquoted(literal: str) -> str:
    return re.sub(r'\\(.)|"', r"\1", literal)


def _digits(number: float, pattern: str) -> str:
    """A format such as `00000` or `00.000` is how people keep the zeros of identifiers and codes."""
    plain = str(int(number)) if isinstance(number, int) or number.is_integer() else f"{number:.15g}"
    if (fixed := _FIXED_DIGITS.fullmatch(pattern)) and math.isfinite(number):
        decimals = len(fixed[2] or "")
        padded = f"{number:0{len(pattern)}.{decimals}f}"
        if float(padded) == float(plain):
            return padded
    return plain
