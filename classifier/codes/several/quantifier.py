"""Estimates how many of some uncoded reports have a code under each node, where a report may have several.

It is the method of `classifier.codes.quantifier`, for each node against its absence.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from scipy import sparse

from classifier.codes.columns import incidence
from classifier.codes.confusion import LEAST_KEPT
from classifier.codes.quantifier import MISFIT, REFIT, STEADINESS, Counts

_ITERATIONS = 40
_CENTRING_STEADINESS = 2.0
_MOST_SURE = 0.9999


class SetQuantifier:
    """`held_out` is the coder's out-of-fold record, and `true` has how many of those reports are under each node."""

    def __init__(
        self,
        codes: Sequence[str],
        path: Callable[[str], Sequence[str]],
        held_out: sparse.csr_array,
        true: Mapping[str, int],
        threshold: float,
    ) -> None:
        self._threshold = threshold
        self.nodes = sorted({node for code in codes for node in path(code)})
        self.examples = held_out.shape[0]
        place = {node: i for i, node in enumerate(self.nodes)}
        self._above = incidence([dict.fromkeys(path(code), 1.0) for code in codes], dict(place.items()))
        self.areas = np.array([place[path(node)[0]] for node in self.nodes])
        deepest_first = sorted((path(node) for node in self.nodes), key=len, reverse=True)
        self._edges = [(place[steps[-1]], place[steps[-2]]) for steps in deepest_first if len(steps) > 1]
        numbers = np.array([true.get(node, 0) for node in self.nodes], float)
        self._prior = (numbers + 0.5) / (self.examples + 1)
        # Factors on the odds, under which the held-out reports add up to their true numbers, as far as those tell.
        chances, self._centring = self._of_nodes(held_out), np.ones(len(self.nodes))
        for _ in range(_ITERATIONS):
            found, self._trained_doubt = _sums(chances, self._centring)
            step = numbers - found - _CENTRING_STEADINESS * np.log(self._centring)
            self._centring *= np.exp(np.clip(step / (self._trained_doubt + _CENTRING_STEADINESS), -1, 1))

    def _of_nodes(self, probabilities: sparse.csr_array) -> sparse.csr_array:
        """(reports, nodes): the chance of any code at or below a node."""
        absent = probabilities.astype(float)
        absent.data = np.log1p(-np.minimum(absent.data, _MOST_SURE))
        chances = absent @ self._above
        chances.data = np.minimum(-np.expm1(chances.data), _MOST_SURE)
        return chances

    def estimate(self, probabilities: sparse.csr_array, first_choices: np.ndarray) -> Counts:
        reports, chances, prior = len(first_choices), self._of_nodes(probabilities), self._prior
        uncorrected, doubt = _sums(chances, self._centring)
        corrected = uncorrected
        for _ in range(_ITERATIONS):
            belief = STEADINESS * (1 + (corrected + 1) / (prior * reports + 1) * reports / self.examples)
            share = (corrected + belief) / (reports + belief / prior)
            corrected, doubt = _sums(chances, self._centring * share / (1 - share) * (1 - prior) / prior)
        spread = corrected * (1 - corrected / reports) + 1
        gain = spread / np.maximum(spread - doubt, 1)
        training = (doubt * gain) ** 2 * (1 / (self._trained_doubt + 1) + REFIT**2)
        strays = 2 * LEAST_KEPT * (spread - 1)
        variance = doubt * gain + training + strays + (MISFIT * (corrected - uncorrected)) ** 2
        for child, parent in self._edges:
            corrected[parent] = max(corrected[parent], corrected[child])
        first = sparse.csr_array(
            (np.ones(reports), (np.arange(reports), first_choices)), shape=probabilities.shape
        )
        counted = (((probabilities >= self._threshold) + first) @ self._above > 0).sum(axis=0)
        return Counts(corrected, variance, counted)


def _sums(chances: sparse.csr_array, factors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each node, with its odds multiplied by its factor: the sums over the reports of p, and of p(1 - p)."""
    raised = chances.data * factors[chances.indices]
    p = raised / (raised + 1 - chances.data)
    nodes = len(factors)
    found, doubt = (np.bincount(chances.indices, each, nodes).astype(float) for each in (p, p * (1 - p)))
    return found, doubt
