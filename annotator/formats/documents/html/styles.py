"""What an HTML page's attributes and style sheets say about being seen."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import tinycss2
from selectolax.lexbor import LexborHTMLParser, LexborNode
from tinycss2.color3 import RGBA, parse_color

from annotator.formats import limits
from annotator.formats.documents.html.searching import Search
from annotator.formats.documents.page import PATTERNED, Look
from classifier.errors import InputError
from classifier.translation import gettext as _

Style = dict[str, str]

_HEEDED = re.compile(
    r"display|visibility|opacity|color|background(-color|-image)?|font(-family|-size)?|text-decoration(-line)?"
    r"|vertical-align|white-space|list-style(-type)?|position|left|top|text-indent|overflow|(max-)?(height|width)"
    r"|clip(-path)?|float|mso-(hide|element|list)"
)
_SAME_AS = {
    "text-decoration-line": "text-decoration",
    "background-color": "background",
    "list-style-type": "list-style",
    "max-height": "height",
    "max-width": "width",
}
_BY_TAG = {
    **{tag: {"text-decoration": "line-through"} for tag in ("s", "strike")},
    **{tag: {"white-space": "pre"} for tag in ("pre", "textarea", "listing", "xmp", "plaintext")},
    "sup": {"vertical-align": "super"},
    "mark": {"background": "yellow"},
}
_BY_ATTRIBUTE = {"color": "color", "text": "color", "face": "font-family", "bgcolor": "background"}
_SCREEN = re.compile(
    r"(?:^|,)\s*(?:(?:only )?(?:screen|all)|\(min-width[^()]*\))(?: and \(min-[^()]*\))*\s*(?:,|$)"
)
_ZERO = re.compile(r"0*\.?0+[a-z%]*")
_FAR_OFF = re.compile(r"-\d{4,}.*|-\d{3}r?em|-9\d\dp[xt]")
_ILLEGIBLE = re.compile(r"(?:1|0?\.\d+)p[xt]")
_CLIPPED_AWAY = re.compile(r"inset\((?:50|100)%\)|circle\(0\w*\)")
_PSEUDO_ELEMENT = re.compile(r"::?(before|after)$", re.I)
_LONGEST_GENERATED = 80
_CLIPPED_TO_A_DOT = re.compile(r"rect\((?:[01](?:px)?[\s,]*){4}\)")
_LIFTED = re.compile(r"-(?:[2-9]|0?\.[2-9]\d*em)")
_RELATIVE_SIZE = re.compile(r"[\d.]*[1-9][\d.]*(?:em|%)")
_UP_TO_THE_SIZE = re.compile(r"^.*\d(?:p[tx]|em|%)\S*")


class _Declaration(NamedTuple):
    name: str
    value: str
    important: bool = False


class _Specificity(NamedTuple):
    ids: int
    classes: int
    elements: int


_INLINE = _Specificity(ids=1000, classes=0, elements=0)


class _Winner(NamedTuple):
    """The value of a property that has the highest rank so far."""

    value: str
    rank: tuple[bool, _Specificity]


def _declarations(content: Any) -> list[_Declaration]:
    found = []
    for item in tinycss2.parse_blocks_contents(content, skip_comments=True, skip_whitespace=True):
        if item.type == "declaration" and _HEEDED.fullmatch(item.lower_name):
            name = _SAME_AS.get(item.lower_name, item.lower_name)
            found.append(_Declaration(name, _written(item.value).lower(), item.important))
    return found


def _written(tokens: list[Any]) -> str:
    try:
        return str(tinycss2.serialize(tokens)).strip()
    except RecursionError:
        raise InputError(_(limits.TOO_INTRICATE)) from None


def _is_for_screen(media: str) -> bool:
    return not media.strip() or bool(_SCREEN.search(media[:200].lower()))


def _rules(rules: Iterable[Any], depth: int = 0) -> Iterator[Any]:
    for rule in rules:
        if rule.type == "qualified-rule":
            yield rule
        elif rule.type == "at-rule" and rule.content and depth < 5:
            on_screen = rule.lower_at_keyword == "media" and _is_for_screen(_written(rule.prelude))
            if on_screen or rule.lower_at_keyword == "layer":
                yield from _rules(tinycss2.parse_rule_list(rule.content), depth + 1)


def _selectors(rule: Any) -> list[str]:
    selectors: list[list[Any]] = [[]]
    for token in rule.prelude:
        if token == ",":
            selectors.append([])
        else:
            selectors[-1].append(token)
    return [_written(selector) for selector in selectors]


def _styled(rule: Any) -> Iterator[tuple[str, list[_Declaration]]]:
    """Words that a rule puts before or after an element count as its properties "before" and "after"."""
    declarations = _declarations(rule.content)
    words = None
    for selector in _selectors(rule):
        if pseudo := _PSEUDO_ELEMENT.search(selector):
            words = _generated(rule.content) if words is None else words
            if words:
                yield selector[: pseudo.start()], [_Declaration(pseudo[1].lower(), words)]
        elif declarations:
            yield selector, declarations


def _generated(content: Any) -> str:
    """Only words and colons: the rest is ornament, or an icon in a font of its own."""
    for item in tinycss2.parse_blocks_contents(content, skip_comments=True, skip_whitespace=True):
        if item.type == "declaration" and item.lower_name == "content":
            tokens = [token for token in item.value if token.type != "whitespace"]
            if any(token.type != "string" for token in tokens):
                return ""
            text = "".join(token.value for token in tokens)
            return text if re.search(r"[\w:]", text) and len(text) <= _LONGEST_GENERATED else ""
    return ""


def _specificity(selector: str) -> _Specificity:
    bare = re.sub(r"\[[^\[\]]*\]", ".a", selector).replace(":not(", " ")
    return _Specificity(
        ids=bare.count("#"),
        classes=bare.count(".") + bare.count(":"),
        elements=len(re.findall(r"(?:^|[\s>+~])[A-Za-z]", bare)),
    )


def _screen_rules(tree: LexborHTMLParser) -> Iterator[Any]:
    for sheet in tree.css("style"):
        if _is_for_screen(sheet.attributes.get("media") or ""):
            yield from _rules(
                tinycss2.parse_stylesheet(sheet.text(), skip_comments=True, skip_whitespace=True)
            )


class Cascade:
    def __init__(self, tree: LexborHTMLParser) -> None:
        self._declared: defaultdict[int, dict[str, _Winner]] = defaultdict(dict)
        self._inline: dict[str, list[_Declaration]] = {}
        search = Search(tree)
        size, work = len(search.elements), 0
        if size > limits.HTML_ELEMENTS:
            raise InputError(_(limits.TOO_INTRICATE))
        for rule in _screen_rules(tree):
            for selector, declarations in _styled(rule):
                nodes = search.matching(selector)
                # The parser's search is about fifty times as quick as what is done with its finds.
                work += size // 50 + len(nodes) * len(declarations)
                if work > limits.DOCUMENT_PARTS:
                    raise InputError(_(limits.TOO_INTRICATE))
                for node in nodes:
                    _declare(self._declared[node.mem_id], declarations, _specificity(selector))

    def style(self, node: LexborNode) -> Style:
        attributes = node.attributes
        style = dict(_BY_TAG.get(node.tag or "", {}))
        for attribute, name in _BY_ATTRIBUTE.items():
            if given := attributes.get(attribute):
                style[name] = given.lower()
        if "hidden" in attributes or (node.tag == "dialog" and "open" not in attributes):
            style["display"] = "none"
        if attributes.get("background"):
            style["background-image"] = "url"
        declared = dict(self._declared.get(node.mem_id, {}))
        if inline := attributes.get("style"):
            if inline not in self._inline:
                self._inline[inline] = _declarations(inline)
            _declare(declared, self._inline[inline], _INLINE)
        return style | {name: winner.value for name, winner in declared.items()}


def _declare(
    declared: dict[str, _Winner], declarations: list[_Declaration], specificity: _Specificity
) -> None:
    for name, value, important in declarations:
        rank = (important, specificity)
        if name not in declared or rank >= declared[name].rank:
            declared[name] = _Winner(value, rank)


def is_removed(style: Style) -> bool:
    """Whether an element is unseen with all that it holds."""
    is_undisplayed = style.get("display") == "none" or style.get("mso-hide") == "all"
    is_transparent = bool(_ZERO.fullmatch(style.get("opacity", "")[:20]))
    return is_undisplayed or is_transparent or _is_off_the_page(style) or _is_clipped_away(style)


def _is_placed(style: Style) -> bool:
    return style.get("position") in ("absolute", "fixed", "relative")


def _is_off_the_page(style: Style) -> bool:
    offsets = ("text-indent", "left", "top") if _is_placed(style) else ("text-indent",)
    return any(_FAR_OFF.fullmatch(style.get(name, "")) for name in offsets)


def _is_clipped_away(style: Style) -> bool:
    if style.get("overflow") == "hidden" and any(
        _is_tiny(style.get(side, "")) for side in ("height", "width")
    ):
        return True
    if _is_placed(style) and _CLIPPED_TO_A_DOT.fullmatch(style.get("clip", "")):
        return True
    return bool(_CLIPPED_AWAY.fullmatch(style.get("clip-path", "")))


def is_invisible(style: Style, inherited: bool) -> bool:
    """An element within an invisible one can show itself again."""
    if "visibility" in style:
        return style["visibility"] in ("hidden", "collapse")
    return inherited


def is_sizeless(style: Style, inherited: bool) -> bool:
    size = style.get("font-size", "")[:20]
    if not size or _RELATIVE_SIZE.fullmatch(size):
        return inherited and "font" not in style
    return _is_tiny(size)


def _is_tiny(length: str) -> bool:
    return bool(_ZERO.fullmatch(length[:20]) or _ILLEGIBLE.fullmatch(length[:20]))


def _colour(text: str) -> str:
    """Empty for a transparent one."""
    colour = parse_color(f"#{text}" if re.fullmatch(r"[0-9a-f]{6}", text) else text[:100])
    if text == "none" or (isinstance(colour, RGBA) and not colour.alpha):
        return ""
    if not isinstance(colour, RGBA) or colour.alpha < 1:
        return PATTERNED
    return "".join(f"{round(min(1, max(0, part)) * 255):02x}" for part in colour[:3])


def look_of(style: Style, around: Look) -> Look:
    look = around
    if "line-through" in style.get("text-decoration", ""):
        look = look._replace(struck=True)
    is_lifted = style.get("position") == "relative" and _LIFTED.match(style.get("top", ""))
    if style.get("vertical-align") == "super" or is_lifted:
        look = look._replace(raised=True)
    if family := style.get("font-family") or style.get("font"):
        font = family.partition(",")[0]
        if "font-family" not in style:
            font = _UP_TO_THE_SIZE.sub("", font[:100])
        look = look._replace(font=font)
    if style.get("background-image", "none") != "none":
        look = look._replace(background=PATTERNED)
    elif "background" in style:
        look = look._replace(background=_colour(style["background"]) or look.background)
    if style.get("color", "inherit") != "inherit":
        colour = _colour(style["color"])
        look = look._replace(colour="" if colour == PATTERNED else colour, hidden=look.hidden or not colour)
    return look
