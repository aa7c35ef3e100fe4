"""The BI-RADS assessment category of a breast report."""

import re

from classifier.document import CONCLUSION, FINDINGS, HISTORY
from classifier.text.assessment import Mention, mentions
from classifier.text.folding import words
from classifier.text.headers import ADDENDUM, COMPARISON
from classifier.text.phrases import in_any_language, setting
from classifier.text.split import Split, split_report

# The side that needs more decides the study's category, so an incomplete side (0) outranks a benign one.
_URGENCY = ("1", "2", "3", "0", "4", "4A", "4B", "4C", "5", "6")
_ACR_CATEGORY = re.compile(r"\bACR ?[0-6](?![\d.,]\d)")
_CLAUSE = re.compile(r"[.;,\n)]")


def _is_earlier(text: str, mention: Mention) -> bool:
    clause = _CLAUSE.split(text[max(0, mention.start - 40) : mention.start])[-1]
    return not in_any_language("birads.earlier").isdisjoint(words(clause)[-3:])


def _categories(text: str, start: int, end: int) -> list[str]:
    found = [mention.category for mention in mentions(text, start, end) if not _is_earlier(text, mention)]
    # A key that lists the categories in order assesses nothing.
    digits = "".join(category[0] for category in found)
    if key := re.search(r"0?1234+5?6?", digits):
        del found[key.start() : key.end()]
    return found


def birads(text: str, split: Split | None = None) -> str | None:
    """The higher side's category, 0 to 6 or 4A to 4C, from the last addendum with one, else the conclusion.

    Categories in the history and the comparison are an earlier study's. Pass `split` if it is at hand.
    """
    if "ACR" not in text and "rad" not in text.lower():
        return None
    if next(mentions(text, 0, len(text)), None) is None and not _ACR_CATEGORY.search(text):
        return None
    split = split or split_report(text)
    sections = [section for section in split.sections if section.kind not in (HISTORY, COMPARISON)]
    groups = [[section] for section in reversed(sections) if section.kind == ADDENDUM]
    groups.append([section for section in sections if section.kind == CONCLUSION])
    groups.append([section for section in sections if section.kind == FINDINGS])
    groups.append(sections)
    for group in groups:
        found = [category for section in group for category in _categories(text, section.start, section.end)]
        if not found and setting(split.language, "birads.acr_is_category"):
            # France calls the categories ACR 0 to ACR 6; elsewhere that is the breast's density.
            found = [hit[-1] for s in group for hit in _ACR_CATEGORY.findall(text, s.start, s.end)]
        if found:
            return max(found, key=_URGENCY.index)
    return None
