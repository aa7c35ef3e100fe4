import threading
from types import SimpleNamespace

import pytest

from annotator.hosting import gate, turns
from annotator.hosting.turns import LIGHT, OTHER, SAVE, STEP, Request, Turns


def queue(*requests):
    found = Turns()
    found.waiting = [Request(number, kind, person) for number, (kind, person) in enumerate(requests)]
    return found


def start_all(queue, now):
    return [request.work for request in iter(lambda: queue.start_next(now), None)]


def one_by_one(queue):
    order = []
    while started := start_all(queue, 0):
        order.append(started)
        queue.running.clear()
    return order


def test_readers_are_served_one_at_a_time_in_order_of_arrival():
    assert one_by_one(queue((STEP, "a"), (SAVE, "b"), (STEP, "c"), (SAVE, "d"))) == [[0], [1], [2], [3]]


def test_one_person_with_many_requests_does_not_go_first_with_all():
    assert one_by_one(queue((SAVE, "a"), (SAVE, "a"), (SAVE, "a"), (SAVE, "b"))) == [[0], [3], [1], [2]]


def test_a_long_step_holds_up_the_next_for_one_turn_only():
    waiting = queue((STEP, "a"), (SAVE, "b"))
    assert start_all(waiting, 0) == [0]
    assert waiting.seconds_to_wait(0) == turns.READING.seconds
    assert start_all(waiting, turns.READING.seconds) == [1]
    assert waiting.seconds_to_wait(turns.READING.seconds) is None


def test_requests_that_never_end_leave_threads_for_saves_and_the_monitor():
    waiting = queue(*((kind, person) for kind in (OTHER, STEP) for person in range(50)))
    for second in range(100):
        start_all(waiting, second)
    assert len(waiting.running) == OTHER.threads + STEP.threads
    waiting.waiting += [Request("save", SAVE, 0), Request("health", LIGHT, None)]
    assert start_all(waiting, 100) == ["save", "health"]
    assert len(waiting.running) <= turns.THREADS


def test_one_person_cannot_hold_all_the_threads_for_pages():
    waiting = queue(*[(OTHER, "a")] * 20, (OTHER, "b"))
    assert sorted(number for second in range(20) for number in start_all(waiting, second)) == [0, 1, 20]


def test_long_requests_compute_one_at_a_time_and_each_gets_on():
    waiting = queue((OTHER, "a"), (OTHER, "b"), (OTHER, "c"), (STEP, "d"))
    start_all(waiting, 0)

    def going_on(now):
        return [each.work for each in waiting.running if waiting.may_go_on(each, now)]

    assert going_on(0.2) == [0, 1, 2, 3]
    assert [going_on(now) for now in (1, 1.5, 2.1, 3.2, 4.3)] == [[0, 3], [0, 3], [1, 3], [2, 3], [0, 3]]
    del waiting.running[0]
    assert going_on(4.4) == [1, 3]


def test_the_threads_go_on_past_requests_that_hang_or_fail():
    over, saved = threading.Event(), threading.Event()
    dispatcher = turns.Dispatcher(lambda work: (work.kind, id(work)))
    stuck = [(kind, over.wait) for kind in [OTHER] * 10 + [STEP] * 2]
    for kind, service in [*stuck, (SAVE, lambda: 1 / 0), (SAVE, saved.set)]:
        dispatcher.add_task(SimpleNamespace(kind=kind, service=service, cancel=lambda: None))
    try:
        assert saved.wait(60)
    finally:
        over.set()
        dispatcher.shutdown()


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("/s/breast/answers/7/", SAVE),
        ("/s/breast/answers/opened/", SAVE),
        ("/s/breast/answers/links-7/", SAVE),
        ("/s/breast/ahead/links/7/", STEP),
        ("/s/breast/link/7/", STEP),
        ("/s/breast/code/search/", STEP),
        ("/s/breast/answer/", STEP),
        ("/health/", LIGHT),
        ("/static/js/work.js", LIGHT),
        ("/s/breast/paste/", OTHER),
        ("/s/breast/agreement/", OTHER),
        ("/no/such/page", OTHER),
    ],
)
def test_each_address_has_its_kind(path, kind):
    assert gate.kind_of(path) == kind
