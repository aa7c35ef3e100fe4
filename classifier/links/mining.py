"""Mining: which finding terms go with which conclusion terms, over the links of many reports."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array
from scipy.special import xlogy

from classifier.caches import remember_text
from classifier.document import Document, Link
from classifier.progress import may_stop
from classifier.text.roots import Token, has_content, sides_of, tokens
from classifier.text.status import Status, status_among, status_spans

EXAMPLES = 3

_LONGEST_PHRASE = 3
_LONGEST_SENTENCE = 1900
_MOST_PAIRS_OF_A_REPORT = 1_000_000
_CANDIDATES_PER_RESULT = 30


class Term(NamedTuple):
    text: str
    negated: bool


class Example(NamedTuple):
    report: int
    """The key that the report was given with."""
    finding: int
    conclusion: int


@dataclass(frozen=True, slots=True)
class Association:
    finding: Term
    conclusion: Term
    links: int
    """Links with both terms."""
    reports: int
    finding_links: int
    conclusion_links: int
    npmi: float
    """Normalised pointwise mutual information: 0 by chance, 1 where neither term occurs without the other."""
    evidence: float
    """Dunning's G² times reports per link, since the links of one report are not independent."""
    repeats: bool
    """In most of these links a word of one term is in the other sentence too: no inference was made."""
    examples: tuple[Example, ...]
    language: str = ""
    all_links: int = 0
    """The links of that language, among which chance is reckoned."""


class Mining(NamedTuple):
    reports: int
    links: int
    associations: list[Association]
    complete: bool
    """False where weaker associations were left off."""


class _Key(NamedTuple):
    roots: tuple[str, ...]
    negated: bool


@remember_text(600_000)
def _phrases(sentence: str, language: str) -> dict[_Key, str]:
    """Runs of up to three content words, by their roots and negation. Sides are left out."""
    found: dict[_Key, str] = {}
    run: list[Token] = []
    run_end, run_negated = 0, False
    spans = status_spans(sentence, language)
    for token in tokens(sentence, language):
        if len(token.word) < 2 or not has_content(token, language) or sides_of(token.word, language):
            continue
        negated = status_among(spans, token.start) == Status.DENIED
        adjacent = sentence[run_end : token.start] in (" ", "-")
        if not adjacent or negated != run_negated:
            run = []
        run.append(token)
        run = run[-_LONGEST_PHRASE:]
        run_end, run_negated = token.end, negated
        for first in range(len(run)):
            key = _Key(tuple(part.root for part in run[first:]), negated)
            found.setdefault(key, sentence[run[first].start : token.end].lower())
    return found


class _Incidence:
    """Which terms each link has at one of its ends."""

    def __init__(self) -> None:
        self.columns: dict[_Key, int] = {}
        self.terms: list[Term] = []
        self.roots: list[tuple[str, ...]] = []
        self._entries = array("i")
        self._row_ends = array("i", [0])

    def add(self, phrases: dict[_Key, str]) -> None:
        for key, wording in phrases.items():
            if key not in self.columns:
                self.columns[key] = len(self.terms)
                self.terms.append(Term(wording, key.negated))
                self.roots.append(key.roots)
            self._entries.append(self.columns[key])
        self._row_ends.append(len(self._entries))

    def matrix(self) -> csc_array:
        """(links, terms)"""
        ones = np.ones(len(self._entries), dtype=np.int32)
        shape = (len(self._row_ends) - 1, len(self.terms))
        return csr_array((ones, np.asarray(self._entries), np.asarray(self._row_ends)), shape=shape).tocsc()

    def mostly_hold(self, matrix: csc_array, links: np.ndarray, roots: set[str]) -> bool:
        """Whether more than half of these links have one of the words at this end."""
        for root in roots:
            for negated in (False, True):
                column = self.columns.get(_Key((root,), negated))
                if column is None:
                    continue
                holding = np.isin(links, _links_of(matrix, column), assume_unique=True)
                if 2 * holding.sum() > len(links):
                    return True
        return False


class _Links:
    """The links of one language."""

    def __init__(self) -> None:
        self.findings, self.conclusions = _Incidence(), _Incidence()
        self._places = array("q")

    def add(self, key: int, document: Document, links: Iterable[Link]) -> int:
        """How many of one report's links were taken. Every term of a link's one end meets every term of its other."""
        language, taken, pairs = document.language, 0, 0
        for link in sorted(set(links)):
            may_stop()
            spans = (document.sentences[index] for index in link)
            finding, conclusion = (
                _phrases(document.text[start : min(end, start + _LONGEST_SENTENCE)], language)
                for start, end, _section in spans
            )
            pairs += len(finding) * len(conclusion)
            if pairs > _MOST_PAIRS_OF_A_REPORT:
                break
            self.findings.add(finding)
            self.conclusions.add(conclusion)
            self._places.extend((key, *link))
            taken += 1
        return taken

    def places(self) -> np.ndarray:
        """(links, 3): the report, the finding and the conclusion."""
        return np.asarray(self._places).reshape(-1, 3)


