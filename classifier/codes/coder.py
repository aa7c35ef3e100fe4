"""The default coder: a scorer's probabilities, made into suggestions and explained."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from classifier import modelfile
from classifier.codes.association import typical_words
from classifier.codes.cascade import CascadeLearner, CascadeScorer
from classifier.codes.columns import Columns
from classifier.codes.decision import UNCHANGED, Calibration, calibrate, decide
from classifier.codes.ridge import RidgeLearner, RidgeScorer
from classifier.codes.scheme import Scheme, too_short
from classifier.codes.suggestion import CodeSuggestion, Span
from classifier.codes.terms import is_telling, learn_words, placed_tokens
from classifier.codes.titles import TitleScorer
from classifier.document import Document

KIND = "codes-default"
MOST_FOR_RIDGE = 4_000
"""Ridge learns more from each report, but its cost grows with the cube of their number."""

BATCH = 1_000
_MARKED_WORDS = 8
_LEAST_MARKED = 0.15
_LEAST_WEIGHT = 0.1
"""A word is marked only if it has that share of the strongest word's weight, and adds this to the log-odds."""


class Scorer(Protocol):
    name: str
    scheme: Scheme
    columns: dict[str, Columns]

    def probabilities(self, documents: Sequence[Document]) -> dict[str, np.ndarray]:
        """For each axis, (documents, codes). What a row lacks of 1 is the chance of some other code."""

    def word_weights(self, document: Document, words: Sequence[str], parts: Mapping[str, str]) -> np.ndarray:
        """How much each of a report's words speaks for a code."""

    def to_parts(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]: ...


class DefaultCoder:
    """A `Coder`."""

    kind = KIND

    def __init__(
        self,
        scorer: Scorer,
        calibration: Calibration = UNCHANGED,
        typical: Mapping[str, Mapping[str, list[str]]] | None = None,
    ) -> None:
        self.scorer, self._calibration, self._typical = scorer, calibration, typical or {}
        self.scheme = scorer.scheme
        self.method = "titles" if isinstance(scorer, TitleScorer) else "default"
        self.codes = {axis: columns.codes for axis, columns in scorer.columns.items()}

    def suggest(self, documents: Sequence[Document]) -> list[CodeSuggestion | None]:
        suggestions: list[CodeSuggestion | None] = [None] * len(documents)
        if not all(self.codes.values()):
            return suggestions
        for start in range(0, len(documents), BATCH):
            rows = range(start, min(start + BATCH, len(documents)))
            if not (batch := [row for row in rows if _is_codable(documents[row].text)]):
                continue
            probabilities = self.scorer.probabilities([documents[row] for row in batch])
            decided = decide(self.scheme, self.scorer.columns, probabilities, self._calibration)
            for row, suggestion in zip(batch, decided, strict=True):
                suggestions[row] = suggestion
        return suggestions

    def probabilities(self, documents: Sequence[Document]) -> dict[str, np.ndarray]:
        rows = {
            axis: np.zeros((len(documents), len(codes)), np.float32) for axis, codes in self.codes.items()
        }
        for start in range(0, len(documents) if all(self.codes.values()) else 0, BATCH):
            for axis, found in self.scorer.probabilities(documents[start : start + BATCH]).items():
                rows[axis][start : start + BATCH] = found / found.sum(axis=1, keepdims=True)
        return rows

    def evidence(self, document: Document, code: str) -> list[Span]:
        placed = [
            (word, span) for word, span in placed_tokens(document.text) if is_telling(word, document.language)
        ]
        words = list(dict.fromkeys(word for word, _ in placed))
        if not words:
            return []
        weights = self.scorer.word_weights(document, words, self.scheme.parts(code))
        least = max(weights.max() * _LEAST_MARKED, _LEAST_WEIGHT)
        marked = {
            words[i] for i in np.argsort(-weights, kind="stable")[:_MARKED_WORDS] if weights[i] >= least
        }
        return sorted({span for word, span in placed if word in marked})

    def typical_words(self, axis: str, code: str) -> list[str]:
        return list(self._typical.get(axis, {}).get(code, ()))

    def to_parts(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        learned, arrays = self.scorer.to_parts()
        header = {"scheme": self.scheme.to_json(), "scorer": self.scorer.name, "learned": learned}
        return header | {"calibration": self._calibration, "typical": self._typical}, arrays

    def to_bytes(self) -> bytes:
        return modelfile.pack(KIND, *self.to_parts())


def _is_codable(text: str) -> bool:
    # A report's first line nearly always settles it, and is quicker to split.
    return not (too_short(text[:80]) and too_short(text))


def title_coder(scheme: Scheme) -> DefaultCoder:
    """The coder for a study with no labels. Under a scheme with no titles either, it suggests nothing."""
    return DefaultCoder(TitleScorer(scheme))


def fit_default(
    documents: Sequence[Document],
    codes: Sequence[str],
    scheme: Scheme,
    groups: np.ndarray,
    *,
    large: bool,
    explain: bool = True,
) -> DefaultCoder:
    """Train on reports and their whole codes. Without `explain`, the coder has no typical words."""
    parts = {code: scheme.parts(code) for code in set(codes)}
    nodes = {axis: [parts[code][axis] for code in codes] for axis in scheme.axes}
    words, counts = learn_words([document.text for document in documents])
    fitted: CascadeLearner | RidgeLearner
    if large:
        fitted = CascadeLearner().fit(documents, nodes, scheme, groups, words, counts)
    else:
        fitted = RidgeLearner().fit(documents, nodes, scheme, groups)
    scorer, rows, held_out = fitted.scorer_, fitted.held_out_rows_, fitted.held_out_
    calibration = calibrate(decide(scheme, scorer.columns, held_out), [codes[row] for row in rows], scheme)
    typical = typical_words(documents, words, counts, nodes, scheme) if explain else None
    return DefaultCoder(scorer, calibration, typical)


def load_default(header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> DefaultCoder:
    readers: dict[str, Callable[..., Scorer]] = {
        "titles": TitleScorer.from_parts,
        "ridge": RidgeScorer.from_parts,
        "cascade": CascadeScorer.from_parts,
    }
    scorer = readers[header["scorer"]](Scheme.from_json(header["scheme"]), header["learned"], arrays)
    slope, intercept = header["calibration"]
    for by_code in header["typical"].values():
        modelfile.require(all(isinstance(word, str) for words in by_code.values() for word in words))
    return DefaultCoder(scorer, (float(slope), float(intercept)), header["typical"])
