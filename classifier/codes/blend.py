"""The second step of the ridge coder: from all that speaks for one axis's codes to their probabilities.

A small log-linear model learns how far to trust each *source* of evidence (a view's ridge scores, the nearest
example, the coder that needs no labels) in each *role* (for the code itself, for its ancestors, for the same digits
elsewhere in the tree). It also learns how often the right code is none that it can give, which keeps its
probabilities honest.
"""

from collections.abc import Hashable, Mapping, Sequence
from copy import copy
from typing import Generic, NamedTuple, TypeVar

import numpy as np
import scipy

from classifier.codes.columns import Columns, incidence, softmax
from classifier.codes.scheme import ANATOMY, PATHOLOGY

T = TypeVar("T")

_FAINT = 0.02
"""A no-label probability starts to count from about here."""


class _Roles(NamedTuple, Generic[T]):
    """One value for each way in which evidence can speak for a code."""

    code: T
    area: T
    path: T
    digits: T
    """A pathology's digits in any macro-area; an anatomy's third digit anywhere in its own."""
    digits_path: T


class _Biases(NamedTuple):
    unseen_code: float
    log_count: float
    has_children: float
    unseen_prior: float
    """The further weight of the no-label probability, for a code that no report has."""
    none_of_these: float


def _weights(
    words: _Roles[float],
    sites: _Roles[float],
    findings: _Roles[float],
    nearest: tuple[float, float, float],
    prior: _Roles[float],
    biases: _Biases,
) -> np.ndarray:
    """The array that the optimiser and the model file hold: each source's roles, and then the biases.

    The two views of words start alike, and so do the two of the body.
    """
    of_nearest = [_Roles(weight, 0, 0, 0, 0) for weight in nearest]
    return np.concatenate([words, words, sites, findings, sites, *of_nearest, prior, biases])


# Where a blend starts, and stays while there are few reports.
_START = _weights(
    words=_Roles(code=2.0, area=1.0, path=1.5, digits=0.0, digits_path=0.0),
    sites=_Roles(code=0.2, area=0.6, path=0.6, digits=0.0, digits_path=0.0),
    findings=_Roles(code=0.5, area=0.5, path=0.5, digits=0.0, digits_path=0.0),
    nearest=(1.0, 1.0, 1.0),
    prior=_Roles(code=0.4, area=0.4, path=0.6, digits=0.0, digits_path=0.0),
    biases=_Biases(unseen_code=-1.0, log_count=0.0, has_children=0.0, unseen_prior=0.5, none_of_these=4.5),
)
_PATHOLOGY_START = _weights(
    words=_Roles(code=1.5, area=1.0, path=1.0, digits=2.0, digits_path=2.0),
    sites=_Roles(code=0.0, area=1.5, path=0.0, digits=0.0, digits_path=0.0),
    findings=_Roles(code=0.5, area=0.0, path=0.5, digits=1.0, digits_path=1.0),
    nearest=(0.0, 1.0, 0.0),
    prior=_Roles(code=0.3, area=0.4, path=0.3, digits=0.1, digits_path=0.3),
    biases=_Biases(unseen_code=-1.0, log_count=0.0, has_children=0.0, unseen_prior=0.5, none_of_these=6.0),
)


class Evidence(NamedTuple):
    sources: list[np.ndarray]
    """Each is (targets, reports), and covers only as many of the first targets as it can speak of."""
    counts: np.ndarray
    """(codes, reports), or one column for all: the codes' training reports."""
    possible: np.ndarray
    """(codes, reports): whether a code may be given at all."""

    def of(self, reports: np.ndarray) -> "Evidence":
        """That of some reports, where each has its own `counts`."""
        sources = [source[:, reports] for source in self.sources]
        return Evidence(sources, self.counts[:, reports], self.possible[:, reports])


def like_log_odds(scores: np.ndarray) -> np.ndarray:
    """Ridge scores on a scale where the first signs of a code tell the most."""
    return np.sqrt(np.maximum(scores, 0) + 0.01) - 0.1 + np.minimum(scores, 0)


