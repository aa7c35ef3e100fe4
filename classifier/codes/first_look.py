"""What is known of a report before any label: its reading by the lexicon, and the no-label coder's opinion.

That is most of the work of training on a few hundred reports, and it is the same in every fold.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

import numpy as np

from classifier.codes.lexicon_scorer import LexiconScorer
from classifier.codes.scheme import Scheme
from classifier.codes.subjects import Reading, read_report
from classifier.document import Document
from classifier.word_lists import WordLists


class FirstLook(NamedTuple):
    reading: Reading
    chances: dict[str, tuple[np.ndarray, np.ndarray]]
    """For each axis, the no-label coder's columns that it has a reason for, and their probabilities."""


_kept: ContextVar[dict[tuple[Scheme, WordLists, Document], FirstLook] | None] = ContextVar(
    "kept", default=None
)


@contextmanager
def looking_once() -> Iterator[None]:
    """Within this, a report is looked at only once. Nothing of it is kept afterwards."""
    token = _kept.set({})
    try:
        yield
    finally:
        _kept.reset(token)


def first_looks(
    documents: Sequence[Document], starter: LexiconScorer, word_lists: WordLists
) -> list[FirstLook]:
    kept = _kept.get()
    if kept is None:
        kept = {}
    keys = [(starter.scheme, word_lists, document) for document in documents]
    for key, document in zip(keys, documents, strict=True):
        if key not in kept:
            reading = read_report(document, word_lists)
            found = starter.probabilities([document], [reading])
            chances = {axis: (np.flatnonzero(row), row[row != 0]) for axis, (row,) in found.items()}
            kept[key] = FirstLook(reading, chances)
    return [kept[key] for key in keys]
