"""How alike two reports are, by their words, the words' four-letter pieces, and pairs of words.

Pieces stand in for a stemmer: they join inflections, misspellings and the parts of compounds in any
language. Terms are kept as 32-bit hashes, so a word never seen in training still has its pieces.
"""

import zlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from classifier import modelfile
from classifier.codes.terms import (
    Numbering,
    affirmed,
    conclusion,
    flatten,
    is_term,
    rarity,
    tokens,
    unit_rows,
)
from classifier.document import Document

CONCLUSION_WEIGHTS = (0.0, 1.5)
"""Two views of a report: as it stands, and led by what its conclusion affirms. Each axis learns which to trust."""

_PIECE = 4
_WHOLE_WORD_SHARE = 0.25
_PAIR_SHARE = 0.4
_PAIR_LETTERS = 5
_RARITY_POWER = 0.75
_CONCLUSION_DECAY = 0.1
"""The principal diagnosis comes first, so later words of a conclusion count for less."""


@lru_cache(maxsize=200_000)
def _hashes(word: str) -> tuple[int, tuple[int, ...]]:
    """The hash with which a word enters pairs, or 0; and those of the word and then of its pieces."""
    if not is_term(word):
        return 0, ()
    padded = f" {word} "
    pieces = sorted({padded[i : i + _PIECE] for i in range(max(1, len(padded) - _PIECE + 1))})
    head = zlib.crc32(word[:_PAIR_LETTERS].encode()) if len(word) > 3 else 0
    return head, tuple(zlib.crc32(term.encode()) for term in (f"={word}", *pieces))


class _Reading:
    """A batch of reports, counted by its own words and pairs."""

    def __init__(self, documents: Sequence[Document]) -> None:
        numbers = Numbering()
        rows, words = flatten([tokens(document.text) for document in documents], numbers)
        concluded = [tokens(affirmed(conclusion(document), document.language)) for document in documents]
        last_rows, last_words = flatten(concluded, numbers)
        self.words = list(numbers)
        hashes = [_hashes(word) for word in numbers]
        self.sizes = np.array([len(terms) for _, terms in hashes], dtype=np.int32)
        self.terms = np.array([term for _, terms in hashes for term in terms], dtype=np.uint32)
        self.word_terms = np.array([terms[0] if terms else 0 for _, terms in hashes], dtype=np.uint32)
        shape = (len(documents), len(numbers))
        places = np.arange(len(last_rows)) - np.searchsorted(last_rows, last_rows)
        self.text = _damped(rows, words, np.ones(len(rows)), shape)
        self.conclusion = _damped(last_rows, last_words, 1 / (1 + _CONCLUSION_DECAY * places), shape)
        heads = np.array([head for head, _ in hashes], dtype=np.uint32)[words]
        rows, heads = rows[heads > 0], heads[heads > 0]
        adjacent = rows[1:] == rows[:-1]
        pairs = (heads[:-1] * np.uint32(0x9E3779B1) + heads[1:])[adjacent]
        self.pair_terms, columns = np.unique(pairs, return_inverse=True)
        shape = (len(documents), len(self.pair_terms))
        self.pairs = _damped(rows[1:][adjacent], columns.astype(np.int32), np.ones(len(pairs)), shape)


def _damped(
    rows: np.ndarray, columns: np.ndarray, weights: np.ndarray, shape: tuple[int, int]
) -> sparse.csr_array:
    counts = sparse.csr_array((weights.astype(np.float32), (rows, columns)), shape=shape)
    counts.data = np.minimum(counts.data, 1) + np.log(np.maximum(counts.data, 1))
    return counts