def association_scores(
    both: np.ndarray, first: np.ndarray, second: np.ndarray, total: int
) -> tuple[np.ndarray, np.ndarray]:
    """NPMI and G² of two-by-two tables, given by one cell, their margins and their total."""
    both, first, second = (np.asarray(counts, dtype=float) for counts in (both, first, second))
    cells = (both, first - both, second - both, total - first - second + both)
    margins = (first, total - first, second, total - second)
    g2 = 2 * (sum(xlogy(n, n) for n in cells) - sum(xlogy(n, n) for n in margins) + xlogy(total, total))
    pmi = np.log(both * total / (first * second))
    npmi = np.divide(pmi, np.log(total / both), out=np.zeros_like(pmi), where=both < total)
    return npmi, np.maximum(g2, 0)


def mine(
    reports: Iterable[tuple[int, Document, Iterable[Link]]],
    *,
    least_reports: int = 2,
    limit: int = 2000,
    examples: int = EXAMPLES,
) -> Mining:
    """The pairs of terms that links join more often than chance, best evidence first.

    Each language is mined on its own. Unrelated words of two languages can share a root, and in a mixed
    collection any two words of one language meet more often than chance.
    """
    by_language: defaultdict[str, _Links] = defaultdict(_Links)
    report_count = link_count = 0
    for key, document, links in reports:
        report_count += 1
        link_count += by_language[document.language].add(key, document, links)
    found, complete = [], True
    for language, linked in sorted(by_language.items()):
        associations, all_found = _associations(linked, language, least_reports, limit, examples)
        found += associations
        complete = complete and all_found
    found.sort(key=lambda association: -round(association.evidence, 9))
    return Mining(report_count, link_count, found[:limit], complete and len(found) <= limit)


def _associations(
    linked: _Links, language: str, least: int, limit: int, examples: int
) -> tuple[list[Association], bool]:
    findings, conclusions, places = linked.findings, linked.conclusions, linked.places()
    if not findings.terms or not conclusions.terms:
        return [], True
    left, right = findings.matrix(), conclusions.matrix()
    left_counts, right_counts = np.diff(left.indptr), np.diff(right.indptr)
    together = (left.T @ right).tocoo()
    frequent = together.data >= least
    rows, columns, both = together.row[frequent], together.col[frequent], together.data[frequent]
    npmi, g2 = association_scores(both, left_counts[rows], right_counts[columns], len(places))
    lengths = np.array([len(r) for r in findings.roots])[rows]
    lengths += np.array([len(r) for r in conclusions.roots])[columns]
    # Strongest first, then the longest phrases. Rounding keeps the last bits from deciding a tie.
    order = np.lexsort((columns, rows, -lengths, -g2.round(9)))
    order = order[npmi[order] > 1e-9]

    found: list[Association] = []
    listed: dict[int, list[tuple[set[str], set[str]]]] = {}
    for tried, pair in enumerate(order):
        if len(found) == limit or tried == limit * _CANDIDATES_PER_RESULT:
            return found, False
        row, column = rows[pair], columns[pair]
        shared = np.intersect1d(_links_of(left, row), _links_of(right, column), assume_unique=True)
        _, firsts = np.unique(places[shared, 0], return_index=True)
        if len(firsts) < least:
            continue
        # "pleural", "effusion" and "pleural effusion" on the very same links are one result, not three.
        finding_roots, conclusion_roots = set(findings.roots[row]), set(conclusions.roots[column])
        alike = listed.setdefault(hash(shared.tobytes()), [])
        if any(finding_roots & one and conclusion_roots & other for one, other in alike):
            continue
        alike.append((finding_roots, conclusion_roots))
        spread = firsts[np.linspace(0, len(firsts) - 1, min(examples, len(firsts)), dtype=int)]
        in_findings = findings.mostly_hold(left, shared, conclusion_roots)
        repeats = in_findings or conclusions.mostly_hold(right, shared, finding_roots)
        found.append(
            Association(
                finding=findings.terms[row],
                conclusion=conclusions.terms[column],
                links=int(both[pair]),
                reports=len(firsts),
                finding_links=int(left_counts[row]),
                conclusion_links=int(right_counts[column]),
                npmi=float(npmi[pair]),
                evidence=float(g2[pair]) * len(firsts) / len(shared),
                repeats=repeats,
                examples=tuple(Example(*place) for place in places[shared[spread]].tolist()),
                language=language,
                all_links=len(places),
            )
        )
    return found, True


def _links_of(matrix: csc_array, column: int) -> np.ndarray:
    return matrix.indices[matrix.indptr[column] : matrix.indptr[column + 1]]
