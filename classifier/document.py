"""A report as the learners see it: its text and the places of its linkable sentences."""

import hashlib
from dataclasses import dataclass
from typing import NamedTuple

HISTORY = "history"
FINDINGS = "findings"
CONCLUSION = "conclusion"
LINKABLE = (HISTORY, FINDINGS, CONCLUSION)

Link = tuple[int, int]
"""A finding sentence and a conclusion sentence, as indexes into a document's sentences."""


class Sentence(NamedTuple):
    """A linkable sentence. Offsets count code points; `section` is one of `LINKABLE`."""

    start: int
    end: int
    section: str


class Section(NamedTuple):
    """A stretch of a report. Its header is `text[start:body]` and may be empty."""

    start: int
    body: int
    end: int
    kind: str


@dataclass(frozen=True, slots=True)
class Document:
    text: str
    sentences: tuple[Sentence, ...] = ()
    language: str = "en"

    @property
    def findings(self) -> list[int]:
        """Indexes of the finding sentences, which include the clinical history."""
        return [i for i, sentence in enumerate(self.sentences) if sentence.section != CONCLUSION]

    @property
    def conclusions(self) -> list[int]:
        return [i for i, sentence in enumerate(self.sentences) if sentence.section == CONCLUSION]

    @property
    def pairs(self) -> list[Link]:
        """Every link that could be drawn, ordered by finding and then by conclusion."""
        conclusions = self.conclusions
        return [(finding, conclusion) for finding in self.findings for conclusion in conclusions]

    def sentence(self, index: int) -> str:
        start, end, _ = self.sentences[index]
        return self.text[start:end]


def text_digest(text: str) -> str:
    """Sixteen hexadecimal digits, shared by texts that differ only in case and white space."""
    folded = " ".join(text.casefold().split())
    return hashlib.blake2b(folded.encode(errors="replace"), digest_size=8).hexdigest()
