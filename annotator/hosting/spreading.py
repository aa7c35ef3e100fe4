"""A stream of work, shared between this process and further ones on this machine.

It all goes through pipes, so no report reaches a file or the cluster. The further processes are only ever a
saving: whatever one of them leaves undone, because it is slow to start, has died or has met an error, is done here.
"""

import gc
import logging
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from classifier.progress import may_stop

logger = logging.getLogger(__name__)

Key = TypeVar("Key")
Input = TypeVar("Input")
Output = TypeVar("Output")

# A process has its next task at hand when it ends one, since this process may be too busy to answer at once.
IN_HAND = 2
AHEAD_PER_PROCESS = 4


class _Process:
    """Not one of `multiprocessing`, which would run the caller's main script again in it."""

    def __init__(self, pickled_function: bytes) -> None:
        one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Its warnings and errors would go past the log's formatter, and may quote a report.
            stderr=subprocess.DEVNULL,
            env=os.environ | one_thread | {"PYTHONPATH": os.pathsep.join(map(os.fspath, sys.path))},
        )
        assert self._child.stdin and self._child.stdout
        self._to, self._from = self._child.stdin, self._child.stdout
        self._unsent = pickled_function
        self._sending, self._receiving = threading.Lock(), threading.Lock()

    def ask(self, inputs: list[Any]) -> list[Any]:
        """Threads get their answers in the order in which they asked."""
        with self._sending:
            self._to.write(self._unsent + pickle.dumps(inputs))
            self._to.flush()
            self._unsent = b""
            self._receiving.acquire()
        try:
            # Nothing but `_serve` has written what is unpickled here.
            return list(pickle.load(self._from))
        finally:
            self._receiving.release()

    def kill(self) -> None:
        self._child.kill()
        self._child.wait()

    def close(self) -> None:
        self._from.close()
        with suppress(OSError):
            self._to.close()


class _Pool:
    def __init__(self, function: Callable[..., Any], count: int) -> None:
        self._processes: list[_Process] = []
        self._free: SimpleQueue[_Process] = SimpleQueue()
        self._threads = ThreadPoolExecutor(IN_HAND * count)
        pickled = pickle.dumps(function, pickle.HIGHEST_PROTOCOL)
        try:
            for _ in range(count):
                self._processes.append(_Process(pickled))
        except OSError as error:
            logger.warning("A further process could not be started: %s", error.strerror)
        self._has_failed = False
        self.starts = [self._threads.submit(self._start, process) for process in self._processes]

    def _start(self, process: _Process) -> None:
        """A process may take seconds to open a model, and is given no task until it has answered an empty one."""
        self._answer(process, [])
        for _ in range(IN_HAND):
            self._free.put(process)

    def submit(self, inputs: list[Any]) -> "Future[list[Any] | None] | None":
        is_ready = any(start.done() for start in self.starts) and not self._has_failed
        return self._threads.submit(self._ask, inputs) if is_ready else None

    def _ask(self, inputs: list[Any]) -> list[Any] | None:
        process = self._free.get()
        try:
            return self._answer(process, inputs)
        finally:
            self._free.put(process)

    def _answer(self, process: _Process, inputs: list[Any]) -> list[Any] | None:
        try:
            return process.ask(inputs)
        except Exception:
            # What is no pickle can raise almost anything.
            if not self._has_failed:
                self._has_failed = True
                logger.warning("A further process has ended early. The work goes on in one process.")
            return None

    def close(self) -> None:
        self._has_failed = True
        for process in self._processes:
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes:
            process.close()


@dataclass
class _Task(Generic[Key, Input, Output]):
    key: Key
    inputs: list[Input]
    outputs: list[Output] | None = None
    elsewhere: "Future[list[Output] | None] | None" = None


class _Window(Generic[Key, Input, Output]):
    """The tasks that have been read and not yet given back."""

    def __init__(self, function: Callable[[list[Input]], list[Output]]) -> None:
        self._function = function
        self.tasks: deque[_Task[Key, Input, Output]] = deque()

    def offer_to(self, pool: _Pool) -> None:
        for task in self.tasks:
            if task.outputs is None and task.elsewhere is None:
                task.elsewhere = pool.submit(task.inputs)

    def finish_first(self) -> tuple[Key, list[Output]]:
        first = self.tasks[0]
        # Rather than wait, do tasks that no process has begun.
        for task in self.tasks:
            if first.elsewhere is None or first.elsewhere.done():
                break
            if task.outputs is None and task.elsewhere and task.elsewhere.cancel():
                task.outputs = self._function(task.inputs)
        if first.outputs is None and first.elsewhere:
            while not wait([first.elsewhere], timeout=0.1).done:
                may_stop()
            first.outputs = first.elsewhere.result()
        self.tasks.popleft()
        return first.key, self._function(first.inputs) if first.outputs is None else first.outputs


def spread(
    function: Callable[[list[Input]], list[Output]],
    tasks: Iterable[tuple[Key, list[Input]]],
    *,
    processes: Callable[[], int],
    worth: int,
) -> Generator[tuple[Key, list[Output]], None, None]:
    """Each task's key with what `function` makes of its inputs, in order. Close it to end the processes.

    Only a few tasks are read ahead. Once they have had more than `worth` inputs, the work is shared between
    `processes()`, this one included. Each is sent `function` once, and imports whatever that needs.
    """
    window: _Window[Key, Input, Output] = _Window(function)
    pool, count, seen = None, 0, 0
    try:
        for key, inputs in tasks:
            window.tasks.append(_Task(key, inputs, None if inputs else []))
            seen += len(inputs)
            if not count and seen > worth:
                count = processes()
                pool = _Pool(function, count - 1) if count > 1 else None
            if pool:
                window.offer_to(pool)
            while len(window.tasks) >= (1 if count == 1 else AHEAD_PER_PROCESS * max(2, count)):
                yield window.finish_first()
        while window.tasks:
            if pool:
                window.offer_to(pool)
            yield window.finish_first()
    finally:
        if pool:
            pool.close()


def _serve() -> None:
    """A further process. Its input ends when the first process does, however that comes about."""
    asked, answers = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    gc.set_threshold(50_000)
    function = pickle.load(asked)
    while True:
        answers.write(pickle.dumps(function(pickle.load(asked))))
        answers.flush()


if __name__ == "__main__":
    _serve()
