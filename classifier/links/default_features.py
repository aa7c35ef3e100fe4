"""The default model's features that need no labels. They mean the same in every language.

A model file names these columns, and is refused if they differ: a change here needs a new starter, and a
way to open the older files.
"""

from collections.abc import Collection, Hashable, Sequence
from itertools import pairwise

import numpy as np

from classifier.document import CONCLUSION, FINDINGS, HISTORY, Document, Sentence
from classifier.links.instances import Description
from classifier.links.sentence_features import SentenceFeatures, sentence_features
from classifier.links.similarity import (
    against_best_finding,
    agreement,
    as_columns,
    cosines,
    presence,
    ratio,
    share_of_finding,
)
from classifier.text import paragraphs
from classifier.word_lists import CUE_TOPICS, LanguageWords, WordLists

TOPICS = ("stemmer", "stop_words", "concepts", *CUE_TOPICS)
"""The word lists that these features rest on."""

Columns = dict[str, np.ndarray]
"""Features by name, each a matrix that broadcasts to (findings, conclusions)."""

Bags = Sequence[Collection[Hashable]]


def describe(document: Document, word_lists: WordLists) -> Description:
    report = _Report(document, word_lists.of(document.language))
    table = as_columns((len(report.findings), len(report.conclusions)), list(report.columns().values()))
    return Description(table, [sorted({*s.stems, *s.terms}) for s in report.sentences])


