"""The codes of one axis as the columns of a probability matrix, and their places in the tree."""

from collections.abc import Hashable, Iterable, Mapping, Sequence

import numpy as np
from scipy import sparse

from classifier.codes.scheme import Scheme
from classifier.codes.scheme_rows import LONGEST_CODE


def incidence(rows: Sequence[Mapping[Hashable, float]], keys: Mapping[Hashable, int]) -> sparse.csr_array:
    """(rows, keys): each row's weight for each key. Other keys are passed over."""
    row_numbers, columns, weights = [], [], []
    for number, row in enumerate(rows):
        for key, weight in row.items():
            if key in keys:
                row_numbers.append(number)
                columns.append(keys[key])
                weights.append(weight)
    places = (np.array(row_numbers, np.int32), np.array(columns, np.int32))
    return sparse.csr_array((np.array(weights, np.float32), places), shape=(len(rows), len(keys)))


def softmax(logits: np.ndarray) -> np.ndarray:
    """Turn each row into probabilities, in place."""
    logits -= logits.max(axis=1, keepdims=True)
    # The floor keeps clear of denormal numbers, which are very slow to compute with.
    np.exp(np.maximum(logits, -30, out=logits), out=logits)
    logits /= logits.sum(axis=1, keepdims=True)
    return logits


class Columns:
    """Codes in tree order, so that those at and below any node are one slice."""

    def __init__(self, scheme: Scheme, axis: str, codes: Iterable[str]) -> None:
        codes = set(codes)
        # They may come from a model file, and a path takes room by the square of its code's length.
        if any(len(code) > LONGEST_CODE for code in codes):
            raise ValueError("A code is too long.")
        self.paths = sorted(scheme.path(axis, code) for code in codes)
        self.codes = [path[-1] for path in self.paths]
        self.index = {code: column for column, code in enumerate(self.codes)}
        self.below: dict[str, slice] = {}
        for column, path in enumerate(self.paths):
            for node in path:
                start = self.below[node].start if node in self.below else column
                self.below[node] = slice(start, column + 1)
        self.areas = list(dict.fromkeys(path[0] for path in self.paths))
        self.area_starts = np.array([self.below[area].start for area in self.areas], dtype=int)
        self.area_sizes = np.diff(self.area_starts, append=len(self.codes))
        self.area_of = np.repeat(np.arange(len(self.areas)), self.area_sizes)

    def __len__(self) -> int:
        return len(self.codes)

    def of(self, codes: Iterable[str]) -> np.ndarray:
        return np.array([self.index[code] for code in codes], dtype=np.int32)

    def ancestry(self, nodes: Sequence[str] | None = None) -> sparse.csr_array:
        """(codes, nodes): 1 where a code is at or below a node. The default is every node in tree order."""
        keys: dict[Hashable, int] = {node: i for i, node in enumerate(self.below if nodes is None else nodes)}
        return incidence([dict.fromkeys(path, 1.0) for path in self.paths], keys)

    def by_area(self, values: np.ndarray) -> np.ndarray:
        """(reports, areas): the sums of (reports, codes) under each first-level node."""
        return np.add.reduceat(values, self.area_starts, axis=1)

    def with_areas(self, probabilities: np.ndarray, areas: np.ndarray) -> np.ndarray:
        """The probabilities rescaled so that the first-level nodes have the given ones."""
        scale = areas / np.maximum(self.by_area(probabilities), 1e-30)
        return probabilities * np.repeat(scale, self.area_sizes, axis=1)
