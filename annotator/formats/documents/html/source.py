"""Recognising HTML, and readying it for a browser's parser."""

import re
from collections import Counter

from annotator.formats import limits
from classifier.errors import InputError
from classifier.translation import gettext as _

_BLOCKS = "p|div|table|[ou]l|dl|h[1-6]|pre|section|article|blockquote|center|body|head|style|form"
_OTHERS = (
    "a|b|i|u|s|em|strong|span|font|su[bp]|del|ins|strike|small|big|tt|code|mark|label|li|d[td]|t[rdh]|thead"
    "|tbody|tfoot|caption|col|colgroup|br|hr|img|input|select|option|textarea|header|footer|script|meta|title"
    "|html|link|o:p"
)
_ATTRIBUTES = (
    r"""(?:\s++(?:[\w:-]++\s*+=\s*+(?:"[^"]{0,100000}+"|'[^']{0,100000}+'|[^\s<>"']++)"""
    r"|hidden|checked|selected|disabled|readonly|nowrap|multiple|noshade))*+\s*+/?>"
)
_SURE_TAG = re.compile(rf"</?({_BLOCKS}|{_OTHERS}){_ATTRIBUTES}", re.I)
_OPENS_WITH_BLOCK = re.compile(rf"\s*<(?:{_BLOCKS}){_ATTRIBUTES}", re.I)
_PAGE_START = re.compile(
    r"[\s\ufeff]*+(?:<\?xml[^<>]*+>\s*+|<!--.{0,500}?-->\s*+){0,5}+<(?:html|head[\s>]|body[\s>]|!doctype html)",
    re.I | re.S,
)
_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)"
    r"|<(?P<raw>script|style|noscript)\b[^<>]*+(?<!/)>.*?(?:</(?P=raw)\s*>|\Z)"
    r"|<!\[CDATA\[(?P<literal>.*?)(?:\]\]>|\Z)"
    r"""|<(?P<closing>/?)(?P<name>[A-Za-z][^\s/<>]*+)(?P<rest>(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^<>])*+)(?P<end>>?)""",
    re.I | re.S,
)
_QUOTED = re.compile(r""""[^"]*"|'[^']*'""")
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "wbr"}
_END_OPTIONAL = {"p", "li", "dt", "dd", "option", "optgroup", "tr", "td", "th", "tbody", "thead", "colgroup"}
_MOST_ATTRIBUTES = 500


def is_page(value: str) -> bool:
    return bool(_PAGE_START.match(value))


def is_fragment(value: str) -> bool:
    """A line break, a paragraph or a pair of tags. "<4 mm", "a<b" and "<name>" are none."""
    opened = set()
    for tag in _SURE_TAG.finditer(value):
        name = tag[1].lower()
        closes_pair = tag[0].startswith("</") and name in opened
        if name in ("br", "p", "div") or closes_pair:
            return True
        opened.add(name)
    return False


def is_mostly_plain(fragment: str) -> bool:
    """Whether a fragment is typed text with some tags in it, in which line ends count."""
    return not is_page(fragment) and not _OPENS_WITH_BLOCK.match(fragment)


def prepared(source: str, *, mostly_plain: bool) -> str:
    """XHTML's forms spelled as HTML, and a "<" that opens no tag as text.

    The standard's parser looks through all open elements at each tag, so that work is bounded here.
    """
    opened: Counter[str] = Counter()
    depth = work = 0

    def mended(found: re.Match[str]) -> str:
        nonlocal depth, work
        if found["literal"] is not None:
            return found["literal"].replace("&", "&amp;").replace("<", "&lt;")
        if not found["name"]:
            return "" if (found["raw"] or "").lower() == "noscript" else found[0]
        is_typed_text = mostly_plain and not _SURE_TAG.fullmatch(found[0])
        if not found["end"] or is_typed_text:
            return found[0].replace("<", "&lt;")
        name, rest = found["name"].lower(), found["rest"]
        work += depth + 1
        is_overloaded = (
            len(rest) > _MOST_ATTRIBUTES and len(_QUOTED.sub(" ", rest).split()) > _MOST_ATTRIBUTES
        )
        if work > limits.DOCUMENT_PARTS or is_overloaded:
            raise InputError(_(limits.TOO_INTRICATE))
        if name in _VOID:
            return found[0]
        if rest.endswith("/") and not found["closing"]:
            return f"<{name}{rest[:-1]}></{name}>"
        closes_nothing = found["closing"] and not opened[name]
        if name not in _END_OPTIONAL and not closes_nothing:
            step = -1 if found["closing"] else 1
            opened[name] += step
            depth += step
        return found[0]

    return _MARKUP.sub(mended, source.encode(errors="replace").decode())
