"""What a label, on a column or in a document, says that its value is.

It is read by its words, in any order. They are in each language's `field_labels.toml`, which explains the lists.
"""

import re
from enum import Enum, IntEnum, auto
from functools import partial
from typing import NamedTuple

from annotator.formats import vocabulary
from classifier.caches import remember_text
from classifier.text.words import fold_accents


class Identity(Enum):
    NAME = auto()
    PERHAPS_NAME = auto()
    """A bare "Name" may be an examination's, and a bare "Patient" may hold a number."""
    BIRTH_DATE = auto()
    PATIENT_NUMBER = auto()
    OTHER_NUMBER = auto()
    """Of a stay, an insurance or a telephone: it identifies, but is not fit to group a patient's reports."""
    OTHER = auto()


class Event(IntEnum):
    """What a date is of, from the best to date a report by to the worst."""

    EXAMINATION = auto()
    UNSTATED = auto()
    REPORT = auto()
    ORDER = auto()


class DateRank(NamedTuple):
    """How well a column would date a report, the lowest being best."""

    event: Event
    may_be_only_a_time: bool = False


_listed = partial(vocabulary.word_set, "field_labels")

_FILLERS = _listed("fillers") | {"1", "2"}
_JOINERS = vocabulary.word_list("field_labels", "joiners")
_PATIENT = _listed("person.patient")
_VAGUE_PATIENT = _listed("person.vague_patient")
_WHO = _listed("person.identity")
_NOT_THE_PATIENT = _listed("person.not_the_patient")

_NAME = _listed("name.any")
_PERSONAL_NAME = _listed("name.personal")
_FIRST_OR_LAST = _listed("name.first_or_last")
_PART_OF_NAME = _listed("name.part") | _FIRST_OR_LAST
_WHICH_NAME = _listed("name.which") | _PART_OF_NAME

_NUMBER = _listed("number.number")
_ROW_ID = _listed("number.row_id")
_KEY = _listed("number.key")
_RECORD_NUMBER = _listed("number.patient_number")
_VAGUE_RECORD = _listed("number.vague_record")
_MEDICAL = _listed("number.medical")
_RECORD = _listed("number.record") | _VAGUE_RECORD | _MEDICAL
_OTHER_NUMBER = _listed("number.other")
_NUMBERED = _listed("number.numbered")
_CONTACT = _listed("contact.address")
_CONTACT_DETAIL = _listed("contact.detail")
_ALWAYS_IDENTIFYING = _listed("number.sure_patient_number", "contact.sure_address")

_DATE = _listed("date.date")
_TIME = _listed("date.time")
_ON = _listed("date.on")
_LAST = _listed("date.last")
_DATED_ALONE = _listed("date.dated_alone")
_BIRTH = _listed("date.birth")
_BESIDE_BIRTH = _listed("date.beside_birth")
_EXAMINATION = _listed("event.examination")
_COMPLETION = _listed("event.completion")
_STAGE = _listed("event.stage") | _COMPLETION
_REPORT = _listed("event.report")
_REVISION = _listed("event.revision")
_ORDER = _listed("event.order")

# The words that are told apart where they were run together.
_KNOWN = frozenset().union(
    _PATIENT,
    _NAME | _PERSONAL_NAME | _WHICH_NAME,
    _NUMBER | _KEY | _RECORD_NUMBER | _RECORD | _OTHER_NUMBER | _NUMBERED | _CONTACT,
    _DATE | _TIME | _BIRTH | _EXAMINATION | _STAGE | _REPORT | _ORDER,
)
_LONGEST_LABEL = 80
_LONGEST_COMPOUND = 30
_STOP_BETWEEN_INITIALS = re.compile(r"(?<=\b[A-Za-z])\.(?=[A-Za-z]\b)")
_CAMEL_CASE_SEAM = re.compile(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[A-Z][a-z]{2}|\d)")
_FORMAT_LETTER = vocabulary.any_word("field_labels", "format_letters")
_DATE_FORMAT = re.compile(rf"\((?:{_FORMAT_LETTER}|[/. -])+\)")
_RESPELLINGS = [
    (re.compile(pattern), word)
    for respellings in vocabulary.each_value("field_labels", "respellings")
    for pattern, word in respellings.items()
]


def _without_joiner(rest: str) -> str:
    for joiner in _JOINERS:
        if rest.startswith(joiner):
            return rest.removeprefix(joiner)
    return rest


def _pieces(word: str) -> list[str]:
    """The known words that were run together in PATIENTNAME or Geburtsdatum, or none."""
    if word in _KNOWN:
        return [word]
    for cut in range(len(word) - 2, 1, -1):
        if word[:cut] in _KNOWN and (rest := _pieces(_without_joiner(word[cut:]))):
            return [word[:cut], *rest]
    return []


