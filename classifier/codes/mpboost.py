"""MP-Boost (Esuli, Fagni and Sebastiani 2006): a committee of one-term stumps for each class."""

import math
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

ROUNDS = 100

# Below this many entries the cost of a round is Python's, so all classes are boosted at once.
_SMALL = 5_000
# Sums that differ by less than these shares of the total weight differ by rounding alone.
_NOISE = 1e-13
_TIE = 1e-10
# Running sums are recomputed once the weights have shrunk so far that their rounding errors matter.
_SHRINKAGE = 100.0
# Up to this many rows are gathered by hand, which is quicker than building a sparse matrix of them.
_FEW_ROWS = 300
_TINY = 1e-100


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
    without_pivot, with_pivot = votes[..., 0], votes[..., 1]
    gains = (with_pivot - without_pivot).ravel()
    return sparse.csr_array((gains, places), shape=(len(members), X.shape[1])), without_pivot.sum(axis=1)


def _distinct_terms(X: sparse.csr_array) -> np.ndarray:
    """The first of each set of terms that occur in the same documents; the others could only tie."""
    # Whole numbers this small add up exactly, in any order, over eight million documents.
    keys = np.random.default_rng(0).integers(2**30, size=(X.shape[0], 2)).astype(np.float64)
    # Each term's two sums are read as one complex number, so that one sort compares both.
    fingerprints = (X.T @ keys).view(np.complex128)
    _, firsts = np.unique(fingerprints, return_index=True)
    return np.sort(firsts)


def _loss(negative: np.ndarray, positive: np.ndarray) -> np.ndarray:
    """What MP-Boost minimises, from the shares of each side's weight that lie on a term's documents.

    It is divided by its value for a useless term, so it runs from 0 to 1.
    """
    absent = np.maximum(1 - _NOISE - negative, 0) * np.maximum(1 - _NOISE - positive, 0)
    return np.sqrt(absent) + np.sqrt(np.abs(negative * positive))


def _boost_together(X: sparse.csr_array, members: np.ndarray, rounds: int) -> tuple[np.ndarray, np.ndarray]:
    """The pivots (classes, rounds) and the votes without and with them (classes, rounds, 2)."""
    classes, documents = members.shape
    sides = np.stack([~members, members])
    signs = np.where(members, 1.0, -1.0)
    by_term = X.T.tocsr()
    has_term = by_term.astype(bool).toarray()
    weights = np.full(members.shape, 1 / documents)
    pivots, votes = np.empty((classes, rounds), dtype=int), np.empty((classes, rounds, 2))
    for turn in range(rounds):
        parted = sides * weights
        totals = parted.sum(axis=-1)
        present = np.ascontiguousarray((by_term @ parted.reshape(-1, documents).T).T).reshape(2, classes, -1)
        negative, positive = present / np.maximum(totals, _TINY)[..., None]
        loss = _loss(negative, positive)
        # A class with no weight on one side has nothing to choose by, and takes the first term.
        loss[~totals.all(axis=0)] = 0
        pivot = (loss <= loss.min(axis=1, keepdims=True) + _TIE).argmax(axis=1)
        on_pivot = present[:, np.arange(classes), pivot]
        minus, plus = np.stack([totals - on_pivot, on_pivot], axis=-1) + 1 / documents
        vote = np.log(plus / minus) / 2
        pivots[:, turn], votes[:, turn] = pivot, vote
        without_pivot, with_pivot = vote[:, :1], vote[:, 1:]
        weights *= np.exp(-signs * np.where(has_term[pivot], with_pivot, without_pivot))
        weights /= weights.sum(axis=1, keepdims=True)
    return pivots, votes


