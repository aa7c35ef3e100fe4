"""The codes that a ridge coder can give, and what its training reports say of each.

A report's candidates are the codes in use, a pathology in use moved to another macro-area in use, and whatever the
no-label coder has a reason for. So a scheme's size costs little.
"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy import sparse

from classifier.codes.association import one_hot
from classifier.codes.columns import Columns
from classifier.codes.scheme import ANATOMY, PATHOLOGY, Scheme

MOST_UNUSED = 5_000
"""Of a larger scheme's unused codes, only the upper levels are kept."""


def candidate_codes(
    scheme: Scheme, nodes: Mapping[str, Sequence[str]], starter: Mapping[str, Columns]
) -> dict[str, set[str]]:
    """More `nodes` never give fewer codes: a fold's must be among those of the whole."""
    codes = {axis: _upper_levels(starter[axis]) | set(nodes[axis]) for axis in scheme.axes}
    if not scheme.is_acr:
        return codes
    seen_areas = {code[0] for code in nodes[ANATOMY]}
    seen_digits = {code[1:] for code in nodes[PATHOLOGY]}
    moved = {area + digits for area in seen_areas for digits in seen_digits}
    codes[PATHOLOGY] |= {code for code in moved if _may_be_moved_to(scheme, code)}
    return codes


def _may_be_moved_to(scheme: Scheme, code: str) -> bool:
    return scheme.has(PATHOLOGY, code) if scheme.official else scheme.is_legal(PATHOLOGY, code)


def _upper_levels(columns: Columns) -> set[str]:
    """As many whole levels as `MOST_UNUSED` allows, and the first in any case."""
    depths = np.array([len(path) for path in columns.paths], int)
    deepest = np.sort(depths)[MOST_UNUSED] - 1 if len(depths) > MOST_UNUSED else depths.max(initial=0)
    kept = {path[-1] for path in columns.paths if len(path) <= deepest}
    # A code with no kept ancestor stays, or what speaks for it would be lost.
    for path in columns.paths:
        if kept.isdisjoint(path):
            kept.add(path[-1])
    return kept


class Candidates:
    """One axis's `codes`. `nodes` has each training report's, and `starter` those of the no-label coder.

    `truth` is each training report's column, `seen` the columns that have any, and `counts` how many each has.
    """

    def __init__(
        self, scheme: Scheme, axis: str, codes: Iterable[str], nodes: Sequence[str], starter: Columns
    ) -> None:
        self.columns = Columns(scheme, axis, codes)
        self.truth = self.columns.of(nodes)
        self.seen = np.unique(self.truth)
        self.counts = np.bincount(self.truth, minlength=len(self.columns)).astype(np.float32)
        self._by_code = np.argsort(self.truth, kind="stable")
        self._firsts = np.searchsorted(self.truth[self._by_code], self.seen)
        self._starter_columns = np.array([self._nearest_above(path) for path in starter.paths], int)
        self._moves = axis == PATHOLOGY
        if self._moves:
            digits = [code[1:] for code in self.columns.codes]
            self._digits_of = np.unique(digits, return_inverse=True)[1].astype(np.int32)
            self._may_be_moved_to = np.array([_may_be_moved_to(scheme, code) for code in self.columns.codes])

    def _nearest_above(self, path: Sequence[str]) -> int:
        """-1 where there is none, as for a code that came with a later edition of a built-in scheme."""
        return next((self.columns.index[node] for node in reversed(path) if node in self.columns.index), -1)

    def from_starter(self, chances: Sequence[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
        """(reports, codes), from each report's columns of the no-label coder and their probabilities."""
        moved = np.zeros((len(chances), len(self.columns)), np.float32)
        for row, (theirs, probabilities) in zip(moved, chances, strict=True):
            columns = self._starter_columns[theirs]
            np.add.at(row, columns[columns >= 0], probabilities[columns >= 0])
        return moved

    def nearest(self, cosines: np.ndarray) -> np.ndarray:
        """(reports, seen codes): the likeness of each code's closest example, from (reports, examples)."""
        return np.maximum.reduceat(cosines[:, self._by_code], self._firsts, axis=1)

    def counts_without(self, groups: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """(rows, codes): the counts without each of those training reports' group."""
        same_group = sparse.csr_array(groups[rows, None] == groups, dtype=np.float32)
        return self.counts - (same_group @ one_hot(self.truth, len(self.columns))).toarray()

    def taught(self, counts: np.ndarray) -> np.ndarray:
        """Whether training reports, in those (rows, codes) numbers, make each code a candidate."""
        if not self._moves:
            return counts > 0
        by_digits = counts @ one_hot(self._digits_of, self._digits_of.max() + 1)
        return (counts > 0) | ((by_digits > 0)[:, self._digits_of] & self._may_be_moved_to)