def _targets_of(path: list[str], axis: str) -> _Roles[dict[Hashable, float]]:
    """The targets that speak for a code, and how much each counts in its role."""
    code, area = path[-1], path[0]
    steps = path[1:] or path
    share = 1 / len(steps)
    digits: dict[Hashable, float] = {}
    if axis == PATHOLOGY:
        digits = {code[1:]: 1}
    elif axis == ANATOMY:
        digits = {(area, code[2:3]): 1}
    return _Roles(
        code={code: 1},
        area={area: 1},
        path=dict.fromkeys(steps, share),
        digits=digits,
        digits_path={node[1:]: share for node in steps} if axis == PATHOLOGY else {},
    )


class Blend:
    """One axis's codes, and the matrices that take evidence to logits. `seen` are the columns that reports have."""

    def __init__(self, axis: str, columns: Columns, seen: np.ndarray) -> None:
        self.columns = columns
        self._start = _PATHOLOGY_START if axis == PATHOLOGY else _START
        self.weights = self._start
        by_code: list[dict[Hashable, float]] = []
        for path in self.columns.paths:
            roles = enumerate(_targets_of(path, axis))
            by_code.append({(role, key): share for role, targets in roles for key, share in targets.items()})
        # First the seen codes themselves, then the targets that they are members of, and then the rest.
        keys = dict.fromkeys(next(iter(by_code[column])) for column in seen)
        keys |= dict.fromkeys(key for column in seen for key in by_code[column])
        learned = len(keys)
        keys |= dict.fromkeys(key for targets in by_code for key in targets)
        self._role_of = np.array([role for role, _key in keys])  # type: ignore[misc, has-type]
        self._shares = incidence(by_code, {key: number for number, key in enumerate(keys)})
        self._members = (self._shares > 0).T.astype(np.float32).tocsr()
        self._seen_members = self._members[:learned][:, seen]
        below = [self.columns.below[code] for code in self.columns.codes]
        self._has_children = np.array([[each.stop - each.start > 1] for each in below], np.float32)
        numbers = {key: number for number, key in enumerate(keys)}
        self._own_target = np.array([numbers[next(iter(targets))] for targets in by_code])

    def evidence(
        self,
        scores: Sequence[np.ndarray],
        nearest: Sequence[np.ndarray],
        prior: np.ndarray,
        counts: np.ndarray,
        possible: np.ndarray,
    ) -> Evidence:
        """`scores` and `nearest` are (reports, seen codes), and the others (reports, codes)."""
        by_view = [like_log_odds(self._seen_members @ view.T) for view in scores]
        of_prior = np.log1p(self._members @ prior.T / np.float32(_FAINT))
        sources = [*by_view, *(each.T for each in nearest), of_prior]
        return Evidence(sources, np.ascontiguousarray(counts.T), np.ascontiguousarray(possible.T))

    def _bias_features(self, evidence: Evidence) -> list[np.ndarray]:
        """In the order of `_Biases`."""
        unseen = (evidence.counts == 0).astype(np.float32)
        own_prior = evidence.sources[-1][self._own_target]
        return [unseen, np.log(np.maximum(evidence.counts, 1)), self._has_children, unseen * own_prior]

    def _split(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(sources, roles), and the biases."""
        by_role, biases = np.split(weights.astype(np.float32), [len(self._start) - len(_Biases._fields)])
        return by_role.reshape(-1, len(_Roles._fields)), biases

    def _softmax(self, evidence: Evidence, features: Sequence[np.ndarray], weights: np.ndarray) -> np.ndarray:
        """(reports, codes and then "none of these")."""
        by_role, (*biases, none_of_these) = self._split(weights)
        targets = np.zeros_like(evidence.sources[-1])
        for source, of_source in zip(evidence.sources, by_role, strict=True):
            targets[: len(source)] += of_source[self._role_of[: len(source)], None] * source
        logits = self._shares @ targets
        for feature, bias in zip(features, biases, strict=True):
            logits += bias * feature
        logits = np.where(evidence.possible, logits, -np.inf)
        return softmax(np.vstack([logits, np.full(logits.shape[1], none_of_these)]).T)

    def probabilities(self, evidence: Evidence) -> np.ndarray:
        """(reports, codes). What a row lacks of 1 is the chance of some other code."""
        return np.ascontiguousarray(
            self._softmax(evidence, self._bias_features(evidence), self.weights)[:, :-1]
        )

    def learn(self, evidence: Evidence, truth: np.ndarray, penalty: float) -> None:
        """Set the weights from held-out evidence. `penalty` holds them near their start."""
        rows = np.arange(len(truth))
        outcomes = np.where(evidence.possible[truth, rows], truth, len(self.columns))
        features = self._bias_features(evidence)

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            errors = self._softmax(evidence, features, weights)
            value = -np.log(errors[rows, outcomes], dtype=float).sum()
            errors[rows, outcomes] -= 1
            by_code = errors.T[:-1]
            by_target = self._shares.T @ by_code
            slopes = []
            for source in evidence.sources:
                products = np.einsum("tr,tr->t", source, by_target[: len(source)])
                slopes += list(np.bincount(self._role_of[: len(source)], products, len(_Roles._fields)))
            slopes += [(feature * by_code).sum() for feature in features]
            slopes.append(errors[:, -1].sum())
            shift = weights - self._start
            return value + penalty * shift @ shift / 2, np.array(slopes) + penalty * shift

        options = {"maxiter": 40, "ftol": 1e-4}
        best = scipy.optimize.minimize(loss, self._start, jac=True, method="L-BFGS-B", options=options)
        self.weights = best.x.round(3)

    def cross_fitted(
        self, evidence: Evidence, truth: np.ndarray, penalty: float, folds: np.ndarray
    ) -> np.ndarray:
        """`probabilities`, each from weights that were learned on the other folds."""
        found, blend = np.zeros(evidence.possible.shape[::-1], np.float32), copy(self)
        for fold in np.unique(folds):
            blend.learn(evidence.of(folds != fold), truth[folds != fold], penalty)
            found[folds == fold] = blend.probabilities(evidence.of(folds == fold))
        return found

    def contributions(self, counts: np.ndarray, node: str) -> list[np.ndarray]:
        """For each source, how much each seen code's score raises a node's logit above the average code's."""
        learned = self._seen_members.shape[0]
        by_target = (self._shares.T @ contrast(self.columns, counts, node))[:learned]
        by_role, _biases = self._split(self.weights)
        return [self._seen_members.T @ (by_target * each[self._role_of[:learned]]) for each in by_role]


def contrast(columns: Columns, counts: np.ndarray, node: str) -> np.ndarray:
    """Weights of the codes that set a node against the average training report."""
    weights = -counts / counts.sum()
    if node in columns.index:
        weights[columns.index[node]] += 1
    elif node in columns.below:
        below = columns.below[node]
        weights[below] += 1 / (below.stop - below.start)
    return weights


def outputs_of(sizes: Mapping[str, int]) -> dict[str, slice]:
    """Ridge's outputs are the seen codes of one axis after those of the other."""
    outputs, start = {}, 0
    for axis, size in sizes.items():
        outputs[axis] = slice(start, start + size)
        start += size
    return outputs


def share_areas(
    columns: Mapping[str, Columns], probabilities: dict[str, np.ndarray]
) -> dict[str, np.ndarray]:
    """Give both axes one opinion of the macro-area: the geometric mean of their own."""
    if len(probabilities) == 1:
        return probabilities
    one, other = (columns[axis].by_area(found) for axis, found in probabilities.items())
    areas = np.sqrt(one) * np.sqrt(other)
    areas /= areas.sum(axis=1, keepdims=True)
    return {
        axis: columns[axis].with_areas(found, areas * found.sum(axis=1, keepdims=True))
        for axis, found in probabilities.items()
    }
