"""OBX segments: what each is, and what its value says."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from annotator.formats.documents.language_words import MESSAGE_WORDS
from annotator.formats.messages.hl7v2.message import Message, Segment, at
from annotator.formats.versions import read_status
from annotator.formats.vocabulary import word_set
from classifier.text.words import fold_accents

TEXTUAL = ("TX", "FT", "ST", "")
CODED = ("CE", "CWE", "CNE", "CF", "ID", "IS")
_NUMERIC = ("NM", "SN", "NR", "CQ", "SI")
TIMES = ("DT", "TS", "DTM", "TM")
VALUES = (*CODED, *_NUMERIC, *TIMES)
FINDING_SYSTEMS = ("SCT", "SNM", "SNM3", "SRT", "RADLEX")

# Fields of OBX.
_VALUE, _UNIT, _STATUS = 5, 6, 11

_STATUS_WORD = re.compile(r"[A-Z]|[A-Z][A-Za-z]{2,11}(?: [A-Za-z]{2,8})?")
_UID = re.compile(r"\d+(\.\d+){4,}")
_LINK = re.compile(r"(?:https?|file)://\S+")
# A PDF or an RTF file in Base64, or a CDA document, sent as if it were text.
_ENCODED = re.compile(
    r"JVBERi0|e1xydGY|(?:<\?xml[^>]{0,80}>.{0,300}?)?<ClinicalDocument|(?:[^^\s]{0,40}\^){3}Base64\^", re.I
)
_BASE64 = re.compile(r"[A-Za-z0-9+/=]+")
# The DICOM study, series and their like.
_ADMINISTRATIVE_CODES = ("113014", "113015", "110180", "112002", "121022")
_ADMINISTRATIVE_NAME = MESSAGE_WORDS.compile(
    r"(?:study|series|sop|sr) ?(?:instance)? ?uid|dicom study|<hl7.administrative>"
)
_ROUTING_WORD = MESSAGE_WORDS.compile(r"\b(?:ack|<hl7.routing>)\b")
_BOOLEANS = word_set("messages", "hl7.yes_or_no")


class Concept(NamedTuple):
    """OBX-3."""

    code: str
    suffix: str
    name: str
    system: str


@dataclass(slots=True)
class Observation:
    kind: str
    concept: Concept
    sub_id: str
    value: str
    """As it was sent."""
    unit: str
    status: str
    notes: list[str] = field(default_factory=list)

    @property
    def key(self) -> str:
        code, suffix, name, _ = self.concept
        return f"{code}&{suffix}^{name}|{self.sub_id}"

    @property
    def is_deleted(self) -> bool:
        is_spelled_out = len(self.status) > 1
        return read_status(self.status) == "withdrawn" if is_spelled_out else self.status in ("D", "W")

    @property
    def is_no_result(self) -> bool:
        """Not sought, not to be had, pending, or a detail of the order."""
        return self.status in ("N", "X", "I", "O")


def read_observation(message: Message, obx: Segment, before: Observation | None) -> Observation:
    kind = at(obx, 2).strip().upper()
    if kind in TEXTUAL or kind == "ED":
        obx = _with_bars_in_text(message, obx)
    concept = _concept(message, at(obx, 3))
    value, unit = at(obx, _VALUE), at(obx, _UNIT)
    if kind in TEXTUAL:
        if _ENCODED.match(value) or (before and _is_next_chunk(concept, value, before)):
            kind = "ED"
        elif _LINK.fullmatch(value):
            kind = "RP"
    return Observation(
        kind=kind,
        concept=concept,
        sub_id=at(obx, 4).strip(),
        value=value,
        unit=_unit(message.components(unit)) if unit else "",
        status=at(obx, _STATUS).partition(message.caret)[0].strip().upper(),
    )


def _concept(message: Message, field: str) -> Concept:
    components = dict(enumerate(message.components(field), 1))
    code, _, suffix = components[1].partition(message.ampersand)
    name, system, other_name = components.get(2, ""), components.get(3, ""), components.get(5, "")
    # The suffix belongs after the code, but some senders put it after the name.
    if not suffix and name.endswith(("&GDT", "&IMP", "&REC", "&ADT")):
        name, _, suffix = name.rpartition("&")
    return Concept(code, suffix.upper(), name or other_name, system.upper())


def _is_next_chunk(concept: Concept, value: str, before: Observation) -> bool:
    if before.kind != "ED" or before.concept != concept or not _BASE64.fullmatch(value):
        return False
    # A single word after a whole file is text.
    return len(value) > 40 or bool(_BASE64.fullmatch(before.value))


def _unit(components: list[str]) -> str:
    code, name = components[0], at(components, 1)
    # "1" is UCUM's code for no unit. Other numbers are a sender's own.
    is_symbol = code == "1" or (code and not code.isdigit())
    return code if is_symbol else name or code


def is_prose(field: str) -> bool:
    """Whether a field that should hold a code holds the rest of the text before it."""
    return bool(field.strip()) and (field[0] == " " or len(field.partition("^")[0].split()) > 2)


def _is_status(field: str) -> bool:
    return bool(_STATUS_WORD.fullmatch(field) and (len(field) == 1 or read_status(field)))


def _with_bars_in_text(message: Message, obx: Segment) -> Segment:
    """A bar that the sender did not escape moves every later field along. The status shows how far."""
    if len(obx) <= _UNIT:
        return obx
    value, unit, status = obx[_VALUE], obx[_UNIT], at(obx, _STATUS)
    if status and not unit:
        return obx
    # An abnormal flag that has been moved by three passes for a status.
    is_moved_flag = all(obx[_UNIT : _UNIT + 3]) and _is_status(at(obx, _STATUS + 3))
    if _is_status(status) and not is_prose(unit) and not is_moved_flag:
        return obx
    if shift := _shift_of_status(obx):
        end = _UNIT + shift
        text = message.bar.join(obx[_VALUE:end]) if any(obx[_UNIT:end]) else value
        return [*obx[:_VALUE], text, *obx[end:]]
    is_measurement = not is_prose(unit) and len(value) < 40 and re.search(r"\d", value)
    if not unit or is_measurement:
        return obx
    # The text goes on up to the first empty field.
    end = obx.index("", _UNIT) if "" in obx[_UNIT:] else len(obx)
    later = obx[end:]
    if _is_status(status) and end <= _STATUS:
        later = [""] * (_STATUS - _UNIT) + obx[_STATUS:]
    return [*obx[:_VALUE], message.bar.join(obx[_VALUE:end]), *later]


def _shift_of_status(obx: Segment) -> int:
    """By how many fields a status has been moved. The two fields before it are all but always empty."""
    for place in range(_STATUS + 1, len(obx)):
        if _is_status(obx[place]) and not obx[place - 1] and not obx[place - 2]:
            return place - _STATUS
    return 0


def is_administrative(message: Message, observation: Observation) -> bool:
    """Whether it only identifies the study, or says where the report is to be sent."""
    code, _, name, system = observation.concept
    if system == "METADMPMSS" or code in _ADMINISTRATIVE_CODES or _UID.fullmatch(observation.value):
        return True
    if observation.kind == "ED" or not (name or code):
        return False
    if _ADMINISTRATIVE_NAME.fullmatch((name or code).lower().replace("_", " ")):
        return True
    if observation.value.partition(message.caret)[0].lower() not in _BOOLEANS or system in FINDING_SYSTEMS:
        return False
    return bool(_ROUTING_WORD.search(fold_accents(f"{code} {name}").lower().replace("_", " ")))


def is_bare_flag(message: Message, observation: Observation, beside_document: bool) -> bool:
    """A yes or no of which nothing says that it is clinical, where such a one usually routes a document."""
    if observation.kind == "ED" or len(observation.value) > 80:
        return False
    if observation.concept.system in (*FINDING_SYSTEMS, "LN"):
        return False
    answer, system = message.component(observation.value, 1), message.component(observation.value, 3)
    return system == "expandedYes-NoIndicator" or (beside_document and answer.lower() in _BOOLEANS)
