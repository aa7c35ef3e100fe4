"""Reading the stored trends of a study."""

import string
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from annotator.features.trends.shares import OVERALL, Group
from annotator.models import Study
from annotator.models.trends import Trends
from annotator.tasks.codes.scheme.queries import ANY_AREA
from classifier.codes.quantification import Shares, add_up, with_chance
from classifier.codes.scheme import PATHOLOGY

"""In place of a pathology's macro-area digit, this sums over the areas: x31 is every benign neoplasm."""


class Share(NamedTuple):
    share: float
    low: float
    high: float


def stored_trends(study: Study) -> Trends | None:
    return Trends.objects.filter(study=study).first()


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
