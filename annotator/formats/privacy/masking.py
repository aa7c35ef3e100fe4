"""Identifiers in a text of whose patient nothing else is known."""

import re

from annotator.formats.privacy import patterns
from annotator.formats.privacy.labelled_values import is_label
from annotator.formats.privacy.patient import Patient
from annotator.formats.privacy.spelling import is_hidden
from classifier.translation import gettext as _

_FHIR_ELEMENTS = ("subject", "identifier")
_LABELLED_LINE = re.compile(r"^[ \t]*([^:\t\n]{1,60})[:\t].*\n?", re.MULTILINE)


def identifying_text(text: str) -> dict[str, str]:
    """An example of each kind of identifier that the text seems to hold."""
    examples: dict[str, str] = {}
    for found in patterns.likely(text):
        start, end = found.span
        if not is_hidden(text[start:end]):
            examples.setdefault(_(found.kind.value), found.example)
    return examples


def mask_text(text: str) -> str:
    return Patient().mask_with(text, patterns.likely(text))


def without_identity_lines(text: str) -> str:
    """For a generated narrative, which lists the patient's fields line by line."""

    def kept(line: re.Match[str]) -> str:
        label = line[1].strip()
        return "" if is_label(label) or label.lower() in _FHIR_ELEMENTS else line[0]

    return _LABELLED_LINE.sub(kept, text)
