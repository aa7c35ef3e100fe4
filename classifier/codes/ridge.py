"""The default learner for up to a few thousand reports: kernel ridge regression on every tree node.

Ridge gives each training report's leave-one-out scores in closed form. On those, a small log-linear
blend learns how far to trust a code's own score, its ancestors', the same pathology digits in other
macro-areas, and the scheme's titles. It also learns how often the right code is none that it knows,
which keeps its probabilities honest.
"""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import scipy
from scipy import linalg, sparse

from classifier.codes.columns import Columns, incidence, softmax
from classifier.codes.scheme import ANATOMY, PATHOLOGY, Scheme
from classifier.codes.similarity import CONCLUSION_WEIGHTS, Examples, WeightedExamples
from classifier.codes.titles import TitleMatcher, titled_codes
from classifier.document import Document

_PENALTY = 0.5
_VIEWS = len(CONCLUSION_WEIGHTS)
_ROLES = ("code", "area", "path", "digits", "digits_path")
_BLEND_REPORTS = 1_000

# Where a blend starts, and stays while there are few reports: a weight for each role in each view,
# then for the titles of the path and of the area, an unseen code, a code's log count, and "none of these".
_USUAL = {
    False: np.array([3, 2.5, 3, 0, 0] * _VIEWS + [3, 2, -1.5, 0, 3.0]),
    True: np.array([1.5, 3, 0.5, 2, 3] * _VIEWS + [3, 2, -1, 0, 5.0]),
}
_PULL_TO_USUAL = 0.3


def _bend(scores: np.ndarray) -> np.ndarray:
    """Ridge scores on a scale more like log-odds: the first signs of a code tell the most."""
    return np.sqrt(np.maximum(scores, 0) + 0.01) - 0.1 + np.minimum(scores, 0)


