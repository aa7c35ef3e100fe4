"""Which request the server works on next, so that nothing that is asked of it can hold up a save.

A Python process computes one thing at a time. Requests that run side by side only slow each other, and on SQLite
they race for the one writer's place, which some lose many times over. So requests take turns in the order of their
arrival. One that outlasts its turn goes on beside the next, but of those that read long texts only one at a
time: the rest wait, at the places where they could be cancelled.
"""

import logging
import math
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Protocol

from django.db import connection

from classifier.progress import stoppable

logger = logging.getLogger(__name__)


class Lane(NamedTuple):
    """So many requests have their turn at once, and a turn lasts so long."""

    at_once: int
    seconds: float


class Kind(NamedTuple):
    """A kind of request has threads of its own, of which one person can hold only some."""

    name: str
    lane: Lane
    threads: int
    threads_a_person: int


READING = Lane(at_once=1, seconds=0.1)
SAVE = Kind("save", READING, threads=4, threads_a_person=2)
STEP = Kind("step", READING, threads=4, threads_a_person=2)
LIGHT = Kind("light", Lane(at_once=2, seconds=0.0), threads=2, threads_a_person=2)
OTHER = Kind("other", Lane(at_once=3, seconds=0.25), threads=8, threads_a_person=2)
THREADS = sum(kind.threads for kind in (SAVE, STEP, LIGHT, OTHER))
LONG_TURN_SECONDS, REST_SECONDS = 1.0, 0.05


class Work(Protocol):
    def service(self) -> None: ...

    def cancel(self) -> None: ...


@dataclass(eq=False)
class Request:
    work: Work
    kind: Kind
    person: Hashable
    turn_ends: float = 0.0
    long_turn_ends: float = 0.0
    rests_since: float = math.inf

    def is_in_turn(self, now: float) -> bool:
        return now < max(self.turn_ends, self.long_turn_ends)


class Turns:
    """The rule alone, without threads or a clock."""

    def __init__(self) -> None:
        self.waiting: list[Request] = []
        self.running: list[Request] = []

    def _may_start(self, request: Request, now: float) -> bool:
        kind = request.kind
        in_turn = [each for each in self.running if each.kind.lane == kind.lane and each.turn_ends > now]
        people = [each.person for each in self.running if each.kind == kind]
        return (
            len(in_turn) < kind.lane.at_once
            and len(people) < kind.threads
            and people.count(request.person) < kind.threads_a_person
        )

    def start_next(self, now: float) -> Request | None:
        for request in self.waiting:
            if self._may_start(request, now):
                self.waiting.remove(request)
                # Whoever has sent many requests goes to the back with the rest of them.
                self.waiting.sort(key=lambda each: (each.person, each.kind) == (request.person, request.kind))
                self.running.append(request)
                request.turn_ends = now + request.kind.lane.seconds
                return request
        return None

    def may_go_on(self, request: Request, now: float) -> bool:
        """Of the requests that have outlasted their turn, one at a time gets a long one. A reader's always go on."""
        if request.kind.lane == READING or request.is_in_turn(now):
            return True
        request.rests_since = min(request.rests_since, now)
        if any(now < each.long_turn_ends or each.rests_since < request.rests_since for each in self.running):
            return False
        request.long_turn_ends, request.rests_since = now + LONG_TURN_SECONDS, math.inf
        return True

    def seconds_to_wait(self, now: float) -> float | None:
        """Until a turn ends, if anyone is waiting."""
        left = [each.turn_ends - now for each in self.running if each.turn_ends > now]
        return min(left) if left and self.waiting else None


class Dispatcher:
    """Takes the place of waitress' own pool of threads. `sort` gives a request's kind and who sent it."""

    def __init__(self, sort: Callable[..., tuple[Kind, Hashable]]) -> None:
        self._sort = sort
        self._turns = Turns()
        self._lock = threading.Lock()
        self._finished = threading.Condition(self._lock)
        self._idle: list[threading.Condition] = []
        for number in range(THREADS):
            threading.Thread(target=self._serve, name=f"request-{number}", daemon=True).start()

    def add_task(self, work: Work) -> None:
        request = Request(work, *self._sort(work))
        with self._lock:
            self._turns.waiting.append(request)
            self._wake_one()

    def _wake_one(self) -> None:
        """The thread that worked last, whose connection has its statements prepared and its pages at hand."""
        if self._idle:
            self._idle.pop().notify()

    def _next(self, finished: Request | None) -> Request:
        with self._lock:
            if finished:
                self._turns.running.remove(finished)
                self._finished.notify_all()
            while not (request := self._turns.start_next(now := time.monotonic())):
                self._idle.append(woken := threading.Condition(self._lock))
                woken.wait(self._turns.seconds_to_wait(now))
                if woken in self._idle:
                    self._idle.remove(woken)
            if self._turns.waiting:
                # Another thread has to watch for the end of this turn.
                self._wake_one()
            return request

    def _give_way(self, request: Request) -> None:
        # Readers may be waiting for its transaction to end.
        if request.is_in_turn(time.monotonic()) or connection.in_atomic_block:
            return
        with self._lock:
            while not self._turns.may_go_on(request, time.monotonic()):
                self._finished.wait(REST_SECONDS)

    def _serve(self) -> None:
        request = None
        while True:
            request = self._next(finished=request)
            try:
                with stoppable(partial(self._give_way, request)):
                    request.work.service()
            except Exception:
                logger.exception("A request could not be answered")

    def shutdown(self, seconds: float = 5) -> None:
        """Drop what is waiting, and give what is running a moment to finish."""
        with self._lock:
            while self._turns.waiting:
                self._turns.waiting.pop().work.cancel()
            self._finished.wait_for(lambda: not self._turns.running, seconds)
