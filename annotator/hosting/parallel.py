"""Where joblib runs the learners' independent steps: in local processes, or on a Dask cluster."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any

from django.conf import settings

_configured = ContextVar("configured", default=False)


def _end_with_parent() -> None:
    """Runs in each local process. It outlasts a signal to stop, which would fail the job, but not its parent."""
    parent = os.getppid()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def cores() -> int:
    """How many processes share work on a stream of reports, the first included. It heeds a container's limit."""
    import joblib

    # Beyond that, the one process that reads and writes the database keeps the others waiting.
    return settings.PROCESSES or min(4, int(joblib.cpu_count()))


def _local() -> dict[str, Any]:
    import joblib

    # One core is left to the web server, and each process holds its own copy of the training reports.
    count = settings.PROCESSES or max(1, min(4, joblib.cpu_count() - 1))
    if count == 1:
        return {"n_jobs": 1}
    # The processes inherit this. Their warnings would go past the log's formatter, and may quote data.
    os.environ.setdefault("PYTHONWARNINGS", "ignore")
    return {
        "backend": "loky",
        "n_jobs": count,
        "inner_max_num_threads": 1,
        # Otherwise joblib shares large arrays through temporary files.
        "max_nbytes": None,
        "initializer": _end_with_parent,
    }


def _options(stack: ExitStack) -> dict[str, Any]:
    if not settings.CLUSTER:
        return _local()
    from annotator.hosting.cluster import ClusterBackend

    backend = ClusterBackend(settings.CLUSTER)
    stack.callback(backend.close)
    return {"backend": backend, "n_jobs": -1}


@contextmanager
def computing() -> Iterator[None]:
    """Every job and command runs inside this."""
    if _configured.get():
        yield
        return
    import joblib

    with ExitStack() as stack:
        stack.callback(_configured.reset, _configured.set(True))
        stack.enter_context(joblib.parallel_config(**_options(stack)))
        yield
