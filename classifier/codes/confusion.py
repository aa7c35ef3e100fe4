"""What a coder's probabilities are worth, learned from reports that it did not train on.

Estimating shares needs probabilities that are right for every code, not only for the first choice.
So the coder's probabilities are taken as a vote among *guesses*, and a table learned from held-out
reports gives the chance of each true code behind each guess. There is a guess for each code, one
for "something else in this area" for each first-level node, and a last one for "anything". A
well-calibrated coder gets a table near the identity; for one that only names a code it is the
confusion matrix.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

LEAST_KEPT = 1e-3
"""Smaller probabilities are dropped, and their sum goes to the vaguer guesses."""

_ITERATIONS = 8
_TUNING_REPORTS = 6_000
_FEWEST_TO_TUNE = 10
_TUNING_ROUNDS = 2
_LEAST_CONFUSION = 2e-4


class Settings(NamedTuple):
    power: float = 1.0
    """Above 1 sharpens the coder's probabilities, below 1 flattens them."""
    near: float = 0.12
    """The least weight of "something else in this area"."""
    far: float = 0.002
    """The weight of "anything"."""
    trust: float = 100.0
    """As how many reports the belief counts that each guess is right."""


_CHOICES = {
    "near": (0.002, 0.03, 0.12, 0.3),
    "power": (0.5, 0.8, 1.0, 1.25, 1.6, 2.5),
    "far": (0.0002, 0.002, 0.02, 0.1),
    "trust": (10.0, 100.0, 1000.0),
}


def thin(probabilities: np.ndarray) -> sparse.csr_array:
    """Dense (reports, codes) probabilities in the form that is kept for a whole archive."""
    return sparse.csr_array(np.where(probabilities >= LEAST_KEPT, probabilities, 0).astype(np.float32))


def scale_rows(matrix: sparse.csr_array, factors: np.ndarray) -> sparse.csr_array:
    scaled = matrix.copy()
    scaled.data *= np.repeat(factors, np.diff(matrix.indptr))
    return scaled


class Confusion:
    """Learned from thinned out-of-fold probabilities, each report's true column and each column's area.

    `table` is (guesses, codes), and its rows sum to 1.
    """

    def __init__(self, probabilities: sparse.csr_array, truth: np.ndarray, areas: np.ndarray) -> None:
        self._areas = sparse.csr_array((np.ones(len(areas)), (np.arange(len(areas)), areas)))
        self._belief = self._first_belief(truth)
        sample = np.random.default_rng(0).permutation(len(truth))[:_TUNING_REPORTS]
        self.settings = self._tune(probabilities[sample], truth[sample])
        table = self._fit(self.guesses(probabilities), truth, self.settings.trust)
        names_a_code = table.tocoo().row < len(areas)
        table.data[names_a_code & (table.data < _LEAST_CONFUSION)] = 0
        table.eliminate_zeros()
        self.table = scale_rows(table, 1 / table.sum(axis=1))

    def guesses(self, probabilities: sparse.csr_array, settings: Settings | None = None) -> sparse.csr_array:
        """(reports, guesses). Times `table`, these are calibrated probabilities."""
        settings = settings or self.settings
        kept = sparse.csr_array(probabilities, dtype=np.float64)
        named = np.minimum(kept.sum(axis=1), 1) * (1 - settings.near)
        votes = kept.power(settings.power)
        votes = scale_rows(votes, (1 - settings.far) / np.maximum(votes.sum(axis=1), 1e-300))
        by_code, by_area = scale_rows(votes, named), scale_rows(votes @ self._areas, 1 - named)
        anything = sparse.csr_array(1 - votes.sum(axis=1)[:, None])
        return sparse.hstack([by_code, by_area, anything], format="csr")

    def _first_belief(self, truth: np.ndarray) -> sparse.csr_array:
        """The table before any report is seen. Vague guesses favour frequent codes."""
        codes = self._areas.shape[0]
        spread = (np.bincount(truth, minlength=codes) + 0.3) ** 0.7
        vague = sparse.vstack([self._areas.T, np.ones((1, codes))]) @ sparse.diags_array(spread)
        belief = sparse.vstack([sparse.eye_array(codes), vague], format="csr")
        return scale_rows(belief, 1 / belief.sum(axis=1))

    def _fit(self, guesses: sparse.csr_array, truth: np.ndarray, trust: float) -> sparse.csr_array:
        """The most probable table, by expectation maximisation over the cells that the reports touch."""
        belief = self._belief * trust
        reports = _reports_of(guesses)
        places = guesses.indices.astype(np.int64) * belief.shape[1] + truth[reports]
        touched, cells = np.unique(places, return_inverse=True)
        rows, columns = np.divmod(touched, belief.shape[1])
        believed, responsibility = belief[rows, columns], guesses.data
        for _ in range(_ITERATIONS):
            seen = np.bincount(cells, responsibility)
            totals = np.bincount(rows, seen, minlength=belief.shape[0]) + trust
            responsibility = guesses.data * ((seen + believed) / totals[rows])[cells]
            responsibility /= np.bincount(reports, responsibility)[reports]
        counts = belief + sparse.csr_array((seen, (rows, columns)), shape=belief.shape)
        return scale_rows(counts, 1 / totals)

    def _tune(self, probabilities: sparse.csr_array, truth: np.ndarray) -> Settings:
        """The settings under which a table learned on half the reports best predicts the other half."""
        scores: dict[Settings, float] = {}

        def likelihood(settings: Settings) -> float:
            if settings not in scores:
                guesses = self.guesses(probabilities, settings)
                even, odd = slice(0, None, 2), slice(1, None, 2)
                scores[settings] = 0.0
                for learned, tested in ((even, odd), (odd, even)):
                    table = self._fit(guesses[learned], truth[learned], settings.trust)
                    scores[settings] += _log_likelihood(guesses[tested], truth[tested], table)
            return scores[settings]

        best = Settings()
        if len(truth) < _FEWEST_TO_TUNE:
            return best
        # One setting at a time, with the others as they stand.
        for _ in range(_TUNING_ROUNDS):
            for name, values in _CHOICES.items():
                candidates = [best._replace(**{name: value}) for value in values]
                best = max(candidates, key=likelihood)
        return best


def _reports_of(guesses: sparse.csr_array) -> np.ndarray:
    """The row of each stored entry."""
    return np.repeat(np.arange(guesses.shape[0]), np.diff(guesses.indptr))


def _log_likelihood(guesses: sparse.csr_array, truth: np.ndarray, table: sparse.csr_array) -> float:
    reports = _reports_of(guesses)
    table.sort_indices()
    return float(np.log(np.bincount(reports, guesses.data * table[guesses.indices, truth[reports]])).sum())
