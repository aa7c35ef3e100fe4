"""Coding by the lexicon and a scheme's titles, which needs no coded reports."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from classifier.codes.columns import Columns
from classifier.codes.scheme import Scheme
from classifier.codes.titles import TitleScorer
from classifier.document import Document
from classifier.lexicon import mentions
from classifier.word_lists import WordLists

TOPICS = (*mentions.TOPICS, "stemmer", "stop_words", "compounds")
"""The word lists that a model must keep to make this scorer again."""


class LexiconScorer:
    """A `Scorer` that learns nothing: the same scheme and word lists make the same one, and making it is cached.

    `columns` has every code that it can give: under ICD-10 about 3,000. A model that keeps them stores
    `scheme.with_codes(…)` of them, so that an update of the list cannot reorder them.
    """

    name = "lexicon"

    def __init__(self, scheme: Scheme, word_lists: WordLists) -> None:
        self.scheme = scheme
        self._titles = TitleScorer(scheme, word_lists)
        self.columns: dict[str, Columns] = self._titles.columns

    def probabilities(self, documents: Sequence[Document]) -> dict[str, np.ndarray]:
        """For each axis, (documents, codes). Most are 0, and so is a whole row where there is nothing to go on.

        What a row lacks of 1 is the chance of some other code. A code's own probability leaves out its descendants'.
        """
        return self._titles.probabilities(documents)

    def word_weights(self, document: Document, words: Sequence[str], parts: Mapping[str, str]) -> np.ndarray:
        return self._titles.word_weights(document, words, parts)

    def to_parts(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        return {}, {}
