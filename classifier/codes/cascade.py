"""The default learner for large archives: logistic regression for the macro-area, then within it.

Each axis of each area has its own regression, in which a code's weights are the sum of its path's.
A word gets a weight for a node where the two go together in training. The commonest words, which
phrase what is normal and what is denied, get a cautious one everywhere. That shuts out most of the
noise, and leaves a small model that codes a report with a few sparse products.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from classifier import modelfile
from classifier.codes.association import g_statistic, one_hot, presence
from classifier.codes.columns import Columns, softmax
from classifier.codes.scheme import Scheme
from classifier.codes.terms import conclusion, count_words, numbered, rarity, unit_rows
from classifier.document import Document

_LEAST_ASSOCIATION = 10.8
"""The G statistic that chance exceeds once in a thousand."""

_WORDS_PER_NODE = 1_000
_PASSES = 3
_COMMON_WORDS = 400
_CAUTION = 0.08
_STEP = 4.0
_BATCH = 256
_LEAST_STEPS = 40
_HELD_OUT = 3_000
_SHARPNESSES = np.geomspace(0.5, 4, 25).tolist()
_SLIPS = np.geomspace(0.001, 0.3, 30).tolist()
_CONCLUSION_WEIGHT = 0.25
_LEAST_AREA = 0.002
"""An area less likely than this is not looked into: its codes share it as in training."""


class _Regression:
    """The areas, or one axis's codes in one area. `weights` is (words, outcomes).

    `floor` is the probability of each outcome whatever the text says, since people's codes have slips.
    """

    def __init__(self, weights: sparse.csr_array, bias: np.ndarray, floor: np.ndarray) -> None:
        self.weights, self.bias, self.floor = weights, bias, floor
        # Words with a weight for most outcomes multiply much faster as a dense block.
        sizes = np.diff(weights.indptr)
        full = sizes > weights.shape[1] / 2
        self._dense = np.vstack([np.zeros((1, weights.shape[1]), np.float32), weights[full].toarray()])
        self._dense_rows = np.cumsum(full, dtype=np.int32) * full
        self._sparse = weights.copy()
        self._sparse.data[np.repeat(full, sizes)] = 0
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

    def calibrated(self, sharpness: float, slips: float) -> "_Regression":
        if len(self.bias) == 1:
            return self
        weights = self.weights.copy()
        weights.data = (weights.data * sharpness).astype(np.float16).astype(np.float32)
        return _Regression(weights, self.bias * sharpness, self.floor * (slips / float(self.floor.sum())))


@lru_cache(maxsize=4)
def _foregone(words: int) -> _Regression:
    """The regression with one outcome. A flat scheme has one for every code, so they are all one object."""
    return _Regression(
        sparse.csr_array((words, 1), dtype=np.float32), np.zeros(1, np.float32), np.ones(1, np.float32)
    )


def _associated(X: sparse.csr_array, members: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """The pairs of a word and a node in whose reports it is clearly more common than in the others."""
    has = presence(X)
    together = (members.T.tocsr() @ has).tocoo()
    frequencies = np.bincount(has.indices, minlength=X.shape[1]).astype(float)
    sizes = np.bincount(members.indices, minlength=members.shape[1]).astype(float)
    times, word, node = together.data.astype(float), frequencies[together.col], sizes[together.row]
    likely = np.flatnonzero((times >= np.minimum(2, node)) & (times * X.shape[0] > word * node))
    strength = g_statistic(times[likely], word[likely], node[likely], float(X.shape[0]))
    kept, strength = likely[strength > _LEAST_ASSOCIATION], strength[strength > _LEAST_ASSOCIATION]
    kept = kept[np.lexsort((-strength, together.row[kept]))]
    nodes = together.row[kept]
    kept = kept[np.arange(len(kept)) - np.searchsorted(nodes, nodes) < _WORDS_PER_NODE]
    return together.col[kept], together.row[kept]


def _allowed(X: sparse.csr_array, members: sparse.csr_array) -> sparse.coo_array:
    """(words, nodes): how freely each weight may move."""
    shape = (X.shape[1], members.shape[1])
    pairs = _associated(X, members)
    associated = sparse.csr_array((np.ones(len(pairs[0]), np.float32), pairs), shape=shape)
    common = np.argsort(-np.bincount(X.indices, minlength=shape[0]), kind="stable")[:_COMMON_WORDS]
    pairs = (
        np.repeat(common, shape[1]).astype(np.int32),
        np.tile(np.arange(shape[1], dtype=np.int32), len(common)),
    )
    return associated.maximum(
        sparse.csr_array((np.full(len(pairs[0]), _CAUTION, np.float32), pairs), shape=shape)
    ).tocoo()


class _Descent:
    """Adagrad on the allowed weights of one regression. `ancestry` is (outcomes, nodes)."""

    def __init__(
        self, X: sparse.csr_array, truth: np.ndarray, ancestry: sparse.csr_array, rows: np.ndarray
    ) -> None:
        outcomes, nodes = ancestry.shape
        self.truth, self.ancestry, self.shape = truth, ancestry, (X.shape[1], nodes)
        self.allowed = _allowed(X[rows], one_hot(truth[rows], outcomes) @ ancestry)
        words, word_of = np.unique(self.allowed.row, return_inverse=True)
        self.X = X[:, words]
        self.places = word_of * nodes + self.allowed.col
        self.weights = np.zeros((len(words), nodes), np.float32)
        self.squares = np.full(len(self.places), 0.3, np.float32)
        counts = np.bincount(truth[rows], minlength=outcomes) + 0.5
        self.shares = (counts / counts.sum()).astype(np.float32)
        self.bias = np.log(self.shares)
        self.bias_squares = np.ones_like(self.bias)
        self.batch = int(np.clip(len(rows) // _LEAST_STEPS, 8, _BATCH))
        self.random = np.random.default_rng(0)

    def _step(self, batch: np.ndarray) -> np.ndarray:
        """Learn from some rows, and give the allowed weights as they then stand."""
        X, flat = self.X[batch], self.weights.ravel()
        errors = softmax((self.ancestry @ (X @ self.weights).T).T + self.bias)
        errors[np.arange(len(batch)), self.truth[batch]] -= 1
        slopes = errors.sum(axis=0)
        self.bias_squares += np.square(slopes)
        self.bias -= 0.1 * _STEP * slopes / np.sqrt(self.bias_squares)
        slopes = (X.T @ (errors @ self.ancestry)).ravel()[self.places] * self.allowed.data
        self.squares += np.square(slopes)
        flat[self.places] = moved = flat[self.places] - _STEP * slopes / np.sqrt(self.squares)
        return moved

    def learn(self, rows: np.ndarray, passes: int) -> _Regression:
        """The mean over the last pass. The last step alone would lean to the codes of its own batch."""
        steps = -(-len(rows) // self.batch)
        weights, bias = np.zeros_like(self.squares), np.zeros_like(self.bias)
        for number in range(1, passes + 1):
            for batch in np.array_split(self.random.permutation(rows), steps) if steps else ():
                moved = self._step(batch)
                if number == passes:
                    weights += moved / steps
                    bias += self.bias / steps
        by_node = sparse.csr_array((weights, self.allowed.coords), shape=self.shape)
        return _Regression((by_node @ self.ancestry.T).tocsr(), bias, self.shares)


class _Fitted(NamedTuple):
    """A regression before and after it learned from the held-out reports, and its first answers to them."""

    early: _Regression
    final: _Regression
    logits: np.ndarray
    truth: np.ndarray


def _regress(X: sparse.csr_array, truth: np.ndarray, ancestry: sparse.csr_array, held: np.ndarray) -> _Fitted:
    if ancestry.shape[0] == 1:
        only = _foregone(X.shape[1])
        return _Fitted(only, only, np.zeros((0, 1), np.float32), truth[:0])
    descent = _Descent(X, truth, ancestry, np.flatnonzero(~held))
    early = descent.learn(np.flatnonzero(~held), _PASSES)
    return _Fitted(early, descent.learn(np.arange(len(truth)), 1), early.logits(X[held]), truth[held])


def _calibration(fits: Sequence[_Fitted]) -> tuple[float, float]:
    """The factor on some regressions' logits, and the share of slips, that best fit the held-out reports."""
    by_slip = np.concatenate([fit.early.floor[fit.truth] for fit in fits])
    losses = {}
    for sharpness in _SHARPNESSES:
        by_text = np.concatenate(
            [softmax(fit.logits * sharpness)[np.arange(len(fit.truth)), fit.truth] for fit in fits]
        )
        for slips in _SLIPS:
            loss = -np.log((1 - slips) * by_text + slips * by_slip).sum(dtype=float)
            losses[sharpness, slips] = loss + 5 * np.log(sharpness) ** 2 + 5 * slips
    return min(losses, key=losses.__getitem__)


