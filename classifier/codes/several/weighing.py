"""A report's candidate codes, and one small regression, shared by all codes, that weighs what speaks for each.

It is what lets a rare code borrow from the common ones how far to trust each scorer, and lets the lexicon
propose a code that no training report has.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import scipy
from scipy import sparse
from scipy.special import expit

from classifier.codes.scheme import Scheme
from classifier.codes.several.scorers import Scorers
from classifier.codes.several.starter import Opinion, family

_BY_REGRESSION, _BY_LIKENESS, _BY_LEXICON = 12, 4, 12
_BATCH = 500
_PRIOR_STRENGTH = 5.0


class Signs(NamedTuple):
    """What is known of one candidate. The same fields hold their weights."""

    constant: float = 1
    log_odds: float = 0
    behind_the_best: float = 0
    """How far its log-odds are below the report's highest."""
    likeness: float = 0
    less_alike_than_the_best: float = 0
    rareness: float = 0
    unseen: float = 0
    found: float = 0
    """The root of its finding's weight, by the lexicon."""
    stated: float = 0
    proposed: float = 0
    """Whether the starter suggests it."""
    proposed_first: float = 0
    family_found: float = 0
    unseen_and_found: float = 0
    unseen_of_a_seen_family: float = 0


PRIOR = np.array(
    Signs(
        constant=-0.5,
        log_odds=0.6,
        likeness=1,
        less_alike_than_the_best=-2,
        unseen=-2.5,
        found=1,
        stated=0.5,
        proposed=2,
        proposed_first=1,
        family_found=1,
        unseen_of_a_seen_family=-0.5,
    )
)
"""With few labels the coder stays near these weights, which mostly follow the starter."""


class Hints(NamedTuple):
    """What the lexicon says of a report, small enough to keep for an archive."""

    found: dict[str, float]
    stated: frozenset[str]
    proposed: list[str]

    @classmethod
    def of(cls, opinion: Opinion) -> "Hints":
        findings = opinion.findings[:_BY_LEXICON]
        return cls(
            {finding.code: min(finding.weight, 2) ** 0.5 for finding in findings},
            frozenset(finding.code for finding in findings if finding.is_stated),
            opinion.suggestion.codes if opinion.suggestion else [],
        )


class Candidates(NamedTuple):
    codes: list[str]
    signs: np.ndarray

    def chances(self, weights: np.ndarray) -> dict[str, float]:
        return dict(zip(self.codes, expit(self.signs @ weights).tolist(), strict=True))


class Proposer:
    """`codes` are the columns of `scorers`, and `counts` their numbers of training reports."""

    def __init__(self, scheme: Scheme, codes: Sequence[str], counts: np.ndarray, scorers: Scorers) -> None:
        self.scheme, self.codes, self.counts, self.scorers = scheme, list(codes), counts, scorers
        self.columns = {code: column for column, code in enumerate(codes)}
        self._family_of = {code: family(scheme, code) for code in codes}
        self._commonest_of = {self._family_of[codes[i]]: codes[i] for i in np.argsort(counts, kind="stable")}

    def candidates(self, X: sparse.csr_array, hints: Sequence[Hints]) -> Iterator[Candidates]:
        for start in range(0, len(hints), _BATCH):
            batch = slice(start, start + _BATCH)
            yield from map(self._of_report, *self.scorers.scores(X[batch]), hints[batch])

    def _of_report(self, log_odds: np.ndarray, likeness: np.ndarray, hints: Hints) -> Candidates:
        log_odds = log_odds.clip(-10, 6)
        columns = [
            *np.argsort(-log_odds, kind="stable")[:_BY_REGRESSION],
            *np.argsort(-likeness, kind="stable")[:_BY_LIKENESS],
        ]
        family_of = {code: family(self.scheme, code) for code in (*hints.proposed, *hints.found)}
        families = {family_of[code]: weight for code, weight in reversed(hints.found.items())}
        relatives = [self._commonest_of[each] for each in family_of.values() if each in self._commonest_of]
        codes = list(dict.fromkeys([*(self.codes[column] for column in columns), *family_of, *relatives]))
        best_odds, best_likeness, rows = log_odds.max(), likeness.max(), []
        for code in codes:
            signs = Signs(
                found=hints.found.get(code, 0),
                stated=code in hints.stated,
                proposed=code in hints.proposed,
                proposed_first=code in hints.proposed[:1],
            )
            if (column := self.columns.get(code)) is None:
                is_rival = family_of[code] in self._commonest_of
                signs = signs._replace(
                    unseen=1, unseen_and_found=signs.found, unseen_of_a_seen_family=is_rival
                )
            else:
                signs = signs._replace(
                    log_odds=log_odds[column],
                    behind_the_best=best_odds - log_odds[column],
                    likeness=likeness[column],
                    less_alike_than_the_best=best_likeness - likeness[column],
                    rareness=self.counts[column] ** -0.5,
                    family_found=0 if code in hints.found else families.get(self._family_of[code], 0),
                )
            rows.append(signs)
        return Candidates(codes, np.array(rows, np.float32))


def fit_weights(candidates: Sequence[Candidates], truths: Sequence[Sequence[str]]) -> np.ndarray:
    """From the candidates of reports that their proposers had not seen."""
    if not candidates:
        return PRIOR
    signs = np.vstack([each.signs for each in candidates]).astype(float)
    right = np.array(
        [code in truth for each, truth in zip(candidates, truths, strict=True) for code in each.codes]
    )

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores, shift = signs @ weights, weights - PRIOR
        value = (np.logaddexp(0, scores) - right * scores).sum() + _PRIOR_STRENGTH * shift @ shift / 2
        return value, signs.T @ (expit(scores) - right) + _PRIOR_STRENGTH * shift

    return scipy.optimize.minimize(loss, PRIOR, jac=True, method="L-BFGS-B").x.round(4)
