"""The ridge coder of model formats 1 and 2, which compares words only. It is opened, and never trained.

Stored models must answer exactly as they did, so not even the order of a sum may change here.
"""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from classifier import modelfile
from classifier.codes.blend import contrast, like_log_odds, outputs_of, share_areas
from classifier.codes.columns import Columns, incidence, softmax
from classifier.codes.scheme import PATHOLOGY, Scheme
from classifier.codes.similarity import Examples, WeightedExamples
from classifier.codes.titles import TitleMatcher
from classifier.document import Document
from classifier.word_lists import WordLists

_VIEWS = 2
_ROLES = 5
_TITLE_WORD_WEIGHT = 0.2


def _targets_of(path: list[str], axis: str) -> list[dict[Hashable, float]]:
    """By role: the code, its area, its path, and a pathology's digits and their path in any area."""
    code, steps = path[-1], path[1:] or path
    share = 1 / len(steps)
    return [
        {("code", code): 1},
        {("node", path[0]): 1},
        {("node", node): share for node in steps},
        {("digits", code[1:]): 1} if axis == PATHOLOGY else {},
        {("start", node[1:]): share for node in steps} if axis == PATHOLOGY else {},
    ]


class _Blend:
    """Takes one axis's ridge scores and title matches to probabilities."""

    def __init__(self, scheme: Scheme, axis: str, stored: Mapping[str, Any]) -> None:
        counts = dict(stored["counts"])
        self.columns = Columns(scheme, axis, stored["codes"])
        self.seen = self.columns.of(counts)
        self._totals = np.zeros(len(self.columns), np.float32)
        self._totals[self.seen] = list(counts.values())
        weights = np.array(stored["blend"]).astype(np.float32)
        modelfile.require(weights.shape == (_VIEWS * _ROLES + 5,))
        unseen_code, log_count, self._none_of_these = weights[-3:]
        self._bias = unseen_code * (self._totals == 0) + log_count * np.log(np.maximum(self._totals, 1))

        by_code = [_targets_of(path, axis) for path in self.columns.paths]
        numbers: dict[Hashable, int] = {}
        members = []
        for column in self.seen:
            targets = [target for role in by_code[column] for target in role]
            for target in targets:
                numbers.setdefault(target, len(numbers))
            members.append(dict.fromkeys(targets, 1.0))
        self._targets = incidence(members, numbers)
        roles = [incidence([each[role] for each in by_code], numbers) for role in range(_ROLES)]
        nodes: dict[Hashable, int] = {node: i for i, node in enumerate(scheme.nodes(axis))}
        titles = [
            incidence([dict.fromkeys(path[1:], 1.0) for path in self.columns.paths], nodes),
            incidence([{path[0]: 1.0} for path in self.columns.paths], nodes),
        ]
        self._matrix = self._joined(roles, titles, weights)

    def _joined(
        self, roles: Sequence[sparse.csr_array], titles: Sequence[sparse.csr_array], weights: np.ndarray
    ) -> sparse.csr_array:
        """(codes, evidence): every block's entries, each scaled by its weight."""
        size = self._targets.shape[1]
        blocks = [(role.tocoo(), view * size) for view in range(_VIEWS) for role in roles]
        blocks += [(each.tocoo(), _VIEWS * size) for each in titles]
        rows = np.concatenate([block.row for block, _ in blocks])
        order = np.argsort(rows, kind="stable")
        columns = np.concatenate([block.col + offset for block, offset in blocks])[order]
        entries = np.concatenate([block.data * weights[i] for i, (block, _) in enumerate(blocks)])[order]
        starts = np.searchsorted(rows[order], np.arange(len(self.columns) + 1)).astype(columns.dtype)
        shape = (len(self.columns), _VIEWS * size + titles[0].shape[1])
        return sparse.csr_array((entries, columns, starts), shape=shape)

    def probabilities(self, scores: Sequence[np.ndarray], titles: np.ndarray) -> np.ndarray:
        evidence = np.vstack([*(like_log_odds(self._targets.T @ view.T) for view in scores), titles.T])
        logits = np.empty((len(titles), len(self.columns) + 1), np.float32)
        logits[:, -1] = self._none_of_these
        logits[:, :-1] = (self._matrix @ evidence).T
        logits[:, :-1] += self._bias
        return softmax(logits)[:, :-1]

    def contributions(self, node: str) -> list[np.ndarray]:
        row, size = self._matrix.T @ contrast(self.columns, self._totals, node), self._targets.shape[1]
        return [self._targets @ row[view * size : (view + 1) * size] for view in range(_VIEWS)]


class Format2RidgeScorer:
    name = "ridge"

    def __init__(
        self,
        scheme: Scheme,
        header: Mapping[str, Any],
        arrays: Mapping[str, np.ndarray],
        word_lists: WordLists,
    ) -> None:
        self.scheme, self._header = scheme, dict(header)
        self._blends = {axis: _Blend(scheme, axis, header[axis]) for axis in scheme.axes}
        self.columns = {axis: blend.columns for axis, blend in self._blends.items()}
        self._outputs = outputs_of({axis: len(blend.seen) for axis, blend in self._blends.items()})
        self._duals = list(arrays["duals"].astype(np.float32))
        self._examples = Examples.from_arrays(arrays, arrays["duals"].shape[1], word_lists)
        self._matcher = TitleMatcher(scheme, word_lists)

    @cached_property
    def _regression(self) -> WeightedExamples:
        return WeightedExamples(self._examples, self._duals)

    def probabilities(self, documents: Sequence[Document]) -> dict[str, np.ndarray]:
        scores, titles = self._regression.scores(documents), self._matcher.scores(documents)
        found = {
            axis: blend.probabilities([view[:, self._outputs[axis]] for view in scores], titles[axis])
            for axis, blend in self._blends.items()
        }
        return share_areas(self.columns, found)

    def word_weights(self, document: Document, words: Sequence[str], parts: Mapping[str, str]) -> np.ndarray:
        by_axis = [blend.contributions(parts[axis]) for axis, blend in self._blends.items()]
        example_weights = [
            duals @ np.concatenate([by_view[view] for by_view in by_axis])
            for view, duals in enumerate(self._duals)
        ]
        shares = self._examples.word_shares(document, example_weights)
        titles = self._matcher.word_weights(words, document.language, parts)
        return np.array([shares.get(word, 0.0) for word in words]) + _TITLE_WORD_WEIGHT * np.minimum(
            titles, 1
        )

    def to_parts(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        return self._header, {"duals": np.array(self._duals, np.float16), **self._examples.to_arrays()}
