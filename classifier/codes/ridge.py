"""The default learner for up to a few thousand reports: kernel ridge regression on every tree node.

Ridge gives each training report's leave-one-out scores in closed form. On those, a `Blend` for each axis
learns to turn scores into probabilities.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import linalg, sparse

from classifier.codes.blend import UNKNOWN_CODE, VIEWS, Blend, Evidence
from classifier.codes.scheme import ANATOMY, PATHOLOGY, Scheme
from classifier.codes.similarity import Examples, WeightedExamples
from classifier.codes.titles import TitleMatcher, titled_codes
from classifier.document import Document
from classifier.errors import require_positive
from classifier.estimator import Estimator
from classifier.word_lists import WordLists

_TITLE_WORD_WEIGHT = 0.2
"""The most that a word gains, when words are marked, by standing in the code's title."""


@dataclass(kw_only=True, eq=False)
class RidgeLearner(Estimator):
    """Kernel ridge regression, blended along the tree.

    Parameters:
        penalty: Ridge's regularisation. More gives smoother scores.
        blend_reports: The most reports on which the blend and the confidence are fitted.
        blend_penalty: How firmly the blend's weights are held near their prior.
        random_state: Seeds the choice of those reports.

    After `fit`, `scorer_` scores reports. `held_out_` has, for each axis, (rows, codes): the probabilities
    of the training reports `held_out_rows_`, each as if its group had been left out.
    """

    penalty: float = 0.5
    blend_reports: int = 1_000
    blend_penalty: float = 0.3
    random_state: int = 0

    def fit(
        self,
        documents: Sequence[Document],
        nodes: Mapping[str, Sequence[str]],
        scheme: Scheme,
        groups: np.ndarray,
        word_lists: WordLists,
    ) -> Self:
        """`nodes` has each report's node on each axis, and `groups` its number from `group_reports`."""
        require_positive(penalty=self.penalty, blend_reports=self.blend_reports)
        blends = {}
        for axis, codes in _candidates(scheme, nodes).items():
            counts = dict(sorted(Counter(nodes[axis]).items()))
            blends[axis] = Blend(scheme, axis, counts, sorted(codes))
        truth = {axis: blend.columns.of(nodes[axis]) for axis, blend in blends.items()}
        targets = np.hstack(
            [truth[axis][:, None] == blend.seen for axis, blend in blends.items()], dtype=np.float32
        )
        rows = np.random.default_rng(self.random_state).permutation(len(documents))
        rows = np.sort(rows[: self.blend_reports])

        examples = Examples.of(documents, word_lists)
        duals, scores = [], []
        for view in range(VIEWS):
            weights, left_out = _solve(examples.among_themselves(view), targets, groups, self.penalty)
            duals.append(weights)
            scores.append(left_out[rows])
        scorer = RidgeScorer(scheme, examples, duals, blends)

        evidence = scorer._evidence([documents[row] for row in rows], scores)
        held_out = {}
        for axis, blend in blends.items():
            totals = _totals_without(scheme, axis, blend, truth[axis], groups, rows)
            blend.learn(evidence[axis], totals, truth[axis][rows], self.blend_penalty)
            held_out[axis] = blend.probabilities(evidence[axis], totals)
        self.scorer_ = scorer
        self.held_out_rows_ = rows
        self.held_out_ = scorer._share_areas(held_out)
        return self


def _candidates(scheme: Scheme, seen: Mapping[str, Sequence[str]]) -> dict[str, set[str]]:
    """The codes that may be suggested: those seen, those titled, and seen pathologies in other areas."""
    codes = {axis: titled_codes(scheme, axis) | set(seen[axis]) for axis in scheme.axes}
    if not scheme.is_acr:
        return codes
    seen_areas = {code[0] for code in seen[ANATOMY]}
    seen_digits = {code[1:] for code in seen[PATHOLOGY]}
    moved = {area + digits for area in seen_areas for digits in seen_digits}
    allowed = scheme.has if scheme.official else scheme.is_legal
    codes[PATHOLOGY] |= {code for code in moved if allowed(PATHOLOGY, code)}
    areas = {code[0] for code in codes[ANATOMY]} & {code[0] for code in codes[PATHOLOGY]}
    return {axis: {code for code in found if code[0] in areas} for axis, found in codes.items()}


