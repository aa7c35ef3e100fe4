"""The default model's features that need no labels. They mean the same in every language.

A model file names these columns, and is refused if they differ: a change here needs a new starter, and a
way to open the older files.
"""

from collections.abc import Collection, Hashable, Sequence
from itertools import pairwise

import numpy as np

from classifier.document import CONCLUSION, FINDINGS, HISTORY, Document, Sentence
from classifier.links.instances import Description
from classifier.links.reading import Reading, read_sentence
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

Columns = dict[str, np.ndarray]
"""Features by name, each a matrix that broadcasts to (findings, conclusions)."""

Bags = Sequence[Collection[Hashable]]


def describe(document: Document) -> Description:
    report = _Report(document)
    table = as_columns((len(report.findings), len(report.conclusions)), list(report.columns().values()))
    return Description(table, [sorted({*reading.stems, *reading.terms}) for reading in report.readings])


class _Report:
    def __init__(self, document: Document) -> None:
        self.findings, self.conclusions = document.findings, document.conclusions
        self.history = np.array([sentence.section == HISTORY for sentence in document.sentences])
        self.paragraph = np.array(paragraphs(document.text, document.sentences))
        self.readings = [
            read_sentence(document.text[start:end], document.language) for start, end, _ in document.sentences
        ]

    def columns(self) -> Columns:
        readings = self.readings
        terms = _weighted([[(term, term in r.denied) for term in r.terms] for r in readings])
        concepts = [[(name, f"#{name}" in r.denied) for name in r.anatomy | r.observations] for r in readings]
        traits = _traits(readings)
        return {
            **self._similarity("stems", _weighted([r.stems for r in readings])),
            **self._similarity("grams", _weighted([r.grams for r in readings])),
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
        bigrams = presence([list(pairwise(r.stems)) for r in self.readings])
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
        sides, anatomy = [r.sides for r in self.readings], [r.anatomy for r in self.readings]
        levels = self._carried([r.levels for r in self.readings])
        side = self._agreement(self._carried(sides))
        # 1 for the same vertebrae, 0 for an overlap such as L4-5 with L5-S1, -1 for none in common.
        level = (
            self._agreement(levels) + self._agreement([[named] if named else [] for named in levels])
        ) / 2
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
        readings = self.readings
        terms, denied = np.split(presence([r.terms for r in readings] + [r.denied for r in readings]), 2)
        affirmed = np.maximum(terms - denied, 0)
        observed = presence([r.observations for r in readings])
        described = observed * observed[self.findings].any(axis=0)
        return {
            "same_size": self._agreement([r.sizes for r in readings]),
            "same_number": self._agreement([r.numbers for r in readings]),
            "same_observation": self._agreement([r.observations for r in readings]),
            "same_normality": self._agreement([[bool(r.denied) or "normal" in r.manner] for r in readings]),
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


def _traits(readings: Sequence[Reading]) -> Columns:
    rows = [
        {
            "length": np.log1p(len(r.stems)),
            "denied": len(r.denied) / max(len(r.terms), 1),
            "observations": min(sum(f"#{name}" not in r.denied for name in r.observations), 2),
            "sized": bool(r.sizes),
            "sided": len(r.sides) == 1,
            "refers_back": "referring" in r.opening,
            **{name: name in r.manner for name in ("normal", "diagnosis", "advice", "category", "stable")},
        }
        for r in readings
    ]
    return {name: np.array([row[name] for row in rows], dtype=np.float32) for name in rows[0]}


COLUMNS = list(_Report(Document("a b", (Sentence(0, 1, FINDINGS), Sentence(2, 3, CONCLUSION)))).columns())
