import zlib

import numpy as np
from django.db import models

from annotator.models.studies import task_field


class Trends(models.Model):
    """The shares of a task's codes or answers as last estimated. The trends page only ever reads these."""

    study = models.ForeignKey("Study", models.CASCADE, related_name="+", db_index=False)
    task = task_field()
    created_at = models.DateTimeField(auto_now_add=True)
    # What they were estimated from, as `queries.staleness` notes it.
    basis = models.JSONField()
    summary = models.JSONField()
    # For each axis, its nodes in the order of the tables' rows, and the known reports under each.
    nodes = models.JSONField()
    known = models.JSONField()
    # For each way of grouping the reports, its groups in the order of the tables' columns.
    groups = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "task"], name="one_trends_per_task")]


class TrendTable(models.Model):
    """One axis's shares with their intervals, by one method, for one way of grouping the reports."""

    trends = models.ForeignKey(Trends, models.CASCADE, related_name="tables")
    by = models.CharField(max_length=300)
    # For questions, the place of one in `Trends.summary`.
    axis = models.CharField(max_length=10)
    method = models.CharField(max_length=10)
    data = models.BinaryField()

    class Meta:
        indexes = [models.Index(fields=["trends", "by", "axis"], name="tables_by_grouping")]

    def set_values(self, values: np.ndarray) -> None:
        """`values` is (groups, 3, nodes): the share, and its lower and upper bound."""
        self.data = zlib.compress(values.astype("<f4").tobytes(), 1)

    def values(self, nodes: int) -> np.ndarray:
        return np.frombuffer(zlib.decompress(self.data), "<f4").reshape(-1, 3, nodes)
