"""Forward selection of the paper's feature families, nested in cross-validation (its Table 4)."""

import statistics
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from classifier.links.corpus import Answers, Corpus, Folds, join_answers, run_tasks
from classifier.links.instances import Instances
from classifier.links.language_models import fit_language_models
from classifier.links.paper import fit_paper, fit_paper_svm, training_features
from classifier.links.paper_features import FAMILIES, columns_of
from classifier.links.scores import headline_scores, mean_scores, pooled_scores
from classifier.progress import Progress, silent

INNER_FOLDS = 12
MOST_INNER_PAIRS = 20_000
"""About the size of the paper's corpus. A larger training fold chooses its families on a random part."""


def forward_selection(candidates: Sequence[str], measure: Callable[[list[str]], float]) -> list[str]:
    """Add the candidate that raises `measure` most, until none does. The earlier one wins a tie."""
    chosen: list[str] = []
    best = -np.inf
    while remaining := [name for name in candidates if name not in chosen]:
        values = [measure([*chosen, name]) for name in remaining]
        if max(values) <= best:
            break
        best = max(values)
        chosen.append(remaining[values.index(best)])
    return chosen


def select_families(instances: Instances, labels: np.ndarray, folds: int = INNER_FOLDS) -> list[str]:
    """The families in the order of their choice, judged by F in cross-validation on these rows alone."""
    rows = instances.at_random(pairs=MOST_INNER_PAIRS)
    instances, labels = instances.take(rows), labels[rows]
    # The features of a fold do not depend on the families, so all twenty or so trials share them.
    prepared = []
    for train, test in instances.splits(folds):
        known, unknown = instances.take(train), instances.take(test)
        learned = fit_language_models(known, labels[train]).features(unknown)
        fitting = training_features(known, labels[train])
        testing = np.column_stack([unknown.features, learned])
        prepared.append((train, test, fitting, testing))

    def f_with(families: list[str]) -> float:
        columns, selected = columns_of(families), np.zeros(len(labels), dtype=bool)
        for train, test, fitting, testing in prepared:
            svm = fit_paper_svm(fitting[:, columns], labels[train])
            selected[test] = svm.margins(testing[:, columns]) >= 0
        return pooled_scores(selected, labels)["f"] or 0.0

    return forward_selection(list(FAMILIES), f_with)


def with_families(corpus: Corpus, families: Sequence[str]) -> Corpus:
    return replace(corpus, learner=partial(fit_paper, families=families))


def nested_selection(
    corpus: Corpus, folds: Folds, n_jobs: int | None = None, progress: Progress = silent
) -> dict[str, Any]:
    """`optimal` is the set that most outer folds chose. The scores are those of each fold's own choice."""
    tests = corpus.test_rows(folds)
    inner = folds if isinstance(folds, int) else INNER_FOLDS
    tasks = [partial(_outer_fold, corpus, test, inner) for test in tests.values()]
    orders, trials = zip(*run_tasks(tasks, n_jobs, progress), strict=True)
    selected, trusted = join_answers(tests.values(), trials).selected, corpus.instances.trusted()
    optimal = statistics.mode(frozenset(order) for order in orders)
    rows = [
        {
            "fold": name,
            "families": order,
            "optimal": set(order) == optimal,
            **pooled_scores(selected[test & trusted], corpus.labels[test & trusted]),
        }
        for (name, test), order in zip(tests.items(), orders, strict=True)
    ]
    return {
        **headline_scores(corpus.instances, selected, corpus.labels),
        "by_fold": rows,
        "optimal": [name for name in FAMILIES if name in optimal],
        "mean_of_optimal": mean_scores([row for row in rows if row["optimal"]]),
        "mean_of_all": mean_scores(rows),
    }


def _outer_fold(corpus: Corpus, test: np.ndarray, inner: int) -> tuple[list[str], Answers]:
    families = select_families(corpus.instances.take(~test), corpus.labels[~test], inner)
    return families, with_families(corpus, families).trial(~test, test)
