"""What every link model can do."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.special import expit

from classifier import modelfile
from classifier.document import Document, Link
from classifier.links.instances import Description, Instances, by_report
from classifier.word_lists import WordLists

KIND = "links"
_BATCH = 500
_MOST_PAIRS = 100_000
"""Each takes some kilobytes, and a single report may have tens of thousands."""


class LinkModel(ABC):
    method: str
    word_lists: WordLists

    @property
    @abstractmethod
    def threshold(self) -> float:
        """A pair is suggested when its probability is at least this."""

    @abstractmethod
    def describe(self, document: Document) -> Description:
        """The features of one report that need no labels."""

    @abstractmethod
    def instances(self, documents: Sequence[Document], assisted: Sequence[bool] | None = None) -> Instances:
        """The reports' pairs, with the features that need no labels, as this model's word lists give them."""

    @abstractmethod
    def log_odds(self, instances: Instances) -> np.ndarray:
        """For each row of what `instances` gave."""

    @abstractmethod
    def parts(self) -> dict[str, Any]:
        """The model as named arrays and JSON values."""

    def has_seen(self, document: Document) -> bool:
        """Whether this is a starter that was trained on the report, and so must not be scored on it."""
        return False

    def probabilities(self, documents: Sequence[Document]) -> list[dict[Link, float]]:
        """For each report, the probability of each of its pairs."""
        found = []
        for batch in _batches(documents):
            instances = self.instances(batch)
            found += by_report(batch, expit(self.log_odds(instances)) if len(instances) else np.zeros(0))
        return found

    def links(self, documents: Sequence[Document]) -> list[set[Link]]:
        """For each report, the links to suggest."""
        return [
            {pair for pair, probability in pairs.items() if probability >= self.threshold}
            for pairs in self.probabilities(documents)
        ]

    def suggest(self, documents: Sequence[Document]) -> list[set[Link]]:
        """`links`, by the name that every task's model has for it."""
        return self.links(documents)

    def to_bytes(self) -> bytes:
        """The model file. It holds its word lists, and single words from the training reports."""
        return modelfile.pack_parts(KIND, {**self.parts(), "method": self.method})


def _batches(documents: Sequence[Document]) -> Iterator[Sequence[Document]]:
    batch: list[Document] = []
    pairs = 0
    for document in documents:
        batch.append(document)
        pairs += len(document.findings) * len(document.conclusions)
        if len(batch) == _BATCH or pairs >= _MOST_PAIRS:
            yield batch
            batch, pairs = [], 0
    if batch:
        yield batch
