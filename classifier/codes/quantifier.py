"""Estimates how many of some uncoded reports fall under each node of one axis.

Counting a coder's answers pulls every estimate towards the training set's shares, which flattens a
trend. Expectation maximisation (Saerens, Latinne and Decaestecker 2002) instead finds the shares
that best explain the coder's probabilities. It assumes that a code's reports read alike whenever
they were written, and only their number changes.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from classifier.codes.confusion import Confusion

STEADINESS = 10.0
"""As how many reports the belief counts that a code's share moves with its parent's."""

MISFIT = 0.25
"""The standard error of a correction, as a part of it, that stands for the table being inexact."""

_MOST_ITERATIONS = 300
_SETTLED = 0.002


class Counts(NamedTuple):
    """For each of the quantifier's nodes, a number of reports."""

    corrected: np.ndarray
    variance: np.ndarray
    """Of `corrected`, around the true number among these very reports."""
    counted: np.ndarray
    """The paper's classify-and-count."""


class Quantifier:
    """`codes` are the coder's columns; `probabilities` and `truth` are its out-of-fold record."""

    def __init__(
        self,
        codes: Sequence[str],
        path: Callable[[str], Sequence[str]],
        probabilities: sparse.csr_array,
        truth: np.ndarray,
    ) -> None:
        paths = [path(code) for code in codes]
        self.nodes = sorted({node for steps in paths for node in steps})
        self.examples = len(truth)
        place = {node: i for i, node in enumerate(self.nodes)}
        cells = np.array([(place[node], column) for column, steps in enumerate(paths) for node in steps])
        self._below = sparse.csr_array((np.ones(len(cells)), tuple(cells.T)), shape=(len(place), len(codes)))
        # Index -1 stands for the root, whose weight is kept after the nodes' own.
        self._parents, depths = np.full(len(place), -1), np.zeros(len(place), dtype=int)
        for steps in paths:
            for depth, node in enumerate(steps[1:], 1):
                self._parents[place[node]], depths[place[node]] = place[steps[depth - 1]], depth
        self._levels = [np.flatnonzero(depths == depth) for depth in range(depths.max() + 1)]
        own = np.array([place[code] for code in codes])
        self._anchors = np.where(np.isin(own, self._parents), own, self._parents[own])

        self._confusion = Confusion.learn(probabilities, truth)
        self._table, self._by_code = self._confusion.table, self._confusion.table.T.tocsr()
        guesses = self._confusion.guesses(probabilities)
        self._prior = self._by_code @ guesses.mean(axis=0)
        trained = self._below @ self._prior * self.examples
        self._trained_doubt = self._doubt(guesses, np.ones(len(codes)), trained)

    def estimate(self, probabilities: sparse.csr_array, first_choices: np.ndarray) -> Counts:
        """From the reports' thinned probabilities and the column of each one's first choice."""
        reports = len(first_choices)
        guesses = self._confusion.guesses(probabilities)
        # With few examples behind the table, its own errors would pass for a shift in a large group.
        steadiness = STEADINESS * (1 + reports / self.examples)
        weights, found = self._maximise(guesses, steadiness)
        corrected = self._below @ found
        uncorrected = self._below @ (self._by_code @ guesses.sum(axis=0))

        # Laplace's approximation, taking each node against all the others. `doubt` is what would be
        # unknown even if the shares were known; `gain` is how far the search amplifies an error.
        doubt = self._doubt(guesses, weights, corrected)
        spread = corrected * (1 - corrected / reports) + steadiness
        gain = spread / np.maximum(spread - doubt, steadiness)
        model = (doubt * gain) ** 2 / (self._trained_doubt + 1)
        variance = doubt * gain + model + (MISFIT * (corrected - uncorrected)) ** 2
        counted = self._below @ np.bincount(first_choices, minlength=len(self._prior))
        return Counts(corrected, variance, counted)

    def _maximise(self, guesses: sparse.csr_array, steadiness: float) -> tuple[np.ndarray, np.ndarray]:
        """Each code's share as a multiple of its share in training, and its number of reports."""
        expected = self._prior * guesses.shape[0]
        expected_below = self._below @ expected
        by_guess = guesses.T
        weights, found = np.ones(len(expected)), np.zeros(len(expected))
        node_weights = np.ones(len(self.nodes) + 1)
        for _ in range(_MOST_ITERATIONS):
            before = found
            found = weights * (self._by_code @ (by_guess @ (1 / (guesses @ (self._table @ weights)))))
            if (np.abs(found - before) < _SETTLED * np.sqrt(found + 1)).all():
                break
            found_below = self._below @ found
            for level in self._levels:
                pull = steadiness / node_weights[self._parents[level]]
                node_weights[level] = (found_below[level] + steadiness) / (expected_below[level] + pull)
            weights = (found + steadiness) / (expected + steadiness / node_weights[self._anchors])
        return weights, found

    def _doubt(self, guesses: sparse.csr_array, weights: np.ndarray, numbers: np.ndarray) -> np.ndarray:
        """For each node, the sum over reports of p(1 - p), where the p add up to `numbers`."""
        named = guesses[:, :-1]
        scaled = sparse.diags_array(1 / (guesses @ (self._table @ weights))) @ named
        to_nodes = self._table[:-1] @ sparse.diags_array(weights) @ self._below.T
        squares = ((scaled.T @ scaled) @ to_nodes).multiply(to_nodes).sum(axis=0)
        # "Something unlikely" is left out above, since it would fill every row. It is nearly even
        # over the reports, so its part in the squares follows from the sums.
        sums = to_nodes.T @ scaled.sum(axis=0)
        return np.maximum(numbers - squares - (numbers**2 - sums**2) / guesses.shape[0], 0)
