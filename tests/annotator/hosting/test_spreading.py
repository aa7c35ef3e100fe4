import os
import pickle
import subprocess
import sys
from concurrent.futures import wait
from contextlib import closing
from itertools import count, islice

import psutil
import pytest

from annotator.hosting import spreading
from annotator.hosting.spreading import spread
from tests.operating.site import eventually, is_gone
from tests.processes import started_processes, with_process

pytestmark = pytest.mark.one_database


def numbered(tasks):
    return ((number, [number]) for number in tasks)


def test_results_keep_their_order_and_the_processes_end(monkeypatch):
    started = started_processes(monkeypatch)
    found = spread(with_process, numbered(count()), processes=lambda: 3, worth=2)
    makers = set()
    with closing(found):
        for expected, (key, [(number, maker)]) in enumerate(found):
            assert key == number == expected
            makers.add(maker)
            if makers >= {each.pid for each in started}:
                break
    assert len(started) == 2 and all(each.poll() is not None for each in started)


@pytest.mark.parametrize(("tasks", "processes"), [(5, 4), (50, 1)])
def test_little_work_or_one_core_starts_no_process(monkeypatch, tasks, processes):
    started = started_processes(monkeypatch)
    found = spread(list, numbered(range(tasks)), processes=lambda: processes, worth=5)
    assert list(found) == list(numbered(range(tasks))) and not started


def test_only_a_few_tasks_are_read_ahead():
    tasks = count()
    with closing(spread(list, numbered(tasks), processes=lambda: 2, worth=0)) as found:
        list(islice(found, 30))
    assert next(tasks) < 30 + 2 * spreading.AHEAD_PER_PROCESS


def test_the_work_of_a_process_that_dies_is_done_here(monkeypatch):
    started, found = started_processes(monkeypatch), []
    with closing(spread(with_process, numbered(count()), processes=lambda: 2, worth=0)) as results:
        for _key, [(number, maker)] in results:
            found.append(number)
            if maker != os.getpid():
                break
        started[0].kill()
        started[0].wait()
        later = [outputs[0] for _key, outputs in islice(results, 40)]
    assert found + [number for number, _maker in later] == list(range(len(found) + 40))
    assert later[-1][1] == os.getpid()


def test_the_work_of_a_process_that_answers_nonsense_is_done_here(monkeypatch):
    # As when a line that is printed at start-up is taken for a pickle.
    monkeypatch.setattr(spreading._Process, "ask", lambda *_: pickle.loads(b"INFO: started\n"))
    assert list(spread(list, numbered(range(40)), processes=lambda: 2, worth=0)) == list(numbered(range(40)))


def test_an_error_in_another_process_is_raised_here(monkeypatch):
    submit = spreading._Pool.submit

    def tried_elsewhere(pool, inputs):
        wait(pool.starts)
        future = submit(pool, inputs)
        wait([future] if future else [])
        return future

    monkeypatch.setattr(spreading._Pool, "submit", tried_elsewhere)
    with pytest.raises(TypeError, match="not supported between"):
        list(spread(sorted, [(0, [1, "a"])] * 20, processes=lambda: 2, worth=0))


def test_work_goes_on_where_no_process_can_be_started(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    assert list(spread(list, numbered(range(20)), processes=lambda: 2, worth=0)) == list(numbered(range(20)))


@pytest.mark.slow
def test_a_process_does_not_outlive_a_first_one_that_is_killed():
    script = (
        "from annotator.hosting.spreading import spread\n"
        "for _ in spread(list, [(0, [0])] * 20, processes=lambda: 2, worth=0): print(flush=True); input()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as first:
        first.stdout.readline()
        [further] = psutil.Process(first.pid).children()
        first.kill()
    eventually(lambda: is_gone(further), "the further process has ended")
