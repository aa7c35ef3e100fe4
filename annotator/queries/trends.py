"""Reading the stored trends of a study."""

import string
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Max, Q

from annotator.models import Event, Study, Task
from annotator.models.trends import Trends
from annotator.queries.coded import withheld_reports
from annotator.queries.learning import version_in_use
from annotator.queries.shares import OVERALL, Group
from classifier.codes.quantification import Shares, add_up, with_chance
from classifier.codes.scheme import PATHOLOGY

ANY_AREA = "x"
"""In place of a pathology's macro-area digit, this sums over the areas: x31 is every benign neoplasm."""


class Share(NamedTuple):
    share: float
    low: float
    high: float


def stored_trends(study: Study) -> Trends | None:
    return Trends.objects.filter(study=study).first()


def current_basis(study: Study) -> dict[str, Any]:
    return {
        "reports": study.report_count,
        "references": study.references.filter(task=Task.CODES).count(),
        "version": version_in_use(study, Task.CODES).pk,
        "withheld": len(withheld_reports(study)),
        "designated": study.designated_id,
        "event": Event.objects.aggregate(last=Max("pk"))["last"] or 0,
    }


def is_stale(study: Study, trends: Trends) -> bool:
    """Whether reports, codes, the tree or the model have changed since."""
    if current_basis(study) | {"event": trends.basis["event"]} != trends.basis:
        return True
    since = study.events.filter(pk__gt=trends.basis["event"])
    return since.filter(Q(annotation__task=Task.CODES) | Q(verb="replaced the code scheme")).exists()


@dataclass(frozen=True)
class TrendView:
    """The stored shares of one axis by one method. With `chance`, intervals allow for chance as well."""

    trends: Trends
    axis: str
    by: str
    method: str
    chance: bool = False

    @cached_property
    def places(self) -> dict[str, int]:
        return {node: place for place, node in enumerate(self.trends.nodes[self.axis])}

    @cached_property
    def groups(self) -> list[Group]:
        return [Group(*group) for group in self.trends.groups[self.by]]

    @cached_property
    def everyone(self) -> Group:
        return Group(*self.trends.groups[OVERALL][0])

    def is_pooled(self, node: str) -> bool:
        return self.axis == PATHOLOGY and node.startswith(ANY_AREA)

    def members(self, node: str) -> list[str]:
        """The stored nodes whose shares add up to this one's."""
        nodes = [area + node[1:] for area in string.digits] if self.is_pooled(node) else [node]
        return [each for each in nodes if each in self.places]

    def known(self, node: str) -> int:
        return sum(self.trends.known[self.axis][self.places[each]] for each in self.members(node))

    def overall(self, node: str) -> Share:
        return self._shares(self._overall, [self.everyone], node)[0]

    def by_group(self, node: str) -> list[Share]:
        return self._shares(self._grouped, self.groups, node)

    def _shares(self, values: np.ndarray, groups: list[Group], node: str) -> list[Share]:
        parts = values[:, :, [self.places[each] for each in self.members(node)]].astype(float)
        shares = add_up(Shares(*parts.transpose(1, 2, 0)))
        if self.chance:
            shares = with_chance(shares, np.array([group.reports for group in groups]))
        return [Share(*row) for row in np.transpose(shares).round(7).tolist()]

    @cached_property
    def _overall(self) -> np.ndarray:
        return self._values(OVERALL)

    @cached_property
    def _grouped(self) -> np.ndarray:
        return self._values(self.by)

    def _values(self, by: str) -> np.ndarray:
        return self.trends.tables.get(by=by, axis=self.axis, method=self.method).values(len(self.places))
