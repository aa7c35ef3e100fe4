"""The default learner for up to a few thousand reports: kernel ridge regression on every tree node.

Ridge gives each training report's leave-one-out scores in closed form. On those, a `Blend` for each axis
learns to turn them, and what the lexicon and the titles say without any label, into probabilities.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import linalg, sparse

from classifier import modelfile
from classifier.codes import concept_similarity, lexicon_scorer, similarity
from classifier.codes.blend import Blend, Evidence, outputs_of, share_areas
from classifier.codes.candidates import Candidates, candidate_codes
from classifier.codes.concept_similarity import ConceptExamples
from classifier.codes.first_look import FirstLook, first_looks
from classifier.codes.lexicon_scorer import LexiconScorer
from classifier.codes.scheme import Scheme
from classifier.codes.similarity import Examples, WeightedExamples
from classifier.codes.subjects import read_report
from classifier.document import Document
from classifier.errors import require_positive
from classifier.estimator import Estimator
from classifier.word_lists import WordLists

_WORD_VIEWS = len(similarity.CONCLUSION_WEIGHTS)
_CONCEPT_VIEWS = len(concept_similarity.VIEWS)
_FEW_REPORTS = 50
_FOLDS = 3
"""With fewer reports than it has weights, a blend learns them by heart. Confidence is then fitted across folds."""
_PRIOR_WORD_WEIGHT = 0.2
"""What a word gains, when words are marked, by being a reason of the no-label coder."""


class _Found(NamedTuple):
    """What the training reports and the no-label coder say of some reports."""

    scores: list[np.ndarray]
    """For each view, (reports, outputs): ridge's."""
    cosines: list[np.ndarray]
    """For each view of concepts, (reports, examples)."""
    prior: dict[str, np.ndarray]
    """For each axis, (reports, codes): the no-label probabilities."""


@dataclass(kw_only=True, eq=False)
class RidgeLearner(Estimator):
    """Kernel ridge regression on words and concepts, blended along the tree with the no-label coder.

    Parameters:
        penalty: Ridge's regularisation. More gives smoother scores.
        blend_reports: The most reports on which the blend and the confidence are fitted.
        blend_penalty: How firmly the blend's weights are held near their start.
        random_state: Seeds the choice of those reports.
        starter_worth: The number of reports at which the blend and the no-label coder have an equal say.

    After `fit`, `scorer_` scores reports. `held_out_` has, for each axis, (rows, codes): the probabilities
    of the training reports `held_out_rows_`, each as if its group had been left out.
    """

    penalty: float = 0.5
    blend_reports: int = 1_000
    blend_penalty: float = 1.0
    random_state: int = 0
    starter_worth: float = 10.0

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
        starter = _starter(scheme, word_lists)
        candidates = {
            axis: Candidates(scheme, axis, codes, nodes[axis], starter.columns[axis])
            for axis, codes in candidate_codes(scheme, nodes, starter.columns).items()
        }
        targets = np.hstack(
            [each.truth[:, None] == each.seen for each in candidates.values()], dtype=np.float32
        )
        rows = np.random.default_rng(self.random_state).permutation(len(documents))
        rows = np.sort(rows[: self.blend_reports])

        looks = first_looks(documents, starter, word_lists)
        readings = [look.reading for look in looks]
        words, concepts = Examples.of(documents, word_lists), ConceptExamples.of(readings, word_lists.lexicon)
        solved = [
            _solve(words.among_themselves(view), targets, groups, self.penalty) for view in range(_WORD_VIEWS)
        ]
        cosines = []
        for view in range(_CONCEPT_VIEWS):
            among_all = concepts.among_themselves(view)
            cosines.append(np.where(groups[rows, None] == groups, 0, among_all[rows]))
            solved.append(_solve(np.square(among_all, out=among_all), targets, groups, self.penalty))
        # By the square, so that the no-label coder's own say is soon gone. It stays as evidence in the blend.
        share = self.starter_worth**2 / (self.starter_worth**2 + len(np.unique(groups)) ** 2)
        scorer = RidgeScorer(starter, candidates, words, concepts, [duals for duals, _ in solved], share)

        prior = scorer._prior([looks[row] for row in rows])
        found = _Found([left_out[rows] for _, left_out in solved], cosines, prior)
        blended = {}
        for axis, each in candidates.items():
            blend, truth = scorer._blends[axis], each.truth[rows]
            evidence = scorer._evidence(axis, found, each.counts_without(groups, rows))
            blend.learn(evidence, truth, self.blend_penalty)
            if len(rows) < _FEW_REPORTS:
                blended[axis] = blend.cross_fitted(evidence, truth, self.blend_penalty, groups[rows] % _FOLDS)
            else:
                blended[axis] = blend.probabilities(evidence)
        self.scorer_ = scorer
        self.held_out_rows_ = rows
        self.held_out_ = scorer._mixed(blended, prior)
        return self