def _weigh(counts: sparse.csr_array, rarities: np.ndarray) -> sparse.csr_array:
    values = (1 + np.log(counts.data)) * rarities[counts.indices]
    return unit_rows(sparse.csr_array((values, counts.indices, counts.indptr), shape=counts.shape))


def _features(
    documents: Sequence[Document], counts: sparse.csr_array, numbers: Mapping[str, int], rarities: np.ndarray
) -> sparse.csr_array:
    X, conclusions = _weigh(counts, rarities), [conclusion(document) for document in documents]
    if not any(conclusions):
        return X
    return unit_rows(X + np.float32(_CONCLUSION_WEIGHT) * _weigh(count_words(conclusions, numbers), rarities))


class CascadeScorer:
    """`regressions` has the areas' first, and then each axis's for each area in turn."""

    name = "cascade"

    def __init__(
        self,
        scheme: Scheme,
        columns: dict[str, Columns],
        words: Sequence[str],
        rarities: np.ndarray,
        regressions: Sequence[_Regression],
    ) -> None:
        self.scheme, self.columns, self._rarities, self._regressions = scheme, columns, rarities, regressions
        self._numbers, self._areas = numbered(words), columns[scheme.axes[0]].areas
        each = iter(regressions[1:])
        self._within = {axis: [next(each) for _ in self._areas] for axis in scheme.axes}
        self._shares = {
            axis: np.concatenate([regression.floor / regression.floor.sum() for regression in within])
            for axis, within in self._within.items()
        }

    @classmethod
    def fit(
        cls,
        documents: Sequence[Document],
        nodes: Mapping[str, Sequence[str]],
        scheme: Scheme,
        groups: np.ndarray,
        words: Sequence[str],
        counts: sparse.csr_array,
    ) -> tuple["CascadeScorer", np.ndarray, dict[str, np.ndarray]]:
        """The scorer, some of the reports, and those reports' held-out probabilities."""
        frequencies = np.bincount(counts.indices, minlength=len(words))
        kept = np.flatnonzero(frequencies > 1)
        words, rarities = (
            [words[column] for column in kept.tolist()],
            rarity(frequencies[kept], len(documents)),
        )
        X = _features(documents, counts[:, kept], numbered(words), rarities)
        # Each group is held out whole; one so large that it would fill the sample alone never is.
        sizes, wanted = np.bincount(groups), min(_HELD_OUT, len(documents) // 10)
        order = np.random.default_rng(0).permutation(np.flatnonzero(sizes <= wanted // 2))
        held = np.isin(groups, order[np.cumsum(sizes[order]) <= wanted])

        columns = {axis: Columns(scheme, axis, found) for axis, found in nodes.items()}
        first = columns[scheme.axes[0]]
        areas = first.area_of[first.of(nodes[scheme.axes[0]])].astype(np.int32)
        stages = [
            [_regress(X, areas, sparse.eye_array(len(first.areas), dtype=np.float32, format="csr"), held)]
        ]
        for axis, tree in columns.items():
            truth, ancestry = tree.of(nodes[axis]), tree.ancestry()
            stages.append([])
            for number, area in enumerate(tree.areas):
                rows, below = np.flatnonzero(areas == number), tree.below[area]
                targets = _targets(ancestry[below])
                stages[-1].append(_regress(X[rows], truth[rows] - below.start, targets, held[rows]))
        scaled = [
            (fit, found)
            for fits, found in zip(stages, map(_calibration, stages), strict=True)
            for fit in fits
        ]
        early = cls(scheme, columns, words, rarities, [fit.early.calibrated(*found) for fit, found in scaled])
        final = cls(scheme, columns, words, rarities, [fit.final.calibrated(*found) for fit, found in scaled])
        return final, np.flatnonzero(held), early._probabilities(X[held])

    def probabilities(self, documents: Sequence[Document]) -> dict[str, np.ndarray]:
        counts = count_words([document.text for document in documents], self._numbers)
        return self._probabilities(_features(documents, counts, self._numbers, self._rarities))

    def _probabilities(self, X: sparse.csr_array) -> dict[str, np.ndarray]:
        areas = self._regressions[0].probabilities(X)
        found = {axis: np.repeat(areas, tree.area_sizes, axis=1) for axis, tree in self.columns.items()}
        for axis, shares in self._shares.items():
            found[axis] *= shares
        likely = areas - self._regressions[0].floor >= _LEAST_AREA
        for number in np.flatnonzero(likely.any(axis=0)):
            rows = np.flatnonzero(likely[:, number])
            some = X[rows]
            for axis, within in self._within.items():
                below = self.columns[axis].below[self._areas[number]]
                found[axis][rows, below] = within[number].probabilities(some) * areas[rows, number, None]
        return found

    def word_weights(self, document: Document, words: Sequence[str], parts: Mapping[str, str]) -> np.ndarray:
        X = _features([document], count_words([document.text], self._numbers), self._numbers, self._rarities)
        weights = np.zeros(X.nnz)
        for axis, node in parts.items():
            tree = self.columns[axis]
            known = [step for step in self.scheme.path(axis, node) if step in tree.below]
            if known:
                number, below = tree.areas.index(known[0]), tree.below[known[-1]]
                codes = np.arange(below.start, below.stop) - tree.area_starts[number]
                codes = codes[:1] if node in tree.index else codes
                weights += self._within[axis][number].weights[X.indices].toarray()[:, codes].mean(axis=1)
                weights += self._regressions[0].weights[X.indices].toarray()[:, number] / len(parts)
        shares = dict(zip(X.indices.tolist(), (weights * X.data).tolist(), strict=True))
        return np.array([shares.get(self._numbers.get(word, -1), 0.0) for word in words])

    def to_parts(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        header = {
            "words": list(self._numbers),
            "codes": {axis: tree.codes for axis, tree in self.columns.items()},
        }
        weights = sparse.hstack([regression.weights for regression in self._regressions], format="csc")
        arrays = {
            "weights": weights.data.astype(np.float16),
            "words": weights.indices,
            "starts": weights.indptr,
        }
        bias = np.concatenate([regression.bias for regression in self._regressions])
        floor = np.concatenate([regression.floor for regression in self._regressions])
        return header, arrays | {"bias": bias, "floor": floor, "rarities": self._rarities}

    @classmethod
    def from_parts(
        cls, scheme: Scheme, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]
    ) -> "CascadeScorer":
        columns = {axis: Columns(scheme, axis, header["codes"][axis]) for axis in scheme.axes}
        sizes = [
            len(columns[scheme.axes[0]].areas),
            *(size for tree in columns.values() for size in tree.area_sizes),
        ]
        parts = (arrays["weights"].astype(np.float32), arrays["words"], arrays["starts"])
        weights = sparse.csc_array(parts, shape=(len(header["words"]), sum(sizes)))
        modelfile.check_sparse(weights)
        bias, floor = (arrays[name].reshape(sum(sizes)) for name in ("bias", "floor"))
        spans = [slice(end - size, end) for end, size in zip(np.cumsum(sizes), sizes, strict=True)]
        regressions = [
            _Regression(weights[:, span].tocsr(), bias[span], floor[span])
            if size > 1
            else _foregone(weights.shape[0])
            for span, size in zip(spans, sizes, strict=True)
        ]
        return cls(
            scheme, columns, header["words"], arrays["rarities"].reshape(len(header["words"])), regressions
        )


def _targets(ancestry: sparse.csr_array) -> sparse.csr_array:
    """(codes, targets) for one area: each code itself, and every node that joins some but not all of them."""
    sizes = np.bincount(ancestry.indices, minlength=ancestry.shape[1])
    own = sparse.eye_array(ancestry.shape[0], dtype=np.float32)
    return sparse.hstack([own, ancestry[:, (sizes > 1) & (sizes < ancestry.shape[0])]], format="csr")
