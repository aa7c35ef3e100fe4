"""A guideline's text as HTML."""

import re
from html import escape
from itertools import groupby
from typing import NamedTuple

from django.utils.safestring import SafeString, mark_safe


class Tags(NamedTuple):
    """What a line's mark makes of a run of such lines."""

    opening: str
    separator: str
    closing: str


_MARKS = {
    "# ": Tags("<h2>", "</h2><h2>", "</h2>"),
    "- ": Tags("<ul><li>", "</li><li>", "</li></ul>"),
    "> ": Tags("<blockquote>", "<br>", "</blockquote>"),
    "": Tags("<p>", " ", "</p>"),
}
_BOLD = re.compile(r"\*\*([^*]+)\*\*")


def _mark_of(line: str) -> str | None:
    """None for a blank line."""
    if not line.strip():
        return None
    return line[:2] if line[:2] in _MARKS else ""


def as_html(text: str) -> SafeString:
    """Headings, lists, examples and bold. There are no links or images, so nothing can be loaded or run."""
    parts = []
    for mark, lines in groupby(text.splitlines(), _mark_of):
        if mark is None:
            continue
        tags = _MARKS[mark]
        contents = [_BOLD.sub(r"<strong>\1</strong>", escape(line.removeprefix(mark))) for line in lines]
        parts.append(tags.opening + tags.separator.join(contents) + tags.closing)
    return mark_safe("".join(parts))
