"""The second step of the ridge coder: from one axis's ridge scores to the probabilities of its codes.

A small log-linear model learns how far to trust a code's own score, its ancestors', the same pathology
digits in other macro-areas, and the scheme's titles. It also learns how often the right code is none that
it knows, which keeps its probabilities honest.
"""

from collections.abc import Hashable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np
import scipy
from scipy import sparse

from classifier.codes.columns import Columns, incidence, softmax
from classifier.codes.scheme import PATHOLOGY, Scheme
from classifier.codes.similarity import CONCLUSION_WEIGHTS

VIEWS = len(CONCLUSION_WEIGHTS)
UNKNOWN_CODE = -1
"""In place of a training count, marks a code that could not be suggested at all."""

T = TypeVar("T")
_Targets = dict[Hashable, float]


class _Roles(NamedTuple, Generic[T]):
    """One value for each way in which a ridge target can speak for a code."""

    code: T
    area: T
    path: T
    digits: T
    """The same pathology digits in any macro-area."""
    digits_path: T


class BlendWeights(NamedTuple):
    """The optimiser and the model file hold these as one array, in this order."""

    by_view: Sequence[_Roles[float]]
    path_titles: float
    area_title: float
    unseen_code: float
    log_count: float
    none_of_these: float

    def to_array(self) -> np.ndarray:
        by_view, *others = self
        return np.concatenate([*by_view, others])

    @classmethod
    def from_array(cls, array: np.ndarray) -> "BlendWeights":
        of_views, others = np.split(array, [VIEWS * len(_Roles._fields)])
        return cls([_Roles(*view) for view in np.split(of_views, VIEWS)], *others)


# Where a blend starts, and stays while there are few reports.
_PRIOR = BlendWeights(
    by_view=[_Roles(code=3.0, area=2.5, path=3.0, digits=0.0, digits_path=0.0)] * VIEWS,
    path_titles=3.0,
    area_title=2.0,
    unseen_code=-1.5,
    log_count=0.0,
    none_of_these=3.0,
)
_PATHOLOGY_PRIOR = BlendWeights(
    by_view=[_Roles(code=1.5, area=3.0, path=0.5, digits=2.0, digits_path=3.0)] * VIEWS,
    path_titles=3.0,
    area_title=2.0,
    unseen_code=-1.0,
    log_count=0.0,
    none_of_these=5.0,
)


class Evidence(NamedTuple):
    by_view: list[np.ndarray]
    """(targets, reports) for each view."""
    titles: np.ndarray
    """(nodes, reports): how well each title matches."""


def _like_log_odds(scores: np.ndarray) -> np.ndarray:
    """Ridge scores on a scale where the first signs of a code tell the most."""
    return np.sqrt(np.maximum(scores, 0) + 0.01) - 0.1 + np.minimum(scores, 0)


