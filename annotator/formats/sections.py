"""Whether a piece of text has a section header of its own, before a reader gives it one."""

from collections import Counter

from classifier.text import split_report
from classifier.text.marks import may_name_a_field
from classifier.text.rewording import wordings


def opening_kind(text: str) -> str:
    """The kind of the section header that the text starts with, if it does."""
    opening = text.lstrip()[:200]
    split = split_report(opening)
    if not split.sections:
        return ""
    start, body, _, kind = split.sections[0]
    return kind if may_name_a_field(opening[start:body], split.language) else ""


def differ_in_added_headers(one: str, other: str, language: str) -> bool:
    """Whether two texts are the same, sentence for sentence, but that one has headers which the other lacks."""
    shorter, longer = sorted((one.split(), other.split()), key=len)
    if len(shorter) == len(longer) or not Counter(shorter) <= Counter(longer):
        return False
    return _apart_from_headers(one, language) == _apart_from_headers(other, language)


def _apart_from_headers(text: str, language: str) -> tuple[list[str], list[str], list[str]]:
    split = split_report(text, language)
    bodies = [word for section in split.sections for word in text[section.body : section.end].split()]
    return bodies, wordings(text, split.sentences), [sentence.section for sentence in split.sentences]
