"""How far along a report is, from the several places in which a message says so."""

from annotator.formats.messages.hl7v2.message import Message
from annotator.formats.messages.hl7v2.observations import Observation
from annotator.formats.messages.hl7v2.orders import Order
from annotator.formats.versions import read_status

# Where tables 0123 (OBR-25), 0085 (OBX-11) and 0271 (TXA-17) differ from the usual letters and words.
_OF_ORDERS = dict.fromkeys(("O", "N", "Y", "Z"), "preliminary")
_OF_OBSERVATIONS = {"A": "addendum", "B": "addendum", "V": "final"}
_OF_DOCUMENTS = {**dict.fromkeys(("DI", "IP", "IN", "PA"), "preliminary"), "AU": "final", "LA": "final"}
_CANCELLING_CONTROLS = ("CA", "OC", "CR")
# The events of MDM messages.
_ADDENDA = ("T05", "T06")
_REPLACEMENTS = ("T09", "T10")
_CANCELLATION = "T11"


def order_status(message: Message, order: Order, observations: list[Observation]) -> str:
    """`observations` are those that belong to the report: a routing flag stays final when it is deleted."""
    standing = [each for each in observations if not each.is_deleted]
    nothing_stands = observations and all(each.status == "X" for each in standing)
    if is_cancelled(message, order) or nothing_stands:
        return "withdrawn"
    stages = _stages(standing)
    stated = _stated(message, order, stages) or _implied(standing, stages)
    is_changed = "corrected" in stages or len(standing) < len(observations)
    return "corrected" if stated == "final" and is_changed else stated


def _stages(observations: list[Observation]) -> list[str]:
    letters = dict.fromkeys(each.status for each in observations if not each.is_no_result)
    stages = [_OF_OBSERVATIONS.get(letter) or read_status(letter) for letter in letters]
    return [stage for stage in stages if stage]


def _implied(observations: list[Observation], stages: list[str]) -> str:
    """What the observations say of an order that is silent."""
    is_pending = any(each.status == "I" for each in observations)
    if is_pending:
        return "preliminary"
    for stage in ("preliminary", "corrected", "addendum"):
        if stage in stages:
            return stage
    return stages[0] if stages else ""


def is_cancelled(message: Message, order: Order) -> bool:
    event, availability = message.part(message.header, 9, 2), message.part(order.txa, 19)
    # In a replacement, it is the parent that has become obsolete.
    is_obsolete = availability == "OB" and event not in _REPLACEMENTS
    return (
        message.part(order.orc, 1) in _CANCELLING_CONTROLS
        or message.part(order.orc, 5) == "CA"
        or message.part(order.obr, 25).upper() == "X"
        or event == _CANCELLATION
        or availability == "CA"
        or is_obsolete
    )


def _stated(message: Message, order: Order, stages: list[str]) -> str:
    """What the order or the document says of itself."""
    letter = message.part(order.obr, 25).upper()
    status = _OF_ORDERS.get(letter) or read_status(letter)
    # In table 0123, A is "some results available"; radiology systems use it for an addendum.
    if letter == "A":
        status = "preliminary" if "preliminary" in stages else "addendum"
    # The table has no D. Over results that stand, it is a system's own letter for "dictated".
    elif letter == "D" and stages:
        status = "preliminary"
    if not order.txa:
        return status
    event, completion = message.part(message.header, 9, 2), message.part(order.txa, 17).upper()
    if event in _ADDENDA:
        return "addendum"
    spelled_out = read_status(completion) if len(completion) > 2 else ""
    status = _OF_DOCUMENTS.get(completion) or spelled_out or status
    if completion == "DO" and not status and not stages:
        return "preliminary"
    return "corrected" if event in _REPLACEMENTS and status != "preliminary" else status