class _Axis:
    """One axis's codes, and the matrices that take ridge scores of the seen ones to logits of all."""

    def __init__(self, scheme: Scheme, axis: str, counts: Mapping[str, int], codes: Sequence[str]) -> None:
        self.counts = counts
        self.columns = columns = Columns(scheme, axis, codes)
        self.seen = columns.of(counts)
        self.shares_digits = axis == PATHOLOGY
        roles = [self._roles(path) for path in columns.paths]
        members = [{key: 1.0 for role in roles[column] for key in role} for column in self.seen]
        keys: dict[Hashable, int] = {
            key: i for i, key in enumerate(dict.fromkeys(k for m in members for k in m))
        }
        self.targets = incidence(members, keys)
        self.roles = [incidence([code[i] for code in roles], keys) for i in range(len(_ROLES))]
        nodes: dict[Hashable, int] = {node: i for i, node in enumerate(scheme.nodes(axis))}
        self.titles = [
            incidence([dict.fromkeys(path[part], 1.0) for path in columns.paths], nodes)
            for part in (slice(1, None), slice(1))
        ]
        self.totals = np.zeros(len(columns), np.float32)
        self.totals[self.seen] = list(counts.values())
        self._lay_out_blend()
        self.set_weights(_USUAL[self.shares_digits])

    def _roles(self, path: list[str]) -> list[dict[Hashable, float]]:
        """The ridge targets that speak for a code, in the order of `_ROLES`."""
        steps = path[1:] or path
        roles: list[dict[Hashable, float]] = [
            {("code", path[-1]): 1},
            {("node", path[0]): 1},
            {("node", node): 1 / len(steps) for node in steps},
        ]
        if not self.shares_digits:
            return [*roles, {}, {}]
        return [
            *roles,
            {("digits", path[-1][1:]): 1},
            {("start", node[1:]): 1 / len(steps) for node in steps},
        ]

    def _lay_out_blend(self) -> None:
        """Put every role's entries in one (codes, evidence) matrix, noting which weight scales each."""
        size = self.targets.shape[1]
        blocks = [(role.tocoo(), view * size) for view in range(_VIEWS) for role in self.roles]
        blocks += [(part.tocoo(), _VIEWS * size) for part in self.titles]
        rows = np.concatenate([block.row for block, _ in blocks])
        order = np.argsort(rows, kind="stable")
        columns = np.concatenate([block.col + offset for block, offset in blocks])[order]
        self._entries = np.concatenate([block.data for block, _ in blocks])[order]
        self._weight_of = np.repeat(np.arange(len(blocks)), [block.nnz for block, _ in blocks])[order]
        starts = np.searchsorted(rows[order], np.arange(len(self.columns) + 1)).astype(columns.dtype)
        shape = (len(self.columns), _VIEWS * size + self.titles[0].shape[1])
        self.blend = sparse.csr_array((self._entries.copy(), columns, starts), shape=shape)

    def set_weights(self, weights: np.ndarray) -> None:
        self.weights = weights.astype(np.float32)
        self.blend.data = self._entries * self.weights[self._weight_of]
        self.bias = self._bias(self.totals)

    def _bias(self, totals: np.ndarray) -> np.ndarray:
        return self.weights[-3] * (totals == 0) + self.weights[-2] * np.log(np.maximum(totals, 1))

    def evidence(self, scores: Sequence[np.ndarray], titles: np.ndarray) -> list[np.ndarray]:
        """(targets, reports) for each view's (reports, seen codes), and then the titles' matches."""
        return [*(_bend(self.targets.T @ view.T) for view in scores), titles.T]

    def probabilities(self, evidence: Sequence[np.ndarray], totals: np.ndarray | None = None) -> np.ndarray:
        """(reports, codes). `totals` replaces the codes' training counts, report by report."""
        logits = np.empty((evidence[0].shape[1], len(self.columns) + 1), np.float32)
        logits[:, :-1] = (self.blend @ np.vstack(evidence)).T
        if totals is None:
            logits[:, :-1] += self.bias
        else:
            logits[:, :-1] += self._bias(totals)
            logits[:, :-1][totals < 0] = -np.inf
        logits[:, -1] = self.weights[-1]
        return softmax(logits)[:, :-1]

    def fit(self, evidence: Sequence[np.ndarray], totals: np.ndarray, truth: np.ndarray) -> None:
        """Learn the blend. A total of -1 marks a code that would be unknown without the report."""
        rows, usual = np.arange(len(truth)), _USUAL[self.shares_digits]
        listed = totals[rows, truth] >= 0
        sources = [(view, role) for view in evidence[:_VIEWS] for role in self.roles]
        sources += [(evidence[-1], part) for part in self.titles]
        unseen, log_totals = totals == 0, np.log(np.maximum(totals, 1))

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            self.set_weights(weights)
            errors = self.probabilities(evidence, totals)
            rest = np.maximum(1 - errors.sum(axis=1, dtype=float), 1e-7)
            value = -np.log(np.where(listed, errors[rows, truth], rest)).sum()
            errors[rows[listed], truth[listed]] -= 1
            by_code = np.ascontiguousarray(errors.T)
            slopes = [np.vdot(found, role.T @ by_code) if role.nnz else 0 for found, role in sources]
            slopes += [errors[unseen].sum(), np.vdot(errors, log_totals), (rest - ~listed).sum()]
            shift = weights - usual
            return value + _PULL_TO_USUAL * shift @ shift / 2, np.array(slopes) + _PULL_TO_USUAL * shift

        best = scipy.optimize.minimize(
            loss, usual, jac=True, method="L-BFGS-B", options={"maxiter": 30, "ftol": 2e-4}
        )
        self.set_weights(best.x.round(3))

    def pulls(self, node: str) -> list[np.ndarray]:
        """For each view, how much each seen code's score raises a node's logit above the average code's."""
        codes = -self.totals / self.totals.sum()
        if node in self.columns.index:
            codes[self.columns.index[node]] += 1
        elif below := self.columns.below.get(node):
            codes[below] += 1 / (below.stop - below.start)
        row, size = self.blend.T @ codes, self.targets.shape[1]
        return [self.targets @ row[view * size : (view + 1) * size] for view in range(_VIEWS)]


def _candidates(scheme: Scheme, seen: Mapping[str, Sequence[str]]) -> dict[str, set[str]]:
    """The codes that may be suggested: those seen, those titled, and seen pathologies in other areas."""
    codes = {axis: titled_codes(scheme, axis) | set(seen[axis]) for axis in scheme.axes}
    if not scheme.is_acr:
        return codes
    moved = {area + code[1:] for area in {code[0] for code in seen[ANATOMY]} for code in set(seen[PATHOLOGY])}
    allowed = scheme.has if scheme.official else scheme.is_legal
    codes[PATHOLOGY] |= {code for code in moved if allowed(PATHOLOGY, code)}
    areas = {code[0] for code in codes[ANATOMY]} & {code[0] for code in codes[PATHOLOGY]}
    return {axis: {code for code in found if code[0] in areas} for axis, found in codes.items()}


