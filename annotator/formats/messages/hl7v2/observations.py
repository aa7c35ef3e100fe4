"""OBX segments: what each is, and what its value says."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from annotator.formats.dates import plain_date
from annotator.formats.messages.hl7v2.message import Message, Segment, at
from annotator.formats.messages.values import named_value, unit_text
from annotator.formats.versions import read_status
from classifier.text.words import fold_accents

TEXTUAL = ("TX", "FT", "ST", "")
_CODED = ("CE", "CWE", "CNE", "CF", "ID", "IS")
_NUMERIC = ("NM", "SN", "NR", "CQ", "SI")
_TIMES = ("DT", "TS", "DTM", "TM")
VALUES = (*_CODED, *_NUMERIC, *_TIMES)
FINDING_SYSTEMS = ("SCT", "SNM", "SNM3", "SRT", "RADLEX")

_STATUS = re.compile(r"[A-Z]|[A-Z][A-Za-z]{2,11}(?: [A-Za-z]{2,8})?")
_UID = re.compile(r"\d+(\.\d+){4,}")
_LINK = re.compile(r"(?:https?|file)://\S+")
# A PDF or an RTF file in Base64, sent as if it were text.
_ENCODED = re.compile(r"JVBERi0|e1xydGY|(?:[^^\s]{0,40}\^){3}Base64\^", re.I)
# The DICOM study, series and their like.
_ADMINISTRATIVE_CODES = ("113014", "113015", "110180", "112002", "121022")
_ADMINISTRATIVE_NAME = re.compile(
    r"(?:study|series|sop|sr) ?(?:instance)? ?uid|dicom study|accession(?: number| no)?"
    r"|(?:report|result|document|order) (?:status|id|priority|type)|priority|confidentiality(?: code)?"
)
_ROUTING_WORD = re.compile(
    r"\b(?:hid(?:e|den)|send|sent|release|portal|publish|print|fax|notify|share|consent|confidential|rout"
    r"|billing|billable|flag|masque|invisible|dest(?:dmp|mss|inat)|ack\b|connexion|envoi|dmp|versand|invio|oscura)"
)
_YES_OR_NO = {"Y": "Yes", "N": "No"}
_BOOLEANS = ("y", "n", "yes", "no", "true", "false", "o", "oui", "non", "j", "ja", "nein", "si", "0", "1")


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
        return self.status in ("D", "W") or (len(self.status) > 1 and read_status(self.status) == "withdrawn")

    @property
    def is_no_result(self) -> bool:
        """Not sought, not to be had, pending, or a detail of the order."""
        return self.status in ("N", "X", "I", "O")


def read_observation(message: Message, obx: Segment) -> Observation:
    kind = at(obx, 2).strip().upper()
    if kind in TEXTUAL or kind == "ED":
        obx = _with_bars_in_text(message, obx)
    identifier, name, system, _, other_name, *_ = [*message.components(at(obx, 3)), "", "", "", ""]
    code, _, suffix = identifier.partition(message.ampersand)
    # The suffix belongs after the code, but some senders put it after the name.
    if not suffix and re.fullmatch(r".*&[A-Z]{3}", name) and name[-3:] in ("GDT", "IMP", "REC", "ADT"):
        name, suffix = name[:-4], name[-3:]
    value = at(obx, 5)
    if kind in TEXTUAL and _ENCODED.match(value):
        kind = "ED"
    elif kind in TEXTUAL and _LINK.fullmatch(value):
        kind = "RP"
    return Observation(
        kind,
        Concept(code, suffix.upper(), name or other_name, system.upper()),
        at(obx, 4).strip(),
        value,
        _unit(message.components(at(obx, 6))) if at(obx, 6) else "",
        at(obx, 11).partition(message.caret)[0].strip().upper(),
    )


def _unit(components: list[str]) -> str:
    code, name = components[0], at(components, 1)
    return name if name and (not code or (code.isdigit() and code != "1")) else code


def is_prose(field: str) -> bool:
    """Whether a field that should hold a code holds the rest of the text before it."""
    return bool(field.strip()) and (field[0] == " " or len(field.partition("^")[0].split()) > 2)


def _with_bars_in_text(message: Message, obx: Segment) -> Segment:
    """A bar that the sender did not escape moves every later field along. The status shows how far."""
    if len(obx) < 7 or (not obx[6] and at(obx, 11)):
        return obx
    for place in range(11, len(obx)):
        is_status = _STATUS.fullmatch(obx[place]) and (len(obx[place]) == 1 or read_status(obx[place]))
        if is_status and place == 11 and not is_prose(obx[6]):
            return obx
        if is_status and place > 11 and not obx[place - 1] and not obx[place - 2]:
            end = place - 5
            text = message.bar.join(obx[5:end]) if any(obx[6:end]) else obx[5]
            return [*obx[:5], text, *obx[end:]]
    has_unit = not is_prose(obx[6]) and len(obx[5]) < 40 and re.search(r"\d", obx[5])
    if not obx[6] or has_unit:
        return obx
    end = obx.index("", 6) if "" in obx[6:] else len(obx)
    later = obx[end:]
    if _STATUS.fullmatch(at(obx, 11)) and end <= 11:
        later = [""] * 5 + obx[11:]
    return [*obx[:5], message.bar.join(obx[5:end]), *later]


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


def is_bare_flag(message: Message, observation: Observation) -> bool:
    """A yes or no in the French profile's own code for flags, of which nothing says that it is clinical."""
    is_flag = message.part([observation.value], 0, 3) == "expandedYes-NoIndicator"
    return (
        observation.kind in _CODED and is_flag and observation.concept.system not in (*FINDING_SYSTEMS, "LN")
    )


