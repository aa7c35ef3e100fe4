"""What a study's unlabelled reports teach: which of its words are routine, and which follow from which.

The second is word alignment (IBM model 1) from findings to conclusions, with the starter's probabilities as the
prior on which finding a conclusion's word comes from.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from classifier import modelfile
from classifier.links.instances import Instances
from classifier.links.similarity import ratio

_PART = "house_style"
_SPARSE = ("data", "indices", "indptr")
_LEAST_REPORTS = 3
"""A rarer word teaches nothing, and could be a name."""
_ROUNDS = 4
_BLOCK = 4096
_LEAST_PRIOR = 0.05
_UNSEEN_REPORTS = 3
"""As if each word had also been in this many reports where nothing followed from it."""
_NEGLIGIBLE = 0.002
_FROM_NOWHERE = 0.05
_REPEATED = 0.3
"""How well a word explains itself, before the reports have said anything."""


class Weights(NamedTuple):
    """Of the starter's log odds, and of `HouseStyle.features`. `tests.benchmarks.links_unlabelled` fits them."""

    starter: float
    explained: float
    explained_best: float
    rare_conclusion: float
    rare_finding: float
    intercept: float


WEIGHTS = Weights(
    starter=0.9, explained=1.1, explained_best=1.1, rare_conclusion=1.8, rare_finding=1.4, intercept=-2.5
)


@dataclass(frozen=True)
class HouseStyle:
    reports: int
    words: list[str]
    counts: np.ndarray
    """For each word, how many of the reports have it."""
    follows: csr_array
    """(words, words): how likely the column's word is in a conclusion because of the row's in a finding."""

    @cached_property
    def _places(self) -> dict[str, int]:
        return {word: place for place, word in enumerate(self.words)}

    def log_odds(self, instances: Instances, starters: np.ndarray) -> np.ndarray:
        """The starter's, corrected."""
        *slopes, intercept = WEIGHTS
        return np.column_stack([starters, self.features(instances)]) @ slopes + intercept

    def features(self, instances: Instances) -> np.ndarray:
        """(pairs, 4): how much of a conclusion a finding explains, that against its best rival, and their rarity."""
        known = self._known(instances.vocabulary)
        rarity = 1 - np.log1p(known @ self.counts) / np.log1p(self.reports)
        words = instances.words
        explains = _explains(instances, words, known @ self.follows @ known.T)
        explains += _REPEATED * instances.shared_words()
        total_rarity = words @ rarity
        explained = ratio(_shares(instances, explains) @ rarity, total_rarity[instances.conclusion])
        best = np.zeros(words.shape[0])
        np.maximum.at(best, instances.conclusion, explained)
        mean_rarity = ratio(total_rarity, words.sum(axis=1))
        return np.column_stack(
            [
                np.sqrt(explained),
                explained / (best[instances.conclusion] + _FROM_NOWHERE),
                mean_rarity[instances.conclusion],
                mean_rarity[instances.finding],
            ]
        )

    def _known(self, vocabulary: Sequence[str]) -> csr_array:
        """(vocabulary, words): 1 where they are the same."""
        places = np.array([self._places.get(word, -1) for word in vocabulary], dtype=int)
        rows = np.flatnonzero(places >= 0)
        return csr_array((np.ones(len(rows)), (rows, places[rows])), shape=(len(places), len(self.words)))

    def parts(self) -> dict[str, Any]:
        return {
            f"{_PART}.reports": self.reports,
            f"{_PART}.words": self.words,
            f"{_PART}.counts": self.counts,
            **{f"{_PART}.{name}": getattr(self.follows, name) for name in _SPARSE},
        }

    @classmethod
    def from_parts(cls, parts: Mapping[str, Any]) -> "HouseStyle | None":
        if f"{_PART}.words" not in parts:
            return None
        reports, words, counts = (parts[f"{_PART}.{name}"] for name in ("reports", "words", "counts"))
        follows = csr_array(tuple(parts[f"{_PART}.{name}"] for name in _SPARSE), shape=(len(words),) * 2)
        modelfile.check_sparse(follows)
        modelfile.require(all(isinstance(word, str) for word in words) and counts.shape == (len(words),))
        modelfile.require(reports >= 1 and ((counts >= 0) & (counts <= reports)).all())
        modelfile.require((follows.data >= 0).all())
        return cls(reports, words, counts, follows)

    def to_bytes(self) -> bytes:
        """A file of its own, for a starter that is not stored with it."""
        return modelfile.pack_parts(_PART, self.parts())


def load_house_style(data: bytes) -> HouseStyle | None:
    header, arrays = modelfile.unpack(data)
    with modelfile.refusing_damage():
        return HouseStyle.from_parts({**header, **arrays})


def fit_house_style(instances: Instances, probabilities: np.ndarray) -> HouseStyle:
    """`probabilities` are the starter's, for each row. There must be a row."""
    counts = _report_counts(instances, instances.finding, instances.conclusion)
    kept = np.flatnonzero(counts >= _LEAST_REPORTS)
    words = instances.words[:, kept]
    occasions = _report_counts(instances, instances.finding)[kept] + _UNSEEN_REPORTS
    prior = (probabilities + _LEAST_PRIOR)[:, None]
    by_finding_word = words[instances.finding].T

    def per_occasion(expected: csr_array) -> csr_array:
        follows = csr_array(expected / occasions[:, None])
        follows.data[follows.data < _NEGLIGIBLE] = 0
        follows.eliminate_zeros()
        return follows

    follows = per_occasion(by_finding_word @ csr_array(words[instances.conclusion] * prior))
    for _ in range(_ROUNDS):
        explains = _explains(instances, words, follows)
        # A finding's share of a conclusion's word is divided among its own words, by how well each explains it.
        shares = _shares(instances, csr_array(explains * prior))
        follows = per_occasion(follows * (by_finding_word @ (shares * _reciprocal(explains))))
    vocabulary = [instances.vocabulary[place] for place in kept.tolist()]
    return HouseStyle(len(np.unique(instances.report)), vocabulary, counts[kept], follows)


def _report_counts(instances: Instances, *sentences: np.ndarray) -> np.ndarray:
    """For each word, how many reports have it in those sentences, which are given for each row."""
    reports, rows = np.tile(instances.report, len(sentences)), np.concatenate(sentences)
    holds = csr_array(
        (np.ones(len(rows)), (reports, rows)), shape=(reports.max() + 1, instances.words.shape[0])
    )
    return np.asarray((holds @ instances.words > 0).sum(axis=0))


def _explains(instances: Instances, words: csr_array, follows: csr_array) -> csr_array:
    """(pairs, words): how strongly each word of the conclusion follows from the finding."""
    blocks = []
    for start in range(0, len(instances), _BLOCK):
        rows = slice(start, start + _BLOCK)
        findings, places = np.unique(instances.finding[rows], return_inverse=True)
        blocks.append((words[findings] @ follows)[places] * words[instances.conclusion[rows]])
    return blocks[0] if len(blocks) == 1 else csr_array(vstack(blocks))


def _shares(instances: Instances, explains: csr_array) -> csr_array:
    """Each pair's share in explaining a word, among the pairs of its conclusion."""
    conclusions = np.repeat(instances.conclusion, np.diff(explains.indptr))
    _, rivals = np.unique(conclusions * explains.shape[1] + explains.indices, return_inverse=True)
    shares = explains.copy()
    shares.data /= np.bincount(rivals, explains.data)[rivals] + _FROM_NOWHERE
    return shares


def _reciprocal(matrix: csr_array) -> csr_array:
    return csr_array((1 / matrix.data, matrix.indices, matrix.indptr), shape=matrix.shape)
