"""The BI-RADS assessment category of a breast report."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from classifier.document import CONCLUSION, FINDINGS, HISTORY
from classifier.text.assessment import Mention, mentions
from classifier.text.folding import words
from classifier.text.headers import ADDENDUM, COMPARISON
from classifier.text.phrases import in_any_language, phrases, setting
from classifier.text.split import Split, split_report

# The side that needs more decides the study's category, so an incomplete side (0) outranks a benign one.
_URGENCY = ("1", "2", "3", "0", "4", "4A", "4B", "4C", "5", "6")
_ACR_CATEGORY = re.compile(r"\bACR ?[0-6](?![\d.,]\d)")
_CLAUSE = re.compile(r"[.;,\n)]")
_SENTENCE_END = re.compile(r"(?<!\b\w\w)\.|[;\n]")  # the stop of "li. 4" ends none
_REACH = 300
_SIDES = ("left", "right")


class Assessment(NamedTuple):
    start: int
    category: str
    sides: frozenset[str]
    """Empty where it is the whole study's."""


def _is_earlier(text: str, mention: Mention) -> bool:
    clause = _CLAUSE.split(text[max(0, mention.start - 40) : mention.start])[-1]
    return not in_any_language("birads.earlier").isdisjoint(words(clause)[-3:])


def _current(text: str, start: int, end: int) -> list[Mention]:
    found = [mention for mention in mentions(text, start, end) if not _is_earlier(text, mention)]
    # A key that lists the categories in order assesses nothing.
    digits = "".join(mention.category[0] for mention in found)
    if key := re.search(r"0?1234+5?6?", digits):
        del found[key.start() : key.end()]
    return found


def birads(text: str, split: Split | None = None) -> str | None:
    """The higher side's category, 0 to 6 or 4A to 4C, from the last addendum with one, else the conclusion.

    Categories in the history and the comparison are an earlier study's. Pass `split` if it is at hand.
    """
    if next(mentions(text, 0, len(text)), None) is None and not (
        "ACR" in text and _ACR_CATEGORY.search(text)
    ):
        return None
    split = split or split_report(text)
    sections = [section for section in split.sections if section.kind not in (HISTORY, COMPARISON)]
    groups = [[section] for section in reversed(sections) if section.kind == ADDENDUM]
    groups.append([section for section in sections if section.kind == CONCLUSION])
    groups.append([section for section in sections if section.kind == FINDINGS])
    groups.append(sections)
    for group in groups:
        found = [each.category for section in group for each in _current(text, section.start, section.end)]
        if not found and setting(split.language, "birads.acr_is_category"):
            # France calls the categories ACR 0 to ACR 6; elsewhere that is the breast's density.
            found = [hit[-1] for s in group for hit in _ACR_CATEGORY.findall(text, s.start, s.end)]
        if found:
            return max(found, key=_URGENCY.index)
    return None


def _sides(text: str, language: str) -> frozenset[str]:
    present = set(words(text))
    if present & phrases(language, "sides.both"):
        return frozenset(_SIDES)
    return frozenset(side for side in _SIDES if present & phrases(language, f"sides.{side}"))


def assessments(text: str, start: int, language: str) -> list[Assessment]:
    """The categories from `start` on, each with the breast that its sentence gives it."""
    found = [(each.category_start, each.category) for each in _current(text, start, len(text))]
    if not found and setting(language, "birads.acr_is_category"):
        found = [(hit.end() - 1, hit[0][-1]) for hit in _ACR_CATEGORY.finditer(text, start)]
    places = [start, *(place for place, _ in found), len(text)]
    assessed = []
    side_follows = False
    for number, (place, category) in enumerate(found, 1):
        leads = _SENTENCE_END.split(text[max(places[number - 1], place - _REACH) : place])
        tails = _SENTENCE_END.split(text[place : min(places[number + 1], place + _REACH)])
        before, after = _sides(leads[-1], language), _sides(tails[0].partition(",")[0], language)
        # The first of a sentence shows its order: "right BI-RADS 2, left 4" or "BI-RADS 2 right, 4 left".
        if number == 1 or len(leads) > 1:
            side_follows = not before
        assessed.append(Assessment(place, category, after if side_follows else before))
    return assessed


def highest(assessed: Iterable[Assessment]) -> Assessment:
    return max(assessed, key=lambda each: _URGENCY.index(each.category))
