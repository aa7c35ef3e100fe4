"""Finding and masking what looks identifying in a report's text. This is no de-identification.

A mask is as long as what it hides, so offsets stay true.
"""

import datetime
import re
from dataclasses import dataclass, field

_WORD = r"[^\W\d_a-zà-ÿ][\w'’-]{0,40}"
_NAME = rf"{_WORD}(?:,? {_WORD}\b(?!:)){{0,3}}"
_TITLE = r"(?:Mr|Mrs|Miss|Ms|Sig\.ra|Sig|Sra|Sr|Mme|Mlle|Herrn?|Frau)\.? "
_NAME_LABEL = r"""patient(?:'s)?\ name|name|patient(?:in|e)?|paziente|paciente|nome|cognome|nombre|apellidos?
    |nom|prénom|nachname|vorname"""
_BIRTH_LABEL = r"""d\.?o\.?b\.?|date\ of\ birth|birth\ ?date|born(?:\ on)?|nat[oa]\ il|data\ di\ nascita
    |fecha\ de\ nacimiento|née?\ le|date\ de\ naissance|geb\.(?:\ am)?|geboren\ am|geburtsdatum"""
_NUMBER_LABEL = r"""mrn|medical\ record(?:\ number)?|patient\ (?:id|number|no)|nhs\ (?:number|no)|ssn
    |nhc|dni|ipp|codice\ fiscale|patienten-?(?:id|nummer)"""
_PHONE_LABEL = r"tel|phone|telefono|teléfono|téléphone|telefon|fax"
_DATE = r"\d{1,4}[-/. ]{1,2}\w{1,10}[-/. ]{1,2}\d{2,4}|[^\W\d]{3,10}\.? \d\d?,? \d{4}|\d{8}"

# What each pattern hides is its last group.
_PATTERNS = {
    "a name": re.compile(rf"\b(?:(?ix:{_NAME_LABEL}) ?:[ \t]{{0,20}}|{_TITLE})({_NAME})"),
    "a birth date": re.compile(rf"\b(?ix:{_BIRTH_LABEL})[ \t:]{{1,20}}({_DATE})"),
    "a patient number": re.compile(
        rf"\b(?ix:{_NUMBER_LABEL})[ \t.:#]{{1,20}}([A-Z]{{0,8}}-?\d[\w-]{{2,30}})"
    ),
    "a national number": re.compile(r"\b(\d{3}-\d\d-\d{4}|[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z])\b"),
    "a telephone number": re.compile(
        rf"(?:\b(?i:{_PHONE_LABEL})[ .:]{{1,4}}(?=[+(\d])"
        r"|(?=\(\d{3}\) ?\d{3}-\d{4}|\b\d{3}-\d{3}-\d{4}))"
        r"([+(\d][\d ()./-]{5,18}\d)"
    ),
    "an e-mail address": re.compile(r"\b([\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5})"),
}
_IDENTITY_LINE = re.compile(
    rf"^[ \t]*(?ix:{_NAME_LABEL}|{_BIRTH_LABEL}|{_NUMBER_LABEL}|subject|identifier)[ ]*[:\t].*\n?",
    re.MULTILINE,
)


def _hidden(text: str) -> str:
    return re.sub(r"\w", "X", text)


def _hide_last_group(match: re.Match[str]) -> str:
    secret = match[match.lastindex or 0]
    return match[0].removesuffix(secret) + _hidden(secret)


def identifying_text(text: str) -> dict[str, str]:
    """An example of each kind of identifier that the text seems to hold."""
    return {
        kind: match[0]
        for kind, pattern in _PATTERNS.items()
        for match in pattern.finditer(text)
        if match[1] != _hidden(match[1])
    }


def mask_text(text: str) -> str:
    for pattern in _PATTERNS.values():
        text = pattern.sub(_hide_last_group, text)
    return text


def without_identity_lines(text: str) -> str:
    """For a generated narrative, which lists the patient's fields line by line."""
    return _IDENTITY_LINE.sub("", text)


@dataclass
class Patient:
    """The patient fields of a message, held only to take their copies out of its text."""

    names: list[list[str]] = field(default_factory=list)
    """Each name's parts."""
    numbers: list[str] = field(default_factory=list)
    born: datetime.date | None = None

    def mask(self, text: str) -> str:
        lower = text.lower()
        patterns = [re.escape(n) for n in self.numbers if len(n) >= 4 and n.lower() in lower]
        if self.born and f"{self.born:%y}" in text:
            patterns += _spellings(self.born)
        for name in self.names:
            parts = [word for part in name for word in re.findall(r"\w[\w'’-]+", part)][:8]
            if any(part.lower() in lower for part in parts):
                text = _mask_name(text, parts)
        if patterns:
            text = re.sub(rf"(?<!\w)(?:{'|'.join(patterns)})(?!\w)", _hide_last_group, text, flags=re.I)
        # The message may only refer to its patient, and these two labels are unmistakable.
        for kind in ("a birth date", "a patient number"):
            text = _PATTERNS[kind].sub(_hide_last_group, text)
        return text


def _mask_name(text: str, parts: list[str]) -> str:
    """One part alone is masked only after a title or label: Ms White's "white matter" is not her name."""
    part = f"(?:{'|'.join(map(re.escape, parts))})"
    several = rf"{part}(?:[\s,^]{{1,3}}(?:\w\.? )?{part}\b){{1,8}}"
    introduced = rf"(?:{_TITLE}|(?x:{_NAME_LABEL})[ \t:]{{1,20}})({part})\b"
    text = re.sub(rf"\b{several}", _hide_last_group, text, flags=re.I)
    return re.sub(rf"\b{introduced}", _hide_last_group, text, flags=re.I)


def _spellings(date: datetime.date) -> list[str]:
    day, year = f"0?{date.day}(?:st|nd|rd|th)?", f"(?:{date.year // 100})?{date:%y}"
    month = rf"(?:0?{date.month}|{date:%b}[a-z]*)"
    gap = "[-/., ]{1,2}"
    orders = [(day, month, year), (month, day, year), (str(date.year), month, day)]
    return [f"{date:%Y%m%d}", *(gap.join(order) for order in orders)]
