"""The default learner for large archives: logistic regression for the macro-area, then within it.

Each axis of each area has its own regression, in which a code's weights are the sum of its path's.
A word gets a weight for a node where the two go together in training. The commonest words, which
phrase what is normal and what is denied, get a cautious one everywhere. That shuts out most of the
noise, and leaves a small model that codes a report with a few sparse products.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from classifier import modelfile
from classifier.codes.association import g_statistic, one_hot, presence
from classifier.codes.columns import Columns
from classifier.codes.regression import Adagrad, Fitted, Regression, best_scaling, single_outcome
from classifier.codes.scheme import Scheme
from classifier.codes.terms import conclusion, count_words, numbered, rarity, unit_rows
from classifier.document import Document
from classifier.errors import require_positive
from classifier.estimator import Estimator

_CONCLUSION_WEIGHT = 0.25
_LEAST_AREA = 0.002
"""An area less likely than this is not looked into: its codes share it as in training."""


@dataclass(kw_only=True, eq=False)
class CascadeLearner(Estimator):
    """Logistic regressions for the macro-area and within it, by averaged Adagrad.

    Parameters:
        least_association: The G statistic above which a word gets a weight for a node. Chance exceeds the
            default once in a thousand.
        words_per_node: The most such words for one node.
        common_words: How many of the commonest words get a weight for every node.
        common_word_scale: The factor on those weights' slopes, which keeps them cautious.
        learning_rate: Adagrad's step.
        passes: Passes before the held-out reports join for one more.
        batch_size: The most reports in one step.
        most_held_out: The most reports held out to calibrate on. They are never more than a tenth.
        random_state: Seeds the choice of those reports, and the order of the batches.

    After `fit`, `scorer_` scores reports. `held_out_` has, for each axis, (rows, codes): the probabilities
    of the training reports `held_out_rows_`, from before they were learned from.
    """

    least_association: float = 10.8
    words_per_node: int = 1_000
    common_words: int = 400
    common_word_scale: float = 0.08
    learning_rate: float = 4.0
    passes: int = 3
    batch_size: int = 256
    most_held_out: int = 3_000
    random_state: int = 0

    def fit(
        self,
        documents: Sequence[Document],
        nodes: Mapping[str, Sequence[str]],
        scheme: Scheme,
        groups: np.ndarray,
        words: Sequence[str],
        counts: sparse.csr_array,
    ) -> Self:
        """`nodes` has each report's node on each axis, and `groups` its number from `group_reports`.

        `counts` is (reports, words).
        """
        require_positive(learning_rate=self.learning_rate, passes=self.passes, batch_size=self.batch_size)
        frequencies = np.bincount(counts.indices, minlength=len(words))
        kept = np.flatnonzero(frequencies > 1)
        words = [words[column] for column in kept.tolist()]
        rarities = rarity(frequencies[kept], len(documents))
        X = _features(documents, counts[:, kept], numbered(words), rarities)
        held = self._hold_out(groups)
        columns = {axis: Columns(scheme, axis, found) for axis, found in nodes.items()}

        early, final = [], []
        for stage in self._fit_stages(X, nodes, columns, scheme.axes[0], held):
            scaling = best_scaling(stage)
            early += [fit.early.calibrated(scaling) for fit in stage]
            final += [fit.final.calibrated(scaling) for fit in stage]
        self.scorer_ = CascadeScorer(scheme, columns, words, rarities, final)
        self.held_out_rows_ = np.flatnonzero(held)
        self.held_out_ = CascadeScorer(scheme, columns, words, rarities, early)._probabilities(X[held])
        return self

    def _hold_out(self, groups: np.ndarray) -> np.ndarray:
        """Each group is held out whole; one so large that it would fill the sample alone never is."""
        sizes, wanted = np.bincount(groups), min(self.most_held_out, len(groups) // 10)
        order = np.random.default_rng(self.random_state).permutation(np.flatnonzero(sizes <= wanted // 2))
        return np.isin(groups, order[np.cumsum(sizes[order]) <= wanted])

    def _fit_stages(
        self,
        X: sparse.csr_array,
        nodes: Mapping[str, Sequence[str]],
        columns: Mapping[str, Columns],
        first_axis: str,
        held: np.ndarray,
    ) -> list[list[Fitted]]:
        """The regression for the areas, and then for each axis those within the areas."""
        first = columns[first_axis]
        areas = first.area_of[first.of(nodes[first_axis])].astype(np.int32)
        flat = sparse.eye_array(len(first.areas), dtype=np.float32, format="csr")
        stages = [[self._regress(X, areas, flat, held)]]
        for axis, tree in columns.items():
            truth, ancestry = tree.of(nodes[axis]), tree.ancestry()
            stage = []
            for number, area in enumerate(tree.areas):
                rows, below = np.flatnonzero(areas == number), tree.below[area]
                targets = _targets(ancestry[below])
                stage.append(self._regress(X[rows], truth[rows] - below.start, targets, held[rows]))
            stages.append(stage)
        return stages

    def _regress(
        self, X: sparse.csr_array, truth: np.ndarray, ancestry: sparse.csr_array, held: np.ndarray
    ) -> Fitted:
        outcomes = ancestry.shape[0]
        if outcomes == 1:
            only = single_outcome(X.shape[1])
            return Fitted(only, only, logits=np.zeros((0, 1), np.float32), truth=truth[:0])
        rows = np.flatnonzero(~held)
        descent = Adagrad(
            X,
            truth,
            ancestry,
            self._allowed(X[rows], one_hot(truth[rows], outcomes) @ ancestry),
            rows,
            learning_rate=self.learning_rate,
            batch_size=self.batch_size,
            random_state=self.random_state,
        )
        early = descent.learn(rows, self.passes)
        final = descent.learn(np.arange(len(truth)), passes=1)
        return Fitted(early, final, logits=early.logits(X[held]), truth=truth[held])

    def _allowed(self, X: sparse.csr_array, members: sparse.csr_array) -> sparse.coo_array:
        """(words, nodes): how freely each weight may move. `members` is (reports, nodes)."""
        shape = (X.shape[1], members.shape[1])
        words, nodes = self._associated(X, members)
        freely = sparse.csr_array((np.ones(len(words), np.float32), (words, nodes)), shape=shape)

        frequencies = np.bincount(X.indices, minlength=X.shape[1])
        common = np.argsort(-frequencies, kind="stable")[: self.common_words]
        every_node = np.arange(members.shape[1], dtype=np.int32)
        words, nodes = np.repeat(common, len(every_node)).astype(np.int32), np.tile(every_node, len(common))
        scales = np.full(len(words), self.common_word_scale, np.float32)
        cautiously = sparse.csr_array((scales, (words, nodes)), shape=shape)
        return freely.maximum(cautiously).tocoo()

    def _associated(self, X: sparse.csr_array, members: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
        """The pairs of a word and a node in whose reports it is clearly more common than in the others."""
        has, reports = presence(X), X.shape[0]
        together = (members.T.tocsr() @ has).tocoo()
        frequencies = np.bincount(has.indices, minlength=X.shape[1]).astype(float)
        sizes = np.bincount(members.indices, minlength=members.shape[1]).astype(float)
        times, word, node = together.data.astype(float), frequencies[together.col], sizes[together.row]
        repeated, above_chance = times >= np.minimum(2, node), times * reports > word * node
        likely = np.flatnonzero(repeated & above_chance)
        strength = g_statistic(times[likely], word[likely], node[likely], float(reports))
        strong = strength > self.least_association
        kept, strength = likely[strong], strength[strong]
        kept = kept[np.lexsort((-strength, together.row[kept]))]
        nodes = together.row[kept]
        rank_in_node = np.arange(len(kept)) - np.searchsorted(nodes, nodes)
        kept = kept[rank_in_node < self.words_per_node]
        return together.col[kept], together.row[kept]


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
        regressions: Sequence[Regression],
    ) -> None:
        self.scheme, self.columns, self._rarities, self._regressions = scheme, columns, rarities, regressions
        self._numbers, self._areas = numbered(words), columns[scheme.axes[0]].areas
        remaining = iter(regressions)
        self._of_areas = next(remaining)
        self._within = {axis: [next(remaining) for _ in self._areas] for axis in scheme.axes}
        self._shares = {
            axis: np.concatenate([regression.floor / regression.floor.sum() for regression in within])
            for axis, within in self._within.items()
        }

    def probabilities(self, documents: Sequence[Document]) -> dict[str, np.ndarray]:
        counts = count_words([document.text for document in documents], self._numbers)
        return self._probabilities(_features(documents, counts, self._numbers, self._rarities))

    def _probabilities(self, X: sparse.csr_array) -> dict[str, np.ndarray]:
        areas = self._of_areas.probabilities(X)
        found = {axis: np.repeat(areas, tree.area_sizes, axis=1) for axis, tree in self.columns.items()}
        for axis, shares in self._shares.items():
            found[axis] *= shares
        likely = areas - self._of_areas.floor >= _LEAST_AREA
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
            if not known:
                continue
            area, below = tree.areas.index(known[0]), tree.below[known[-1]]
            outcomes = np.arange(below.start, below.stop) - tree.area_starts[area]
            if node in tree.index:
                # A code comes before its descendants, and answers for itself alone.
                outcomes = outcomes[:1]
            weights += self._within[axis][area].weights[X.indices].toarray()[:, outcomes].mean(axis=1)
            weights += self._of_areas.weights[X.indices].toarray()[:, area] / len(parts)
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
        sizes = [len(columns[scheme.axes[0]].areas)]
        for tree in columns.values():
            sizes += tree.area_sizes.tolist()
        parts = (arrays["weights"].astype(np.float32), arrays["words"], arrays["starts"])
        weights = sparse.csc_array(parts, shape=(len(header["words"]), sum(sizes)))
        modelfile.check_sparse(weights)
        bias, floor = (arrays[name].reshape(sum(sizes)) for name in ("bias", "floor"))
        regressions = []
        for end, size in zip(np.cumsum(sizes), sizes, strict=True):
            span = slice(end - size, end)
            if size > 1:
                regressions.append(Regression(weights[:, span].tocsr(), bias[span], floor[span]))
            else:
                regressions.append(single_outcome(weights.shape[0]))
        rarities = arrays["rarities"].reshape(len(header["words"]))
        return cls(scheme, columns, header["words"], rarities, regressions)


def _targets(ancestry: sparse.csr_array) -> sparse.csr_array:
    """(codes, targets) for one area: each code itself, and every node that joins some but not all of them."""
    sizes = np.bincount(ancestry.indices, minlength=ancestry.shape[1])
    own = sparse.eye_array(ancestry.shape[0], dtype=np.float32)
    return sparse.hstack([own, ancestry[:, (sizes > 1) & (sizes < ancestry.shape[0])]], format="csr")
