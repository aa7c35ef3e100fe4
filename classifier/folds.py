"""Cross-validation folds that never part a patient's reports, nor identical texts."""

import hashlib
from collections.abc import Hashable, Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from classifier.errors import TooLittleData

ENOUGH_UNASSISTED = 20
"""With this many reports that were answered without suggestions, a model is scored on those alone."""


def text_digest(text: str) -> str:
    """Sixteen hexadecimal digits, shared by texts that differ only in case and white space."""
    folded = " ".join(text.casefold().split())
    return hashlib.blake2b(folded.encode(errors="replace"), digest_size=8).hexdigest()


def group_reports(texts: Sequence[str], patients: Sequence[Hashable | None] | None = None) -> np.ndarray:
    """A group number for each report. Reports that share a text or a patient share a group."""
    count = len(texts)
    first: dict[Hashable, int] = {}
    rows = list(range(count))
    columns = [first.setdefault(text_digest(text), i) for i, text in enumerate(texts)]
    for i, patient in enumerate(patients if patients is not None else ()):
        if patient not in (None, ""):
            rows.append(i)
            columns.append(first.setdefault(("patient", patient), i))
    if not count:
        return np.zeros(0, dtype=int)
    graph = coo_array((np.ones(len(rows)), (rows, columns)), shape=(count, count))
    return connected_components(graph, directed=False)[1]


def assign_folds(groups: Sequence[int] | np.ndarray, folds: int, seed: int = 0) -> np.ndarray:
    """A fold number for each report. There are fewer than `folds` when there are fewer groups."""
    _, members, sizes = np.unique(np.asarray(groups), return_inverse=True, return_counts=True)
    if len(sizes) < 2 or folds < 2:
        raise TooLittleData("Cross-validation needs at least two folds and two different reports.")
    order = np.random.default_rng(seed).permutation(len(sizes))
    order = order[np.argsort(-sizes[order], kind="stable")]
    loads = [0] * min(folds, len(sizes))
    fold_of_group = np.empty(len(sizes), dtype=int)
    for group in order:
        fold_of_group[group] = lightest = loads.index(min(loads))
        loads[lightest] += int(sizes[group])
    return fold_of_group[members]
