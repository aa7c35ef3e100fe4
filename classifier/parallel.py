"""Waiting for joblib's workers in a way that can be cancelled."""

import joblib

from classifier.progress import may_stop


class Parallel(joblib.Parallel):
    """`may_stop` does nothing in a worker, so the caller asks while it waits. joblib then ends the workers."""

    def _wait_retrieval(self) -> bool:
        # joblib calls this a hundred times a second, and has no public hook there.
        may_stop()
        return super()._wait_retrieval()
