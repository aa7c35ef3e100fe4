"""What is known of a patient, held only to take its copies out of a text."""

import datetime
from collections.abc import Iterable
from dataclasses import dataclass, field

from annotator.formats.dates import readings
from annotator.formats.privacy import patterns
from annotator.formats.privacy.names import Name
from annotator.formats.privacy.numbers import date_spans, number_spans
from annotator.formats.privacy.spelling import hide, is_hidden

_MOST_VALUES = 20


@dataclass
class Patient:
    names: list[list[str]] = field(default_factory=list)
    """Each name's parts."""
    numbers: list[str] = field(default_factory=list)
    born: datetime.date | None = None
    perhaps_born: list[datetime.date] = field(default_factory=list)
    """The readings of a birth date such as 02/03/1950."""

    def add_birth_date(self, written: str) -> None:
        self.perhaps_born += readings(written).values()

    def mask(self, text: str) -> str:
        """A message may only refer to its patient, so what its text labels as theirs is masked too."""
        return self.mask_with(text, patterns.unmistakable(text))

    def mask_with(self, text: str, found: Iterable[patterns.Found]) -> str:
        """Masks what was found, its copies where it was labelled, and the copies of what is known."""
        fuller = Patient([*self.names], [*self.numbers], self.born, [*self.perhaps_born])
        spans = []
        for kind, (start, end), _, labelled in found:
            spans.append((start, end))
            value = text[start:end]
            if not labelled or is_hidden(value):
                continue
            if kind is patterns.Kind.NAME:
                fuller.names.append([value])
            elif kind is patterns.Kind.BIRTH_DATE:
                fuller.add_birth_date(value)
            else:
                fuller.numbers.append(value)
        return hide(fuller.mask_copies(text), spans)

    def mask_copies(self, text: str) -> str:
        name = Name(dict.fromkeys(part for parts in self.names for part in parts))
        text = hide(text, name.spans(text))
        spans = []
        for number in list(dict.fromkeys(self.numbers))[:_MOST_VALUES]:
            spans += number_spans(text, number)
        for date in list(dict.fromkeys([self.born, *self.perhaps_born]))[:_MOST_VALUES]:
            if date:
                spans += date_spans(text, date)
        return hide(text, spans)
