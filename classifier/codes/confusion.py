"""What a coder's probabilities are worth, learned from reports that it did not train on.

Estimating shares needs probabilities that are right for every code, not only for the first choice.
So the coder's probabilities are taken as a vote among *guesses*, and a table learned from held-out
reports gives the chance of each true code behind each guess. A well-calibrated coder gets a table
near the identity; for a coder that only names one code it is the confusion matrix.
"""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import sparse

LEAST_KEPT = 1e-3
"""Smaller probabilities are dropped. Their sum becomes one more guess, "something unlikely"."""

_ITERATIONS = 20
_TUNING_REPORTS = 20_000
_LEAST_CONFUSION = 3e-4


class Settings(NamedTuple):
    power: float = 1.0
    """Above 1 sharpens the coder's probabilities, below 1 flattens them."""
    doubt: float = 0.01
    """The least weight of "something unlikely"."""
    trust: float = 30.0
    """As how many reports the belief counts that each guess is right."""


_CHOICES = {
    "power": (0.25, 0.5, 0.8, 1.0, 1.25, 1.7, 2.5),
    "doubt": (0.001, 0.01, 0.05, 0.15, 0.4),
    "trust": (3.0, 30.0, 300.0),
}


def thin(probabilities: np.ndarray) -> sparse.csr_array:
    """Dense (reports, codes) probabilities in the form that is kept for a whole archive."""
    return sparse.csr_array(np.where(probabilities >= LEAST_KEPT, probabilities, 0).astype(np.float32))


@dataclass(frozen=True)
class Confusion:
    settings: Settings
    table: sparse.csr_array
    """(codes + 1, codes): the chance of each true code behind each guess. Rows sum to 1."""

    @classmethod
    def learn(cls, probabilities: sparse.csr_array, truth: np.ndarray) -> "Confusion":
        """From thinned out-of-fold probabilities and each report's true column."""
        sample = np.random.default_rng(0).permutation(len(truth))[:_TUNING_REPORTS]
        settings = _tune(probabilities[sample], truth[sample])
        table = _fit_table(_guesses(probabilities, settings), truth, settings.trust)
        table[:-1][table[:-1] < _LEAST_CONFUSION] = 0
        return cls(settings, sparse.csr_array(table / table.sum(axis=1, keepdims=True)))

    def guesses(self, probabilities: sparse.csr_array) -> sparse.csr_array:
        """(reports, codes + 1). Times `table`, these are calibrated probabilities."""
        return _guesses(probabilities, self.settings)


def _guesses(probabilities: sparse.csr_array, settings: Settings) -> sparse.csr_array:
    kept = sparse.csr_array(probabilities, dtype=np.float64)
    named = np.minimum(kept.sum(axis=1), 1) * (1 - settings.doubt)
    powered = kept.power(settings.power)
    powered.data *= np.repeat(named / np.maximum(powered.sum(axis=1), 1e-300), np.diff(powered.indptr))
    return sparse.hstack([powered, sparse.csr_array(1 - named[:, None])], format="csr")


def _fit_table(guesses: sparse.csr_array, truth: np.ndarray, trust: float) -> np.ndarray:
    """The most probable table, by expectation maximisation over the cells that the reports touch."""
    codes = guesses.shape[1] - 1
    # "Something unlikely" is believed to be any code, the frequent ones somewhat more.
    spread = np.sqrt(np.bincount(truth, minlength=codes) + 0.5)
    belief = np.vstack([np.eye(codes) * trust, spread / spread.sum() * max(trust, codes / 2)])
    reports = np.repeat(np.arange(len(truth)), np.diff(guesses.indptr))
    places = guesses.indices.astype(np.int64) * codes + truth[reports]
    touched = np.flatnonzero(np.bincount(places, minlength=belief.size))
    numbers = np.zeros(belief.size, dtype=np.intp)
    numbers[touched] = np.arange(len(touched))
    cells, rows = numbers[places], touched // codes
    believed, row_belief = belief.ravel()[touched], belief.sum(axis=1)
    blame = guesses.data
    for _ in range(_ITERATIONS):
        seen = np.bincount(cells, blame, minlength=len(touched))
        totals = np.bincount(rows, seen, minlength=codes + 1) + row_belief
        blame = guesses.data * ((seen + believed) / totals[rows])[cells]
        blame /= np.bincount(reports, blame)[reports]
    belief.ravel()[touched] += seen
    return belief / totals[:, None]


def _tune(probabilities: sparse.csr_array, truth: np.ndarray) -> Settings:
    """The settings under which a table learned on half the reports best predicts the other half."""
    halves = [(probabilities[start::2], truth[start::2]) for start in (0, 1)]
    scores: dict[Settings, float] = {}

    def likelihood(settings: Settings) -> float:
        if settings not in scores:
            parts = [(_guesses(part, settings), true) for part, true in halves]
            scores[settings] = sum(
                _log_likelihood(*tested, _fit_table(*learned, settings.trust))
                for learned, tested in (parts, parts[::-1])
            )
        return scores[settings]

    best = Settings()
    if len(truth) >= 10:
        for _, (name, values) in product(range(2), _CHOICES.items()):
            best = max((best._replace(**{name: value}) for value in values), key=likelihood)
    return best


def _log_likelihood(guesses: sparse.csr_array, truth: np.ndarray, table: np.ndarray) -> float:
    reports = np.repeat(np.arange(len(truth)), np.diff(guesses.indptr))
    return float(np.log(np.bincount(reports, guesses.data * table[guesses.indices, truth[reports]])).sum())
