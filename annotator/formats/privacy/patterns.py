"""Identifiers that running text gives away by their form, or by a word before them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from annotator.formats.field_labels import Identity
from annotator.formats.privacy.labelled_values import labelled_fields, name_at_start
from annotator.formats.privacy.numbers import DATE
from annotator.formats.privacy.spelling import Span

NAME, BIRTH_DATE, NUMBER = "a name", "a birth date", "a patient number"
_BIRTH_LABEL = r"""d\.?o\.?b\.?|date\ of\ birth|birth\ ?date|born(?:\ on)?|nat[oa]\ il|data\ di\ nascita
    |fecha\ de\ nacimiento|nacid[oa]\ el|né(?:e|\(e\))?\ le|date\ de\ naissance|geb\.(?:\ am)?|geboren\ am
    |geburtsdatum"""
_NUMBER_LABEL = r"""mrn|medical\ record(?:\ number)?|patient\ (?:id|number|no)|nhs\ (?:number|no)|ssn
    |nhc|dni|ipp|codice\ fiscale|patienten-?(?:id|nummer)"""
_PHONE_LABEL = r"tel|phone|telefono|teléfono|téléphone|telefon|fax"
_TITLE = re.compile(
    r"\b(?:(?:Mr|Mrs|Ms|Sig\.ra|Sig|Sra|Sr|Mme|Mlle)\.?|Miss|Herrn?|Frau|Monsieur|Madame|Signora?|Señora?) "
)
# What each pattern hides is its group.
_UNMISTAKABLE = {
    BIRTH_DATE: re.compile(rf"\b(?ix:{_BIRTH_LABEL})[ \t:]{{1,20}}((?i:{DATE}))"),
    NUMBER: re.compile(rf"\b(?ix:{_NUMBER_LABEL})[ \t.:#]{{1,20}}([A-Z]{{0,8}}-?\d[\w-]{{2,30}})"),
}
_LIKELY = {
    "a national number": re.compile(r"\b(\d{3}-\d\d-\d{4}|[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z])\b"),
    "a telephone number": re.compile(
        rf"(?:\b(?i:{_PHONE_LABEL})[ .:]{{1,4}}(?=[+(\d])"
        r"|(?=\(\d{3}\) ?\d{3}-\d{4}|\b\d{3}-\d{3}-\d{4}))"
        r"([+(\d][\d ()./-]{5,18}\d)"
    ),
    "an e-mail address": re.compile(r"\b([\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5})"),
}
_KINDS = {
    Identity.NAME: NAME,
    Identity.PERHAPS_NAME: NAME,
    Identity.BIRTH_DATE: BIRTH_DATE,
    Identity.PATIENT_NUMBER: NUMBER,
    Identity.OTHER_NUMBER: "a personal number",
}


class Found(NamedTuple):
    kind: str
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
            start, end = title.end() + name[0], title.end() + name[1]
            if not text[start:end].islower():
                yield Found(NAME, (start, end), text[title.start() : end], labelled=False)


def _matches(text: str, patterns: dict[str, re.Pattern[str]], *, labelled: bool) -> Iterator[Found]:
    for kind, pattern in patterns.items():
        for match in pattern.finditer(text):
            yield Found(kind, match.span(1), match[0], labelled)


def _fields(text: str, *wanted: Identity) -> Iterator[Found]:
    for identity, label, (start, end) in labelled_fields(text):
        if identity in wanted:
            yield Found(_KINDS[identity], (start, end), f"{label}: {text[start:end]}")
