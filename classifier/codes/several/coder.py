"""The trained coder of several codes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from classifier import modelfile
from classifier.codes import lexicon_scorer
from classifier.codes.columns import Columns, incidence
from classifier.codes.decision import UNCHANGED, Calibration, recalibrated
from classifier.codes.passages import read_passages
from classifier.codes.scheme import Scheme, too_short
from classifier.codes.several.decision import Chances, Habits, chances_on, decide_set
from classifier.codes.several.scorers import Scorers
from classifier.codes.several.starter import SetStarter
from classifier.codes.several.terms import placed_terms
from classifier.codes.several.weighing import PRIOR, Hints, Proposer
from classifier.codes.suggestion import CodeSuggestion, Span, merged_spans
from classifier.codes.terms import numbered
from classifier.document import Document
from classifier.modelfile import require

KIND = "codes-several"
_BATCH = 500
_MARKED_TERMS = 4
_LEAST_MARKED = 0.3


@dataclass(eq=False)
class SetCoder:
    """A `Coder`. `reports_under` has, by axis and node, the number of training reports with a code there or below."""

    starter: SetStarter
    terms: list[str]
    proposer: Proposer
    weights: np.ndarray
    habits: Habits
    calibration: Calibration = UNCHANGED
    reports_under: dict[str, dict[str, int]] = field(default_factory=dict)
    typical: dict[str, dict[str, list[str]]] = field(default_factory=dict)

    kind = KIND
    method = "default"
    several = True

    def __post_init__(self) -> None:
        self.scheme, self.word_lists = self.starter.scheme, self.starter.word_lists
        self._numbers: dict[Any, int] = numbered(self.terms)
        parts = [self.scheme.parts(code) for code in self.proposer.codes]
        self.codes = {
            axis: Columns(self.scheme, axis, (each[axis] for each in parts)).codes
            for axis in self.scheme.axes
        }

    def chances(self, documents: Sequence[Document]) -> Iterator[Chances]:
        for start in range(0, len(documents), _BATCH):
            rows: list[dict[Any, float]] = []
            hints = []
            for document in documents[start : start + _BATCH]:
                opinion = self.starter.opinion(document)
                terms = placed_terms(opinion.reading.passages, self.word_lists, document.language)
                rows.append(dict.fromkeys(terms, 1))
                hints.append(Hints.of(opinion))
            for candidates in self.proposer.candidates(incidence(rows, self._numbers), hints):
                yield candidates.chances(self.weights)

    def suggest(self, documents: Sequence[Document]) -> list[CodeSuggestion | None]:
        suggestions: list[CodeSuggestion | None] = [None] * len(documents)
        rows = [row for row, document in enumerate(documents) if not too_short(document.text)]
        for row, chances in zip(rows, self.chances([documents[row] for row in rows]), strict=True):
            suggestions[row] = recalibrated(decide_set(self.proposer, self.habits, chances), self.calibration)
        return suggestions

    def in_columns(self, axis: str, found: Sequence[Chances]) -> sparse.csr_array:
        """(reports, codes of the axis). Those that no training report has are left out."""
        columns: dict[Any, int] = numbered(self.codes[axis])
        return incidence([chances_on(self.scheme, axis, chances) for chances in found], columns)

    def probabilities(self, documents: Sequence[Document]) -> dict[str, np.ndarray]:
        """Each is the chance that a report has that code, so a row need not sum to 1."""
        found = list(self.chances(documents))
        return {axis: self.in_columns(axis, found).toarray() for axis in self.scheme.axes}

    def evidence(self, document: Document, code: str) -> list[Span]:
        """The weightiest terms of the code's regression, or else what the lexicon has for it."""
        weighed: list[tuple[float, list[Span]]] = []
        if (column := self.proposer.columns.get(code)) is not None:
            terms = placed_terms(read_passages(document, self.word_lists), self.word_lists, document.language)
            known = [term for term in terms if term in self._numbers]
            weights = self.proposer.scorers.weights[:, [column]].toarray().ravel()
            weighed = sorted(((weights[self._numbers[term]], terms[term]) for term in known), reverse=True)
        least = _LEAST_MARKED * max(weighed[0][0], 1) if weighed else 0
        spans = [spans[0] for weight, spans in weighed[:_MARKED_TERMS] if weight >= least]
        return merged_spans(spans) or (
            self.starter.evidence(document, code) if all(self.starter.codes.values()) else []
        )

    def typical_words(self, axis: str, code: str) -> list[str]:
        return list(self.typical.get(axis, {}).get(code, ()))

    def to_parts(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        proposer, scorers = self.proposer, self.proposer.scorers
        header = {
            "scheme": self.scheme.to_json(),
            "word_lists": self.word_lists.to_json(),
            "terms": self.terms,
            "codes": proposer.codes,
            **self.habits._asdict(),
            "calibration": self.calibration,
            "reports_under": self.reports_under,
            "typical": self.typical,
        }
        arrays = {
            "counts": proposer.counts,
            "signs": self.weights,
            "biases": scorers.biases,
            "rarity": scorers.rarity,
        }
        for name, matrix in (("weights", scorers.weights), ("centroids", scorers.centroids)):
            arrays |= {
                f"{name}_values": matrix.data,
                f"{name}_columns": matrix.indices,
                f"{name}_starts": matrix.indptr,
            }
        return header, arrays

    def to_bytes(self) -> bytes:
        return modelfile.pack(KIND, *self.to_parts())


def load_set_coder(header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> SetCoder:
    scheme, terms, codes = Scheme.from_json(header["scheme"]), header["terms"], header["codes"]
    require(all(scheme.check(code) == code for code in codes))

    def matrix(name: str) -> sparse.csr_array:
        values, columns, starts = (arrays[f"{name}_{part}"] for part in ("values", "columns", "starts"))
        found = sparse.csr_array((values.astype(np.float32), columns, starts), shape=(len(terms), len(codes)))
        modelfile.check_sparse(found)
        return found

    counts, biases, rarity = arrays["counts"], arrays["biases"], arrays["rarity"].astype(np.float32)
    require(counts.shape == biases.shape == (len(codes),) and counts.min() > 0)
    require(rarity.shape == (len(terms),) and arrays["signs"].shape == PRIOR.shape)
    for by_code in header["typical"].values():
        require(all(isinstance(word, str) for words in by_code.values() for word in words))
    slope, intercept = header["calibration"]
    return SetCoder(
        SetStarter(scheme, modelfile.word_lists(header, lexicon_scorer.TOPICS)),
        terms,
        Proposer(scheme, codes, counts, Scorers(matrix("weights"), biases, matrix("centroids"), rarity)),
        arrays["signs"],
        Habits(float(header["threshold"]), {code: float(share) for code, share in header["leading"].items()}),
        (float(slope), float(intercept)),
        {
            axis: {node: int(count) for node, count in header["reports_under"][axis].items()}
            for axis in scheme.axes
        },
        header["typical"],
    )
