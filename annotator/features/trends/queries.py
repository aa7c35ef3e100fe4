"""What trends are estimated from, and the stored trends of a study."""

import string
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from django.db.models import QuerySet

from annotator.features.trends.shares import OVERALL, Census, Group, Grouped
from annotator.models import Report, Study
from annotator.models.trends import Trends
from annotator.tasks.codes import CODES
from annotator.tasks.codes.scheme.queries import ANY_AREA
from classifier.codes.quantification import Shares, add_up, with_chance
from classifier.codes.scheme import PATHOLOGY
from classifier.progress import Progress

_ROWS_PER_READ = 10_000


class Share(NamedTuple):
    share: float
    low: float
    high: float


def count_references(study: Study, without: Collection[int], progress: Progress) -> tuple[Census, list[int]]:
    """A census of all but the reports in `without`, and the keys of those that it has still to estimate."""
    census = Census()
    references = study.references.filter(task=CODES)
    for key, code, model_labelled in references.values_list("report", "code", "model_labelled"):
        if key not in without:
            census.add_reference(key, code, model_labelled)
    keys = sort_into_groups(study, census, without, progress)
    return census, [key for key in keys if key not in census.known and key not in census.uncodable]


def sort_into_groups(
    study: Study, census: Grouped, without: Collection[int], progress: Progress
) -> list[int]:
    """Returns the keys of the study's reports, but for those in `without`."""
    keys = []
    for batch in _in_batches(study.reports.values_list("pk", "date", "metadata")):
        progress(0, 0)
        for key, day, metadata in batch:
            if key in without:
                census.blinded += 1
            else:
                census.add_to_groups(key, day, metadata)
                keys.append(key)
    return keys


def _in_batches(rows: QuerySet[Report, Any]) -> Iterator[list[Any]]:
    """Short reads of rows that start with their key, so that progress can be written in between."""
    last = 0
    while batch := list(rows.filter(pk__gt=last).order_by("pk")[:_ROWS_PER_READ]):
        yield batch
        last = batch[-1][0]


def reports_to_read(keys: Sequence[int]) -> QuerySet[Report]:
    return Report.objects.filter(pk__in=keys).order_by("pk").only("text", "sentences", "language")


def has_dates(study: Study) -> bool:
    return study.reports.exclude(date=None).exists()


def stored_trends(study: Study, task: str = CODES) -> Trends | None:
    return Trends.objects.filter(study=study, task=task).first()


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
        """Whether it sums a pathology over the macro-areas: x31 is every benign neoplasm."""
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
