"""Who answered which report, and whose answers make up the averages."""

from collections.abc import Collection, Hashable, Sequence
from itertools import combinations

import numpy as np

from classifier.agreement.bootstrap import DRAWS, LEFT_OUT, Bootstrap
from classifier.agreement.results import HUMAN, LEGACY, Annotator

# The bootstrap's strata: reports that two readers share, those that only some other two do, and those
# that can only be compared with a reference.
_OF_READERS = 0
_OF_OTHERS = 1
_OF_REFERENCE = 2


def choose_readers(annotators: Sequence[Annotator]) -> tuple[str, list[int]]:
    """The basis, "humans" or "all", and the places of the annotators who are averaged over.

    With fewer than two people, imported models take their place. The trained model and legacy codes
    join only when there would be nobody to compare otherwise.
    """
    people = [i for i, annotator in enumerate(annotators) if annotator.origin == HUMAN]
    if len(people) >= 2:
        return "humans", people
    independent = [i for i, one in enumerate(annotators) if one.origin != LEGACY and not one.trained]
    if len(independent) >= 2:
        return "all", independent
    return "all", list(range(len(annotators)))


class Panel:
    """`answered` holds, for each report, the names of those who submitted it. Other names are ignored.
    Or it is `present` itself, which marks them: (annotators, reports).

    `sizes` holds each report's number of items: its sentence pairs, or 1 for its code. `referenced` marks the
    reports that are compared with a reference too.
    """

    def __init__(
        self,
        annotators: Sequence[Annotator],
        answered: Sequence[Collection[str]] | np.ndarray,
        patients: Sequence[Hashable | None],
        sizes: np.ndarray,
        draws: int = DRAWS,
        seed: int = 0,
        referenced: np.ndarray | None = None,
    ) -> None:
        self.annotators = list(annotators)
        self.names = [annotator.name for annotator in annotators]
        self.seed = seed
        if not isinstance(answered, np.ndarray):
            marks = [[name in names for names in answered] for name in self.names]
            answered = np.array(marks, dtype=bool).reshape(len(self.names), len(patients))
        self.present = answered
        present = self.present.astype(np.float32)
        self._overlap: list[list[bool]] = (present @ present.T > 0).tolist()
        self.basis, candidates = choose_readers(annotators)
        self.read_twice = self.present[candidates].sum(axis=0) >= 2
        # Someone who shares no report with the others is no reader of this comparison.
        sharing = [place for place in candidates if (self.present[place] & self.read_twice).any()]
        self.readers = sharing or candidates
        self.outsiders = [place for place in range(len(self.names)) if place not in candidates]
        strata = np.full(len(patients), LEFT_OUT)
        if referenced is not None:
            strata[referenced] = _OF_REFERENCE
        strata[self.present.sum(axis=0) >= 2] = _OF_OTHERS
        strata[self.read_twice] = _OF_READERS
        self.bootstrap = Bootstrap(patients, strata, sizes, draws, seed)
        self._patients = patients
        self.patients = self.patients_among(self.read_twice)

    def patients_among(self, reports: np.ndarray) -> int | None:
        """None unless each of the marked reports names its patient."""
        found = {self._patients[i] for i in np.flatnonzero(reports).tolist()}
        return len(found) if found and all(found) else None

    @property
    def pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(len(self.names)), 2))

    @property
    def reader_pairs(self) -> list[tuple[int, int]]:
        return list(combinations(self.readers, 2))

    def shared(self, a: int, b: int) -> np.ndarray:
        return self.present[a] & self.present[b]

    def overlap(self, a: int, b: int) -> bool:
        """Whether they share a report."""
        return self._overlap[a][b]

    @property
    def overlapping_readers(self) -> list[tuple[int, int]]:
        return [pair for pair in self.reader_pairs if self.overlap(*pair)]