def value_texts(message: Message, observation: Observation) -> list[str]:
    """Each repetition of a value that is no text, with its comparator and unit."""
    texts = []
    for parts in message.repetitions(observation.value):
        unit = observation.unit
        if observation.kind in _CODED:
            text = _coded(parts)
        elif observation.kind in _TIMES:
            text = _time(parts[0])
        elif observation.kind == "CQ":
            text, unit = parts[0], at(parts, 1).partition(message.ampersand)[0] or unit
        elif observation.kind == "NR":
            text = _range(parts[0], at(parts, 1))
        else:
            text = _number(parts)
        texts.append(named_value("", text, unit))
    return [text for text in texts if text]


def with_unit(text: str, unit: str) -> str:
    """For a measurement that was sent as text, which may have its unit already."""
    return f"{text} {unit_text(unit)}".rstrip() if unit and text[-1:].isdigit() else text


def _coded(parts: list[str]) -> str:
    """Its name, the words that it was coded from, its other name, or at least a code."""
    if name := at(parts, 1) or at(parts, 8) or at(parts, 4):
        return name
    if at(parts, 2).upper() in ("HL70136", "HL70532", "EXPANDEDYES-NOINDICATOR"):
        return _YES_OR_NO.get(parts[0], parts[0])
    return parts[0] or at(parts, 3)


def _number(parts: list[str]) -> str:
    """A comparator, a number, a separator or suffix, and a second number. NM has only one part."""
    if len(parts) > 1 and parts[0] == "=":
        parts = parts[1:]
    text = ""
    for part in filter(None, parts):
        # Two numbers with nothing between them must not become one.
        text += f" {part}" if text[-1:].isdigit() and part[0].isdigit() else part
    return text


def _range(low: str, high: str) -> str:
    if low and high:
        return f"{low} to {high}" if high.startswith("-") or low.startswith("-") else f"{low}-{high}"
    return f"≥{low}" if low else f"≤{high}" if high else ""


def _time(value: str) -> str:
    date = plain_date(value) if value[:8].isdigit() and len(value) >= 8 else None
    if not date:
        return value
    has_time = value[8:12].isdigit() and len(value) >= 12 and value[8:12] != "0000"
    return f"{date} {value[8:10]}:{value[10:12]}" if has_time else str(date)
