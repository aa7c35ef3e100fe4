"""How alike two reports are, by their words, the words' four-letter pieces, and pairs of words.

Pieces stand in for a stemmer: they join inflections, misspellings and the parts of compounds in any
language. Terms are kept as 32-bit hashes, so a word never seen in training still has its pieces.
"""

import zlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from classifier import modelfile
from classifier.caches import remember_text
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
from classifier.word_lists import WordLists

CONCLUSION_WEIGHTS = (0.0, 1.5)
"""Two views of a report: as it stands, and led by what its conclusion affirms. Each axis learns which to trust."""

_PIECE = 4
_WHOLE_WORD_SHARE = 0.25
_PAIR_SHARE = 0.4
_PAIR_LETTERS = 5
_SHORTEST_IN_PAIRS = 4
_HASH_MULTIPLIER = np.uint32(0x9E3779B1)
_RARITY_POWER = 0.75
_CONCLUSION_DECAY = 0.1
"""The principal diagnosis comes first, so later words of a conclusion count for less."""


class _Hashes(NamedTuple):
    in_pairs: int  # 0 for a word that enters no pair
    terms: tuple[int, ...]  # of the whole word, and then of its pieces


@remember_text(4_000_000)
def _hashes(word: str) -> _Hashes:
    if not is_term(word):
        return _Hashes(0, ())
    padded = f" {word} "
    pieces = sorted({padded[i : i + _PIECE] for i in range(max(1, len(padded) - _PIECE + 1))})
    in_pairs = zlib.crc32(word[:_PAIR_LETTERS].encode()) if len(word) >= _SHORTEST_IN_PAIRS else 0
    return _Hashes(in_pairs, tuple(zlib.crc32(term.encode()) for term in (f"={word}", *pieces)))


class _Counts:
    """A batch of reports, counted by its own words and pairs."""

    def __init__(self, documents: Sequence[Document], word_lists: WordLists) -> None:
        numbers = Numbering()
        rows, words = flatten([tokens(document.text) for document in documents], numbers)
        concluded = [tokens(affirmed(conclusion(each), word_lists.of(each.language))) for each in documents]
        concluded_rows, concluded_words = flatten(concluded, numbers)

        self.words = list(numbers)
        hashes = [_hashes(word) for word in numbers]
        self.sizes = np.array([len(terms) for _, terms in hashes], dtype=np.int32)
        self.terms = np.array([term for _, terms in hashes for term in terms], dtype=np.uint32)
        self.word_terms = np.array([terms[0] if terms else 0 for _, terms in hashes], dtype=np.uint32)

        shape = (len(documents), len(numbers))
        self.text = _damped(rows, words, np.ones(len(rows)), shape)
        places = np.arange(len(concluded_rows)) - np.searchsorted(concluded_rows, concluded_rows)
        self.conclusion = _damped(
            concluded_rows, concluded_words, 1 / (1 + _CONCLUSION_DECAY * places), shape
        )

        in_pairs = np.array([each.in_pairs for each in hashes], dtype=np.uint32)[words]
        pair_rows, pairs = _pairs(rows[in_pairs > 0], in_pairs[in_pairs > 0])
        self.pair_terms, columns = np.unique(pairs, return_inverse=True)
        shape = (len(documents), len(self.pair_terms))
        self.pairs = _damped(pair_rows, columns.astype(np.int32), np.ones(len(pairs)), shape)


