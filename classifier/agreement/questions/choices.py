"""Questions that are answered by choosing: findings, one of a list, grades, and several of a list."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse import csr_array, sparray

from classifier.agreement.bootstrap import Bootstrap
from classifier.agreement.coefficients import many_readers
from classifier.agreement.questions.crosstab import Crosstab
from classifier.agreement.questions.measured import Measured, Measurement, Measures, estimates
from classifier.agreement.questions.results import Cell, Option
from classifier.agreement.questions.scale import REFERENCE, Scale, reports_of
from classifier.agreement.sets import masi_alpha
from classifier.metrics import ratio

UNANSWERED = -1
DIAGNOSTIC = ("sensitivity", "specificity", "ppv", "npv", "f")
# More would not stay in the processor's cache.
_CELLS_AT_ONCE = 256
_ANSWERS_AT_ONCE = 100_000


def _measures(table: Crosstab, positive: np.ndarray, negative: np.ndarray, names: Sequence[str]) -> Measures:
    """`positive` and `negative` (categories, options) say what each category states and denies."""
    stated, truly_so = positive[table.first], positive[table.second]
    denied, truly_not = negative[table.first], negative[table.second]
    ways: dict[str, Callable[[], Measured]] = {
        "observed": lambda: table.observed,
        "kappa": table.kappa,
        "kappa_linear": lambda: table.weighted_kappa(1),
        "kappa_quadratic": lambda: table.weighted_kappa(2),
        "ac1": table.ac1,
        "positive": lambda: table.overlap(stated, truly_so),
        "negative": lambda: table.overlap(denied, truly_not),
        "sensitivity": lambda: table.borne_out(truly_so, stated),
        "specificity": lambda: table.borne_out(truly_not, denied),
        "ppv": lambda: table.borne_out(stated, truly_so),
        "npv": lambda: table.borne_out(denied, truly_not),
    }
    ways |= {"f": ways["positive"], "precision": ways["ppv"], "recall": ways["sensitivity"]}
    return {name: ways[name]() for name in names}


class Choices(Scale):
    """One of a list. `given` holds places among the categories, or `UNANSWERED`."""

    pair_measures: Sequence[str] = ("observed", "kappa", "ac1")
    mean_measures: Sequence[str] = pair_measures
    together_measures: Sequence[str] = ("fleiss", "alpha", "ac1")
    accuracy_measures: Sequence[str] = ("observed", "kappa")
    difference_measures: Sequence[str] = accuracy_measures

    def __init__(self, bootstrap: Bootstrap, given: np.ndarray, choices: Sequence[str]) -> None:
        super().__init__(bootstrap, given != UNANSWERED)
        self.given, self.choices = given, choices
        self._positive = np.eye(len(choices), dtype=bool)
        self._negative = ~self._positive

    def _crosstab(self, a: list[int], b: list[int], counted: np.ndarray) -> Crosstab:
        return Crosstab(self.bootstrap, self.given[a], self.given[b], counted, len(self._positive))

    @property
    def rows_at_once(self) -> int:
        by_cells = _CELLS_AT_ONCE // len(self._positive) ** 2
        return max(min(by_cells, _ANSWERS_AT_ONCE // max(self.given[0].size, 1)), 1)

    def _compare(self, a: list[int], b: list[int], counted: np.ndarray, names: Sequence[str]) -> Measures:
        return _measures(self._crosstab(a, b, counted), self._positive, self._negative, names)

    def _votes(self, readers: Sequence[int], counted: np.ndarray) -> csr_array:
        """How many readers chose each category: (questions × reports, categories)."""
        given = np.where(counted, self.given[list(readers)], UNANSWERED).reshape(len(readers), counted.size)
        reader, item = np.nonzero(given != UNANSWERED)
        return csr_array(
            (np.ones(len(item)), (item, given[reader, item])), (counted.size, len(self._positive))
        )

    def _totals(self, terms: sparray) -> np.ndarray:
        """Sums (questions × reports, k) in every resample."""
        items, reports = terms.shape[0], self.given.shape[2]
        by_report = csr_array((np.ones(items), np.arange(items) % reports, np.arange(items + 1))).T
        return self.bootstrap.sparse_totals(by_report @ terms)

    def together(self, readers: Sequence[int], counted: np.ndarray) -> Measures:
        found = many_readers(self._votes(readers, counted), self._totals)
        return {name: Measured(values) for name, values in found.items()}

    def table(self, a: int, b: int, counted: np.ndarray) -> list[Cell]:
        size = len(self.choices)
        counts = np.bincount((self.given[a].astype(int) * size + self.given[b])[counted]).tolist()
        return [
            Cell(first=self.choices[cell // size], second=self.choices[cell % size], count=count)
            for cell, count in enumerate(counts)
            if count
        ]

    def options(self, a: int, counted: np.ndarray) -> list[Option]:
        """But for those that neither side chose."""
        table, found = self._crosstab([a], [REFERENCE], counted[None]), []
        for place, option in enumerate(self.choices):
            chosen = self._positive[:, [place]]
            first, second = chosen[table.first, 0], chosen[table.second, 0]
            if not (first | second).any():
                continue
            row = Measurement(reports_of(counted[None]), _measures(table, chosen, ~chosen, DIAGNOSTIC))
            counts = table.totals[0, :, 0]
            found.append(
                Option(
                    option=option,
                    both=int(counts[first & second].sum()),
                    only_first=int(counts[first & ~second].sum()),
                    only_second=int(counts[~first & second].sum()),
                    neither=int(counts[~first & ~second].sum()),
                    figures=estimates(self.bootstrap, row, "")[0],
                )
            )
        return found


class Findings(Choices):
    """The first choice is positive and the second negative. A third, "uncertain", is neither."""

    pair_measures: Sequence[str] = ("observed", "positive", "negative", "kappa", "ac1")
    mean_measures: Sequence[str] = pair_measures
    accuracy_measures = (*DIAGNOSTIC, "observed", "kappa")
    difference_measures = (*DIAGNOSTIC, "observed")

    def __init__(self, bootstrap: Bootstrap, given: np.ndarray, choices: Sequence[str]) -> None:
        super().__init__(bootstrap, given, choices)
        self._positive, self._negative = self._positive[:, [0]], self._positive[:, [1]]

    def options(self, a: int, counted: np.ndarray) -> list[Option]:
        return []


class PooledFindings(Findings):
    pair_measures = (*Findings.pair_measures, "precision", "recall")
    mean_measures = pair_measures


class Grades(Choices):
    pair_measures = ("observed", "kappa", "kappa_linear", "kappa_quadratic", "ac1")
    mean_measures = pair_measures
    together_measures = (*Choices.together_measures, "alpha_ordinal")
    accuracy_measures = ("observed", "kappa", "kappa_linear", "kappa_quadratic")
    difference_measures = accuracy_measures

    def together(self, readers: Sequence[int], counted: np.ndarray) -> Measures:
        alpha = self._ordinal_alpha(self._votes(readers, counted))
        return super().together(readers, counted) | {"alpha_ordinal": Measured(alpha)}

    def _ordinal_alpha(self, votes: csr_array) -> np.ndarray:
        """Krippendorff's ordinal distance is the squared difference of two grades' mid-ranks."""
        times = self._totals(votes)
        answers, ranks = times.sum(axis=0), times.cumsum(axis=0) - times / 2
        lower, higher = np.nonzero(np.triu((votes.T @ votes).toarray(), 1))
        per_other = 1 / np.maximum(votes.sum(axis=1) - 1, 1)
        coincidences = self._totals(votes[:, lower].multiply(votes[:, higher]).multiply(per_other[:, None]))
        observed = (coincidences * (ranks[lower] - ranks[higher]) ** 2).sum(axis=0)
        expected = answers * (times * (ranks - answers / 2) ** 2).sum(axis=0)
        return 1 - ratio(observed * (answers - 1), expected)


class Lists(Choices):
    """Several of a list. A category is a whole set, and `members` (sets, options) says what each holds.

    AC1 is not given: it would count every possible set as a category.
    """

    pair_measures = ("observed", "kappa", "f", "precision", "recall")
    mean_measures = ("observed", "kappa", "f")
    together_measures = ("fleiss", "alpha_masi")
    accuracy_measures = Findings.accuracy_measures
    difference_measures = Findings.difference_measures

    def __init__(
        self, bootstrap: Bootstrap, given: np.ndarray, choices: Sequence[str], members: np.ndarray
    ) -> None:
        super().__init__(bootstrap, given, choices)
        self._positive, self._negative = members, ~members

    def together(self, readers: Sequence[int], counted: np.ndarray) -> Measures:
        places = list(readers)
        members = csr_array(self._positive.astype(float))
        alpha = masi_alpha(self.bootstrap, members, self.given[places, 0], self.present[places, 0] & counted)
        return {"fleiss": super().together(readers, counted)["fleiss"], "alpha_masi": Measured(alpha)}

    def table(self, a: int, b: int, counted: np.ndarray) -> list[Cell]:
        """Its `options` have a table each."""
        return []
