"""Rebuilds the starter model: `python -m classifier.links.build_starter REFERENCE.jsonl`.

It learns from the reports in the languages' `starter/` folders, made less tidy, and from those of the file.
Each record needs `text`, `language`, `sentences` and one annotation with `links`. The file keeps weights,
single words that several reports share, and checksums of each report; no sentence can be read from it.
"""

import argparse
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from classifier.document import Document, Link, Sentence
from classifier.folds import group_reports, text_digest
from classifier.links.default import DefaultModel
from classifier.links.instances import Instances, Links, label_pairs
from classifier.links.learner import LinkLearner
from classifier.links.loading import STARTER_FILE
from classifier.links.untidying import untidied
from classifier.links.written_reports import written_reports
from classifier.modelfile import with_training_texts

LEAST_REPORTS_PER_WORD = 3
_FIRST_SHARE = 0.5
_CAUTION = 0.4
"""Taken off the log odds. A model is too sure on reports of a source that it has not seen."""


def fit_starter(documents: Sequence[Document], links: Links) -> DefaultModel:
    groups = group_reports([document.text for document in documents])
    learner = LinkLearner(starter=False, first_share=_FIRST_SHARE)
    instances = _common_words_only(learner.instances(documents, groups))
    model = learner.model_of(instances, label_pairs(documents, links))
    platt = model.platt._replace(intercept=model.platt.intercept - _CAUTION)
    return replace(model, platt=platt, seen=np.unique(instances.fingerprints))


def _common_words_only(instances: Instances) -> Instances:
    """A rare word could be a name, and a number a date. What begins with # is a concept of the lexicon."""
    report = np.zeros(instances.words.shape[0], dtype=int)
    report[instances.finding] = report[instances.conclusion] = instances.report
    sentences, words = instances.words.nonzero()
    # Each word once for each report that has it.
    _, words = np.unique(np.column_stack([report[sentences], words]), axis=0).T
    reports = np.bincount(words)
    kept = [
        place
        for place, word in enumerate(instances.vocabulary)
        if reports[place] >= LEAST_REPORTS_PER_WORD and (word.isalpha() or word.startswith("#"))
    ]
    return replace(
        instances, words=instances.words[:, kept], vocabulary=[instances.vocabulary[i] for i in kept]
    )


def read_labelled(path: Path) -> tuple[list[str], list[Document], list[set[Link]]]:
    """The identifiers, documents and first annotator's links of a JSONL file."""
    with path.open(encoding="utf-8") as file:
        return labelled([json.loads(line) for line in file])


def labelled(records: Sequence[dict[str, Any]]) -> tuple[list[str], list[Document], list[set[Link]]]:
    documents = [
        Document(record["text"], tuple(Sentence(**span) for span in record["sentences"]), record["language"])
        for record in records
    ]
    links = [{(f, c) for f, c in record["annotations"][0]["links"]} for record in records]
    return [record["id"] for record in records], documents, links


def training_reports(reference: Path) -> tuple[list[Document], list[set[Link]]]:
    """All that the shipped starter learns from."""
    _, documents, links = read_labelled(reference)
    return with_written_reports(documents, links)


def with_written_reports(
    documents: Sequence[Document], links: Links
) -> tuple[list[Document], list[set[Link]]]:
    written = [untidied(each.document, each.links) for each in written_reports()]
    return (
        [*documents, *(document for document, _ in written)],
        [*map(set, links), *(drawn for _, drawn in written)],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the starter link model.")
    parser.add_argument("reference", type=Path)
    parser.add_argument("--output", type=Path, default=Path(str(STARTER_FILE)))
    arguments = parser.parse_args()
    documents, links = training_reports(arguments.reference)
    digests = [text_digest(document.text) for document in documents]
    size = arguments.output.write_bytes(
        with_training_texts(fit_starter(documents, links).to_bytes(), digests)
    )
    print(f"Wrote {arguments.output}: {size:,} bytes from {len(documents)} reports.")


if __name__ == "__main__":
    main()
