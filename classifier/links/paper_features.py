"""The thirteen features of Sevenster et al. (2013), in their six families.

f1 to f6 follow the printed formulas. The last two families are described only in a supplement that we
lack, so their seven features are our own.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from classifier.document import HISTORY, Document
from classifier.links.instances import Description
from classifier.links.similarity import (
    against_best_finding,
    agreement,
    as_columns,
    cosines,
    idf_vectors,
    share_of_finding,
)
from classifier.text.cues import cues_of
from classifier.text.folding import words
from classifier.translation import gettext_noop
from classifier.word_lists import CUE_TOPICS, WordLists

TOPICS = ("stop_words", *CUE_TOPICS)
"""The word lists that these features rest on."""


class Family(NamedTuple):
    title: str
    features: tuple[str, ...]


FAMILIES = {
    "Sim": Family(gettext_noop("Sentence similarity"), ("similarity",)),
    "RelS": Family(
        gettext_noop("Relative sentence similarity"), ("share_of_finding", "against_best_finding")
    ),
    "WSal": Family(gettext_noop("Word saliency"), ("saliency",)),
    "APr": Family(gettext_noop("A priori probability"), ("finding_prior", "conclusion_prior")),
    "StrP": Family(
        gettext_noop("Structural properties"),
        ("finding_place", "conclusion_place", "history", "length_ratio"),
    ),
    "Dom": Family(gettext_noop("Domain knowledge"), ("same_side", "same_negation", "same_size_or_level")),
}
PAPER_FAMILIES = ("Sim", "RelS", "WSal", "APr")
"""The families that the paper found best: f1 to f6."""

_LEARNED = ("WSal", "APr")
_IN_COLUMN_ORDER = [name for name in FAMILIES if name not in _LEARNED] + list(_LEARNED)
COLUMNS = [feature for name in _IN_COLUMN_ORDER for feature in FAMILIES[name].features]
"""The ten columns of `describe`, then the three of the language models."""


def columns_of(families: Iterable[str]) -> list[int]:
    return sorted(COLUMNS.index(feature) for name in families for feature in FAMILIES[name].features)


def describe(document: Document, word_lists: WordLists) -> Description:
    findings, conclusions = document.findings, document.conclusions
    lists = word_lists.of(document.language)
    cues = cues_of(lists)
    texts = [document.sentence(index) for index in range(len(document.sentences))]
    bags = [[word for word in words(text) if word not in lists.stop_words] for text in texts]
    vectors = idf_vectors(bags)
    similarity = cosines(vectors[findings], vectors[conclusions])
    lengths = np.log1p([len(bag) for bag in bags])
    sides = [cues.sides(text) for text in texts]
    negated = [{bool(cues.negated_spans(text))} for text in texts]
    details = [{*cues.sizes(text), *cues.levels(text)} for text in texts]
    columns = [
        similarity,
        share_of_finding(similarity),
        against_best_finding(similarity),
        np.linspace(0, 1, len(findings))[:, None],
        np.linspace(0, 1, len(conclusions)),
        np.array([document.sentences[index].section == HISTORY for index in findings])[:, None],
        lengths[findings, None] - lengths[conclusions],
        agreement(sides, findings, conclusions),
        agreement(negated, findings, conclusions),
        agreement(details, findings, conclusions),
    ]
    return Description(as_columns(similarity.shape, columns), bags)
