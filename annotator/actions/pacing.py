"""How bulk work leaves the database to people: while any are at work, it writes in small steps and rests between them.

A save waits for every other writer on SQLite, and on PostgreSQL for a job that holds its study.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import TypeVar

from django.db import connection, transaction
from django.db.models import Subquery
from django.utils import timezone

from annotator.models import Access, Event

Item = TypeVar("Item")

# People are taken to be at work for this long after one of them was shown a report or changed an answer.
AT_WORK = timedelta(seconds=10)
TIMES_SMALLER = 10
# A rest is this many times as long as the writing before it.
REST_AT_WORK, REST_ALONE = 3.0, 0.1
LONGEST_REST = 1.0

_rest_ends = 0.0


def _last(model: type[Access | Event]) -> Subquery:
    return Subquery(model.objects.order_by("-pk").values("pk")[:1])


def _must_give_way() -> bool:
    """Within a longer transaction, small steps and rests would only make others wait longer."""
    if connection.in_atomic_block:
        return False
    since = timezone.now() - AT_WORK
    # Neither table has an index of times, so only its last row is looked at.
    shown = Access.objects.filter(pk=_last(Access), at__gt=since)
    changed = Event.objects.filter(pk=_last(Event), at__gt=since)
    # Erasing a study logs itself, and must not give way to that.
    return shown.exclude(action="erased").exists() or changed.filter(annotation__isnull=False).exists()


def step_size(usual: int) -> int:
    """How many items to write in the next transaction."""
    return max(1, usual // TIMES_SMALLER) if _must_give_way() else usual


def steps(items: Sequence[Item], usual: int = 500) -> Iterator[Sequence[Item]]:
    start = 0
    while start < len(items):
        size = step_size(usual)
        yield items[start : start + size]
        start += size


@contextmanager
def bulk_transaction() -> Iterator[None]:
    """One step's transaction. Whatever was computed since the last one counts as rest."""
    global _rest_ends
    if connection.in_atomic_block:
        with transaction.atomic():
            yield
        return
    rest = REST_AT_WORK if _must_give_way() else REST_ALONE
    time.sleep(max(0, _rest_ends - time.monotonic()))
    with transaction.atomic():
        began = time.monotonic()
        yield
    ended = time.monotonic()
    _rest_ends = ended + min(LONGEST_REST, rest * (ended - began))
