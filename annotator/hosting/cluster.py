"""A joblib backend for a Dask cluster that survives the loss of a worker.

joblib's own sends each large argument to one worker, and the data goes with that worker if it dies. Here the
arguments travel inside the task, which the scheduler keeps and can give to another.
"""

import logging
from collections.abc import Callable
from typing import Any

from distributed import Client, Future
from joblib.parallel import FallbackToBackend, ParallelBackendBase, SequentialBackend

logger = logging.getLogger(__name__)

CONNECT_SECONDS = 10


class ClusterBackend(ParallelBackendBase):
    """Connects when the first step is handed out, so that work with no parallel step needs no cluster."""

    supports_retrieve_callback = True
    default_n_jobs = -1

    def __init__(self, address: str) -> None:
        super().__init__(nesting_level=0)
        self.address = address
        self._client: Any = None
        self._threads: int | None = None
        self._waiting: set[Future] = set()

    def _connect(self) -> int:
        try:
            self._client = Client(self.address, timeout=CONNECT_SECONDS, set_as_default=False)
            self._client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except OSError:
            logger.warning(
                "The cluster at %s has no worker in reach, so this machine does the work", self.address
            )
            return 0
        return sum(self._client.nthreads().values())

    def effective_n_jobs(self, n_jobs: int | None) -> int:
        if n_jobs == 1:
            return 1
        if self._threads is None:
            self._threads = self._connect()
        # joblib runs everything here when told 1, though the one worker may be the larger machine.
        return max(2, self._threads) if self._threads else 1

    def configure(self, n_jobs: int = 1, parallel: Any = None, **options: Any) -> int:
        self.parallel = parallel
        if (count := self.effective_n_jobs(n_jobs)) == 1:
            raise FallbackToBackend(SequentialBackend(nesting_level=self.nesting_level))
        return count

    def get_nested_backend(self) -> tuple[SequentialBackend, None]:
        return SequentialBackend(nesting_level=1), None

    def submit(self, func: Callable[[], Any], callback: Callable[[Future], None]) -> Future:
        future = self._client.submit(func, pure=False)
        self._waiting.add(future)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Future) -> Any:
        self._waiting.discard(future)
        return future.result()

    def abort_everything(self, ensure_ready: bool = True) -> None:
        self._client.cancel(list(self._waiting))

    def close(self) -> None:
        if self._client is not None:
            self._client.close()
