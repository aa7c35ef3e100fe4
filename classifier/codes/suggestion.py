"""What a coder answers, and what every coder offers, whichever learner made it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from classifier.code_lists import codes_of, main_code, other_codes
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

    From a coder of `several` codes, `code` holds them all, as `code_lists` writes an answer. `confidence` is then
    the probability that they are exactly the report's, and `ranked` has each node's chance of being among them.
    """

    code: str
    confidence: float
    ranked: dict[str, list[tuple[str, float]]]
    several: bool = False

    @property
    def codes(self) -> list[str]:
        """The main one first."""
        return codes_of(self.code)

    def first_node(self, axis: str) -> str:
        """The best code of one axis, before any backing off."""
        node, _ = self.ranked[axis][0]
        return node

    def ranked_nodes(self, axis: str) -> list[str]:
        return [node for node, _ in self.ranked[axis]]

    def to_json(self) -> dict[str, Any]:
        ranked = {axis: [list(entry) for entry in entries] for axis, entries in self.ranked.items()}
        stored = {"code": self.code, "confidence": self.confidence, "ranked": ranked}
        return {**stored, "several": True} if self.several else stored

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "CodeSuggestion":
        ranked = {axis: [(code, p) for code, p in entries] for axis, entries in stored["ranked"].items()}
        return cls(stored["code"], stored["confidence"], ranked, bool(stored.get("several")))

    def to_record(self) -> dict[str, Any]:
        """The keys that an exported record's `suggestions` has for codes."""
        record: dict[str, Any] = {"code": main_code(self.code), "confidence": self.confidence}
        if self.several:
            record["other_codes"] = other_codes(self.code)
        for axis, entries in self.ranked.items():
            # The only axis of a plain tree is itself called "code", and its list takes that key.
            if axis == "code":
                record["best_code"] = main_code(self.code)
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


def merged_spans(spans: Iterable[Span]) -> list[Span]:
    """In text order, with those that overlap made one."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def evidence_for(coder: Coder, document: Document, answer: str) -> list[Span]:
    """The places of the words that speak for any code of an answer."""
    return merged_spans(span for code in codes_of(answer) for span in coder.evidence(document, code))