def _starter(scheme: Scheme, word_lists: WordLists) -> LexiconScorer:
    """With the lists that `title_coder` gives it, so that the two share their reading of the titles."""
    return LexiconScorer(scheme, word_lists.only(lexicon_scorer.TOPICS))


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
    """`duals` has (examples, outputs) for each view, those of words first.

    `starter_share` is the no-label coder's own say, beside the blend's.
    """

    name = "ridge-and-lexicon"

    def __init__(
        self,
        starter: LexiconScorer,
        candidates: Mapping[str, Candidates],
        words: Examples,
        concepts: ConceptExamples,
        duals: Sequence[np.ndarray],
        starter_share: float,
    ) -> None:
        self.scheme, self._starter, self.starter_share = starter.scheme, starter, starter_share
        self._candidates, self._words, self._concepts, self._duals = candidates, words, concepts, duals
        self.columns = {axis: each.columns for axis, each in candidates.items()}
        self._blends = {axis: Blend(axis, each.columns, each.seen) for axis, each in candidates.items()}
        self._outputs = outputs_of({axis: len(each.seen) for axis, each in candidates.items()})

    @cached_property
    def _word_regression(self) -> WeightedExamples:
        return WeightedExamples(self._words, self._duals[:_WORD_VIEWS])

    def probabilities(self, documents: Sequence[Document]) -> dict[str, np.ndarray]:
        looks = first_looks(documents, self._starter, self._words.word_lists)
        cosines = self._concepts.cosines([look.reading for look in looks])
        scores = self._word_regression.scores(documents)
        scores += [
            np.square(view) @ duals for view, duals in zip(cosines, self._duals[_WORD_VIEWS:], strict=True)
        ]
        found = _Found(scores, cosines, self._prior(looks))
        blended = {
            axis: self._blends[axis].probabilities(self._evidence(axis, found, each.counts[None]))
            for axis, each in self._candidates.items()
        }
        return self._mixed(blended, found.prior)

    def _prior(self, looks: Sequence[FirstLook]) -> dict[str, np.ndarray]:
        return {
            axis: each.from_starter([look.chances[axis] for look in looks])
            for axis, each in self._candidates.items()
        }

    def _evidence(self, axis: str, found: _Found, counts: np.ndarray) -> Evidence:
        """`counts` are the codes' training reports, in a row for each report or in one for all."""
        candidates, prior = self._candidates[axis], found.prior[axis]
        return self._blends[axis].evidence(
            [view[:, self._outputs[axis]] for view in found.scores],
            [candidates.nearest(view) for view in found.cosines],
            prior,
            counts,
            candidates.taught(counts) | (prior > 0),
        )

    def _mixed(
        self, blended: dict[str, np.ndarray], prior: Mapping[str, np.ndarray]
    ) -> dict[str, np.ndarray]:
        mixed = {}
        for axis, found in share_areas(self.columns, blended).items():
            # Where the no-label coder has nothing to go on, the blend has the whole say.
            own_say = self.starter_share * prior[axis]
            mixed[axis] = found * (1 - own_say.sum(axis=1, keepdims=True)) + own_say
        return mixed

    def word_weights(self, document: Document, words: Sequence[str], parts: Mapping[str, str]) -> np.ndarray:
        by_axis = [
            blend.contributions(self._candidates[axis].counts, parts[axis])
            for axis, blend in self._blends.items()
        ]
        by_example = [
            duals @ np.concatenate([by_source[view] for by_source in by_axis])
            for view, duals in enumerate(self._duals)
        ]
        as_words = self._words.word_shares(document, by_example[:_WORD_VIEWS])
        reading = read_report(document, self._words.word_lists)
        as_concepts = self._concepts.word_shares(reading, by_example[_WORD_VIEWS:])
        learned = np.array([as_words.get(word, 0.0) + as_concepts.get(word, 0.0) for word in words])
        return learned + _PRIOR_WORD_WEIGHT * self._starter.word_weights(document, words, parts)

    def to_parts(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        concepts, arrays = self._concepts.to_parts()
        header = {
            "codes": {axis: columns.codes for axis, columns in self.columns.items()},
            "concepts": concepts,
            "starter_share": self.starter_share,
        }
        for axis, blend in self._blends.items():
            arrays |= {f"{axis}_truth": self._candidates[axis].truth, f"{axis}_blend": blend.weights}
        return header, {"duals": np.array(self._duals, np.float16), **self._words.to_arrays(), **arrays}

    @classmethod
    def from_parts(
        cls,
        scheme: Scheme,
        header: Mapping[str, Any],
        arrays: Mapping[str, np.ndarray],
        word_lists: WordLists,
    ) -> "RidgeScorer":
        starter, duals = _starter(scheme, word_lists), arrays["duals"].astype(np.float32)
        reports, candidates = duals.shape[1], {}
        for axis in scheme.axes:
            codes = header["codes"][axis]
            nodes = [codes[column] for column in arrays[f"{axis}_truth"].reshape(reports).tolist()]
            candidates[axis] = Candidates(scheme, axis, codes, nodes, starter.columns[axis])
        outputs = sum(len(each.seen) for each in candidates.values())
        modelfile.require(duals.shape == (_WORD_VIEWS + _CONCEPT_VIEWS, reports, outputs))
        modelfile.require(0 <= header["starter_share"] <= 1)
        words = Examples.from_arrays(arrays, reports, word_lists)
        concepts = ConceptExamples.from_parts(header["concepts"], arrays, reports, word_lists.lexicon)
        scorer = cls(starter, candidates, words, concepts, list(duals), header["starter_share"])
        for axis, blend in scorer._blends.items():
            blend.weights = arrays[f"{axis}_blend"].reshape(blend.weights.shape)
        return scorer
