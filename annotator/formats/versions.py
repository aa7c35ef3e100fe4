"""Which of two versions of a report is the later, and what the report says after both."""

import datetime
from collections.abc import Sequence
from dataclasses import replace
from enum import Enum, auto
from functools import cmp_to_key
from typing import NamedTuple

from annotator.formats import amending, limits
from annotator.formats.columns import listed_keys, name_key
from annotator.formats.record import Answer, Record, Version
from classifier.errors import InputError
from classifier.translation import gettext as _

STATUSES = ("preliminary", "final", "corrected", "addendum", "withdrawn")
_HL7_LETTERS = {"preliminary": "prsi", "final": "fu", "corrected": "cm", "withdrawn": "xwd"}
_BY_LETTER = {letter: status for status, letters in _HL7_LETTERS.items() for letter in letters}
_STATUS_STARTS = {status: listed_keys(f"statuses.{status}") for status in STATUSES}
SIGNED = ("final", "corrected", "addendum")
AFTER_FINAL = ("corrected", "addendum", "withdrawn")


class Effect(Enum):
    """In what way a later version counted."""

    REPLACED = auto()
    REPLACED_MEASUREMENTS = auto()
    CORRECTED_IN_PART = auto()
    ADDED = auto()
    WITHDREW = auto()
    HAD_NO_TEXT = auto()


def read_status(value: str) -> str:
    key = name_key(value).lower()
    for status, starts in _STATUS_STARTS.items():
        if key.startswith(starts):
            return status
    return _BY_LETTER.get(key, "")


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
    subjects_differ = a.subject and b.subject and a.subject != b.subject
    if not subjects_differ or a.parent or b.parent:
        return True
    return a.stands_in != b.stands_in or _by_signature(a, b) or _by_signature(b, a)


def _compare(a: Record, b: Record) -> int:
    return order(marks(a), marks(b))


AGE = cmp_to_key(_compare)
"""A key that sorts records from the earliest version to the latest."""


def _answers(earlier: Record, later: Record) -> list[Answer]:
    """A coder's answer carries over until they give another. Links belong to one text alone."""
    given = {answer.annotator for answer in later.annotations}
    codes = [
        answer for answer in earlier.annotations if answer.code is not None and answer.annotator not in given
    ]
    return [*codes, *later.annotations]


def _combine(earlier: Record, later: Record) -> tuple[Record, Effect]:
    """The report after both versions, and in what way the later one counted."""
    before, after = marks(earlier), marks(later)
    answers = _answers(earlier, later)
    if is_withdrawn(later) and amending.deletes_only_some(earlier, later):
        after = after._replace(status="corrected")
        later = replace(later, version=after, metadata=later.metadata | {"status": after.status})
    if not earlier.text.strip():
        return replace(later, annotations=answers), Effect.REPLACED
    if is_withdrawn(later):
        # The text stays, since a still later addendum or correction would build on it.
        text, parts, how = earlier.text, before.parts, Effect.WITHDREW
    elif not later.text.strip() and not after.parts:
        if not _by_signature(after, before):
            return earlier, Effect.HAD_NO_TEXT
        text, parts, how = earlier.text, before.parts, Effect.HAD_NO_TEXT
        after = after._replace(time=before.time)
    elif amending.only_adds(earlier, later):
        text, parts, how = amending.with_addendum(earlier.text, later.text), before.parts, Effect.ADDED
    elif corrected := amending.corrected_in_part(earlier, later):
        text, parts = corrected
        how = Effect.CORRECTED_IN_PART
    else:
        how = Effect.REPLACED_MEASUREMENTS if _by_kind(after, before) else Effect.REPLACED
        return replace(later, annotations=answers, date=later.date or earlier.date), how
    status = {"status": later.metadata["status"]} if "status" in later.metadata else {}
    whole = replace(
        earlier,
        text=text,
        version=after._replace(parts=parts, subject=before.subject),
        metadata=earlier.metadata | status,
        annotations=answers,
        sentences=None,
        sections=None,
    )
    return whole, how


class Step(NamedTuple):
    earlier: Record
    later: Record
    how: Effect


def combined(versions: Sequence[Record]) -> tuple[Record, list[Step]]:
    """What a report's versions come to, given earliest first, and the steps that are worth a remark.

    The result's `versions` are those that it is made of, so that one which arrives late can take its place
    among them. Raises InputError if they are too many.
    """
    whole, made_of, steps = versions[0], [versions[0]], []
    for later in versions[1:]:
        earlier = whole
        whole, how = _combine(earlier, later)
        if how in (Effect.REPLACED, Effect.REPLACED_MEASUREMENTS) and not amending.may_be_partial(later):
            made_of = []
        made_of.append(later)
        if len(made_of) > limits.AMENDMENTS:
            message = _('"{id}" has over {limit} addenda and corrections. Check the identifiers.')
            raise InputError(message.format(id=later.id, limit=limits.AMENDMENTS))
        is_resent = how is Effect.REPLACED and earlier.text == whole.text
        if how is not Effect.WITHDREW and not is_resent:
            steps.append(Step(earlier, later, how))
    return replace(whole, versions=made_of if len(made_of) > 1 else []), steps


def brought_up_to_date(stored: Record, arrived: Record) -> Record | None:
    """A stored report after the versions that an import brings. None if nothing tells which text should stand."""
    two_patients = (
        stored.patient_hash and arrived.patient_hash and stored.patient_hash != arrived.patient_hash
    )
    if two_patients or not same_examination(marks(stored), marks(arrived)):
        return None
    known, arrivals = stored.versions or [stored], arrived.versions or [arrived]
    new = []
    for version in arrivals:
        rivals = [each for each in known if _compare(each, version) == 0]
        if any(each.text == version.text for each in rivals):
            continue
        if not rivals or amending.only_adds(stored, version):
            new.append(version)
        elif version is arrivals[-1] and _would_change(stored, version):
            return None
    whole, _steps = combined(sorted([*known, *new], key=AGE))
    return whole


def _would_change(stored: Record, later: Record) -> bool:
    whole, _how = _combine(stored, later)
    return whole.text != stored.text
