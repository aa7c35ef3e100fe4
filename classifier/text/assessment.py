"""Mentions of a BI-RADS assessment category."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from classifier.text.folding import words
from classifier.text.phrases import in_any_language

NAME = re.compile(r"[Bb](?<![^\W\d].)(?i:i[-‐‑– ]{0,3}rada?s?)(?![^\W\d])")
# For a quick refusal, in small letters.
_END_OF_NAME = re.compile(r"rada?s?(?![a-z])")
CATEGORY = re.compile(
    r"(?:(?<![^\W_])|(?<=[dD][sS]))(?:0?(?P<digit>[0-6])|(?P<roman>VI|IV|V|III|II|I|O))"
    r"(?:[ -]?(?P<letter>[bcBC]|A(?! [A-Z]{2})|(?<! )a|a(?! \w)))?"
    r"(?!\w|[.,]\d| ?(?:mm|cm|%))"
)
_OTHER_SIDE = re.compile(r" ?/ ?")
_ROMAN = {"O": "0", "I": "1", "II": "2", "III": "3", "IV": "4", "V": "5", "VI": "6"}
_REACH = 50


class Mention(NamedTuple):
    start: int
    category: str
    category_start: int


def _category(match: re.Match[str]) -> str:
    digit = match["digit"] or _ROMAN[match["roman"]]
    return digit + (match["letter"] or "").upper() if digit == "4" else digit


def _is_filler(text: str) -> bool:
    allowed = in_any_language("birads.fillers", "sides.left", "sides.right", "sides.both", "titles.organs")
    return all(word in allowed for word in words(text))


def mentions(text: str, start: int, end: int) -> Iterator[Mention]:
    """Each category that follows the name "BI-RADS". A breast density ("BI-RADS density 3") is none."""
    if not _END_OF_NAME.search(text[start:end].lower()):
        return
    for name in NAME.finditer(text, start, end):
        match = CATEGORY.search(text, name.end(), min(end, name.end() + _REACH))
        if not match or not _is_filler(text[name.end() : match.start()]):
            continue
        yield Mention(name.start(), _category(match), match.start())
        # "BI-RADS 2/4" and "BI-RADS: right 2, left 4" give both sides after one name.
        limit = min(end, match.end() + _REACH)
        if second := CATEGORY.search(text, match.end(), limit):
            between = text[match.end() : second.start()]
            sided = not in_any_language("sides.left", "sides.right").isdisjoint(words(between))
            one_sentence = "." not in between.rstrip(" .:")  # the stop of "li. 4" ends none
            if _OTHER_SIDE.fullmatch(between) or (sided and one_sentence and _is_filler(between)):
                yield Mention(name.start(), _category(second), second.start())
