"""Identifiers that running text gives away by their form, or by a word before them."""

import re
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from annotator.formats.field_labels import Identity
from annotator.formats.privacy.labelled_values import labelled_fields, name_at_start
from annotator.formats.privacy.numbers import DATE
from annotator.formats.privacy.spelling import Span, listed_pattern
from classifier.translation import gettext_noop


class Kind(Enum):
    """Each value is translated where it is shown."""

    NAME = gettext_noop("a name")
    BIRTH_DATE = gettext_noop("a birth date")
    PATIENT_NUMBER = gettext_noop("a patient number")
    PERSONAL_NUMBER = gettext_noop("a personal number")
    NATIONAL_NUMBER = gettext_noop("a national number")
    TELEPHONE = gettext_noop("a telephone number")
    EMAIL = gettext_noop("an e-mail address")


_BIRTH_LABEL = listed_pattern("birth_date_label")
_NUMBER_LABEL = listed_pattern("patient_number_label")
_PHONE_LABEL = listed_pattern("phone_label")
_NATIONAL_NUMBER = listed_pattern("national_number")
_TITLE = re.compile(rf"\b{listed_pattern('title')} ")
# What each pattern hides is its group.
_UNMISTAKABLE = {
    Kind.BIRTH_DATE: re.compile(rf"\b(?i:{_BIRTH_LABEL})[ \t:]{{1,20}}((?i:{DATE}))"),
    Kind.PATIENT_NUMBER: re.compile(
        rf"\b(?i:{_NUMBER_LABEL})[ \t.:#]{{1,20}}([A-Z]{{0,8}}-?\d[\w-]{{2,30}})"
    ),
}
_LIKELY = {
    Kind.NATIONAL_NUMBER: re.compile(rf"\b({_NATIONAL_NUMBER})\b"),
    Kind.TELEPHONE: re.compile(
        rf"(?:\b(?i:{_PHONE_LABEL})[ .:]{{1,4}}(?=[+(\d])"
        r"|(?=\(\d{3}\) ?\d{3}-\d{4}|\b\d{3}-\d{3}-\d{4}))"
        r"([+(\d][\d ()./-]{5,18}\d)"
    ),
    Kind.EMAIL: re.compile(r"\b([\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5})"),
}
_KINDS = {
    Identity.NAME: Kind.NAME,
    Identity.PERHAPS_NAME: Kind.NAME,
    Identity.BIRTH_DATE: Kind.BIRTH_DATE,
    Identity.PATIENT_NUMBER: Kind.PATIENT_NUMBER,
    Identity.OTHER_NUMBER: Kind.PERSONAL_NUMBER,
}


class Found(NamedTuple):
    kind: Kind
    span: Span
    example: str
    labelled: bool = True
    """Whether a label says that it is the patient's, so that its copies are too."""


def unmistakable(text: str) -> Iterator[Found]:
    """Labelled birth dates and patient numbers, and names whose label says that they are the patient's."""
    yield from _matches(text, _UNMISTAKABLE, labelled=True)
    yield from _fields(text, Identity.BIRTH_DATE, Identity.PATIENT_NUMBER, Identity.NAME)


def likely(text: str) -> Iterator[Found]:
    """All that looks identifying."""
    yield from _matches(text, _UNMISTAKABLE, labelled=True)
    yield from _fields(text, *_KINDS)
    yield from _matches(text, _LIKELY, labelled=False)
    for title in _TITLE.finditer(text):
        if name := name_at_start(text[title.end() : title.end() + 100], certain=True):
            start, end = (title.end() + offset for offset in name)
            if not text[start:end].islower():
                yield Found(Kind.NAME, (start, end), text[title.start() : end], labelled=False)


def _matches(text: str, patterns: dict[Kind, re.Pattern[str]], *, labelled: bool) -> Iterator[Found]:
    for kind, pattern in patterns.items():
        for match in pattern.finditer(text):
            yield Found(kind, match.span(1), match[0], labelled)


def _fields(text: str, *wanted: Identity) -> Iterator[Found]:
    for identity, label, (start, end) in labelled_fields(text):
        if identity in wanted:
            yield Found(_KINDS[identity], (start, end), f"{label}: {text[start:end]}")
