"""What a coder answers, and what every coder offers, whichever learner made it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from classifier.document import Document

if TYPE_CHECKING:
    from classifier.codes.scheme import Scheme

RANKED = 5
"""How many codes of each axis a suggestion lists."""

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class CodeSuggestion:
    """A coder's answer for one report.

    `code` is whole and legal. An unsure coder stops at a shallower code than its first choice, and
    `confidence` is the probability that `code` is right as far as it goes. `ranked` lists each axis's best
    codes with their probabilities, best first, before any such backing off; there, a pathology
    code has its macro-area digit in front.
    """

    code: str
    confidence: float
    ranked: dict[str, list[tuple[str, float]]]

    def first_node(self, axis: str) -> str:
        """The best code of one axis, before any backing off."""
        node, _ = self.ranked[axis][0]
        return node

    def ranked_nodes(self, axis: str) -> list[str]:
        return [node for node, _ in self.ranked[axis]]

    def to_json(self) -> dict[str, Any]:
        ranked = {axis: [list(entry) for entry in entries] for axis, entries in self.ranked.items()}
        return {"code": self.code, "confidence": self.confidence, "ranked": ranked}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "CodeSuggestion":
        ranked = {axis: [(code, p) for code, p in entries] for axis, entries in stored["ranked"].items()}
        return cls(stored["code"], stored["confidence"], ranked)

    def to_record(self) -> dict[str, Any]:
        """The keys that an exported record's `suggestions` has for codes."""
        record: dict[str, Any] = {"code": self.code, "confidence": self.confidence}
        for axis, entries in self.ranked.items():
            # The only axis of a plain tree is itself called "code", and its list takes that key.
            if axis == "code":
                record["best_code"] = self.code
            record[axis] = [{"code": code, "probability": p} for code, p in entries]
        return record


class Coder(Protocol):
    """A model that codes reports."""

    @property
    def method(self) -> str:
        """`default`, `paper`, or `titles` for the fallback that has seen no labels."""

    @property
    def scheme(self) -> "Scheme":
        """The scheme that it was made for."""

    @property
    def codes(self) -> Mapping[str, Sequence[str]]:
        """The codes of each axis that the coder can give: the columns of `probabilities`."""

    def suggest(self, documents: Sequence[Document]) -> list[CodeSuggestion | None]:
        """A suggestion for each report, or None. `why_no_suggestion` tells why."""

    def probabilities(self, documents: Sequence[Document]) -> dict[str, np.ndarray]:
        """For each axis, (documents, codes): the probability that a report has exactly that code.

        Every row sums to 1, short reports' too. The arrays are dense, so pass an archive in batches.
        """

    def evidence(self, document: Document, code: str) -> list[Span]:
        """The places of the words that speak for a whole code, in text order."""

    def typical_words(self, axis: str, code: str) -> list[str]:
        """The words that best tell a node of an axis, best first; none for a node never seen."""

    def to_bytes(self) -> bytes:
        """The model file, which `classifier.codes.load_coder` opens."""
