"""Finding how much memory a function takes at its peak."""

import multiprocessing
import re
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

STATUS = Path("/proc/self/status")


def traced_peak(function, *arguments):
    """The function's result and its peak in bytes. Tracing makes it several times slower."""
    tracemalloc.start()
    try:
        return function(*arguments), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def _address_space(field):
    kilobytes = re.search(rf"{field}:\s*(\d+) kB", STATUS.read_text())[1]
    return int(kilobytes) << 10


def _growth(warm_up, function, *arguments):
    warm_up(*arguments)
    before = _address_space("VmSize")
    return function(*arguments), _address_space("VmPeak") - before


def peak(warm_up, function, *arguments):
    """As `traced_peak`, but at full speed on Linux, which counts a process's memory whether it is touched or not.

    The process is a new one, since an old one has freed memory to use again. `warm_up` takes the same arguments,
    and loads the libraries that `function` needs.
    """
    if not STATUS.exists():
        return traced_peak(function, *arguments)
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as process:
        return process.submit(_growth, warm_up, function, *arguments).result()
