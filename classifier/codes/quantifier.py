"""Estimates how many of some uncoded reports fall under each node of one axis.

Counting a coder's answers pulls every estimate towards the training set's shares, which flattens a
trend. Expectation maximisation (Saerens, Latinne and Decaestecker 2002) instead finds the shares
that best explain the coder's probabilities. It assumes that a code's reports read alike whenever
they were written, and that only their number changes.

Most codes are too rare to be estimated freely, so a code is believed to move with its parent until
the reports say otherwise.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from classifier.codes.confusion import LEAST_KEPT, Confusion, scale_rows

STEADINESS = 10.0
"""As how many reports the belief counts that a node's share moves with its parent's."""

MISFIT = 0.25
"""The standard error of a correction, as a part of it, that stands for the confusion table's flaws."""

REFIT = 0.1
"""The standard error, in log-odds, of taking the folds' coders for the one trained on all reports."""

_CENTRING_STEADINESS = 5.0
_CENTRING_ITERATIONS = 15
_MOST_ITERATIONS = 100
_SETTLED = 0.003
_ROOT = -1


class Counts(NamedTuple):
    """For each of the quantifier's nodes, a number of reports."""

    corrected: np.ndarray
    variance: np.ndarray
    """Of `corrected`, around the true number among these very reports."""
    counted: np.ndarray
    """The paper's classify-and-count."""


class Quantifier:
    """`codes` are the coder's columns; `probabilities` and `truth` are its out-of-fold record.

    `nodes` are the codes and their ancestors, and `areas` has the index of each one's first-level node.
    """

    def __init__(
        self,
        codes: Sequence[str],
        path: Callable[[str], Sequence[str]],
        probabilities: sparse.csr_array,
        truth: np.ndarray,
    ) -> None:
        self.nodes = sorted({node for code in codes for node in path(code)})
        self.examples = len(truth)
        place = {node: i for i, node in enumerate(self.nodes)}
        paths = [[place[step] for step in path(node)] for node in self.nodes]
        own = np.array([place[code] for code in codes])
        steps = [step for node in own for step in paths[node]]
        columns = np.repeat(np.arange(len(codes)), [len(paths[node]) for node in own])
        self._below = sparse.csr_array(
            (np.ones(len(steps)), (steps, columns)), shape=(len(place), len(codes))
        )
        self.areas = np.array([steps[0] for steps in paths])
        self._parents = np.array([steps[-2] if len(steps) > 1 else _ROOT for steps in paths])
        depths = np.array([len(steps) for steps in paths])
        self._levels = [np.flatnonzero(depths == depth) for depth in np.unique(depths)]
        # The reports that stop at an inner node are like one more child of it.
        self._anchors = np.where(np.isin(own, self._parents), own, self._parents[own])

        _, area_of_code = np.unique(self.areas[own], return_inverse=True)
        self._confusion = Confusion(probabilities, truth, area_of_code)
        self._table = self._confusion.table
        guesses, even = self._confusion.guesses(probabilities), np.ones(len(codes))
        self._table = self._table @ sparse.diags_array(self._centring(guesses, truth))
        trained = self._found(guesses, even)
        self._prior = trained / self.examples
        self._trained_doubt = self._doubt(guesses, even, self._below @ trained)

    def estimate(self, probabilities: sparse.csr_array, first_choices: np.ndarray) -> Counts:
        """From the reports' thinned probabilities and the column of each one's first choice."""
        reports = len(first_choices)
        guesses = self._confusion.guesses(probabilities)
        expected = self._prior * reports

        def steadiness(found: np.ndarray, expected: np.ndarray) -> np.ndarray:
            # The table knows a node from its training examples only. The more reports are put under
            # it for each of those, the more the table's own errors would pass for a shift.
            return STEADINESS * (1 + (found + 1) / (expected + 1) * reports / self.examples)

        weights = np.ones(len(expected))
        found = self._found(guesses, weights)
        uncorrected = self._below @ found
        for _ in range(_MOST_ITERATIONS):
            weights = self._ratios(found, expected, steadiness)
            before, found = found, self._found(guesses, weights)
            if (np.abs(found - before) < _SETTLED * np.sqrt(found + 1)).all():
                break
        corrected = self._below @ found

        # Laplace's approximation, taking each node against all the others. `doubt` is what would be
        # unknown even if the shares were known; `gain` is how far the search amplifies an error.
        doubt = self._doubt(guesses, weights, corrected)
        spread = corrected * (1 - corrected / reports) + 1
        gain = spread / np.maximum(spread - doubt, 1)
        training = (doubt * gain) ** 2 * (1 / (self._trained_doubt + 1) + REFIT**2)
        # Dropped probabilities hide a few reports that stray into a node, and as many that stray out.
        strays = 2 * LEAST_KEPT * (spread - 1)
        variance = doubt * gain + training + strays + (MISFIT * (corrected - uncorrected)) ** 2
        counted = self._below @ np.bincount(first_choices, minlength=len(found))
        return Counts(corrected, variance, counted)

    def _found(self, guesses: sparse.csr_array, weights: np.ndarray) -> np.ndarray:
        """Each code's expected number of reports, if it is `weights` times as common as in training."""
        return weights * ((1 / (guesses @ (self._table @ weights))) @ guesses @ self._table)

    def _ratios(
        self,
        found: np.ndarray,
        expected: np.ndarray,
        steadiness: Callable[[np.ndarray, np.ndarray], np.ndarray],
    ) -> np.ndarray:
        """Each code's found over expected reports, drawn towards its parent's ratio from the root down."""
        found_below, expected_below = self._below @ found, self._below @ expected
        belief = steadiness(found_below, expected_below)
        # The extra entry, which `_ROOT` indexes, stays 1.
        ratios = np.ones(len(self.nodes) + 1)
        for level in self._levels:
            prior = belief[level] / ratios[self._parents[level]]
            ratios[level] = (found_below[level] + belief[level]) / (expected_below[level] + prior)
        belief = steadiness(found, expected)
        return (found + belief) / (expected + belief / ratios[self._anchors])

    def _centring(self, guesses: sparse.csr_array, truth: np.ndarray) -> np.ndarray:
        """Weights under which the held-out reports add up to their true numbers, as far as those tell."""
        true = np.bincount(truth, minlength=self._table.shape[1]).astype(float)
        weights = np.ones(len(true))
        for _ in range(_CENTRING_ITERATIONS):
            expected = self._found(guesses, weights) / weights
            weights = self._ratios(true, expected, lambda found, _: np.full(len(found), _CENTRING_STEADINESS))
        return weights

    def _doubt(self, guesses: sparse.csr_array, weights: np.ndarray, numbers: np.ndarray) -> np.ndarray:
        """For each node, the sum over reports of p(1 - p), where the p add up to `numbers`."""
        scaled = scale_rows(guesses[:, :-1], 1 / (guesses @ (self._table @ weights)))
        to_nodes = self._table[:-1] @ sparse.diags_array(weights) @ self._below.T
        squares = ((scaled.T @ scaled) @ to_nodes).multiply(to_nodes).sum(axis=0)
        # The guess "anything" is left out above, since it would fill every row. It is nearly even
        # over the reports, so its part in the squares follows from the sums.
        sums = scaled.sum(axis=0) @ to_nodes
        return np.maximum(numbers - squares - (numbers**2 - sums**2) / guesses.shape[0], 0)
