"""Which segments of a message belong to which report, and to which patient."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from annotator.formats.dates import plain_date
from annotator.formats.messages.hl7v2.message import Message, Segment, at
from annotator.formats.messages.hl7v2.observations import Observation, is_prose, read_observation
from annotator.formats.privacy import Patient

# The fields that hold a name or a number of the patient, of their visit or of their next of kin.
_NAMES = {"PID": (5, 9, 6), "MRG": (7,), "NK1": (2, 26, 30), "GT1": (3, 4), "IN1": (16,)}
_OWN_NUMBERS = (3, 2, 4, 18, 19)
_NUMBERS = {
    "PID": (*_OWN_NUMBERS, 20, 21),
    "MRG": (1, 2, 3, 4, 5, 6),
    "PV1": (5, 19, 50),
    "NK1": (33, 37),
    "GT1": (2, 12),
    "IN1": (36, 49),
}
_BIRTHS: dict[str, tuple[int, ...]] = {"PID": (7,)}
_TELEPHONES = {"PID": (13, 14, 40), "NK1": (5, 6, 31), "GT1": (6, 7)}


@dataclass
class Order:
    """An order or a document, with its observations."""

    about_patient: list[Segment]
    orc: Segment = field(default_factory=list)
    obr: Segment = field(default_factory=list)
    txa: Segment = field(default_factory=list)
    observations: list[Observation] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_orders(message: Message) -> list[Order]:
    orders: list[Order] = []
    about_patient: list[Segment] = []
    order: Order | None = None
    for segment in message.segments:
        name = segment[0]
        if name == "PID" and (order or _names_patient(about_patient)):
            about_patient, order = [], None
        if name in _NUMBERS:
            about_patient.append(segment)
        elif name == "NTE":
            # A note that comes before any order is about the patient, and no part of a report.
            if order:
                holder = order.observations[-1] if order.observations else order
                holder.notes.append(_note(message, segment))
        elif name in ("ORC", "OBR", "TXA", "OBX"):
            if not order or _opens_another(order, name):
                order = Order(about_patient)
                orders.append(order)
            if name == "OBX":
                before = order.observations[-1] if order.observations else None
                order.observations.append(read_observation(message, segment, before))
            elif name == "ORC":
                order.orc = segment
            elif name == "OBR":
                order.obr = segment
            else:
                order.txa = segment
    return _brought_together(message, orders)


def _names_patient(segments: list[Segment]) -> bool:
    return any(segment[0] == "PID" for segment in segments[:3])


def _opens_another(order: Order, name: str) -> bool:
    match name:
        case "ORC":
            return bool(order.orc or order.obr or order.observations)
        case "OBR":
            return bool(order.obr or order.observations)
        case "TXA":
            return bool(order.txa or order.observations)
    return False


def _brought_together(message: Message, orders: list[Order]) -> list[Order]:
    # A document may answer several orders, and is one report all the same.
    if any(order.txa for order in orders):
        orders = [order for order in orders if order.txa or order.observations]
    whole: list[Order] = []
    for order in orders:
        last = whole[-1] if whole and whole[-1].about_patient is order.about_patient else None
        if last and (_complete_each_other(last, order) or _goes_on(message, last, order)):
            last.orc = last.orc or order.orc
            last.obr = last.obr or order.obr
            last.txa = last.txa or order.txa
            last.observations += order.observations
            last.notes += order.notes
        else:
            whole.append(order)
    return whole


def _complete_each_other(last: Order, order: Order) -> bool:
    """OUL puts ORC after its OBR, and some senders put the segments in any order."""
    pairs = zip(
        (last.orc, last.obr, last.txa, last.observations),
        (order.orc, order.obr, order.txa, order.observations),
        strict=True,
    )
    return not any(own and other for own, other in pairs)


def _goes_on(message: Message, last: Order, order: Order) -> bool:
    """One order's observations may come under several copies of its OBR."""
    if order.txa or not message.part(order.obr, 3):
        return False
    is_same = all(at(order.obr, number) == at(last.obr, number) for number in (3, 4, 22, 25))
    return is_same and order.observations != last.observations


def _note(message: Message, nte: Segment) -> str:
    text = at(nte, 3)
    if is_prose(at(nte, 4)):
        text = message.bar.join(nte[3:]).rstrip(message.bar)
    return message.lines(text)


def _values(message: Message, order: Order, places: dict[str, tuple[int, ...]]) -> Iterator[list[str]]:
    for segment in order.about_patient:
        for number in places.get(segment[0], ()):
            yield from message.repetitions(at(segment, number))


def patient_number(message: Message, order: Order) -> str:
    return next((parts[0] for parts in _values(message, order, {"PID": _OWN_NUMBERS}) if parts[0]), "")


def read_patient(message: Message, order: Order) -> Patient:
    names = [
        [part.replace(message.ampersand, " ") for part in parts[:3]]
        for parts in _values(message, order, _NAMES)
    ]
    numbers = [parts[0].partition(message.ampersand)[0] for parts in _values(message, order, _NUMBERS)]
    for parts in _values(message, order, _TELEPHONES):
        numbers += _ways_to_reach(parts)
    births = [parts[0] for parts in _values(message, order, _BIRTHS)]
    return Patient(
        names=[name for name in names if any(name)],
        numbers=list(dict.fromkeys(filter(None, numbers))),
        born=plain_date(births[0] if births else ""),
    )


def _ways_to_reach(parts: list[str]) -> list[str]:
    """An e-mail address, and each way of writing a telephone number."""
    as_typed, email, unformatted = parts[0], at(parts, 3), at(parts, 11)
    area_code, local = at(parts, 5), at(parts, 6)
    with_area_code = area_code + local if local else ""
    return [as_typed, email, with_area_code, local, unformatted]
