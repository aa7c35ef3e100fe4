"""Estimating the shares that the trends page shows."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from annotator.features.trends.actions import replace_trends, take_census
from annotator.features.trends.shares import OVERALL
from annotator.jobs.kinds import job
from annotator.jobs.run import Run
from annotator.models.trends import Trends, TrendTable
from annotator.queries import staleness
from annotator.queries.blinding import blind_sample_reports
from annotator.tasks.codes import CODES
from classifier.codes.quantification import METHODS, PERIODS, GroupEstimate

SharesOfGroup = dict[tuple[str, str], np.ndarray]
"""By method and axis, (3, nodes): the share, and its lower and upper bound."""


@job("trends.estimate")
def estimate(run: Run) -> dict[str, Any]:
    study = run.study
    basis = staleness.basis(study, CODES, staleness.WHOLE_STUDY)
    census = take_census(study=study, without=set(blind_sample_reports(study, CODES)), progress=run.progress)
    trends = Trends(study=study, basis=basis, summary=census.summary(), nodes=census.archive.nodes, groups={})
    groupings = {}
    for by in (OVERALL, *PERIODS, *census.column_groupings()):
        if groups := census.groups(by):
            groupings[by] = groups
    tables: list[TrendTable] = []
    for done, (by, groups) in enumerate(groupings.items()):
        trends.groups[by], estimates = [], []
        for name, reports in groups.items():
            run.progress(done, len(groupings))
            group, found = census.estimate(name, reports)
            trends.groups[by].append(group)
            estimates.append(_compact(found))
            if by == OVERALL:
                trends.known = {axis: known.tolist() for axis, known in found.known_below.items()}
        tables += _tables(trends, by, estimates)
    with run.writing():
        replace_trends(trends=trends, tables=tables)
    return trends.summary


def _compact(found: GroupEstimate) -> SharesOfGroup:
    """In single precision, as they are stored: a long archive has hundreds of months."""
    return {
        (method, axis): np.array(shares, dtype=np.float32)
        for method in METHODS
        for axis, shares in found.shares[method].items()
    }


def _tables(trends: Trends, by: str, estimates: list[SharesOfGroup]) -> Iterator[TrendTable]:
    for method in METHODS:
        for axis in trends.nodes:
            table = TrendTable(trends=trends, by=by, axis=axis, method=method)
            table.set_values(np.array([shares[method, axis] for shares in estimates]))
            yield table
