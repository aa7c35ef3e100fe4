"""A sparse logistic regression that corrects given odds. With no examples it leaves them as they are."""

from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from typing import NamedTuple

import numpy as np
import scipy
from scipy import sparse
from scipy.special import expit

from classifier.questions.features import AFFIRMED, CONCEPT, NEAR, RULE

BIAS = f"{RULE}always"
_MOST_FEATURES = 150
_ROUNDS = 2
_RIDGE = 0.05
_RULE_RIDGE = 1.0
# What a unit of weight costs in log-loss, upwards and downwards. A finding shows in what a report affirms.
_NEAR_COSTS, _WORD_COSTS, _PAIR_COSTS, _OTHER_COSTS = (1.0, 1.0), (1.0, 2.5), (1.3, 2.5), (2.0, 2.5)
_RELATED = 0.3
"""The share of the upward cost that is left for a word or concept of the question's own."""
_CHANCE_PULL = 0.1
"""A feature of n reports follows the errors by chance in proportion to the root of n, so its costs rise so."""
_SMALLEST_WEIGHT = 1e-3

Weights = dict[str, float]


class Table(NamedTuple):
    """Rows of features, with each column's name, and its costs as (2, columns)."""

    matrix: sparse.csr_array
    names: list[str]
    costs: np.ndarray

    @classmethod
    def of(cls, rows: Iterable[Collection[str]]) -> "Table":
        columns: dict[str, int] = {}
        indexes, starts = [], [0]
        for row in rows:
            # Sorted, so that equal data give equal models in every process.
            indexes += [columns.setdefault(name, len(columns)) for name in sorted(row)]
            starts.append(len(indexes))
        shape = (len(starts) - 1, len(columns))
        matrix = sparse.csr_array((np.ones(len(indexes)), indexes, starts), shape=shape)
        # What one report alone has can teach nothing, and may be a name.
        kept = np.flatnonzero(
            (matrix.sum(axis=0) > 1) | np.array([name.startswith(RULE) for name in columns], bool)
        )
        names = np.array(list(columns), dtype=object)[kept].tolist()
        return cls(matrix[:, kept], names, np.array([_costs(name) for name in names]).reshape(-1, 2).T)

    def rows(self, chosen: Sequence[int] | np.ndarray) -> "Table":
        return self._replace(matrix=self.matrix[np.asarray(chosen, dtype=int)])

    def favouring(self, related: Set[str]) -> "Table":
        """`related` are stems, and concepts as features name them."""
        costs = self.costs.copy()
        for column, name in enumerate(self.names):
            if name.startswith(AFFIRMED):
                parts = name.removeprefix(AFFIRMED).split()
                if not related.isdisjoint(parts[:1] if CONCEPT in name else parts):
                    costs[0, column] *= _RELATED
        return self._replace(costs=costs)

    def beside(self, other: "Table") -> "Table":
        matrix = sparse.hstack([self.matrix, other.matrix], format="csr")
        return Table(matrix, self.names + other.names, np.hstack([self.costs, other.costs]))


def _costs(name: str) -> tuple[float, float]:
    if name.startswith(RULE):
        return 0, 0
    if name.startswith(NEAR):
        return _NEAR_COSTS
    if name.startswith(AFFIRMED):
        return _PAIR_COSTS if " " in name and CONCEPT not in name else _WORD_COSTS
    return _OTHER_COSTS


def fit(table: Table, offsets: np.ndarray, outcomes: np.ndarray) -> Weights:
    """`offsets` are the given log-odds of the rows, and `outcomes` whether each came true."""
    matrix, counts = table.matrix, table.matrix.sum(axis=0)
    costs = table.costs * (1 + _CHANCE_PULL * np.sqrt(counts))
    is_rule = costs[0] == 0
    is_shared = counts > 1
    chosen = np.flatnonzero(is_rule)
    weights = _solve(matrix[:, chosen], offsets, outcomes, costs[:, chosen], np.zeros(len(chosen)))
    for _round in range(_ROUNDS):
        # Only a feature whose pull outweighs its cost can leave zero, so the others need not be looked at.
        pull = matrix.T @ (outcomes - expit(offsets + matrix[:, chosen] @ weights))
        gain = np.maximum(pull - costs[0], -pull - costs[1]) * is_shared
        stay = is_rule[chosen] | (weights != 0)
        chosen, weights = chosen[stay], weights[stay]
        gain[chosen] = 0
        added = np.argsort(-gain, kind="stable")[: min(_MOST_FEATURES, int((gain > 0).sum()))]
        if not len(added):
            break
        chosen, weights = np.concatenate([chosen, added]), np.concatenate([weights, np.zeros(len(added))])
        weights = _solve(matrix[:, chosen], offsets, outcomes, costs[:, chosen], weights)
    pairs = zip(chosen.tolist(), weights.tolist(), strict=True)
    return {
        table.names[column]: round(weight, 4) for column, weight in pairs if abs(weight) > _SMALLEST_WEIGHT
    }


def _solve(
    matrix: sparse.csr_array, offsets: np.ndarray, outcomes: np.ndarray, costs: np.ndarray, start: np.ndarray
) -> np.ndarray:
    """Each weight is an upward part less a downward one, which makes their costs smooth."""
    count = matrix.shape[1]
    if not count:
        return start
    ridge = np.where(costs[0] == 0, _RULE_RIDGE, _RIDGE)
    turned, flat_costs = matrix.T.tocsr(), costs.ravel()
    # Common features move the loss most. Scaling them down makes the search many times shorter.
    scale = np.tile(1 / np.sqrt(1 + 0.02 * turned.sum(axis=1)), 2)

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        parts = scaled * scale
        weights = parts[:count] - parts[count:]
        odds = offsets + matrix @ weights
        value = np.logaddexp(0, odds).sum() - outcomes @ odds + flat_costs @ parts + ridge @ weights**2 / 2
        slope = turned @ (expit(odds) - outcomes) + ridge * weights
        return value, (np.concatenate([slope, -slope]) + flat_costs) * scale

    first = np.concatenate([np.maximum(start, 0), np.maximum(-start, 0)]) / scale
    found = scipy.optimize.fmin_l_bfgs_b(
        loss, first, bounds=[(0, None)] * (2 * count), m=6, factr=1e11, maxiter=80
    )[0]
    return (found * scale)[:count] - (found * scale)[count:]


def total(weights: Mapping[str, float], *features: Collection[str]) -> float:
    return sum(weight for name, weight in weights.items() if any(name in each for each in features))
