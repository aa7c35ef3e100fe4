"""What an HTML page's attributes and style sheets say about being seen."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import tinycss2
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError
from tinycss2.color3 import RGBA, parse_color

from annotator.formats import limits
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
_INLINE = (1000, 0, 0)


def _declarations(content: Any) -> list[tuple[bool, str, str]]:
    """Whether each is important, its name and its value."""
    found = []
    for item in tinycss2.parse_blocks_contents(content, skip_comments=True, skip_whitespace=True):
        if item.type == "declaration" and _HEEDED.fullmatch(item.lower_name):
            name = _SAME_AS.get(item.lower_name, item.lower_name)
            found.append((item.important, name, _written(item.value).lower()))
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


def _styled(rule: Any) -> Iterator[tuple[str, list[tuple[bool, str, str]]]]:
    """Words that a rule puts before or after an element count as its properties "before" and "after"."""
    declarations = _declarations(rule.content)
    words = None
    for selector in _selectors(rule):
        if pseudo := _PSEUDO_ELEMENT.search(selector):
            words = _generated(rule.content) if words is None else words
            if words:
                yield selector[: pseudo.start()], [(False, pseudo[1].lower(), words)]
        elif declarations:
            yield selector, declarations


def _generated(content: Any) -> str:
    """Only words and colons: the rest is ornament, or an icon in a font of its own."""
    for item in tinycss2.parse_blocks_contents(content, skip_comments=True, skip_whitespace=True):
        if item.type == "declaration" and item.lower_name == "content":
            tokens = [token for token in item.value if token.type != "whitespace"]
            text = "".join(token.value for token in tokens) if all(t.type == "string" for t in tokens) else ""
            return text if re.search(r"[\w:]", text) and len(text) <= _LONGEST_GENERATED else ""
    return ""


def _specificity(selector: str) -> tuple[int, int, int]:
    bare = re.sub(r"\[[^\[\]]*\]", ".a", selector).replace(":not(", " ")
    return bare.count("#"), bare.count(".") + bare.count(":"), len(re.findall(r"(?:^|[\s>+~])[A-Za-z]", bare))


class Cascade:
    def __init__(self, tree: LexborHTMLParser) -> None:
        self._declared: defaultdict[int, dict[str, tuple[Any, str]]] = defaultdict(dict)
        self._inline: dict[str, list[tuple[bool, str, str]]] = {}
        sheets = [sheet for sheet in tree.css("style") if _is_for_screen(sheet.attributes.get("media") or "")]
        source = [sheet.text() for sheet in sheets]
        size, work = len(tree.css("*")), 0
        if size > limits.HTML_ELEMENTS:
            raise InputError(_(limits.TOO_INTRICATE))
        for rule in _rules(rule for text in source for rule in tinycss2.parse_stylesheet(text, True, True)):
            for selector, declarations in _styled(rule):
                nodes = _matching(tree, selector)
                # The parser's search is about fifty times as quick as what is done with its finds.
                work += size // 50 + len(nodes) * len(declarations)
                if work > limits.DOCUMENT_PARTS:
                    raise InputError(_(limits.TOO_INTRICATE))
                for node in nodes:
                    _declare(self._declared[node.mem_id], declarations, _specificity(selector))

    def style(self, node: LexborNode) -> Style:
        attributes = node.attributes
        style = dict(_BY_TAG.get(node.tag or "", {}))
        style |= {
            name: given.lower() for key, name in _BY_ATTRIBUTE.items() if (given := attributes.get(key))
        }
        if "hidden" in attributes or (node.tag == "dialog" and "open" not in attributes):
            style["display"] = "none"
        if attributes.get("background"):
            style["background-image"] = "url"
        declared = dict(self._declared.get(node.mem_id, {}))
        if inline := attributes.get("style"):
            if inline not in self._inline:
                self._inline[inline] = _declarations(inline)
            _declare(declared, self._inline[inline], _INLINE)
        return style | {name: text for name, (_rank, text) in declared.items()}


def _matching(tree: LexborHTMLParser, selector: str) -> list[LexborNode]:
    try:
        return tree.css(selector) if selector else []
    except SelectolaxError:
        return []  # A browser, too, passes over a selector that it does not know.


def _declare(
    declared: dict[str, tuple[Any, str]],
    declarations: list[tuple[bool, str, str]],
    specificity: tuple[int, ...],
) -> None:
    for important, name, text in declarations:
        rank = (important, specificity)
        if name not in declared or rank >= declared[name][0]:
            declared[name] = rank, text


def is_removed(style: Style) -> bool:
    """Whether an element is unseen with all that it holds."""
    is_placed = style.get("position") in ("absolute", "fixed", "relative")
    offsets = ("text-indent", "left", "top") if is_placed else ("text-indent",)
    return (
        style.get("display") == "none"
        or style.get("mso-hide") == "all"
        or bool(_ZERO.fullmatch(style.get("opacity", "")[:20]))
        or any(_FAR_OFF.fullmatch(style.get(name, "")) for name in offsets)
        or (
            style.get("overflow") == "hidden"
            and any(_is_tiny(style.get(side, "")) for side in ("height", "width"))
        )
        or bool(_CLIPPED_AWAY.fullmatch(style.get("clip-path", "")))
        or (is_placed and bool(re.fullmatch(r"rect\((?:[01](?:px)?[\s,]*){4}\)", style.get("clip", ""))))
    )


def is_invisible(style: Style, inherited: bool) -> bool:
    """An element within an invisible one can show itself again."""
    if "visibility" in style:
        return style["visibility"] in ("hidden", "collapse")
    return inherited


def is_sizeless(style: Style, inherited: bool) -> bool:
    size = style.get("font-size", "")[:20]
    if not size or re.fullmatch(r"[\d.]*[1-9][\d.]*(?:em|%)", size):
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
    is_lifted = style.get("position") == "relative" and re.match(
        r"-(?:[2-9]|0?\.[2-9]\d*em)", style.get("top", "")
    )
    if style.get("vertical-align") == "super" or is_lifted:
        look = look._replace(raised=True)
    if family := style.get("font-family") or style.get("font"):
        first = family.partition(",")[0]
        look = look._replace(
            font=first if "font-family" in style else re.sub(r"^.*\d(?:p[tx]|em|%)\S*", "", first[:100])
        )
    if style.get("background-image", "none") != "none":
        look = look._replace(background=PATTERNED)
    elif "background" in style:
        look = look._replace(background=_colour(style["background"]) or look.background)
    if style.get("color", "inherit") != "inherit":
        colour = _colour(style["color"])
        look = look._replace(colour="" if colour == PATTERNED else colour, hidden=look.hidden or not colour)
    return look