class _Side:
    """The weights of one class's positive documents, or of its negative ones, and their sum per term.

    A round multiplies all documents without the pivot by one factor. That factor goes into
    `scale`, so only the documents with the pivot are touched (or those without, if they are fewer).
    """

    def __init__(self, X: sparse.csr_array, inside: np.ndarray) -> None:
        self.X, self.inside, self.rows = X, inside, np.flatnonzero(inside)
        self.lengths = np.diff(X.indptr)
        self.weights = inside.astype(np.float64)
        self.scale = 1 / len(inside) if len(self.rows) else 0.0
        self._recount()

    def reweigh(self, with_pivot: np.ndarray, factor_without: float, factor_with: float) -> None:
        rows = with_pivot[self.inside[with_pivot]]
        common, own = factor_without, factor_with
        if 2 * len(rows) > len(self.rows):
            others = self.inside.copy()
            others[rows] = False
            rows, common, own = np.flatnonzero(others), factor_with, factor_without
        self.scale *= common
        if not len(rows):
            return
        before = self.weights[rows]
        self.weights[rows] = before * (own / common)
        self._add(rows, before * (own / common - 1))
        if self.total * _SHRINKAGE < self.peak or self.total > 1 / _TINY:
            self.weights /= self.total
            self.scale *= self.total
            self._recount()

    def _recount(self) -> None:
        self.sums, self.total, self.peak = np.zeros(self.X.shape[1]), 0.0, 0.0
        if 4 * len(self.rows) > len(self.inside):
            self.sums += self.X.T @ self.weights
            self.total = self.peak = float(self.weights.sum())
        else:
            self._add(self.rows, self.weights[self.rows])

    def _add(self, rows: np.ndarray, amounts: np.ndarray) -> None:
        if len(rows) > _FEW_ROWS:
            self.sums += self.X[rows].T @ amounts
        else:
            lengths = self.lengths[rows]
            # The places of the rows' entries in `X.indices`, one row after another.
            places = (self.X.indptr[rows + 1] - lengths.cumsum()).repeat(lengths)
            places += np.arange(len(places))
            np.add.at(self.sums, self.X.indices[places], amounts.repeat(lengths))
        self.total += float(amounts.sum())
        self.peak = max(self.peak, self.total)


def _best_pivot(negative: _Side, positive: _Side, expected_gain: float) -> tuple[int, float]:
    """The term with the least loss, and its gain (1 - loss).

    A term cannot gain more than the greater of its two shares. So the lighter terms need no look
    when one of the others gains `expected_gain`; when none does, the bar is lowered.
    """
    bar = expected_gain - 2 * _TIE
    heavy = ((negative.sums >= bar * negative.total) | (positive.sums >= bar * positive.total)).nonzero()[0]
    if not len(heavy):
        return _best_pivot(negative, positive, 0)
    loss = _loss(negative.sums[heavy] / negative.total, positive.sums[heavy] / positive.total)
    least = float(loss.min())
    gain = max(1 - least, 0)
    if gain < expected_gain:
        return _best_pivot(negative, positive, gain)
    return heavy[(loss <= least + _TIE).argmax()], gain


def _boost_one(
    X: sparse.csr_array, by_term: sparse.csc_array, labels: np.ndarray, rounds: int
) -> tuple[np.ndarray, np.ndarray]:
    negative, positive = _Side(X, ~labels), _Side(X, labels)
    pivots, votes = np.empty(rounds, dtype=int), np.empty((rounds, 2))
    smoothing, gain = 1 / len(labels), 0.0
    for turn in range(rounds):
        whole = negative.total * negative.scale + positive.total * positive.scale
        negative.scale /= whole
        positive.scale /= whole
        if negative.total and positive.total:
            pivot, gain = _best_pivot(negative, positive, expected_gain=0.7 * gain)
        else:
            pivot, gain = 0, 0.0
        minus, plus = negative.sums[pivot] * negative.scale, positive.sums[pivot] * positive.scale
        odds_with = math.sqrt((plus + smoothing) / (minus + smoothing))
        minus, plus = negative.total * negative.scale - minus, positive.total * positive.scale - plus
        odds_without = math.sqrt((plus + smoothing) / (minus + smoothing))
        pivots[turn], votes[turn] = pivot, (math.log(odds_without), math.log(odds_with))
        with_pivot = by_term.indices[by_term.indptr[pivot] : by_term.indptr[pivot + 1]].astype(np.intp)
        negative.reweigh(with_pivot, odds_without, odds_with)
        positive.reweigh(with_pivot, 1 / odds_without, 1 / odds_with)
    return pivots, votes
