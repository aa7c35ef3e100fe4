"""Takes what a row's columns say of its patient out of the rest of that row."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from annotator.formats.columns import derived_by_export
from annotator.formats.field_labels import Identity, identity_of, names_the_patient
from annotator.formats.options import Options
from annotator.formats.privacy.numbers import number_spans
from annotator.formats.privacy.patient import Patient
from annotator.formats.privacy.spelling import WORD, Meaning, listed, meaning_of, plain
from annotator.formats.record import Record
from classifier.translation import gettext as _
from classifier.translation import gettext_noop

Labelled = tuple[str, Any]

_NOT_KEPT = ("drop", "mask", "patient")
_FILE_NAME = re.compile(r"\w\.[a-z]{3,4}$")
_PATIENT_OBJECTS = ("subject", "demographics")
# The details of a name or a number, as FHIR writes them.
_FHIR_DETAILS = ("use", "system", "type", "period", "prefix", "suffix", "assigner")
_MASKED = gettext_noop(
    "Copies of the patient's name, number or birth date were masked with X in the text and the other cells."
)
_IN_IDENTIFIER = gettext_noop(
    "Report identifiers hold the patient's number, and are stored as they are. "
    "To number the reports by row, drop that column (--column NAME=drop)."
)


class RowPrivacy:
    """Only columns that are not kept count: whoever keeps a name beside the text gains nothing by a mask in it."""

    def __init__(self, roles: Mapping[str, str], options: Options) -> None:
        # An export's text is as its study had it, and has to match the stored one.
        is_export = bool(derived_by_export(roles))
        self.roles = roles
        self.secret = [column for column, role in roles.items() if role in _NOT_KEPT and not is_export]
        self.untouched = {column for column, role in roles.items() if role == "mask"}
        self.untouched |= {column for column in options.columns if identity_of(column)}
        self.said: set[str] = set()

    def mask(self, record: Record, values: Mapping[str, Any], dropped: Sequence[Labelled] = ()) -> list[str]:
        """Returns the remarks that have not been made before. `dropped` has values from within nested ones."""
        if not dropped and not self.secret:
            return []
        patient = Patient()
        for label, value in dropped:
            _learn(patient, label, value)
        for column in self.secret:
            if self.roles[column] == "patient":
                patient.numbers.append(record.patient)
            _learn(patient, column, values[column])
        if patient == Patient():
            return []
        text = patient.mask_copies(record.text)
        metadata = {
            key: value if key in self.untouched else _masked(patient, value)
            for key, value in record.metadata.items()
        }
        remarks = [_MASKED] if (text, metadata) != (record.text, record.metadata) else []
        record.text, record.metadata = text, metadata
        if not record.id_is_made_up and any(number_spans(record.id, number) for number in patient.numbers):
            remarks.append(_IN_IDENTIFIER)
        remarks = [remark for remark in remarks if remark not in self.said]
        self.said.update(remarks)
        return [_(remark) for remark in remarks]


def _masked(patient: Patient, value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _masked(patient, inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_masked(patient, inner) for inner in value]
    return patient.mask_copies(value) if isinstance(value, str) else value


def inner_label(outer: str, key: str) -> str:
    """A label for a key of a nested object. "name" is a patient's in "patient", but not in "exam"."""
    identity = identity_of(outer)
    is_just_the_patient = identity is Identity.PERHAPS_NAME and names_the_patient(outer)
    if is_just_the_patient or outer.lower() in _PATIENT_OBJECTS:
        outer = "patient"
    elif identity:
        return "" if key in _FHIR_DETAILS else outer
    elif names_the_patient(key) or identity_of(key) is Identity.BIRTH_DATE or key.lower() == "mrn":
        return key
    elif names_the_patient(outer):
        outer = "patient"
    return f"{outer} {key}"


def leaves(label: str, value: Any) -> Iterator[tuple[str, str]]:
    """The single values within a value, each with its label."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(inner_label(label, key), inner)
    elif isinstance(value, list):
        for inner in value:
            yield from leaves(label, inner)
    elif value is not None and not isinstance(value, bool):
        yield label, str(value).strip()[:200]


def _learn(patient: Patient, outer: str, value: Any) -> None:
    for label, written in leaves(outer, value):
        identity = identity_of(label)
        if identity is Identity.BIRTH_DATE:
            patient.add_birth_date(written)
        elif identity in (Identity.PATIENT_NUMBER, Identity.OTHER_NUMBER):
            patient.numbers.append(written)
        elif identity is Identity.NAME or (identity is Identity.PERHAPS_NAME and _is_name(label, written)):
            patient.names.append([written])
        # A worklist writes "Doe, Jane (700123)" under "Patient".
        if identity is Identity.PERHAPS_NAME and names_the_patient(label):
            patient.numbers += re.findall(r"\b[A-Za-z]{0,4}\d{5,20}\b", written)


def _is_name(label: str, written: str) -> bool:
    """A column that is only called "Name" may as well hold "CT chest" or "report7.txt"."""
    if names_the_patient(label):
        return True
    words = WORD.findall(written)
    names_an_examination = any(plain(word) in listed("examinations") for word in words)
    if names_an_examination or re.search(r"\d", written) or _FILE_NAME.search(written):
        return False
    return any(meaning_of(word) is not Meaning.TERM for word in words)