def _totals_without(
    scheme: Scheme, axis: str, blend: Blend, truth: np.ndarray, groups: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """(rows, codes): the training counts without each row's group."""
    titled, codes = titled_codes(scheme, axis), blend.columns.codes
    _, digits = np.unique([code[1:] if blend.shares_digits else code for code in codes], return_inverse=True)
    totals = np.tile(blend.totals, (len(rows), 1))
    for row, counts in zip(rows, totals, strict=True):
        others, column = groups != groups[row], truth[row]
        np.subtract.at(counts, truth[~others], 1)
        still_a_candidate = (
            counts[column] or codes[column] in titled or digits[column] in digits[truth[others]]
        )
        if not still_a_candidate:
            counts[column] = UNKNOWN_CODE
    return totals


def _solve(
    similarities: np.ndarray, targets: np.ndarray, groups: np.ndarray, penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    """The dual weights, and each report's scores from a ridge that never saw its group."""
    similarities[np.diag_indices_from(similarities)] += penalty
    factor, _ = linalg.cho_factor(similarities.T, lower=True, overwrite_a=True, check_finite=False)
    lower = np.tril(linalg.lapack.spotri(factor, lower=True, overwrite_c=True)[0])
    inverse = lower + np.tril(lower, -1).T
    duals = (sparse.csr_array(targets.T) @ inverse).T
    residuals = duals / inverse.diagonal()[:, None]
    for group in np.flatnonzero(np.bincount(groups) > 1):
        members = np.flatnonzero(groups == group)
        residuals[members] = np.linalg.solve(inverse[np.ix_(members, members)], duals[members])
    return np.ascontiguousarray(duals.astype(np.float16), np.float32), targets - residuals


class RidgeScorer:
    name = "ridge"

    def __init__(
        self, scheme: Scheme, examples: Examples, duals: Sequence[np.ndarray], blends: Mapping[str, Blend]
    ) -> None:
        self.scheme, self._examples, self._duals, self._blends = scheme, examples, duals, blends
        self.columns = {axis: blend.columns for axis, blend in blends.items()}
        self._matcher = TitleMatcher(scheme, examples.word_lists)
        # The ridge's outputs are the seen codes of one axis after those of the other.
        self._outputs: dict[str, slice] = {}
        start = 0
        for axis, blend in blends.items():
            self._outputs[axis] = slice(start, start + len(blend.seen))
            start += len(blend.seen)

    @cached_property
    def _regression(self) -> WeightedExamples:
        return WeightedExamples(self._examples, self._duals)

    def probabilities(self, documents: Sequence[Document]) -> dict[str, np.ndarray]:
        evidence = self._evidence(documents, self._regression.scores(documents))
        return self._share_areas(
            {axis: blend.probabilities(evidence[axis]) for axis, blend in self._blends.items()}
        )

    def _evidence(self, documents: Sequence[Document], scores: Sequence[np.ndarray]) -> dict[str, Evidence]:
        titles = self._matcher.scores(documents)
        return {
            axis: blend.evidence([view[:, self._outputs[axis]] for view in scores], titles[axis])
            for axis, blend in self._blends.items()
        }

    def _share_areas(self, probabilities: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Give both axes one opinion of the macro-area: the geometric mean of their own."""
        if len(probabilities) == 1:
            return probabilities
        one, other = (self.columns[axis].by_area(found) for axis, found in probabilities.items())
        areas = np.sqrt(one) * np.sqrt(other)
        areas /= areas.sum(axis=1, keepdims=True)
        return {
            axis: self.columns[axis].with_areas(found, areas * found.sum(axis=1, keepdims=True))
            for axis, found in probabilities.items()
        }

    def word_weights(self, document: Document, words: Sequence[str], parts: Mapping[str, str]) -> np.ndarray:
        by_axis = [blend.contributions(parts[axis]) for axis, blend in self._blends.items()]
        example_weights = []
        for view, duals in enumerate(self._duals):
            example_weights.append(duals @ np.concatenate([by_view[view] for by_view in by_axis]))
        shares = self._examples.word_shares(document, example_weights)
        learned = np.array([shares.get(word, 0.0) for word in words])
        titles = self._matcher.word_weights(words, document.language, parts)
        return learned + _TITLE_WORD_WEIGHT * np.minimum(titles, 1)

    def to_parts(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        header = {
            axis: {
                "counts": list(blend.counts.items()),
                "codes": blend.columns.codes,
                "blend": blend.weights.to_array().tolist(),
            }
            for axis, blend in self._blends.items()
        }
        return header, {"duals": np.array(self._duals, np.float16), **self._examples.to_arrays()}

    @classmethod
    def from_parts(
        cls,
        scheme: Scheme,
        header: Mapping[str, Any],
        arrays: Mapping[str, np.ndarray],
        word_lists: WordLists,
    ) -> "RidgeScorer":
        blends = {}
        for axis in scheme.axes:
            stored = header[axis]
            blends[axis] = Blend(scheme, axis, dict(stored["counts"]), stored["codes"])
            blends[axis].set_weights(np.array(stored["blend"]))
        duals = arrays["duals"].astype(np.float32)
        return cls(scheme, Examples.from_arrays(arrays, duals.shape[1], word_lists), list(duals), blends)
