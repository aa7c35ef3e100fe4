"""Every question's estimate, overall and in groups of a study's reports. Nothing here uses the database."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from annotator.features.trends.shares import Group, Grouped, Tables
from classifier.codes.quantification import METHODS
from classifier.questions.quantification import Estimate, Estimator

COUNTS = "counts"
"""The table that has, in place of a share and its bounds, the known, estimated and unanswered reports."""
WITH_CHANCE = "+"
"""Follows a method's name in the table whose intervals allow for chance."""
# What a question's estimate rests on.
REFERENCES, CORRECTED_MODEL, UNCORRECTED_MODEL, STARTER = "references", "corrected", "uncorrected", "starter"


@dataclass
class AnswerCensus(Grouped):
    # Each report's row in the estimators.
    rows: dict[int, int] = field(default_factory=dict)
    # The reports that have a reference, which may leave questions out.
    referenced: set[int] = field(default_factory=set)
    model_labelled: int = 0
    # The name of the model that estimates, in English, and the questions of which it has learned something.
    model: str = ""
    learned: set[str] = field(default_factory=set)
    estimators: list[Estimator] = field(default_factory=list)

    @property
    def nodes(self) -> dict[str, list[str]]:
        return {str(place): each.nodes for place, each in enumerate(self.estimators)}

    def _everyone(self) -> list[int]:
        return list(self.rows)

    def _is_counted(self, key: int) -> bool:
        return True

    def estimates(self, reports: Sequence[int]) -> list[Estimate]:
        rows = np.array([self.rows[key] for key in reports], int)
        return [each.estimate(rows) for each in self.estimators]

    def tables(self, name: str | None, reports: Sequence[int]) -> tuple[Group, Tables]:
        tables: Tables = {}
        for axis, found in zip(self.nodes, self.estimates(reports), strict=True):
            unanswered = len(reports) - found.known - found.estimated
            tables[COUNTS, axis] = np.array([[found.known], [found.estimated], [unanswered]])
            for method in METHODS:
                tables[method, axis] = np.array(found.shares[method])
                tables[method + WITH_CHANCE, axis] = np.array(found.rates[method])
        known = sum(key in self.referenced for key in reports)
        return Group(name, known, len(reports) - known, 0), tables

    def _rests_on(self, estimator: Estimator, overall: Estimate) -> str:
        if not overall.estimated:
            return REFERENCES
        if estimator.question.name not in self.learned:
            return STARTER
        return CORRECTED_MODEL if estimator.is_corrected else UNCORRECTED_MODEL

    def summary(self) -> dict[str, Any]:
        questions = [
            {
                "name": each.question.name,
                "kind": each.question.kind,
                "unit": each.question.unit,
                "known": overall.known,
                "estimated": overall.estimated,
                "rests_on": self._rests_on(each, overall),
            }
            for each, overall in zip(self.estimators, self.estimates(self._everyone()), strict=True)
        ]
        return {
            "reports": len(self.rows),
            "withheld": self.blinded,
            "model_labelled": self.model_labelled,
            "model": self.model,
            "questions": questions,
        }
