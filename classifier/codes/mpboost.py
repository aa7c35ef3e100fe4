"""MP-Boost (Esuli, Fagni and Sebastiani 2006): a committee of one-term stumps for each class."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

ROUNDS = 100

# Below this many entries the cost of a round is Python's, so all classes are boosted at once.
_SMALL = 20_000
# Sums that differ by less than these shares of the total weight differ by rounding alone.
_NOISE = 1e-13
_TIE = 1e-10
# Running sums are recomputed once the weights have shrunk so far that their rounding errors matter.
_SHRINKAGE = 100.0
_SIGN = np.array([-1.0, 1.0])


class MPBoost(ClassifierMixin, BaseEstimator):
    """Boosted stumps on the presence of terms; each class chooses its own pivot term every round.

    `X` is (documents, terms), where any value above zero means present. `y` is a label per
    document, or a (documents, classes) indicator matrix. A committee of stumps on binary terms is
    linear: `coef_` is (classes, terms), sparse, and `intercept_` is (classes,).
    """

    def __init__(self, rounds: int = ROUNDS) -> None:
        self.rounds = rounds

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, accept_sparse="csr", multi_output=True)
        check_classification_targets(y)
        y = y.toarray() if sparse.issparse(y) else y
        self.multilabel_ = y.ndim == 2
        self.classes_ = np.arange(y.shape[1]) if self.multilabel_ else np.unique(y)
        members = y > 0 if self.multilabel_ else y[:, None] == self.classes_
        self.coef_, self.intercept_ = boost(presence(X), members.T, self.rounds)
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """(documents, classes): the sum of each committee's votes, even where there are two classes."""
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", reset=False)
        return (presence(X) @ self.coef_.T).toarray() + self.intercept_

    def predict(self, X: Any) -> np.ndarray:
        scores = self.decision_function(X)
        return (scores > 0).astype(int) if self.multilabel_ else self.classes_[scores.argmax(axis=1)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.classifier_tags.multi_label = True
        return tags


def presence(X: Any) -> sparse.csr_array:
    return (sparse.csr_array(X) > 0).astype(np.float64)


def boost(X: sparse.csr_array, members: np.ndarray, rounds: int) -> tuple[sparse.csr_array, np.ndarray]:
    """The weights (classes, terms) and intercepts for binary `X` and `members` (classes, documents)."""
    terms = _distinct_terms(X)
    reduced = X[:, terms]
    if reduced.nnz < _SMALL:
        pivots, votes = _boost_together(reduced, members, rounds)
    else:
        by_term = reduced.tocsc()
        committees = [_boost_one(reduced, by_term, labels, rounds) for labels in members]
        pivots, votes = (np.array(part) for part in zip(*committees, strict=True))
    places = (np.repeat(np.arange(len(members)), rounds), terms[pivots.ravel()])
    gains = (votes[..., 1] - votes[..., 0]).ravel()
    return sparse.csr_array((gains, places), shape=(len(members), X.shape[1])), votes[..., 0].sum(axis=1)


def _distinct_terms(X: sparse.csr_array) -> np.ndarray:
    """The first of each set of terms that occur in the same documents; the others could only tie."""
    # Whole numbers this small add up exactly, in any order, over eight million documents.
    keys = np.random.default_rng(0).integers(2**30, size=(X.shape[0], 2)).astype(np.float64)
    return np.sort(np.unique((X.T @ keys).view(np.complex128), return_index=True)[1])


def _best_pivot(present: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """`present` is (2, …, terms) and `totals` (2, …): the weights of negative and positive documents."""
    absent = (totals * (1 - _NOISE))[..., None] - present
    np.maximum(absent, 0, out=absent)
    loss = np.sqrt(absent[0] * absent[1])
    loss += np.sqrt(np.abs(present[0] * present[1]))
    least = loss.min(axis=-1) + _TIE * np.sqrt(totals[0] * totals[1])
    return (loss <= least[..., None]).argmax(axis=-1)


def _votes(present: np.ndarray, totals: np.ndarray, documents: int) -> np.ndarray:
    """A stump's answers without and with its pivot, from normalised weights (2, …)."""
    weights = np.stack([totals - present, present], axis=-1) + 1 / documents
    return 0.5 * np.log(weights[1] / weights[0])


def _boost_together(X: sparse.csr_array, members: np.ndarray, rounds: int) -> tuple[np.ndarray, np.ndarray]:
    classes, documents = members.shape
    each, sides, signs = np.arange(classes), np.stack([~members, members]), _SIGN[members.astype(int)]
    by_term = X.T.tocsr()
    has_term = by_term.astype(bool).toarray()
    weights = np.full(members.shape, 1 / documents)
    pivots, votes = np.empty((classes, rounds), dtype=int), np.empty((classes, rounds, 2))
    for turn in range(rounds):
        parted = sides * weights
        present = np.ascontiguousarray((by_term @ parted.reshape(-1, documents).T).T).reshape(2, classes, -1)
        totals = parted.sum(axis=-1)
        pivots[:, turn] = pivot = _best_pivot(present, totals)
        votes[:, turn] = vote = _votes(present[:, each, pivot], totals, documents)
        weights *= np.exp(-signs * np.where(has_term[pivot], vote[:, 1:], vote[:, :1]))
        weights /= weights.sum(axis=1, keepdims=True)
    return pivots, votes


class _Side:
    """The weights of one class's positive documents, or of its negative ones, and their sum per term.

    A round multiplies all documents without the pivot by one factor. That factor goes into
    `scale`, so only the documents with the pivot are touched (or those without, if they are fewer).
    """

    def __init__(self, X: sparse.csr_array, inside: np.ndarray) -> None:
        self.X, self.inside, self.size = X, inside, int(inside.sum())
        self.weights = inside.astype(np.float64)
        self.scale = 1 / len(inside)
        self._recount()

    def _recount(self) -> None:
        rows = np.flatnonzero(self.inside)
        self.sums = (
            self.X.T @ self.weights
            if 4 * self.size > len(self.inside)
            else self._sum(rows, self.weights[rows])
        )
        self.total = self.peak = self.weights.sum()

    def _sum(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return self.X[rows].T @ weights

    def reweigh(self, with_pivot: np.ndarray, factor_without: float, factor_with: float) -> None:
        rows = with_pivot[self.inside[with_pivot]]
        common, own = factor_without, factor_with
        if 2 * len(rows) > self.size:
            others = self.inside.copy()
            others[rows] = False
            rows, common, own = np.flatnonzero(others), factor_with, factor_without
        self.scale *= common
        if not len(rows):
            return
        change = self.weights[rows] * (own / common - 1)
        self.weights[rows] *= own / common
        self.sums += self._sum(rows, change)
        self.total += change.sum()
        self.peak = max(self.peak, self.total)
        if not self.total / self.peak > 1 / _SHRINKAGE or self.total > 1e100:
            self.weights /= self.total
            self.scale *= self.total
            self._recount()


def _boost_one(
    X: sparse.csr_array, by_term: sparse.csc_array, labels: np.ndarray, rounds: int
) -> tuple[np.ndarray, np.ndarray]:
    sides = _Side(X, ~labels), _Side(X, labels)
    pivots, votes = np.empty(rounds, dtype=int), np.empty((rounds, 2))
    present = np.empty((2, X.shape[1]))
    for turn in range(rounds):
        whole = sum(side.total * side.scale for side in sides)
        for side, sums in zip(sides, present, strict=True):
            side.scale /= whole
            np.multiply(side.sums, side.scale, out=sums)
        totals = np.array([side.total * side.scale for side in sides])
        pivots[turn] = pivot = _best_pivot(present, totals)
        votes[turn] = _votes(present[:, pivot], totals, len(labels))
        with_pivot = by_term.indices[by_term.indptr[pivot] : by_term.indptr[pivot + 1]]
        for side, sign in zip(sides, _SIGN, strict=True):
            side.reweigh(with_pivot, *np.exp(-sign * votes[turn]))
    return pivots, votes
