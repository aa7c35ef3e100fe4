"""What each code's own reports say of it: a sparse logistic regression, and the likeness to their centroid."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from classifier.codes.terms import rarity, unit_rows

_C = 1.5
_LEAST_REPORTS = 2
"""For a term to be used, and for a code to have a regression. A word of one report may be a name."""
_MOST_TERMS = 200_000
_CENTROID_TERMS = 150
# In an archive, a code is learned from a sample of its own reports and of the others.
_MOST_POSITIVES = 2_000
_NEGATIVES_EACH, _FEWEST_NEGATIVES, _MOST_NEGATIVES = 30, 1_000, 6_000


class Scorers(NamedTuple):
    """`weights` and `centroids` are (terms, codes). `rarity` is 0 for a term that is not used."""

    weights: sparse.csr_array
    biases: np.ndarray
    centroids: sparse.csr_array
    rarity: np.ndarray

    def scores(self, X: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
        """The log-odds and the cosines, both (reports, codes)."""
        return (X @ self.weights).toarray() + self.biases, (
            _weighed(X, self.rarity) @ self.centroids
        ).toarray()


def _weighed(X: sparse.csr_array, rarities: np.ndarray) -> sparse.csr_array:
    return unit_rows(sparse.csr_array((rarities[X.indices], X.indices, X.indptr), shape=X.shape))


def fit_scorers(X: sparse.csr_array, members: Sequence[np.ndarray]) -> Scorers:
    """`X` marks each report's terms, and `members` has each code's rows."""
    frequencies = np.bincount(X.indices, minlength=X.shape[1])
    used = np.flatnonzero(frequencies >= _LEAST_REPORTS)
    used = np.sort(used[np.argsort(-frequencies[used], kind="stable")[:_MOST_TERMS]])
    rarities = np.zeros(X.shape[1], np.float32)
    rarities[used] = rarity(frequencies[used], X.shape[0])
    weighed, narrow = _weighed(X, rarities), X[:, used]
    weights, biases, centroids = [], [], []
    for rows in members:
        found, bias = _regression(narrow, rows)
        weights.append((used[np.flatnonzero(found)], found[found != 0]))
        biases.append(bias)
        centroids.append(_centroid(weighed[rows]))
    size = X.shape[1]
    return Scorers(_matrix(weights, size), np.array(biases, np.float32), _matrix(centroids, size), rarities)


def _regression(X: sparse.csr_array, positives: np.ndarray) -> tuple[np.ndarray, float]:
    negatives = np.setdiff1d(np.arange(X.shape[0]), positives)
    odds = np.log((len(positives) + 0.5) / (len(negatives) + 0.5))
    if len(positives) < _LEAST_REPORTS or not len(negatives) or not X.shape[1]:
        return np.zeros(X.shape[1]), odds
    most_negatives = np.clip(_NEGATIVES_EACH * len(positives), _FEWEST_NEGATIVES, _MOST_NEGATIVES)
    random = np.random.default_rng(0)
    own, others = (
        random.permutation(positives)[:_MOST_POSITIVES],
        random.permutation(negatives)[:most_negatives],
    )
    sample = X[np.concatenate([own, others])]
    sample.indices, sample.indptr = sample.indices.astype(np.int32), sample.indptr.astype(np.int32)
    fitted = _l1_regression(_C).fit(sample, np.arange(sample.shape[0]) < len(own))
    sampling = np.log(len(positives) / len(own)) - np.log(len(negatives) / len(others))
    return fitted.coef_[0], fitted.intercept_[0] + sampling


def _l1_regression(c: float) -> Any:
    # Importing it takes longer than most commands do.
    from sklearn.linear_model import LogisticRegression

    # scikit-learn 1.8 names the penalty by its ratio alone.
    by_name = LogisticRegression().get_params().get("penalty") == "l2"
    penalty = {"penalty": "l1"} if by_name else {"l1_ratio": 1}
    return LogisticRegression(
        C=c, solver="liblinear", intercept_scaling=10, tol=1e-3, random_state=0, **penalty
    )


def _centroid(reports: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    terms, places = np.unique(reports.indices, return_inverse=True)
    sums = np.bincount(places, reports.data, len(terms))
    kept = np.argsort(-sums, kind="stable")[: min(_CENTROID_TERMS, np.count_nonzero(sums))]
    return terms[kept], sums[kept] / max(float(np.linalg.norm(sums[kept])), 1e-12)


def _matrix(columns: Sequence[tuple[np.ndarray, np.ndarray]], terms: int) -> sparse.csr_array:
    starts = np.cumsum([0, *(len(rows) for rows, _values in columns)])
    rows, values = (np.concatenate(part) for part in zip(*columns, strict=True))
    return sparse.csc_array((values.astype(np.float32), rows, starts), shape=(terms, len(columns))).tocsr()
