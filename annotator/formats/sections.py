"""Whether a piece of text has a section header of its own, before a reader gives it one."""

from classifier.text import split_report


def opening_kind(text: str) -> str:
    """The kind of the section header that the text starts with, if it does."""
    sections = split_report(text.lstrip()[:200]).sections
    return sections[0].kind if sections and sections[0].body > sections[0].start else ""
