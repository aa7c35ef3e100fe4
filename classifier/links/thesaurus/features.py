"""The features of a report's pairs."""

import numpy as np

from classifier.document import CONCLUSION, FINDINGS, HISTORY, Document, Sentence
from classifier.links.context import rivals_and_neighbours
from classifier.links.feature_set import FeatureSet
from classifier.links.instances import Description, Instances
from classifier.links.similarity import as_columns, presence, ratio
from classifier.links.thesaurus.sentences import SentenceFeatures, sentence_features
from classifier.links.wording import Columns, Wording, weighted
from classifier.word_lists import CUE_TOPICS, LanguageWords, WordLists


def _describe(document: Document, word_lists: WordLists) -> Description:
    lists = word_lists.of(document.language)
    sentences = [sentence_features(document.text[start:end], lists) for start, end, _ in document.sentences]
    shape = len(document.findings), len(document.conclusions)
    table = as_columns(shape, list(_columns(document, sentences).values()))
    return Description(table, [sorted({*s.stems, *s.terms}) for s in sentences])


def _columns(document: Document, sentences: list[SentenceFeatures]) -> Columns:
    report = Wording(document)
    terms = weighted([[(term, term in s.denied) for term in s.terms] for s in sentences])
    concepts = [[(name, s.denies(name)) for name in s.anatomy | s.observations] for s in sentences]
    anatomy = [s.anatomy for s in sentences]
    history = np.array([sentence.section == HISTORY for sentence in document.sentences])
    return {
        **report.similarity("stems", weighted([s.stems for s in sentences])),
        **report.similarity("grams", weighted([s.grams for s in sentences])),
        **report.similarity("concepts", weighted(concepts)),
        **report.similarity("terms", terms),
        **report.coverage(terms, [s.stems for s in sentences]),
        **report.surroundings(terms),
        **report.place_in_body([s.sides for s in sentences], [s.levels for s in sentences]),
        "same_anatomy": report.agreement(anatomy),
        "same_carried_anatomy": report.agreement(report.carried(anatomy)),
        **_statements(report, sentences),
        "history": history[report.findings, None],
        **report.place_in_report(),
        **report.traits([_traits(sentence) for sentence in sentences]),
    }


def _statements(report: Wording, sentences: list[SentenceFeatures]) -> Columns:
    # One matrix for both, so that a term has the same column in each half.
    terms, denied = np.split(presence([s.terms for s in sentences] + [s.denied for s in sentences]), 2)
    affirmed = np.maximum(terms - denied, 0)
    observed = presence([s.observations for s in sentences])
    described = observed * observed[report.findings].any(axis=0)
    return {
        "same_size": report.agreement([s.sizes for s in sentences]),
        "same_number": report.agreement([s.numbers for s in sentences]),
        "same_observation": report.agreement([s.observations for s in sentences]),
        "same_normality": report.agreement([[bool(s.denied) or "normal" in s.manner] for s in sentences]),
        "clashes": np.log1p(report.overlap(denied, affirmed) + report.overlap(affirmed, denied)),
        "lacks_observation": ratio(
            report.overlap(1 - observed, described), described[report.conclusions].sum(axis=1)
        ),
    }


def _traits(sentence: SentenceFeatures) -> dict[str, float]:
    affirmed = [name for name in sentence.observations if not sentence.denies(name)]
    return {
        "length": np.log1p(len(sentence.stems)),
        "denied": len(sentence.denied) / max(len(sentence.terms), 1),
        "observations": min(len(affirmed), 2),
        "sized": bool(sentence.sizes),
        "sided": len(sentence.sides) == 1,
        "refers_back": "referring" in sentence.opening,
        **{name: name in sentence.manner for name in ("normal", "diagnosis", "advice", "category", "stable")},
    }


def _column_names() -> list[str]:
    any_report = Document("a b", (Sentence(0, 1, FINDINGS), Sentence(2, 3, CONCLUSION)))
    return list(_columns(any_report, [sentence_features("", LanguageWords({}))] * 2))


_COLUMNS = _column_names()
_FOLLOW_ON = [
    _COLUMNS.index(name)
    for name in ("continues", "finding_refers_back", "like_previous", "finding_sized", "finding_diagnosis")
]
_GOES_ON = [_COLUMNS.index(f"conclusion_{name}") for name in ("refers_back", "diagnosis", "advice")]


def _context(instances: Instances, margins: np.ndarray) -> np.ndarray:
    return rivals_and_neighbours(instances, margins, _FOLLOW_ON, _GOES_ON)


THESAURUS_FEATURES = FeatureSet(
    _COLUMNS, ("stemmer", "stop_words", "concepts", *CUE_TOPICS), _describe, _context
)