def _weighted(counts: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    parts = (counts.data * weights[counts.indices], counts.indices, counts.indptr)
    return unit_rows(sparse.csr_array(parts, shape=counts.shape))


class TermSpace(NamedTuple):
    """The sorted hashes of the training reports' terms, and how many reports had each word and pair."""

    terms: np.ndarray
    frequencies: np.ndarray
    reports: int

    def find(self, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each term's column, and whether it has one."""
        columns = np.searchsorted(self.terms, terms).clip(max=len(self.terms) - 1).astype(np.int32)
        return columns, self.terms[columns] == terms

    def rarity(self, terms: np.ndarray) -> np.ndarray:
        columns, known = self.find(terms)
        return rarity(self.frequencies[columns] * known, self.reports) ** _RARITY_POWER

    def spread(self, terms: np.ndarray, sizes: np.ndarray, weights: np.ndarray) -> sparse.csr_array:
        """(owners, columns), from the terms of each owner in turn."""
        columns, known = self.find(terms)
        starts = np.cumsum(np.append(0, sizes), dtype=np.int32)
        parts = ((weights * known).astype(np.float32), columns, starts)
        matrix = sparse.csr_array(parts, shape=(len(sizes), len(self.terms)))
        matrix.eliminate_zeros()
        return matrix


def _word_vectors(reading: _Reading, space: TermSpace) -> sparse.csr_array:
    """(words, terms): every word as a unit vector over itself and its pieces."""
    sizes = reading.sizes
    weights = np.repeat(np.sqrt((1 - _WHOLE_WORD_SHARE) / np.maximum(sizes - 1, 1)), sizes)
    weights[(np.cumsum(sizes) - sizes)[sizes > 0]] = np.sqrt(_WHOLE_WORD_SHARE)
    return space.spread(reading.terms, sizes, weights)


def _word_views(reading: _Reading, space: TermSpace) -> list[sparse.csr_array]:
    weights = space.rarity(reading.word_terms) * (reading.sizes > 0)
    text, last = _weighted(reading.text, weights), _weighted(reading.conclusion, weights)
    return [unit_rows(text + np.float32(weight) * last) for weight in CONCLUSION_WEIGHTS]


def _views(reading: _Reading, space: TermSpace) -> list[sparse.csr_array]:
    count = len(reading.pair_terms)
    placed = space.spread(reading.pair_terms, np.ones(count, int), np.full(count, np.sqrt(_PAIR_SHARE)))
    pairs = _weighted(reading.pairs, space.rarity(reading.pair_terms)) @ placed
    vectors = _word_vectors(reading, space)
    return [view @ vectors + pairs for view in _word_views(reading, space)]


class Examples:
    """The training reports, with which other reports are compared."""

    def __init__(self, space: TermSpace, by_term: Sequence[sparse.csr_array]) -> None:
        self.space, self.by_term = space, by_term

    @classmethod
    def of(cls, documents: Sequence[Document]) -> "Examples":
        reading = _Reading(documents)
        terms = np.unique(np.concatenate([reading.terms, reading.pair_terms, np.zeros(1, np.uint32)]))
        frequencies = np.zeros(len(terms), np.int32)
        for hashes, counts in ((reading.word_terms, reading.text), (reading.pair_terms, reading.pairs)):
            frequencies[np.searchsorted(terms, hashes)] = np.bincount(counts.indices, minlength=len(hashes))
        space = TermSpace(terms, frequencies, len(documents))
        by_term = [view.T.tocsr() for view in _views(reading, space)]
        for view in by_term:
            view.data = view.data.astype(np.float16).astype(np.float32)
        return cls(space, by_term)

    def among_themselves(self, view: int) -> np.ndarray:
        examples = self.by_term[view]
        # Terms that many reports share are far quicker to multiply as a dense block.
        common = np.diff(examples.indptr) > examples.shape[1] / 30
        dense, rare = examples[common].toarray(), examples[~common]
        return dense.T @ dense + (rare.T.tocsr() @ rare).toarray()

    def word_shares(self, document: Document, pulls: Sequence[np.ndarray]) -> dict[str, float]:
        """What each word adds to a sum of the report's similarities, given each view's weights for them."""
        reading = _Reading([document])
        vectors, shares = _word_vectors(reading, self.space), np.zeros(len(reading.words))
        for view, examples, pull in zip(_word_views(reading, self.space), self.by_term, pulls, strict=True):
            shares += view.toarray()[0] * ((vectors @ examples) @ pull)
        return dict(zip(reading.words, shares.tolist(), strict=True))

    def to_arrays(self) -> dict[str, np.ndarray]:
        arrays = {"terms": self.space.terms, "frequencies": self.space.frequencies}
        for view, examples in enumerate(self.by_term):
            arrays[f"view{view}_weights"] = examples.data.astype(np.float16)
            arrays[f"view{view}_reports"] = examples.indices.astype(np.uint16)
            arrays[f"view{view}_sizes"] = np.diff(examples.indptr).astype(np.uint16)
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], reports: int) -> "Examples":
        space, by_term = (
            TermSpace(arrays["terms"], arrays["frequencies"].reshape(arrays["terms"].shape), reports),
            [],
        )
        modelfile.require(0 <= space.frequencies.min() <= space.frequencies.max() <= reports)
        for view in range(len(CONCLUSION_WEIGHTS)):
            weights, indices, sizes = (
                arrays[f"view{view}_{name}"] for name in ("weights", "reports", "sizes")
            )
            parts = (
                weights.astype(np.float32),
                indices.astype(np.int32),
                np.cumsum(np.append(0, sizes), dtype=np.int32),
            )
            by_term.append(sparse.csr_array(parts, shape=(len(space.terms), reports)))
            modelfile.check_sparse(by_term[-1])
        return cls(space, by_term)


class WeightedExamples:
    """Sums of a report's similarities to the examples, given each view's (examples, outputs) weights."""

    def __init__(self, examples: Examples, weights: Sequence[np.ndarray]) -> None:
        self._space, self._parts = examples.space, []
        for by_term, dense in zip(examples.by_term, weights, strict=True):
            # Most of the work is in the few terms that many examples have, so their sums are made once.
            common = np.diff(by_term.indptr) > max(8, by_term.shape[1] // 100)
            rare = by_term.copy()
            rare.data[np.repeat(common, np.diff(by_term.indptr))] = 0
            rare.eliminate_zeros()
            self._parts.append((np.flatnonzero(common), by_term[common] @ dense, rare, dense))

    def scores(self, documents: Sequence[Document]) -> list[np.ndarray]:
        """For each view, (documents, outputs)."""
        views = _views(_Reading(documents), self._space)
        return [
            view[:, common] @ sums + (view @ rare).toarray() @ dense
            for view, (common, sums, rare, dense) in zip(views, self._parts, strict=True)
        ]
