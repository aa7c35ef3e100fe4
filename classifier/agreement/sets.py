"""Agreement on answers that are sets, such as several codes or several options of a list."""

from collections.abc import Hashable, Mapping, Sequence, Set
from itertools import combinations

import numpy as np
from scipy.sparse import csr_array

from classifier.agreement.bootstrap import DRAWS, Bootstrap
from classifier.agreement.comparison import Counts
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


def masi_alpha(
    bootstrap: Bootstrap, members: csr_array, given: np.ndarray, counted: np.ndarray
) -> np.ndarray:
    """Krippendorff's alpha with the MASI distance, in every resample.

    `members` (sets, members) says what each set holds. `given` (readers, reports) indexes the sets, and `counted`
    marks the answers to the reports that have two or more.
    """
    sizes, distances = members.sum(axis=1), np.zeros(counted.shape[1])
    for a, b in combinations(range(len(given)), 2):
        shared = counted[a] & counted[b]
        first, second = given[a, shared], given[b, shared]
        both = members[first].multiply(members[second]).sum(axis=1)
        distances[shared] += 2 * (1 - masi(both, sizes[first], sizes[second]))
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
            theirs = [frozenset(by_name.get(name, ())) for by_name in answers]
            given[place] = [numbers.setdefault(chosen, len(numbers)) for chosen in theirs]
        super().__init__(panel, ["; ".join(sorted(chosen)) for chosen in numbers], given, panel.present)
        columns = {member: column for column, member in enumerate(sorted(frozenset().union(*numbers)))}
        self._sizes = np.array([len(chosen) for chosen in numbers])
        rows = np.repeat(np.arange(len(numbers)), self._sizes)
        places = np.array([columns[member] for chosen in numbers for member in chosen], dtype=int)
        shape = (len(numbers), max(len(columns), 1))
        self._members = csr_array((np.ones(len(rows)), (rows, places)), shape=shape)

    def selections(self, a: int) -> np.ndarray:
        return self._sizes[self._given[a]]

    def count(self, a: int, b: int) -> Counts:
        first, second = self._given[a], self._given[b]
        both = self._members[first].multiply(self._members[second]).sum(axis=1)
        same = first == second
        return Counts(both, self._sizes[first], self._sizes[second], same, np.ones_like(same))

    def many_readers(self) -> dict[str, np.ndarray]:
        panel = self.panel
        counted = panel.present[panel.readers] & panel.read_twice
        alpha = masi_alpha(panel.bootstrap, self._members, self._given[panel.readers], counted)
        return super().many_readers() | {"alpha": alpha}
