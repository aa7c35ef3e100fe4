"""Estimating the shares that the trends page shows."""

from typing import Any

import numpy as np

from annotator.features.trends.shares import COLUMN, OVERALL, Census, take_census
from annotator.jobs.kinds import job
from annotator.jobs.run import Run
from annotator.models.trends import Trends, TrendTable
from annotator.queries import staleness
from annotator.queries.blinding import blind_sample_reports
from annotator.tasks.codes import CODES
from classifier.codes.quantification import METHODS, PERIODS

MOST_COLUMNS = 12


@job("trends.estimate")
def estimate(run: Run) -> dict[str, Any]:
    basis = staleness.basis(run.study, CODES, staleness.WHOLE_STUDY)
    census = take_census(
        run.study, without=set(blind_sample_reports(run.study, CODES)), progress=run.progress
    )
    groupings = {by: groups for by in (OVERALL, *PERIODS, *_columns(census)) if (groups := census.groups(by))}
    trends = Trends(
        study=run.study, basis=basis, summary=census.summary(), nodes=census.archive.nodes, groups={}
    )
    tables = []
    for done, (by, groups) in enumerate(groupings.items()):
        values: dict[tuple[str, str], list[np.ndarray]] = {
            (m, axis): [] for m in METHODS for axis in trends.nodes
        }
        for name, reports in groups.items():
            run.progress(done, len(groupings))
            group, found = census.estimate(name, reports)
            trends.groups.setdefault(by, []).append(group)
            for (method, axis), shares in values.items():
                shares.append(np.array(found.shares[method][axis], dtype=np.float32))
            if by == OVERALL:
                trends.known = {axis: known.tolist() for axis, known in found.known_below.items()}
        for (method, axis), shares in values.items():
            tables.append(TrendTable(trends=trends, by=by, axis=axis, method=method))
            tables[-1].set_values(np.array(shares))
    with run.writing():
        Trends.objects.filter(study=run.study).delete()
        trends.save()
        TrendTable.objects.bulk_create(tables, batch_size=8)
    return trends.summary


def _columns(census: Census) -> list[str]:
    """The best-filled columns that sort reports into kinds. One with a value per report names them instead."""
    filled = {name: sum(map(len, values.values())) for name, values in census.columns.items()}
    useful = [name for name, values in census.columns.items() if 2 <= len(values) <= filled[name] / 2]
    return [COLUMN + name for name in sorted(useful, key=lambda name: (-filled[name], name))[:MOST_COLUMNS]]