@remember_text(100_000)
def label_words(label: str) -> frozenset[str]:
    if len(label) > _LONGEST_LABEL:
        return frozenset()
    plain = fold_accents(label.replace("º", " ").replace("#", " number "))
    plain = _STOP_BETWEEN_INITIALS.sub("", plain)
    plain = _CAMEL_CASE_SEAM.sub(" ", plain).lower()
    # A format, as in "DOB (dd/mm/yyyy)", says nothing of the meaning.
    plain = _DATE_FORMAT.sub(" ", plain)
    for pattern, respelled in _RESPELLINGS:
        plain = pattern.sub(respelled, plain)
    words: set[str] = set()
    for word in re.findall(r"[^\W_]+", plain):
        if word not in _FILLERS:
            pieces = _pieces(word) if len(word) <= _LONGEST_COMPOUND else []
            words.update(pieces or [word])
    return frozenset(words)


def _is_one_of(words: frozenset[str], listed: frozenset[str]) -> bool:
    return len(words) == 1 and words <= listed


def names_the_patient(label: str) -> bool:
    return bool(label_words(label) & _PATIENT)


def is_only_first_or_last(label: str) -> bool:
    return _is_one_of(label_words(label), _FIRST_OR_LAST)


@remember_text(100_000)
def identity_of(label: str) -> Identity | None:
    """Doctors' names and numbers are not counted: a study may well compare radiologists or referrers."""
    words = label_words(label)
    if not words or words & _NOT_THE_PATIENT:
        return None
    of_patient = bool(words & _PATIENT)
    rest = words - _PATIENT - _WHO
    if not rest:
        return None if _is_one_of(words, _VAGUE_PATIENT) else Identity.PERHAPS_NAME
    if name := _name_identity(rest, of_patient):
        return name
    if rest & _BIRTH:
        is_date = rest <= _BIRTH | _DATE | _TIME | _BESIDE_BIRTH
        return Identity.BIRTH_DATE if is_date else Identity.OTHER
    if _is_patient_number(rest, of_patient):
        return Identity.PATIENT_NUMBER
    return _other_identity(rest, of_patient)


def _name_identity(words: frozenset[str], of_patient: bool) -> Identity | None:
    if not words <= _NAME | _PERSONAL_NAME | _WHICH_NAME:
        return None
    if not of_patient and (words <= _NAME or _is_one_of(words, _FIRST_OR_LAST)):
        return Identity.PERHAPS_NAME
    says_name = bool(words & (_NAME | _PERSONAL_NAME))
    says_first_and_last = len(words & _FIRST_OR_LAST) > 1
    if says_name or says_first_and_last or (of_patient and words <= _PART_OF_NAME):
        return Identity.NAME
    return None


def _is_patient_number(words: frozenset[str], of_patient: bool) -> bool:
    if not words <= _NUMBER | _KEY | _RECORD_NUMBER | _RECORD:
        return False
    if words & _RECORD_NUMBER or (of_patient and words & (_NUMBER | _KEY)):
        return True
    # "Record ID" numbers a row, and "Hospital ID" a hospital.
    if words & _VAGUE_RECORD:
        return bool(words & _MEDICAL)
    return bool(words & _RECORD and words & (_NUMBER - _ROW_ID))


def _other_identity(words: frozenset[str], of_patient: bool) -> Identity | None:
    subject = words - _NUMBER - _KEY - _CONTACT_DETAIL
    numbered = subject <= _NUMBERED and (len(subject) > 1 or subject != words)
    if subject and (subject <= _OTHER_NUMBER or numbered):
        return Identity.OTHER_NUMBER
    if (subject and subject <= _CONTACT) or words & _ALWAYS_IDENTIFYING:
        return Identity.OTHER
    if of_patient and words & (_NAME | _PERSONAL_NAME | _NUMBER | _CONTACT | _OTHER_NUMBER):
        return Identity.OTHER
    return None


def date_rank(label: str) -> DateRank | None:
    """None if the label dates something else than a report, or nothing."""
    words = label_words(label)
    event = words - _DATE - _TIME
    says_when = bool(words & (_DATE | _TIME | _ON)) or _is_one_of(words, _DATED_ALONE)
    if not says_when or not event <= _EXAMINATION | _STAGE | _REPORT | _ORDER:
        return None
    may_be_only_a_time = bool(words & _TIME) and not words & _DATE
    if event & _ORDER:
        return DateRank(Event.ORDER, may_be_only_a_time)
    if event & _REPORT:
        return DateRank(Event.REPORT, may_be_only_a_time)
    if event & (_EXAMINATION | _COMPLETION):
        return DateRank(Event.EXAMINATION, may_be_only_a_time)
    return None if event else DateRank(Event.UNSTATED, may_be_only_a_time)


def dates_the_version(label: str) -> bool:
    """Whether a column says when the report was written, signed or changed."""
    words = label_words(label)
    event = words - _DATE - _TIME
    says_when = bool(words & (_DATE | _TIME | _ON | _LAST))
    return says_when and bool(event & (_REPORT | _REVISION)) and event <= _REPORT | _REVISION | _STAGE
