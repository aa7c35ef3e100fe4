"""Identifiers in a text of whose patient nothing else is known."""

import re

from annotator.formats.privacy import patterns
from annotator.formats.privacy.labelled_values import is_label
from annotator.formats.privacy.patient import Patient
from annotator.formats.privacy.spelling import hide

_LABELLED_LINE = re.compile(r"^[ \t]*([^:\t\n]{1,60})[:\t].*\n?", re.MULTILINE)


def identifying_text(text: str) -> dict[str, str]:
    """An example of each kind of identifier that the text seems to hold."""
    examples: dict[str, str] = {}
    for kind, (start, end), example, _ in patterns.likely(text):
        value = text[start:end]
        if value != hide(value, [(0, len(value))]):
            examples.setdefault(kind, example)
    return examples


def mask_text(text: str) -> str:
    return Patient().mask_with(text, patterns.likely(text))


def without_identity_lines(text: str) -> str:
    """For a generated narrative, which lists the patient's fields line by line."""

    def kept(line: re.Match[str]) -> str:
        label = line[1].strip()
        return "" if is_label(label) or label.lower() in ("subject", "identifier") else line[0]

    return _LABELLED_LINE.sub(kept, text)
