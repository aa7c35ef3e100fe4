"""Training a link model, and measuring a method by cross-validation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from scipy.special import expit

from classifier.document import Document, Link
from classifier.links.calibration import reliability
from classifier.links.corpus import Corpus, Folds, join_answers, prepare, run_tasks
from classifier.links.instances import Groups, Links, by_report, label_pairs
from classifier.links.learner import LinkLearner
from classifier.links.model import LinkModel
from classifier.links.scores import headline_scores, pooled_scores, report_scores
from classifier.progress import Progress, silent

FOLDS = 12
_LARGE_STUDY = 1000
_FOLDS_WHEN_LARGE = 4


@dataclass(frozen=True)
class Trained:
    model: LinkModel
    out_of_fold: list[dict[Link, float]]
    """For each training report, the probabilities of a model that was trained without it."""
    scores: dict[str, Any]


def fit(
    documents: Sequence[Document],
    links: Links,
    *,
    method: str = "default",
    learner: LinkLearner | None = None,
    groups: Groups = None,
    assisted: Sequence[bool] | None = None,
) -> LinkModel:
    """The model that `train` gives, with no cross-validation."""
    corpus = prepare(documents, links, method, groups, assisted, learner)
    [model] = run_tasks([corpus.fit], n_jobs=1, progress=silent)
    return model


def train(
    documents: Sequence[Document],
    links: Links,
    *,
    method: str = "default",
    learner: LinkLearner | None = None,
    groups: Groups = None,
    assisted: Sequence[bool] | None = None,
    n_jobs: int | None = None,
    progress: Progress = silent,
) -> Trained:
    """Fit on all the reports, and score by cross-validation.

    `learner` holds the default method's parameters. `groups` names each report's patient. `assisted` marks
    references made with suggestions on screen.
    """
    corpus = prepare(documents, links, method, groups, assisted, learner)
    folds = FOLDS if len(documents) < _LARGE_STUDY else _FOLDS_WHEN_LARGE
    tests = list(corpus.test_rows(folds).values())
    tasks: list[Callable[[], Any]] = [corpus.fit, *(partial(corpus.trial, ~test, test) for test in tests)]
    model, *trials = run_tasks(tasks, n_jobs, progress)
    probabilities = join_answers(tests, trials).probabilities
    # Callers apply the final model's threshold to the out-of-fold probabilities, so the scores do too.
    scores = headline_scores(corpus.instances, probabilities >= model.threshold, corpus.labels)
    return Trained(
        model, by_report(documents, probabilities), {**scores, "method": method, "folds": len(tests)}
    )


def score(
    model: LinkModel, documents: Sequence[Document], links: Links, *, assisted: Sequence[bool] | None = None
) -> dict[str, Any]:
    """A finished model's scores, which mean something only on reports that it was not trained on."""
    instances = model.instances(documents, assisted)
    labels = label_pairs(documents, links)
    selected = expit(model.log_odds(instances)) >= model.threshold if len(instances) else labels
    return headline_scores(instances, selected, labels)


def evaluate(
    documents: Sequence[Document],
    links: Links,
    *,
    method: str = "default",
    learner: LinkLearner | None = None,
    folds: Folds = FOLDS,
    groups: Groups = None,
    assisted: Sequence[bool] | None = None,
    n_jobs: int | None = None,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Cross-validate a method. `folds` is their number, or the name of each report's fold."""
    corpus = prepare(documents, links, method, groups, assisted, learner)
    return {"method": method, **evaluate_corpus(corpus, folds, n_jobs, progress)}


def evaluate_corpus(corpus: Corpus, folds: Folds, n_jobs: int | None, progress: Progress) -> dict[str, Any]:
    tests = corpus.test_rows(folds)
    probabilities, selected = corpus.cross_validate(tests.values(), n_jobs, progress)
    labels, trusted, assisted = corpus.labels, corpus.instances.trusted(), corpus.instances.assisted
    return {
        **headline_scores(corpus.instances, selected, labels),
        "folds": len(tests),
        "by_fold": [
            {"fold": name, **pooled_scores(selected[test & trusted], labels[test & trusted])}
            for name, test in tests.items()
        ],
        "on_assisted": None if trusted.all() else pooled_scores(selected[assisted], labels[assisted]),
        "per_report": report_scores(corpus.instances.take(trusted), selected[trusted], labels[trusted]),
        "calibration": reliability(probabilities[trusted], labels[trusted]),
    }