class Blend:
    """One axis's codes, and the matrices that take ridge scores of the seen ones to logits of all.

    `counts` has the number of training reports of each seen code.
    """

    def __init__(self, scheme: Scheme, axis: str, counts: Mapping[str, int], codes: Sequence[str]) -> None:
        self.counts = counts
        self.columns = Columns(scheme, axis, codes)
        self.seen = self.columns.of(counts)
        self.shares_digits = axis == PATHOLOGY
        self.totals = np.zeros(len(self.columns), np.float32)
        self.totals[self.seen] = list(counts.values())
        self._lay_out_targets()
        nodes: dict[Hashable, int] = {node: i for i, node in enumerate(scheme.nodes(axis))}
        self._path_titles = incidence([dict.fromkeys(path[1:], 1.0) for path in self.columns.paths], nodes)
        self._area_titles = incidence([{path[0]: 1.0} for path in self.columns.paths], nodes)
        self._lay_out_matrix()
        self._prior = (_PATHOLOGY_PRIOR if self.shares_digits else _PRIOR).to_array()
        self.set_weights(self._prior)

    def _targets_of(self, path: list[str]) -> _Roles[_Targets]:
        """The ridge targets that speak for a code, and how much each counts in its role."""
        code, area = path[-1], path[0]
        steps = path[1:] or path
        share = 1 / len(steps)
        return _Roles(
            code={("code", code): 1},
            area={("node", area): 1},
            path={("node", node): share for node in steps},
            digits={("digits", code[1:]): 1} if self.shares_digits else {},
            digits_path={("start", node[1:]): share for node in steps} if self.shares_digits else {},
        )

    def _lay_out_targets(self) -> None:
        """`_targets` is (seen codes, targets), and `_roles` has (codes, targets) for each role."""
        by_code = [self._targets_of(path) for path in self.columns.paths]
        numbers: dict[Hashable, int] = {}
        members = []
        for column in self.seen:
            targets = [target for role in by_code[column] for target in role]
            for target in targets:
                numbers.setdefault(target, len(numbers))
            members.append(dict.fromkeys(targets, 1.0))
        self._targets = incidence(members, numbers)
        self._roles = [
            incidence([getattr(roles, name) for roles in by_code], numbers) for name in _Roles._fields
        ]

    def _lay_out_matrix(self) -> None:
        """Put every role's entries in one (codes, evidence) matrix, noting which weight scales each."""
        size = self._targets.shape[1]
        # Each block with its first column, in the order of `BlendWeights`.
        blocks = [(role.tocoo(), view * size) for view in range(VIEWS) for role in self._roles]
        blocks += [(titles.tocoo(), VIEWS * size) for titles in (self._path_titles, self._area_titles)]
        rows = np.concatenate([block.row for block, _ in blocks])
        order = np.argsort(rows, kind="stable")
        columns = np.concatenate([block.col + offset for block, offset in blocks])[order]
        self._entries = np.concatenate([block.data for block, _ in blocks])[order]
        self._weight_of = np.repeat(np.arange(len(blocks)), [block.nnz for block, _ in blocks])[order]
        starts = np.searchsorted(rows[order], np.arange(len(self.columns) + 1)).astype(columns.dtype)
        shape = (len(self.columns), VIEWS * size + self._path_titles.shape[1])
        self._matrix = sparse.csr_array((self._entries.copy(), columns, starts), shape=shape)

    def set_weights(self, array: np.ndarray) -> None:
        array = array.astype(np.float32)
        self.weights = BlendWeights.from_array(array)
        self._matrix.data = self._entries * array[self._weight_of]
        self._usual_bias = self._bias(self.totals)

    def _bias(self, totals: np.ndarray) -> np.ndarray:
        unseen, log_counts = totals == 0, np.log(np.maximum(totals, 1))
        return self.weights.unseen_code * unseen + self.weights.log_count * log_counts

    def evidence(self, scores: Sequence[np.ndarray], titles: np.ndarray) -> Evidence:
        """From each view's (reports, seen codes), and the titles' (reports, nodes)."""
        return Evidence([_like_log_odds(self._targets.T @ view.T) for view in scores], titles.T)

    def probabilities(self, evidence: Evidence, totals: np.ndarray | None = None) -> np.ndarray:
        """(reports, codes). `totals` replaces the codes' training counts, report by report."""
        reports, codes = evidence.titles.shape[1], len(self.columns)
        logits = np.empty((reports, codes + 1), np.float32)
        logits[:, codes] = self.weights.none_of_these
        of_codes = logits[:, :codes]
        of_codes[:] = (self._matrix @ np.vstack([*evidence.by_view, evidence.titles])).T
        if totals is None:
            of_codes += self._usual_bias
        else:
            of_codes += self._bias(totals)
            of_codes[totals == UNKNOWN_CODE] = -np.inf
        return softmax(logits)[:, :codes]

    def learn(self, evidence: Evidence, totals: np.ndarray, truth: np.ndarray, penalty: float) -> None:
        """Set the weights from held-out evidence. `penalty` holds them near the prior."""
        rows = np.arange(len(truth))
        listed = totals[rows, truth] != UNKNOWN_CODE
        unseen, log_counts = totals == 0, np.log(np.maximum(totals, 1))

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            self.set_weights(weights)
            errors = self.probabilities(evidence, totals)
            none_of_these = np.maximum(1 - errors.sum(axis=1, dtype=float), 1e-7)
            value = -np.log(np.where(listed, errors[rows, truth], none_of_these)).sum()
            errors[rows[listed], truth[listed]] -= 1
            by_code = np.ascontiguousarray(errors.T)

            def slope(found: np.ndarray, block: sparse.csr_array) -> float:
                return np.vdot(found, block.T @ by_code) if block.nnz else 0.0

            slopes = BlendWeights(
                by_view=[_Roles(*(slope(view, role) for role in self._roles)) for view in evidence.by_view],
                path_titles=slope(evidence.titles, self._path_titles),
                area_title=slope(evidence.titles, self._area_titles),
                unseen_code=errors[unseen].sum(),
                log_count=np.vdot(errors, log_counts),
                none_of_these=np.where(listed, none_of_these, none_of_these - 1).sum(),
            )
            shift = weights - self._prior
            return value + penalty * shift @ shift / 2, slopes.to_array() + penalty * shift

        best = scipy.optimize.minimize(
            loss, self._prior, jac=True, method="L-BFGS-B", options={"maxiter": 30, "ftol": 2e-4}
        )
        self.set_weights(best.x.round(3))

    def contributions(self, node: str) -> list[np.ndarray]:
        """For each view, how much each seen code's score raises a node's logit above the average code's."""
        contrast = -self.totals / self.totals.sum()
        if node in self.columns.index:
            contrast[self.columns.index[node]] += 1
        elif node in self.columns.below:
            below = self.columns.below[node]
            contrast[below] += 1 / (below.stop - below.start)
        row, size = self._matrix.T @ contrast, self._targets.shape[1]
        return [self._targets @ row[view * size : (view + 1) * size] for view in range(VIEWS)]
