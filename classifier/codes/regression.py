"""A sparse logistic regression over the nodes of a tree: the unit that the cascade is built of."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from classifier.caches import remember
from classifier.codes.columns import softmax

_LEAST_STEPS = 40
"""Batches shrink until a pass has this many, or they reach `_LEAST_BATCH`."""

_LEAST_BATCH = 8
_BIAS_RATE = 0.1
"""The biases' learning rate, as a share of the weights'."""

_FIRST_SQUARES = 0.3
"""Where Adagrad's sums of squared slopes start, so that a word's first step is not a full one."""

_SHARPNESSES = np.geomspace(0.5, 4, 25).tolist()
_SLIPS = np.geomspace(0.001, 0.3, 30).tolist()
_SCALING_PENALTY = 5


class Scaling(NamedTuple):
    sharpness: float
    """The factor on the logits."""
    slips: float
    """The share of reports whose code has nothing to do with their text."""


class Regression:
    """The areas, or one axis's codes in one area. `weights` is (words, outcomes).

    `floor` is the probability of each outcome whatever the text says, since people's codes have slips.
    """

    def __init__(self, weights: sparse.csr_array, bias: np.ndarray, floor: np.ndarray) -> None:
        self.weights, self.bias, self.floor = weights, bias, floor
        # Words with a weight for most outcomes multiply much faster as a dense block.
        # Its first row is zeros, and stands for all other words.
        sizes = np.diff(weights.indptr)
        is_dense = sizes > weights.shape[1] / 2
        self._dense = np.vstack([np.zeros((1, weights.shape[1]), np.float32), weights[is_dense].toarray()])
        self._dense_rows = np.zeros(len(sizes), np.int32)
        self._dense_rows[is_dense] = np.arange(1, len(self._dense))
        self._sparse = weights.copy()
        self._sparse.data[np.repeat(is_dense, sizes)] = 0
        self._sparse.eliminate_zeros()

    def logits(self, X: sparse.csr_array) -> np.ndarray:
        moved = sparse.csr_array(
            (X.data, self._dense_rows[X.indices], X.indptr), shape=(X.shape[0], len(self._dense))
        )
        return moved @ self._dense + (X @ self._sparse).toarray() + self.bias

    def probabilities(self, X: sparse.csr_array) -> np.ndarray:
        if len(self.bias) == 1:
            return np.ones((X.shape[0], 1), np.float32)
        return softmax(self.logits(X)) * (1 - self.floor.sum()) + self.floor

    def calibrated(self, scaling: Scaling) -> "Regression":
        if len(self.bias) == 1:
            return self
        weights = self.weights.copy()
        weights.data = (weights.data * scaling.sharpness).astype(np.float16).astype(np.float32)
        floor = self.floor * (scaling.slips / float(self.floor.sum()))
        return Regression(weights, self.bias * scaling.sharpness, floor)


@remember(100)
def single_outcome(words: int) -> Regression:
    """A flat scheme has such a regression for every code, so they are all one object."""
    return Regression(
        sparse.csr_array((words, 1), dtype=np.float32), np.zeros(1, np.float32), np.ones(1, np.float32)
    )


class Adagrad:
    """Learns one regression. An outcome's weights are the sum of its nodes': `ancestry` is (outcomes, nodes).

    `allowed` is (words, nodes): how freely each weight may move. `rows` are those that it starts with.
    """

    def __init__(
        self,
        X: sparse.csr_array,
        truth: np.ndarray,
        ancestry: sparse.csr_array,
        allowed: sparse.coo_array,
        rows: np.ndarray,
        *,
        learning_rate: float,
        batch_size: int,
        random_state: int,
    ) -> None:
        outcomes, nodes = ancestry.shape
        self.truth, self.ancestry, self.allowed = truth, ancestry, allowed
        words, word_of = np.unique(allowed.row, return_inverse=True)
        self.X = X[:, words]
        self.places = word_of * nodes + allowed.col
        self.weights = np.zeros((len(words), nodes), np.float32)
        self.squares = np.full(len(self.places), _FIRST_SQUARES, np.float32)
        counts = np.bincount(truth[rows], minlength=outcomes) + 0.5
        self.shares = (counts / counts.sum()).astype(np.float32)
        self.bias = np.log(self.shares)
        self.bias_squares = np.ones_like(self.bias)
        self.learning_rate = learning_rate
        self.batch_size = min(max(len(rows) // _LEAST_STEPS, _LEAST_BATCH), batch_size)
        self.random = np.random.default_rng(random_state)

    def _step(self, batch: np.ndarray) -> np.ndarray:
        """Learn from some rows, and give the allowed weights as they then stand."""
        X, flat = self.X[batch], self.weights.ravel()
        errors = softmax((self.ancestry @ (X @ self.weights).T).T + self.bias)
        errors[np.arange(len(batch)), self.truth[batch]] -= 1
        slopes = errors.sum(axis=0)
        self.bias_squares += np.square(slopes)
        self.bias -= _BIAS_RATE * self.learning_rate * slopes / np.sqrt(self.bias_squares)
        slopes = (X.T @ (errors @ self.ancestry)).ravel()[self.places] * self.allowed.data
        self.squares += np.square(slopes)
        moved = flat[self.places] - self.learning_rate * slopes / np.sqrt(self.squares)
        flat[self.places] = moved
        return moved

    def _batches(self, rows: np.ndarray) -> list[np.ndarray]:
        if not len(rows):
            return []
        return np.array_split(self.random.permutation(rows), math.ceil(len(rows) / self.batch_size))

    def learn(self, rows: np.ndarray, passes: int) -> Regression:
        """The mean over the last pass. The last step alone would lean to the codes of its own batch."""
        for _ in range(passes - 1):
            for batch in self._batches(rows):
                self._step(batch)
        weights, bias = np.zeros_like(self.squares), np.zeros_like(self.bias)
        last_pass = self._batches(rows)
        for batch in last_pass:
            weights += self._step(batch) / len(last_pass)
            bias += self.bias / len(last_pass)
        by_node = sparse.csr_array((weights, self.allowed.coords), shape=self.allowed.shape)
        return Regression((by_node @ self.ancestry.T).tocsr(), bias, self.shares)


class Fitted(NamedTuple):
    """A regression before and after it learned from the held-out reports, and its first answers to them."""

    early: Regression
    final: Regression
    logits: np.ndarray
    truth: np.ndarray


def best_scaling(fits: Sequence[Fitted]) -> Scaling:
    """The one for several regressions that best fits their held-out reports."""
    by_slip = np.concatenate([fit.early.floor[fit.truth] for fit in fits])
    losses = {}
    for sharpness in _SHARPNESSES:
        by_text = np.concatenate(
            [softmax(fit.logits * sharpness)[np.arange(len(fit.truth)), fit.truth] for fit in fits]
        )
        for slips in _SLIPS:
            loss = -np.log((1 - slips) * by_text + slips * by_slip).sum(dtype=float)
            loss += _SCALING_PENALTY * np.log(sharpness) ** 2
            loss += _SCALING_PENALTY * slips
            losses[Scaling(sharpness, slips)] = loss
    return min(losses, key=lambda scaling: losses[scaling])
