"""The default model's features that need no labels. None depends on a report's language."""

from collections.abc import Collection, Hashable, Sequence
from itertools import pairwise

import numpy as np

from classifier.document import CONCLUSION, FINDINGS, HISTORY, Document, Sentence
from classifier.links.instances import Description
from classifier.links.reading import Reading, read_sentence
from classifier.links.similarity import (
    against_best_finding,
    agreement,
    as_columns,
    cosines,
    presence,
    ratio,
    share_of_finding,
)
from classifier.text import paragraphs

Columns = dict[str, np.ndarray]


def describe(document: Document) -> Description:
    readings = [
        read_sentence(document.sentence(i), document.language) for i in range(len(document.sentences))
    ]
    columns = _named_features(document, readings)
    shape = len(document.findings), len(document.conclusions)
    return Description(as_columns(shape, list(columns.values())), [_lexical_terms(r) for r in readings])


def _named_features(document: Document, readings: Sequence[Reading]) -> Columns:
    """Each feature as a matrix that broadcasts to (findings, conclusions)."""
    findings, conclusions = document.findings, document.conclusions
    paragraph = np.array(paragraphs(document.text, document.sentences))
    return {
        **_similarities(readings, findings, conclusions),
        **_agreements(readings, paragraph, findings, conclusions),
        **{f"finding_{k}": v[findings, None] for k, v in _own(readings).items()},
        **{f"conclusion_{k}": v[conclusions] for k, v in _own(readings).items()},
        "history": np.array([document.sentences[i].section == HISTORY for i in findings])[:, None],
        "finding_place": np.linspace(0, 1, len(findings))[:, None],
        "conclusion_place": np.linspace(0, 1, len(conclusions)),
        "continues": (np.diff(paragraph[findings], prepend=-1) == 0)[:, None],
    }


def _lexical_terms(reading: Reading) -> list[str]:
    return sorted({*reading.stems, *reading.terms})


def _weighted(bags: Sequence[Collection[Hashable]]) -> np.ndarray:
    present = presence(bags)
    return present * np.log((len(bags) + 1) / present.sum(axis=0))


def _similarities(readings: Sequence[Reading], findings: list[int], conclusions: list[int]) -> Columns:
    views: dict[str, Sequence[Collection[Hashable]]] = {
        "stems": [r.stems for r in readings],
        "grams": [r.grams for r in readings],
        "terms": [[(term, term in r.denied) for term in r.terms] for r in readings],
        "concepts": [[(c, f"#{c}" in r.denied) for c in r.anatomy | r.observations] for r in readings],
    }
    columns = {}
    for name, bags in views.items():
        vectors = _weighted(bags)
        similarity = cosines(vectors[findings], vectors[conclusions])
        columns[name] = np.sqrt(similarity)
        columns[f"{name}_share"] = share_of_finding(similarity)
        columns[f"{name}_best"] = against_best_finding(similarity)
        if name == "terms":
            common = vectors[findings] @ (vectors[conclusions] > 0).T
            totals = vectors.sum(axis=1)
            columns["covers_conclusion"] = ratio(common, totals[conclusions])
            columns["covers_finding"] = ratio(common, totals[findings, None])
            present = (vectors > 0).astype(np.float32)
            holders = present[findings].sum(axis=0)
            columns["only_here"] = np.log1p((present[findings] * (holders == 1)) @ present[conclusions].T)
            columns["top_of_conclusion"] = similarity.max(axis=0)
            columns["top_of_finding"] = similarity.max(axis=1, keepdims=True)
            among = cosines(vectors[findings], vectors[findings])
            np.fill_diagonal(among, 0)
            columns["like_previous"] = np.append(0, np.diag(among, 1))[:, None]
            columns["through_others"] = np.sqrt(among @ similarity)
    bigrams = presence([list(pairwise(r.stems)) for r in readings])
    columns["bigrams"] = np.log1p(bigrams[findings] @ bigrams[conclusions].T)
    return columns


def _agreements(
    readings: Sequence[Reading], paragraph: np.ndarray, findings: list[int], conclusions: list[int]
) -> Columns:
    levels = _carried([r.levels for r in readings], paragraph)
    cues: dict[str, Sequence[Collection[Hashable]]] = {
        "side": [r.sides for r in readings],
        "carried_side": _carried([r.sides for r in readings], paragraph),
        "level": levels,
        "exact_level": [[named] if named else [] for named in levels],
        "size": [r.sizes for r in readings],
        "number": [r.numbers for r in readings],
        "anatomy": [r.anatomy for r in readings],
        "carried_anatomy": _carried([r.anatomy for r in readings], paragraph),
        "observation": [r.observations for r in readings],
        "abnormal": [[not r.denied and "normal" not in r.manner] for r in readings],
    }
    columns = {f"same_{name}": agreement(bags, findings, conclusions) for name, bags in cues.items()}
    # Side and level pool their evidence, so a model that learned on breasts and lungs can read a spine.
    side, level = columns["same_carried_side"], columns.pop("same_level") + columns.pop("same_exact_level")
    columns["same_carried_side"] = np.maximum(side, level > 1).clip(0)
    columns["elsewhere"] = (side < 0) | (level < 0)
    columns["same_level"] = level / 2
    terms = presence([r.terms for r in readings] + [r.denied for r in readings])
    denied = terms[len(readings) :]
    affirmed = np.maximum(terms[: len(readings)] - denied, 0)
    clashes = denied[findings] @ affirmed[conclusions].T + affirmed[findings] @ denied[conclusions].T
    columns["clashes"] = np.log1p(clashes)
    return columns


def _carried(cues: Sequence[frozenset[str]], paragraph: np.ndarray) -> list[frozenset[str]]:
    """A sentence that names no side, level or organ speaks of the last one named in its paragraph."""
    carried = list(cues)
    for index in range(1, len(carried)):
        if not carried[index] and paragraph[index] == paragraph[index - 1]:
            carried[index] = carried[index - 1]
    return carried


def _own(readings: Sequence[Reading]) -> Columns:
    rows = [
        {
            "length": np.log1p(len(r.stems)),
            "denied": len(r.denied) / max(len(r.terms), 1),
            "observations": min(sum(f"#{name}" not in r.denied for name in r.observations), 2),
            "sized": bool(r.sizes),
            "sided": len(r.sides) == 1,
            "refers_back": "referring" in r.opening,
            **{name: name in r.manner for name in ("normal", "diagnosis", "advice", "category", "stable")},
        }
        for r in readings
    ]
    return {name: np.array([row[name] for row in rows], dtype=np.float32) for name in rows[0]}


def _column_names() -> list[str]:
    document = Document("a b", (Sentence(0, 1, FINDINGS), Sentence(2, 3, CONCLUSION)))
    return list(_named_features(document, [read_sentence("a", "en")] * 2))


COLUMNS = _column_names()
