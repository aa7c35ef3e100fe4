"""Watching the further processes of `annotator.hosting.spreading`. They import this, so it needs no Django."""

import os
import subprocess
from concurrent.futures import wait

from annotator.hosting import spreading


def with_process(inputs):
    return [(each, os.getpid()) for each in inputs]


def started_processes(monkeypatch):
    started, start = [], subprocess.Popen

    def noted(*arguments, **options):
        started.append(start(*arguments, **options))
        return started[-1]

    monkeypatch.setattr(spreading.subprocess, "Popen", noted)
    return started


def done_elsewhere(monkeypatch):
    """Each task is finished by a further process before the next is read. Returns their outputs so far."""
    outputs, submit = [], spreading._Pool.submit

    def waited_for(pool, inputs):
        wait(pool.starts)
        future = submit(pool, inputs)
        wait([future])
        outputs.extend(future.result())
        return future

    monkeypatch.setattr(spreading._Pool, "submit", waited_for)
    monkeypatch.setattr(spreading, "AHEAD_PER_PROCESS", 1000)
    return outputs
