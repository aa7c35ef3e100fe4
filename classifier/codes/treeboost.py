"""TreeBoost.MH under the variable constraint of Baccianella et al., section 3.2."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from joblib import delayed
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from classifier.codes.mpboost import ROUNDS, boost, presence
from classifier.parallel import Parallel

ROOT = -1
_BATCH = 2_000


class _Family(NamedTuple):
    parent: int
    children: slice


def digit_path(code: str) -> list[str]:
    return [code[:depth] for depth in range(1, len(code) + 1)]


class TreeBoost(ClassifierMixin, BaseEstimator):
    """MP-Boost at every inner node of a tree, trained on the documents under that node.

    A document goes to the best child down to `least_depth`. Below, it goes on only while the best
    child scores above zero. `path` gives a code's nodes from the first level down; by default
    they are its prefixes. `sharpness` scales the scores in `predict_proba`, and changes no prediction.

    `nodes_` lists the nodes by depth and then by parent, with `parents_` as indexes into it (ROOT
    on the first level). `coef_` is (nodes, terms) and `intercept_` (nodes,). `classes_` are the
    nodes at which a document can stop.
    """

    coef_: sparse.csr_array
    intercept_: np.ndarray

    def __init__(
        self,
        rounds: int = ROUNDS,
        least_depth: int = 1,
        path: Callable[[str], Sequence[str]] = digit_path,
        n_jobs: int | None = None,
        sharpness: float = 1.0,
    ) -> None:
        self.rounds = rounds
        self.least_depth = least_depth
        self.path = path
        self.n_jobs = n_jobs
        self.sharpness = sharpness

    def fit(self, X: Any, y: Any, first_level: "TreeBoost | None" = None) -> Self:
        """`first_level` is a tree fitted on the same documents, whose first decision this one shares."""
        X, y = validate_data(self, X, np.asarray(y, dtype=str), accept_sparse="csr")
        X = presence(X)
        codes, code_of = np.unique(y, return_inverse=True)
        paths = [tuple(self.path(str(code))) for code in codes]
        if min(map(len, paths)) < self.least_depth:
            raise ValueError(f"Every code must reach depth {self.least_depth}.")
        trails = {path[:depth] for path in paths for depth in range(1, len(path) + 1)}
        place = {trail: i for i, trail in enumerate(sorted(trails, key=lambda trail: (len(trail), trail)))}
        nodes = [trail[-1] for trail in place]
        self._set_tree(nodes, np.array([place.get(trail[:-1], ROOT) for trail in place]))

        # (codes, depths): the nodes on the way to each code, and ROOT beyond its end.
        route = np.full((len(paths), max(map(len, paths))), ROOT)
        for row, path in enumerate(paths):
            route[row, : len(path)] = [place[path[:depth]] for depth in range(1, len(path) + 1)]
        families = self._families[1:] if first_level else self._families
        committees = Parallel(n_jobs=self.n_jobs)(
            delayed(_boost_family)(*self._family_data(X, route[code_of], parent, children), self.rounds)
            for parent, children in families
        )
        if first_level:
            top = self._families[0].children
            if first_level.nodes_[first_level._families[0].children] != nodes[top]:
                raise ValueError("The two trees do not have the same first level.")
            committees.insert(0, (first_level.coef_[top], first_level.intercept_[top]))
        coefs, intercepts = zip(*committees, strict=True)
        self._set_weights(sparse.vstack(coefs, format="csr"), np.concatenate(intercepts))
        return self

    def restore(
        self, nodes: list[str], parents: np.ndarray, coef: sparse.csr_array, intercept: np.ndarray
    ) -> Self:
        """Take up the state of a fitted tree, as read from a model file."""
        if not len(nodes) == len(parents) == coef.shape[0] == len(intercept):
            raise ValueError("The tree and its weights differ in size.")
        parents_come_first = (parents < np.arange(len(nodes))).all()
        siblings_are_together = (np.diff(parents) >= 0).all()
        if not (parents_come_first and parents[0] == ROOT and siblings_are_together):
            raise ValueError("The nodes are not in the order of their parents.")
        self._set_tree(nodes, parents)
        self._set_weights(coef, intercept)
        return self

    def predict(self, X: Any) -> np.ndarray:
        X = self._checked(X)
        batches = (X[start : start + _BATCH] for start in range(0, X.shape[0], _BATCH))
        return self.classes_[np.concatenate([self._descend(self._scores(batch)) for batch in batches])]

    def predict_proba(self, X: Any) -> np.ndarray:
        """(documents, classes), for ranking: TreeBoost itself gives one code and no probability.

        Each node shares its probability among its children, and stopping, by a softmax of their
        scores. The code that `predict` gives then changes places with the most probable one.
        """
        scores = self.sharpness * self._scores(self._checked(X))
        reach = np.empty_like(scores)
        for parent, children in self._families:
            may_stop = self._may_stop(parent)
            top = scores[children].max(axis=0, initial=0 if may_stop else -np.inf)
            odds = np.exp(scores[children] - top)
            stop = np.exp(-top) if may_stop else 0
            share = (1 if parent == ROOT else reach[parent]) / (odds.sum(axis=0) + stop)
            reach[children] = odds * share
            if may_stop:
                reach[parent] = stop * share
        found = np.ascontiguousarray(reach[self._stops].T)
        rows, best, chosen = np.arange(len(found)), found.argmax(axis=1), self._descend(scores)
        highest = found[rows, best]
        found[rows, best] = found[rows, chosen]
        found[rows, chosen] = np.nextafter(highest, 1)
        return found

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _set_tree(self, nodes: list[str], parents: np.ndarray) -> None:
        self.nodes_, self.parents_ = nodes, parents
        self._depths = np.zeros(len(nodes), dtype=int)
        for node, parent in enumerate(parents):
            self._depths[node] = 1 if parent == ROOT else self._depths[parent] + 1
        inner, starts, sizes = np.unique(parents, return_index=True, return_counts=True)
        self._families = [
            _Family(parent, slice(start, start + size))
            for parent, start, size in zip(inner, starts, sizes, strict=True)
        ]
        stops = np.flatnonzero(self._depths >= self.least_depth)
        self._stops = np.array(sorted(stops, key=lambda stop: nodes[stop]))
        self.classes_ = np.array(nodes)[self._stops]

    def _set_weights(self, coef: sparse.csr_array, intercept: np.ndarray) -> None:
        self.coef_, self.intercept_, self.n_features_in_ = coef, intercept, coef.shape[1]
        self._by_term = coef.T.tocsr()

    def _family_data(
        self, X: sparse.csr_array, route: np.ndarray, parent: int, children: slice
    ) -> tuple[sparse.csr_array, np.ndarray]:
        """The documents under a node, and for each child which of them are its own."""
        depth = self._depths[children.start] - 1
        rows = np.arange(len(route)) if parent == ROOT else np.flatnonzero(route[:, depth - 1] == parent)
        return X[rows], np.arange(children.start, children.stop)[:, None] == route[rows, depth]

    def _may_stop(self, node: int) -> bool:
        return node != ROOT and self._depths[node] >= self.least_depth

    def _checked(self, X: Any) -> sparse.csr_array:
        check_is_fitted(self)
        return presence(validate_data(self, X, accept_sparse="csr", reset=False))

    def _scores(self, X: sparse.csr_array) -> np.ndarray:
        """(nodes, documents)"""
        return (X @ self._by_term).toarray(order="F").T + self.intercept_[:, None]

    def _descend(self, scores: np.ndarray) -> np.ndarray:
        """The index in `classes_` at which each document comes to rest."""
        at = np.full(scores.shape[1], ROOT)
        for parent, children in self._families:
            here = np.flatnonzero(at == parent)
            if len(here):
                offered = scores[children, here]
                goes_on = offered.max(axis=0) > (0 if self._may_stop(parent) else -np.inf)
                at[here[goes_on]] = children.start + offered.argmax(axis=0)[goes_on]
        column = np.zeros(len(self.nodes_), dtype=int)
        column[self._stops] = np.arange(len(self._stops))
        return column[at]


def _boost_family(
    X: sparse.csr_array, members: np.ndarray, rounds: int
) -> tuple[sparse.csr_array, np.ndarray]:
    if members.all():
        # With no negative document every stump votes yes, whatever its pivot. This is about their sum.
        return sparse.csr_array((1, X.shape[1])), np.array([rounds * np.log(X.shape[0] + 1) / 2])
    return boost(X, members, rounds)
