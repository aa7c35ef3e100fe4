from types import SimpleNamespace

import pytest
from django.db import transaction
from django.utils import timezone

from annotator.actions import pacing
from annotator.actions.history import log_access
from annotator.models import Access, Event
from tests.factories import answer


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0, rests=[])

    def sleep(seconds):
        clock.rests.append(seconds)
        clock.now += seconds

    monkeypatch.setattr(pacing, "time", SimpleNamespace(monotonic=lambda: clock.now, sleep=sleep))
    monkeypatch.setattr(pacing, "_rest_ends", 0.0)
    return clock


def write(clock):
    """The sizes of the steps in which 40 items are written at a millisecond each, and the last rest."""
    sizes = []
    for step in pacing.steps(range(40), usual=20):
        with pacing.bulk_transaction():
            clock.now += len(step) / 1000
        sizes.append(len(step))
    return sizes, pytest.approx(clock.rests[-1])


def test_bulk_work_gives_way_only_while_people_are_at_work(
    transactional_db, reader, reports, clock, monkeypatch
):
    monkeypatch.setattr(pacing, "AT_WORK", pacing.AT_WORK * 100)
    alone, giving_way = ([20, 20], 0.002), ([2] * 20, 0.006)
    assert write(clock) == alone

    answer(reader, reports[0], links=[])
    Access.objects.all().delete()
    assert write(clock) == giving_way
    Event.objects.update(at=timezone.now() - pacing.AT_WORK)
    assert write(clock) == alone

    log_access(member=reader, action="opened", reports=reports)
    assert write(clock) == giving_way

    rests = len(clock.rests)
    with transaction.atomic():
        assert write(clock)[0] == [20, 20]
    assert len(clock.rests) == rests
