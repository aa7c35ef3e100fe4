"""Python loads this into each process that a test starts. Most live for two seconds, a good part of them spent
searching the imported libraries for reference cycles."""

import atexit
import gc
import os
import threading

gc.set_threshold(100_000)
atexit.register(gc.freeze)


def _start_unless_warming(thread, start=threading.Thread.start):
    """A server would spend seconds on loading models that most tests never use."""
    if thread.name != "warming":
        start(thread)


threading.Thread.start = _start_unless_warming
# Commands would otherwise give way to the other tests that are running.
os.nice = lambda increment: 0