class _Report:
    def __init__(self, document: Document, lists: LanguageWords) -> None:
        self.findings, self.conclusions = document.findings, document.conclusions
        self.history = np.array([sentence.section == HISTORY for sentence in document.sentences])
        self.paragraph = np.array(paragraphs(document.text, document.sentences))
        self.sentences = [
            sentence_features(document.text[start:end], lists) for start, end, _ in document.sentences
        ]

    def columns(self) -> Columns:
        sentences = self.sentences
        terms = _weighted([[(term, term in s.denied) for term in s.terms] for s in sentences])
        concepts = [[(name, s.denies(name)) for name in s.anatomy | s.observations] for s in sentences]
        traits = _traits(sentences)
        return {
            **self._similarity("stems", _weighted([s.stems for s in sentences])),
            **self._similarity("grams", _weighted([s.grams for s in sentences])),
            **self._similarity("concepts", _weighted(concepts)),
            **self._similarity("terms", terms),
            **self._coverage(terms),
            **self._surroundings(terms),
            **self._place_in_body(),
            **self._statements(),
            **self._place_in_report(),
            **{f"finding_{name}": values[self.findings, None] for name, values in traits.items()},
            **{f"conclusion_{name}": values[self.conclusions] for name, values in traits.items()},
        }

    def _similarity(self, name: str, vectors: np.ndarray) -> Columns:
        """The paper's f1 to f3, on another view of the sentences."""
        similarity = cosines(vectors[self.findings], vectors[self.conclusions])
        return {
            name: np.sqrt(similarity),
            f"{name}_share": share_of_finding(similarity),
            f"{name}_best": against_best_finding(similarity),
        }

    def _coverage(self, terms: np.ndarray) -> Columns:
        present = (terms > 0).astype(np.float32)
        common, totals = self._overlap(terms, present), terms.sum(axis=1)
        covered = ratio(common, totals[self.conclusions])
        in_one_finding = present * (present[self.findings].sum(axis=0) == 1)
        bigrams = presence([list(pairwise(s.stems)) for s in self.sentences])
        return {
            "covers_conclusion": covered,
            "restates": covered**3,
            "covers_finding": ratio(common, totals[self.findings, None]),
            "only_here": np.log1p(self._overlap(in_one_finding, present)),
            "bigrams": np.log1p(self._overlap(bigrams, bigrams)),
        }

    def _surroundings(self, terms: np.ndarray) -> Columns:
        similarity = cosines(terms[self.findings], terms[self.conclusions])
        unit = ratio(terms[self.findings], np.linalg.norm(terms[self.findings], axis=1, keepdims=True))
        # The other findings' similarities, weighed by their likeness to this one, without a square matrix.
        through_others = unit @ (unit.T @ similarity) - similarity
        return {
            "top_of_conclusion": similarity.max(axis=0),
            "top_of_finding": similarity.max(axis=1, keepdims=True),
            "like_previous": np.append(0, (unit[1:] * unit[:-1]).sum(axis=1))[:, None],
            "through_others": np.sqrt(np.where(through_others > 1e-5, through_others, 0)),
        }

    def _place_in_body(self) -> Columns:
        sides, anatomy = [s.sides for s in self.sentences], [s.anatomy for s in self.sentences]
        levels = self._carried([s.levels for s in self.sentences])
        side = self._agreement(self._carried(sides))
        same_range = self._agreement([[named] if named else [] for named in levels])
        # 1 for the same vertebrae, 0 for an overlap such as L4-5 with L5-S1, -1 for none in common.
        level = (self._agreement(levels) + same_range) / 2
        return {
            "same_side": self._agreement(sides),
            "same_level": level,
            # Side and level pool their evidence, so a model that learned on breasts can read a spine.
            "same_place": (side > 0) | (level > 0),
            "elsewhere": (side < 0) | (level < 0),
            "same_anatomy": self._agreement(anatomy),
            "same_carried_anatomy": self._agreement(self._carried(anatomy)),
        }

    def _statements(self) -> Columns:
        sentences = self.sentences
        # One matrix for both, so that a term has the same column in each half.
        terms, denied = np.split(presence([s.terms for s in sentences] + [s.denied for s in sentences]), 2)
        affirmed = np.maximum(terms - denied, 0)
        observed = presence([s.observations for s in sentences])
        described = observed * observed[self.findings].any(axis=0)
        return {
            "same_size": self._agreement([s.sizes for s in sentences]),
            "same_number": self._agreement([s.numbers for s in sentences]),
            "same_observation": self._agreement([s.observations for s in sentences]),
            "same_normality": self._agreement([[bool(s.denied) or "normal" in s.manner] for s in sentences]),
            "clashes": np.log1p(self._overlap(denied, affirmed) + self._overlap(affirmed, denied)),
            "lacks_observation": ratio(
                self._overlap(1 - observed, described), described[self.conclusions].sum(axis=1)
            ),
        }

    def _place_in_report(self) -> Columns:
        return {
            "history": self.history[self.findings, None],
            "finding_place": np.linspace(0, 1, len(self.findings))[:, None],
            "conclusion_place": np.linspace(0, 1, len(self.conclusions)),
            "continues": (np.diff(self.paragraph[self.findings], prepend=-1) == 0)[:, None],
        }

    def _overlap(self, of_findings: np.ndarray, of_conclusions: np.ndarray) -> np.ndarray:
        return of_findings[self.findings] @ of_conclusions[self.conclusions].T

    def _agreement(self, cues: Bags) -> np.ndarray:
        return agreement(cues, self.findings, self.conclusions)

    def _carried(self, cues: Sequence[frozenset[str]]) -> list[frozenset[str]]:
        """A sentence that names no side, level or organ speaks of the last one named in its paragraph."""
        carried = list(cues)
        for index in range(1, len(carried)):
            if not carried[index] and self.paragraph[index] == self.paragraph[index - 1]:
                carried[index] = carried[index - 1]
        return carried


def _weighted(bags: Bags) -> np.ndarray:
    """As the paper's vectors, but a term in every sentence of a very short report still counts."""
    present = presence(bags)
    return present * np.log((len(bags) + 1) / present.sum(axis=0))


def _traits(sentences: Sequence[SentenceFeatures]) -> Columns:
    rows = [_traits_of(sentence) for sentence in sentences]
    return {name: np.array([row[name] for row in rows], dtype=np.float32) for name in rows[0]}


def _traits_of(sentence: SentenceFeatures) -> dict[str, float]:
    affirmed = [name for name in sentence.observations if not sentence.denies(name)]
    return {
        "length": np.log1p(len(sentence.stems)),
        "denied": len(sentence.denied) / max(len(sentence.terms), 1),
        "observations": min(len(affirmed), 2),
        "sized": bool(sentence.sizes),
        "sided": len(sentence.sides) == 1,
        "refers_back": "referring" in sentence.opening,
        **{name: name in sentence.manner for name in ("normal", "diagnosis", "advice", "category", "stable")},
    }


def _column_names() -> list[str]:
    any_report = Document("a b", (Sentence(0, 1, FINDINGS), Sentence(2, 3, CONCLUSION)))
    return list(_Report(any_report, LanguageWords({})).columns())


COLUMNS = _column_names()
