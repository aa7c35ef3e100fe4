"""The text of an HTML page or fragment."""

import html
import re
from collections.abc import Iterator

from annotator.formats.documents import typography
from annotator.formats.documents.extracted import Extracted

_BLOCKS = {
    "p",
    "div",
    "br",
    "li",
    "ul",
    "ol",
    "dt",
    "dd",
    "pre",
    "hr",
    "blockquote",
    *(f"h{n}" for n in range(1, 7)),
}
# Unit and record separators mark cells and rows until the whole row is known.
_TAG_MARKS = {
    "td": "\x1f",
    "th": "\x1f",
    "li": "\n- ",
    **dict.fromkeys(("tr", "/tr", "table", "/table"), "\x1e"),
}
_HIDDEN_HTML = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|title)\b[^<>]*(?<!/)>.*?(?:</\1\s*>|\Z)|<[!?][^<>]*>", re.I | re.S
)
_TAG = re.compile(r"<(/?[A-Za-z][\w:]*+)[^<>]*>")


def _html_parts(source: str) -> Iterator[str]:
    """`html.parser` takes quadratic time over unclosed tags, so a damaged file would stall it."""
    parts = _TAG.split(_HIDDEN_HTML.sub("", source))
    preformatted = False
    for text, tag in zip(parts[::2], [*map(str.lower, parts[1::2]), ""], strict=True):
        yield html.unescape(text if preformatted else re.sub(r"\s+", " ", text))
        yield _TAG_MARKS.get(tag, "\n" * (tag.lstrip("/") in _BLOCKS))
        preformatted = tag == "pre" or (preformatted and tag != "/pre")


def html_text(source: str) -> Extracted:
    rows = [typography.table_text([row.split("\x1f")]) for row in "".join(_html_parts(source)).split("\x1e")]
    lines = (line.strip() for row in rows for line in row.splitlines())
    return Extracted("\n".join(line for line in lines if line not in ("", "-")))
