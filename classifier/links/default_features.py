"""The default model's features that need no labels. They mean the same in every language.

A model file names these columns. A change here needs a new starter, and the old set kept for the older files.
"""

import numpy as np

from classifier.document import CONCLUSION, FINDINGS, HISTORY, Document, Sentence
from classifier.lexicon import mentions
from classifier.links.context import rivals_and_neighbours, runs
from classifier.links.feature_set import FeatureSet
from classifier.links.instances import Description, Instances
from classifier.links.knowledge import knowledge_of
from classifier.links.listing import remainder_columns
from classifier.links.passages import Passages
from classifier.links.relations import Relations
from classifier.links.similarity import as_columns
from classifier.links.statements import Statement, read_statements
from classifier.links.wording import Columns, Wording, weighted
from classifier.text.status import Status
from classifier.word_lists import WordLists

TOPICS = (
    "stemmer",
    "stop_words",
    "manner",
    "sides",
    "conjunctions",
    "spine",
    "weighting",
    "sizes",
    *mentions.TOPICS,
)
"""The word lists that these features rest on."""


def describe(document: Document, word_lists: WordLists) -> Description:
    sentences = read_statements(document, word_lists)
    shape = len(document.findings), len(document.conclusions)
    table = as_columns(shape, list(_columns(document, sentences, word_lists).values()))
    return Description(table, [sorted({*s.stems, *s.terms}) for s in sentences])


def _columns(document: Document, sentences: list[Statement], word_lists: WordLists) -> Columns:
    report, known = Wording(document), knowledge_of(word_lists.lexicon)
    passages = Passages(document, sentences, known)
    terms = weighted([[(term, term in s.denied_terms) for term in s.terms] for s in sentences])
    levels = passages.inherited([s.levels for s in sentences])
    columns = {
        **report.similarity("stems", weighted([s.stems for s in sentences])),
        **report.similarity("grams", weighted([s.grams for s in sentences])),
        **report.similarity("terms", terms),
        **report.similarity("substance", weighted([s.substance for s in sentences])),
        **report.coverage(terms, [s.stems for s in sentences]),
        **report.surroundings(terms),
        **report.place_in_body([s.sides for s in sentences], levels),
        "same_inherited_side": report.agreement(passages.inherited([s.sides for s in sentences])),
        "same_size": report.agreement([s.sizes for s in sentences]),
        "same_number": report.agreement([s.numbers for s in sentences]),
        **Relations(report, sentences, passages, known).columns(),
        **remainder_columns(report, sentences),
        **report.place_in_report(),
        "history": (np.array(passages.sections) == HISTORY)[report.findings, None],
        "follows_on": np.array(passages.follows)[report.findings, None],
        "few_findings": np.array(2 / np.sqrt(len(report.findings))),
        "few_conclusions": np.array(1 / len(report.conclusions)),
        **report.traits([_traits(sentence) for sentence in sentences]),
    }
    # The same words mean less at another side or level, in the question that was asked, or in a heading.
    return columns | {
        "alike_but_elsewhere": columns["terms"] * columns["elsewhere"],
        "alike_in_history": columns["terms"] * columns["history"],
        "alike_in_heading": columns["terms_best"] * columns["finding_heading"],
        "alike_in_general": columns["terms_best"] * columns["general_reassurance"],
        "alike_but_vaguely": columns["terms_best"] * (columns["substance"] == 0),
        "alike_in_ill": columns["terms"] * columns["neither_normal"],
        "alike_but_normal": columns["terms"] * columns["finding_normal"] * (1 - columns["conclusion_normal"]),
        "evidence_in_history": columns["evidence_here"] * columns["history"],
        "both_stable": columns["finding_stable"] * columns["conclusion_stable"],
    }


def _traits(sentence: Statement) -> dict[str, float]:
    return {
        "length": np.log1p(len(sentence.stems)),
        "denied": len(sentence.denied_terms) / max(len(sentence.terms), 1),
        "abnormal": min(len(sentence.abnormal), 3) / 2,
        "urgency": sentence.urgency,
        "normal": sentence.is_normal,
        "rules_out": sentence.rules_out,
        "reassures": sentence.reassures,
        "placed": bool(sentence.parts),
        "examination": bool(sentence.examined),
        "uncertain": Status.UNCERTAIN in sentence.statuses,
        "past": Status.PAST in sentence.statuses,
        "supposed": Status.SUPPOSED in sentence.statuses,
        "stable": "unchanged" in sentence.affirmed,
        "sized": bool(sentence.sizes),
        "sided": len(sentence.sides) == 1,
        "refers_back": sentence.refers_back,
        "only_a_part": sentence.only_names_a_part,
        "heading": sentence.is_heading,
        "mentions_earlier": "referring" in sentence.manner,
        **{
            name: name in sentence.manner
            for name in ("diagnosis", "advice", "category", "turning", "technique")
        },
    }


def _column_names() -> list[str]:
    any_report = Document("a b", (Sentence(0, 1, FINDINGS), Sentence(2, 3, CONCLUSION)))
    no_words = WordLists({}, {any_report.language: {}})
    return list(_columns(any_report, read_statements(any_report, no_words), no_words))


COLUMNS = _column_names()
_FOLLOW_ON = [
    COLUMNS.index(name)
    for name in (
        "continues",
        "follows_on",
        "finding_refers_back",
        "finding_mentions_earlier",
        "like_previous",
        "finding_sized",
        "finding_diagnosis",
        "finding_normal",
        "finding_placed",
        "neither_normal",
    )
]
_GOES_ON = [
    COLUMNS.index(f"conclusion_{name}") for name in ("refers_back", "diagnosis", "advice", "category")
]


def context_features(instances: Instances, margins: np.ndarray) -> np.ndarray:
    def column(name: str) -> np.ndarray:
        return instances.features[:, COLUMNS.index(name)]

    return np.column_stack(
        [
            rivals_and_neighbours(instances, margins, _FOLLOW_ON, _GOES_ON),
            runs(instances, margins, column("follows_on"), column("neither_normal")),
            runs(instances, margins, column("continues"), column("neither_normal")),
        ]
    )


FEATURES = FeatureSet(COLUMNS, TOPICS, describe, context_features)
