"""Agreement on answers that are sets, such as several codes or several options of a list."""

from collections.abc import Hashable, Mapping, Sequence, Set
from itertools import combinations

import numpy as np
from scipy.sparse import csr_array

from classifier.agreement.bootstrap import DRAWS, Bootstrap
from classifier.agreement.comparison import Counts
from classifier.agreement.marks import Marks
from classifier.agreement.nominal import Categories
from classifier.agreement.panel import Panel
from classifier.agreement.results import Analysis, Annotator
from classifier.agreement.tables import common_tables
from classifier.metrics import ratio

_SETS_AT_ONCE = 256


def set_agreement(
    task: str,
    answers: Sequence[Mapping[str, Set[str]]],
    patients: Sequence[Hashable | None],
    annotators: Sequence[Annotator],
    *,
    reference: str | None = None,
    draws: int = DRAWS,
    seed: int = 0,
) -> Analysis:
    """`answers` holds, for each report, the set of each annotator who submitted. See `Sets` for the figures."""
    panel = Panel(annotators, answers, patients, np.ones(len(answers)), draws, seed)
    return common_tables(task, Sets(panel, answers), reference)


def masi(both: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Passonneau's similarity of two sets, from their sizes and that of their intersection.

    It is Jaccard's, times 1 for equal sets, 2/3 if one holds the other, and else 1/3. Two empty sets are equal.
    """
    either = first + second - both
    monotonicity = np.where(both == np.minimum(first, second), 2 / 3, 1 / 3)
    return np.where(both == either, 1, monotonicity * both / np.maximum(either, 1))


def _marks(members: csr_array, given: np.ndarray, present: np.ndarray) -> Marks:
    size, keys = members.shape[1], []
    for theirs, answered in zip(given, present, strict=True):
        reports = np.flatnonzero(answered)
        rows, held = members[theirs[reports]].nonzero()
        keys.append(reports[rows] * size + held)
    return Marks(keys, np.arange(given.shape[1]), size, given.shape[1])


def masi_alpha(
    bootstrap: Bootstrap, members: csr_array, given: np.ndarray, counted: np.ndarray
) -> np.ndarray:
    """Krippendorff's alpha with the MASI distance, in every resample.

    `members` (sets, members) says what each set holds. `given` (readers, reports) indexes the sets, and `counted`
    marks the answers to the reports that have two or more.
    """
    sizes, distances = members.sum(axis=1), np.zeros(counted.shape[1])
    marks = _marks(members, given, counted)
    for a, b in combinations(range(len(given)), 2):
        shared = np.flatnonzero(counted[a] & counted[b])
        if len(shared):
            first, second = marks.selections[a][shared], marks.selections[b][shared]
            distances[shared] += 2 * (1 - masi(marks.both(a, b)[shared], first, second))
    within = distances / np.maximum(counted.sum(axis=0) - 1, 1)
    observed = bootstrap.totals(within[:, None])[0]

    readers, reports = np.nonzero(counted)
    used, category = np.unique(given[readers, reports], return_inverse=True)
    votes = csr_array((np.ones(len(reports)), (reports, category)), (counted.shape[1], max(len(used), 1)))
    times, members, sizes = bootstrap.sparse_totals(votes), members[used], sizes[used]
    between = np.zeros_like(observed)
    # The distances of every set from every other need not fit in memory.
    for start in range(0, len(used), _SETS_AT_ONCE):
        block = slice(start, start + _SETS_AT_ONCE)
        apart = 1 - masi((members[block] @ members.T).toarray(), sizes[block, None], sizes)
        between += np.einsum("cd,cd->d", times[block], apart @ times)
    return 1 - ratio(observed * (times.sum(axis=0) - 1), between)


class Sets(Categories):
    """Precision, recall and F are pooled over the sets' members, and alpha uses the MASI distance.

    Exact agreement, both kappas and AC1 take each whole set as one category. An empty set is an answer.
    """

    def __init__(self, panel: Panel, answers: Sequence[Mapping[str, Set[str]]]) -> None:
        numbers: dict[frozenset[str], int] = {frozenset(): 0}
        given = np.zeros(panel.present.shape, dtype=int)
        for place, name in enumerate(panel.names):
            reports = np.flatnonzero(panel.present[place]).tolist()
            theirs = [frozenset(answers[report][name]) for report in reports]
            given[place, reports] = [numbers.setdefault(chosen, len(numbers)) for chosen in theirs]
        super().__init__(panel, ["; ".join(sorted(chosen)) for chosen in numbers], given, panel.present)
        columns = {member: column for column, member in enumerate(sorted(frozenset().union(*numbers)))}
        rows = np.repeat(np.arange(len(numbers)), [len(chosen) for chosen in numbers])
        places = np.array([columns[member] for chosen in numbers for member in chosen], dtype=int)
        shape = (len(numbers), max(len(columns), 1))
        self._members = csr_array((np.ones(len(rows)), (rows, places)), shape=shape)
        self._marks = _marks(self._members, given, panel.present)

    def selections(self, a: int) -> np.ndarray:
        return self._marks.selections[a]

    def count(self, a: int, b: int) -> Counts:
        same = self._given[a] == self._given[b]
        return Counts(
            self._marks.both(a, b), self.selections(a), self.selections(b), same, np.ones_like(same)
        )

    def many_readers(self) -> dict[str, np.ndarray]:
        panel = self.panel
        counted = panel.present[panel.readers] & panel.read_twice
        alpha = masi_alpha(panel.bootstrap, self._members, self._given[panel.readers], counted)
        return super().many_readers() | {"alpha": alpha}
