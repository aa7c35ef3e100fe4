"""Which of two versions of a report is the later, and what the report says after both."""

import datetime
from dataclasses import replace

from annotator.formats import amending
from annotator.formats.columns import name_key
from annotator.formats.record import Record, Version

STATUSES = {
    "preliminary": "p r s i prelim wet draft partial registered unverified dictated prov vorlaufig bozza",
    "final": "f u final signed verified complete approved defini firma valid freigegeben endgultig",
    "corrected": "c m correct amend modifi revised rettific corregid corrig korrig",
    "addendum": "addend append nachtrag adenda integrazione",
    "withdrawn": "x w d cancel enteredinerror deleted withdrawn annul anulad storn",
}
SIGNED = ("final", "corrected", "addendum")
AFTER_FINAL = ("corrected", "addendum", "withdrawn")


def read_status(value: str) -> str:
    key = name_key(value).lower()
    for status, starts in STATUSES.items():
        if any(key == start or (len(start) > 1 and key.startswith(start)) for start in starts.split()):
            return status
    return ""


def marks(record: Record) -> Version:
    return record.version or Version()


def is_withdrawn(record: Record) -> bool:
    return marks(record).status == "withdrawn"


def _seconds_between(earlier: str, later: str) -> float:
    first, second = map(datetime.datetime.fromisoformat, (earlier, later))
    if first.tzinfo is None or second.tzinfo is None:
        # A time with no offset is taken to be on the same clock as the other.
        first, second = first.replace(tzinfo=None), second.replace(tzinfo=None)
    return (second - first).total_seconds()


def _by_kind(a: Version, b: Version) -> bool:
    return b.stands_in and not a.stands_in


def _by_signature(a: Version, b: Version) -> bool:
    return a.status in SIGNED and b.status == "preliminary"


def _by_time(a: Version, b: Version) -> bool:
    return bool(a.time and b.time) and not a.rough and _seconds_between(b.time, a.time) > 0


def _by_number(a: Version, b: Version) -> bool:
    return a.number is not None and b.number is not None and a.number > b.number


def _by_status(a: Version, b: Version) -> bool:
    return a.status in AFTER_FINAL and b.status not in AFTER_FINAL


def order(a: Version, b: Version) -> int:
    """1 if `a` is the later version, -1 if `b` is, and 0 if there is no sign of either."""
    for is_later in (_by_kind, _by_signature, _by_time, _by_number, _by_status):
        if is_later(a, b):
            return 1
        if is_later(b, a):
            return -1
    return 0


def same_examination(a: Version, b: Version) -> bool:
    """One accession number may cover two examinations, but a procedure's code often changes before signing."""
    if a.subject == b.subject or not (a.subject and b.subject) or a.parent or b.parent:
        return True
    return a.stands_in != b.stands_in or _by_signature(a, b) or _by_signature(b, a)


def combine(earlier: Record, later: Record) -> tuple[Record, str]:
    """The report after both versions, and in what way the later one counted."""
    before, after = marks(earlier), marks(later)
    codes = later.annotations or [answer for answer in earlier.annotations if answer.links is None]
    if after.status == "withdrawn" and amending.deletes_only_some(earlier, later):
        after = after._replace(status="corrected")
        later = replace(later, version=after, metadata=later.metadata | {"status": after.status})
    if after.status == "withdrawn" or before.status == "withdrawn" or not earlier.text.strip():
        return replace(later, annotations=codes), "replaced"
    if not later.text.strip() and not after.parts:
        if _by_signature(after, before):
            metadata = earlier.metadata | {"status": after.status}
            return replace(earlier, version=before._replace(status=after.status), metadata=metadata), "empty"
        return earlier, "empty"
    if amending.only_adds(earlier, later):
        text, parts, how = amending.with_addendum(earlier.text, later.text), before.parts, "added"
    elif corrected := amending.corrected_in_part(earlier, later):
        (text, parts), how = corrected, "in part"
    else:
        return replace(later, annotations=codes, date=later.date or earlier.date), "replaced"
    status = {"status": later.metadata["status"]} if "status" in later.metadata else {}
    whole = replace(
        earlier,
        text=text,
        version=after._replace(parts=parts, subject=before.subject),
        metadata=earlier.metadata | status,
        annotations=codes,
        sentences=None,
        sections=None,
    )
    return whole, how


def brought_up_to_date(stored: Record, arrived: Record) -> Record | None:
    """A stored report after the versions that an import brings. None if nothing tells which text should stand.

    An earlier version counts too, since what is stored may be only its addendum or a corrected part.
    """
    two_patients = (
        stored.patient_hash and arrived.patient_hash and stored.patient_hash != arrived.patient_hash
    )
    if two_patients or not same_examination(marks(stored), marks(arrived)):
        return None
    current, versions = stored, arrived.versions or [arrived]
    for version in versions:
        place = order(marks(version), marks(current))
        if place < 0:
            current = _beneath(version, current)
        elif place > 0 or current is not stored or amending.only_adds(current, version):
            current = combine(current, version)[0]
        elif version is versions[-1] and combine(current, version)[0].text != current.text:
            return None
    return current


def _beneath(earlier: Record, current: Record) -> Record:
    whole, how = combine(earlier, current)
    return whole if how in ("added", "in part") and whole.text != current.text else current