def _totals_without(
    scheme: Scheme, name: str, axis: _Axis, truth: np.ndarray, groups: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """(rows, codes): the training counts without each row's group."""
    titled, codes = titled_codes(scheme, name), axis.columns.codes
    digits = np.unique([code[1:] if axis.shares_digits else code for code in codes], return_inverse=True)[1]
    totals = np.tile(axis.totals, (len(rows), 1))
    for row, counts in zip(rows, totals, strict=True):
        others = groups != groups[row]
        np.subtract.at(counts, truth[~others], 1)
        code = codes[truth[row]]
        if not counts[truth[row]] and code not in titled and digits[truth[row]] not in digits[truth[others]]:
            counts[truth[row]] = -1
    return totals


def _solve(
    similarities: np.ndarray, targets: np.ndarray, groups: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The dual weights, and each report's scores from a ridge that never saw its group."""
    similarities.flat[:: len(similarities) + 1] += _PENALTY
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
        self, scheme: Scheme, examples: Examples, duals: Sequence[np.ndarray], axes: Mapping[str, _Axis]
    ) -> None:
        self.scheme, self._examples, self._duals, self._axes = scheme, examples, duals, axes
        self.columns = {name: axis.columns for name, axis in axes.items()}
        self._matcher = TitleMatcher(scheme)
        ends = np.cumsum([len(axis.seen) for axis in axes.values()])
        self._parts = {
            name: slice(end - len(axes[name].seen), end) for name, end in zip(axes, ends, strict=True)
        }

    @classmethod
    def fit(
        cls,
        documents: Sequence[Document],
        nodes: Mapping[str, Sequence[str]],
        scheme: Scheme,
        groups: np.ndarray,
    ) -> tuple["RidgeScorer", np.ndarray, dict[str, np.ndarray]]:
        """The scorer, some of the reports, and those reports' held-out probabilities."""
        axes = {
            name: _Axis(scheme, name, dict(sorted(Counter(nodes[name]).items())), sorted(codes))
            for name, codes in _candidates(scheme, nodes).items()
        }
        truth = {name: axis.columns.of(nodes[name]) for name, axis in axes.items()}
        targets = np.hstack(
            [truth[name][:, None] == axis.seen for name, axis in axes.items()], dtype=np.float32
        )
        examples = Examples.of(documents)
        solved = [_solve(examples.among_themselves(view), targets, groups) for view in range(_VIEWS)]
        scorer = cls(scheme, examples, [duals for duals, _ in solved], axes)
        rows = np.sort(np.random.default_rng(0).permutation(len(documents))[:_BLEND_REPORTS])
        evidence = scorer._evidence([documents[row] for row in rows], [scores[rows] for _, scores in solved])
        held_out = {}
        for name, axis in axes.items():
            totals = _totals_without(scheme, name, axis, truth[name], groups, rows)
            axis.fit(evidence[name], totals, truth[name][rows])
            held_out[name] = axis.probabilities(evidence[name], totals)
        return scorer, rows, scorer._share_areas(held_out)

    @cached_property
    def _regression(self) -> WeightedExamples:
        return WeightedExamples(self._examples, self._duals)

    def probabilities(self, documents: Sequence[Document]) -> dict[str, np.ndarray]:
        evidence = self._evidence(documents, self._regression.scores(documents))
        return self._share_areas(
            {name: axis.probabilities(evidence[name]) for name, axis in self._axes.items()}
        )

    def _evidence(
        self, documents: Sequence[Document], scores: Sequence[np.ndarray]
    ) -> dict[str, list[np.ndarray]]:
        titles = self._matcher.scores(documents)
        return {
            name: axis.evidence([view[:, self._parts[name]] for view in scores], titles[name])
            for name, axis in self._axes.items()
        }

    def _share_areas(self, probabilities: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Give both axes one opinion of the macro-area: the geometric mean of their own."""
        if len(probabilities) == 1:
            return probabilities
        one, other = (self.columns[name].by_area(found) for name, found in probabilities.items())
        areas = np.sqrt(one) * np.sqrt(other)
        areas /= areas.sum(axis=1, keepdims=True)
        return {
            name: self.columns[name].with_areas(found, areas * found.sum(axis=1, keepdims=True))
            for name, found in probabilities.items()
        }

    def word_weights(self, document: Document, words: Sequence[str], parts: Mapping[str, str]) -> np.ndarray:
        by_axis = [axis.pulls(parts[name]) for name, axis in self._axes.items()]
        pulls = [duals @ np.concatenate(view) for duals, *view in zip(self._duals, *by_axis, strict=True)]
        shares = self._examples.word_shares(document, pulls)
        titles = self._matcher.word_weights(words, document.language, parts)
        return np.array([shares.get(word, 0.0) for word in words]) + 0.2 * np.minimum(titles, 1)

    def to_parts(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        header = {
            name: {
                "counts": list(axis.counts.items()),
                "codes": axis.columns.codes,
                "blend": axis.weights.tolist(),
            }
            for name, axis in self._axes.items()
        }
        return header, {"duals": np.array(self._duals, np.float16), **self._examples.to_arrays()}

    @classmethod
    def from_parts(
        cls, scheme: Scheme, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]
    ) -> "RidgeScorer":
        axes = {
            name: _Axis(scheme, name, dict(header[name]["counts"]), header[name]["codes"])
            for name in scheme.axes
        }
        for name, axis in axes.items():
            axis.set_weights(np.array(header[name]["blend"]))
        duals = arrays["duals"].astype(np.float32)
        return cls(scheme, Examples.from_arrays(arrays, duals.shape[1]), list(duals), axes)