def _pairs(rows: np.ndarray, hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The row and the hash of each two words that follow each other in one report."""
    same_report = rows[1:] == rows[:-1]
    mixed = hashes[:-1] * _HASH_MULTIPLIER + hashes[1:]
    return rows[1:][same_report], mixed[same_report]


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


def _word_vectors(batch: _Counts, space: TermSpace) -> sparse.csr_array:
    """(words, terms): every word as a unit vector over itself and its pieces."""
    sizes = batch.sizes
    weights = np.repeat(np.sqrt((1 - _WHOLE_WORD_SHARE) / np.maximum(sizes - 1, 1)), sizes)
    whole_words = (np.cumsum(sizes) - sizes)[sizes > 0]
    weights[whole_words] = np.sqrt(_WHOLE_WORD_SHARE)
    return space.spread(batch.terms, sizes, weights)


def _word_views(batch: _Counts, space: TermSpace) -> list[sparse.csr_array]:
    weights = space.rarity(batch.word_terms) * (batch.sizes > 0)
    text, last = _weighted(batch.text, weights), _weighted(batch.conclusion, weights)
    return [unit_rows(text + np.float32(weight) * last) for weight in CONCLUSION_WEIGHTS]


def _views(batch: _Counts, space: TermSpace) -> list[sparse.csr_array]:
    count = len(batch.pair_terms)
    placed = space.spread(batch.pair_terms, np.ones(count, int), np.full(count, np.sqrt(_PAIR_SHARE)))
    pairs = _weighted(batch.pairs, space.rarity(batch.pair_terms)) @ placed
    vectors = _word_vectors(batch, space)
    return [view @ vectors + pairs for view in _word_views(batch, space)]


class Examples:
    """The training reports, with which other reports are compared."""

    def __init__(self, space: TermSpace, by_term: Sequence[sparse.csr_array], word_lists: WordLists) -> None:
        self.space, self.by_term, self.word_lists = space, by_term, word_lists

    @classmethod
    def of(cls, documents: Sequence[Document], word_lists: WordLists) -> "Examples":
        batch = _Counts(documents, word_lists)
        terms = np.unique(np.concatenate([batch.terms, batch.pair_terms, np.zeros(1, np.uint32)]))
        frequencies = np.zeros(len(terms), np.int32)
        for hashes, counts in ((batch.word_terms, batch.text), (batch.pair_terms, batch.pairs)):
            frequencies[np.searchsorted(terms, hashes)] = np.bincount(counts.indices, minlength=len(hashes))
        space = TermSpace(terms, frequencies, len(documents))
        by_term = [view.T.tocsr() for view in _views(batch, space)]
        for view in by_term:
            view.data = view.data.astype(np.float16).astype(np.float32)
        return cls(space, by_term, word_lists)

    def among_themselves(self, view: int) -> np.ndarray:
        examples = self.by_term[view]
        # Terms that many reports share are far quicker to multiply as a dense block.
        common = np.diff(examples.indptr) > examples.shape[1] / 30
        dense, rare = examples[common].toarray(), examples[~common]
        return dense.T @ dense + (rare.T.tocsr() @ rare).toarray()

    def word_shares(self, document: Document, weights: Sequence[np.ndarray]) -> dict[str, float]:
        """What each word adds to a sum of the report's similarities, given each view's weights for them."""
        batch = _Counts([document], self.word_lists)
        vectors, shares = _word_vectors(batch, self.space), np.zeros(len(batch.words))
        views = _word_views(batch, self.space)
        for view, examples, by_example in zip(views, self.by_term, weights, strict=True):
            shares += view.toarray()[0] * ((vectors @ examples) @ by_example)
        return dict(zip(batch.words, shares.tolist(), strict=True))

    def to_arrays(self) -> dict[str, np.ndarray]:
        arrays = {"terms": self.space.terms, "frequencies": self.space.frequencies}
        for view, examples in enumerate(self.by_term):
            arrays[f"view{view}_weights"] = examples.data.astype(np.float16)
            arrays[f"view{view}_reports"] = examples.indices.astype(np.uint16)
            arrays[f"view{view}_sizes"] = np.diff(examples.indptr).astype(np.uint16)
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], reports: int, word_lists: WordLists) -> "Examples":
        space = TermSpace(arrays["terms"], arrays["frequencies"].reshape(arrays["terms"].shape), reports)
        by_term = []
        modelfile.require(0 <= space.frequencies.min() <= space.frequencies.max() <= reports)
        for view in range(len(CONCLUSION_WEIGHTS)):
            weights = arrays[f"view{view}_weights"].astype(np.float32)
            indices = arrays[f"view{view}_reports"].astype(np.int32)
            starts = np.cumsum(np.append(0, arrays[f"view{view}_sizes"]), dtype=np.int32)
            by_term.append(sparse.csr_array((weights, indices, starts), shape=(len(space.terms), reports)))
            modelfile.check_sparse(by_term[-1])
        return cls(space, by_term, word_lists)


class WeightedExamples:
    """Sums of a report's similarities to the examples, given each view's (examples, outputs) weights."""

    def __init__(self, examples: Examples, weights: Sequence[np.ndarray]) -> None:
        self._space, self._word_lists = examples.space, examples.word_lists
        self._parts = []
        for by_term, dense in zip(examples.by_term, weights, strict=True):
            # Most of the work is in the few terms that many examples have, so their sums are made once.
            common = np.diff(by_term.indptr) > max(8, by_term.shape[1] // 100)
            rare = by_term.copy()
            rare.data[np.repeat(common, np.diff(by_term.indptr))] = 0
            rare.eliminate_zeros()
            self._parts.append((np.flatnonzero(common), by_term[common] @ dense, rare, dense))

    def scores(self, documents: Sequence[Document]) -> list[np.ndarray]:
        """For each view, (documents, outputs)."""
        views = _views(_Counts(documents, self._word_lists), self._space)
        return [
            view[:, common] @ sums + (view @ rare).toarray() @ dense
            for view, (common, sums, rare, dense) in zip(views, self._parts, strict=True)
        ]
