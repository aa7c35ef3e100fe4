"""Estimating the shares that the trends page shows."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from annotator.features.trends.actions import JOBS, replace_trends, take_census
from annotator.features.trends.answers.taking import take_answer_census
from annotator.features.trends.shares import OVERALL, Grouped, Tables
from annotator.jobs.kinds import job
from annotator.jobs.run import Run
from annotator.models.trends import Trends, TrendTable
from annotator.queries import staleness
from annotator.queries.blinding import blind_sample_reports
from annotator.tasks.codes import CODES
from annotator.tasks.questions import QUESTIONS
from classifier.codes.quantification import PERIODS

_ANSWERS_MADE_FROM = [("form" if part == "code scheme" else part) for part in staleness.WHOLE_STUDY]


@job(JOBS[CODES])
def estimate(run: Run) -> dict[str, Any]:
    study = run.study
    trends = Trends(study=study, task=CODES, basis=staleness.basis(study, CODES, staleness.WHOLE_STUDY))
    census = take_census(study=study, without=set(blind_sample_reports(study, CODES)), progress=run.progress)
    trends.summary, trends.nodes, trends.known = census.summary(), census.archive.nodes, census.known_below()
    return _store(run, trends, census)


@job(JOBS[QUESTIONS])
def estimate_answers(run: Run) -> dict[str, Any]:
    study = run.study
    trends = Trends(study=study, task=QUESTIONS, basis=staleness.basis(study, QUESTIONS, _ANSWERS_MADE_FROM))
    blinded = set(blind_sample_reports(study, QUESTIONS))
    census = take_answer_census(study=study, without=blinded, progress=run.progress)
    trends.summary, trends.nodes, trends.known = census.summary(), census.nodes, {}
    return _store(run, trends, census)


def _store(run: Run, trends: Trends, census: Grouped) -> dict[str, Any]:
    groupings = {}
    for by in (OVERALL, *PERIODS, *census.column_groupings()):
        if groups := census.groups(by):
            groupings[by] = groups
    tables: list[TrendTable] = []
    trends.groups = {}
    for done, (by, groups) in enumerate(groupings.items()):
        trends.groups[by], estimates = [], []
        for name, reports in groups.items():
            run.progress(done, len(groupings))
            group, found = census.tables(name, reports)
            trends.groups[by].append(group)
            estimates.append(found)
        tables += _tables(trends, by, estimates)
    with run.writing():
        replace_trends(trends=trends, tables=tables)
    return trends.summary


def _tables(trends: Trends, by: str, estimates: list[Tables]) -> Iterator[TrendTable]:
    for method, axis in estimates[0]:
        table = TrendTable(trends=trends, by=by, axis=axis, method=method)
        table.set_values(np.array([shares[method, axis] for shares in estimates]))
        yield table
