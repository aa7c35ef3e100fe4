"""Which of a report's many possible links or codes each annotator selected."""

from collections.abc import Sequence

import numpy as np


class Marks:
    """Only what somebody selected is listed. `report` has the report of each, and `marked` is (annotators, listed)."""

    def __init__(self, keys: Sequence[np.ndarray], report_of: np.ndarray, size: int, reports: int) -> None:
        """`keys` number each annotator's selections across all reports. `report_of[key // size]` is a key's report."""
        listed, places = np.unique(np.concatenate([np.zeros(0, dtype=int), *keys]), return_inverse=True)
        self.report, self._reports = report_of[listed // size], reports
        self.marked = np.zeros((len(keys), len(listed)), dtype=bool)
        annotators = np.repeat(np.arange(len(keys)), np.fromiter(map(len, keys), dtype=int))
        self.marked[annotators, places] = True
        self.selections = [self._per_report(marked) for marked in self.marked]

    def both(self, a: int, b: int) -> np.ndarray:
        """How much both selected in each report."""
        return self._per_report(self.marked[a] & self.marked[b])

    def _per_report(self, marked: np.ndarray) -> np.ndarray:
        return np.bincount(self.report[marked], minlength=self._reports)
