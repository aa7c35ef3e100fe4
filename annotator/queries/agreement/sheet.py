"""Who answered which report, as arrays, so that fifty thousand answers need not be gone through one by one."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from annotator.queries.answers import Readings, from_stored


class Sheet:
    """Those `readings` that are of the `compared` annotators, by key, and on the `wanted` reports.

    `names` and `report_ids` are those with an answer, in the order of their keys. `present` and `assisted` are
    (names, reports).
    """

    def __init__(
        self, task: str, readings: Readings, compared: Mapping[int, str], wanted: Sequence[int]
    ) -> None:
        self._task, self.readings = task, readings
        annotators, reports = (
            np.array(readings.annotator_ids, dtype=int),
            np.array(readings.report_ids, dtype=int),
        )
        kept = np.flatnonzero(np.isin(annotators, list(compared)) & np.isin(reports, wanted))
        annotator_ids, by = np.unique(annotators[kept], return_inverse=True)
        report_ids, on = np.unique(reports[kept], return_inverse=True)
        self.names = [compared[key] for key in annotator_ids.tolist()]
        self.report_ids: list[int] = report_ids.tolist()
        self._places = np.full((len(annotator_ids), len(report_ids)), -1, dtype=np.int32)
        self._places[by, on] = kept
        self.present = self._places >= 0
        self.assisted = np.zeros_like(self.present)
        self.assisted[by, on] = np.array(readings.assisted, dtype=bool)[kept]

    @cached_property
    def values(self) -> Sequence[Any]:
        """The answers, as one more column of the readings."""
        return from_stored(self._task, self.readings.stored)

    def among(self, names: Collection[str]) -> np.ndarray:
        """(names, 1), to mark their answers."""
        return np.array([name in names for name in self.names], dtype=bool).reshape(-1, 1)

    def picked(self, column: Sequence[Any], annotator: int, marked: np.ndarray) -> list[Any]:
        """What a column of the readings has for one annotator's answers among the `marked` (names, reports)."""
        return [column[place] for place in self._places[annotator, marked[annotator]].tolist()]

    def by_report(self, marked: np.ndarray) -> list[dict[str, Any]]:
        """For each report, the marked answers by name."""
        found: list[dict[str, Any]] = [{} for _key in self.report_ids]
        for annotator, name in enumerate(self.names):
            reports = np.flatnonzero(marked[annotator]).tolist()
            for report, value in zip(reports, self.picked(self.values, annotator, marked), strict=True):
                found[report][name] = value
        return found
