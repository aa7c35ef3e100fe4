"""The evaluation of Sevenster et al. (2013) on any labelled reports, with the default model beside it."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import scipy

from classifier.document import Document, Link
from classifier.links.corpus import Corpus, Folds, join_answers, prepare, run_tasks
from classifier.links.instances import Groups, Links, label_pairs
from classifier.links.learner import LinkLearner
from classifier.links.scores import headline_scores, pooled_scores
from classifier.links.selection import nested_selection, with_families
from classifier.links.training import FOLDS, evaluate_corpus
from classifier.progress import Progress, silent

_CURVE_FOLDS = 4
_SMALLEST_TRAINING_SET = 5


def run_protocol(
    documents: Sequence[Document],
    links: Links,
    *,
    learner: LinkLearner | None = None,
    folds: Folds = FOLDS,
    groups: Groups = None,
    assisted: Sequence[bool] | None = None,
    n_jobs: int | None = None,
    progress: Progress = silent,
) -> dict[str, Any]:
    """`selection` is the nested run; `paper` is the overall run on the families that it found best."""
    paper = prepare(documents, links, "paper", groups, assisted)
    selection = nested_selection(paper, folds, n_jobs, _part(progress, 0, 70))
    optimal = with_families(paper, selection["optimal"])
    default = prepare(documents, links, "default", groups, assisted, learner)

    def evaluated(corpus: Corpus, scoring: Progress, drawing_curve: Progress) -> dict[str, Any]:
        scores = evaluate_corpus(corpus, folds, n_jobs, scoring)
        return {**scores, "curve": learning_curve(corpus, n_jobs, drawing_curve)}

    return {
        "selection": selection,
        "paper": evaluated(optimal, _part(progress, 70, 73), _part(progress, 73, 76)),
        "default": evaluated(default, _part(progress, 76, 90), _part(progress, 90, 100)),
    }


def learning_curve(
    corpus: Corpus, n_jobs: int | None = None, progress: Progress = silent
) -> list[dict[str, Any]]:
    """Scores after 5, 10, 20, … training reports. Every size is tested on all reports, out of fold."""
    tests = list(corpus.test_rows(_CURVE_FOLDS).values())
    report = corpus.instances.report
    pools = [np.random.default_rng(0).permutation(np.unique(report[~test])) for test in tests]
    sizes = _training_sizes(most=min(map(len, pools)))
    tasks = [
        partial(corpus.trial, np.isin(report, pool[:size]), test)
        for size in sizes
        for pool, test in zip(pools, tests, strict=True)
    ]
    trials = iter(run_tasks(tasks, n_jobs, progress))
    curve = []
    for size in sizes:
        selected = join_answers(tests, [next(trials) for _ in tests]).selected
        curve.append({**headline_scores(corpus.instances, selected, corpus.labels), "trained_on": size})
    return curve


def _training_sizes(most: int) -> list[int]:
    """Doubling up to `most`, without a size that lies close below it."""
    sizes = []
    size = _SMALLEST_TRAINING_SET
    while size * 1.4 < most:
        sizes.append(size)
        size *= 2
    return [*sizes, most]


def against_annotator(
    documents: Sequence[Document], selections: Links, answers: Mapping[int, Collection[Link]]
) -> dict[str, Any]:
    """A model's `selections` against one annotator, on the documents (by index) that they answered."""
    shared = [documents[index] for index in answers]
    selected = label_pairs(shared, [selections[index] for index in answers])
    return {"reports": len(shared), **pooled_scores(selected, label_pairs(shared, list(answers.values())))}


def compare_lengths(first: Sequence[int], second: Sequence[int]) -> dict[str, Any]:
    """The two-sided Mann-Whitney U test of two samples' sentence counts. U is that of the first."""
    samples = [
        {
            "reports": len(counts),
            "mean": float(np.mean(counts)) if counts else None,
            "deviation": float(np.std(counts, ddof=1)) if len(counts) > 1 else None,
            "median": float(np.median(counts)) if counts else None,
        }
        for counts in (first, second)
    ]
    if not first or not second:
        return {"samples": samples, "u": None, "p": None}
    if len({*first, *second}) == 1:
        return {"samples": samples, "u": len(first) * len(second) / 2, "p": 1.0}
    test = scipy.stats.mannwhitneyu(first, second)
    return {"samples": samples, "u": float(test.statistic), "p": float(test.pvalue)}


def _part(progress: Progress, start: int, end: int) -> Progress:
    """Report one stage as a stretch of 100."""
    return lambda done, total: progress(start + (end - start) * done // total, 100)
