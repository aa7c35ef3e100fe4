"""What an observation's value says, for each of HL7's types."""

from annotator.formats.dates import plain_date
from annotator.formats.messages.hl7v2.message import Message, at
from annotator.formats.messages.hl7v2.observations import CODED, TIMES, Observation
from annotator.formats.messages.phrases import named_value, unit_text

_YES_OR_NO = {"Y": "Yes", "N": "No"}


def value_texts(message: Message, observation: Observation) -> list[str]:
    """Each repetition of a value that is no text, with its comparator and unit."""
    texts = []
    for parts in message.repetitions(observation.value):
        unit = observation.unit
        if observation.kind in CODED:
            text = _coded(parts)
        elif observation.kind in TIMES:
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
    if low:
        return f"≥{low}"
    return f"≤{high}" if high else ""


def _time(value: str) -> str:
    date = plain_date(value) if value[:8].isdigit() and len(value) >= 8 else None
    if not date:
        return value
    time = value[8:12]
    has_time = len(time) == 4 and time.isdigit() and time != "0000"
    return f"{date} {time[:2]}:{time[2:]}" if has_time else str(date)
