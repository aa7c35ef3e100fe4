"""The shipped starter's F on PARROT's model-labelled links, which trained nothing.

python -m tests.benchmarks.links_parrot [--part development|held-back|all]

The house style is learned from the part's reports without their labels, as if its many hospitals were one study.
"""

import argparse

import numpy as np

from classifier.links import starter_model
from classifier.links.build_starter import labelled
from classifier.links.instances import label_pairs
from classifier.links.scores import pooled_scores
from classifier.text import read_document
from tests.benchmarks import parrot

RESAMPLES = 1000


def scores(model, documents, links):
    selected = model.links(documents)
    found = pooled_scores(label_pairs(documents, selected), label_pairs(documents, links))
    counts = np.array([(2 * len(a & b), len(a) + len(b)) for a, b in zip(selected, links, strict=True)])
    drawn = np.random.default_rng(0).choice(counts, (RESAMPLES, len(counts))).sum(axis=1)
    low, high = np.percentile(drawn[:, 0] / drawn[:, 1].clip(1), [2.5, 97.5])
    return (
        f"F {found['f']:.3f} (95%: {low:.2f} to {high:.2f}), "
        f"precision {found['precision']:.2f}, recall {found['recall']:.2f}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parrot.add_part_option(parser)
    part = parser.parse_args().part
    identifiers, documents, links = labelled(parrot.records("links/parrot.jsonl", part))
    starter = starter_model()
    print(f"{len(documents)} reports, {sum(map(len, links))} links: {scores(starter, documents, links)}")
    for language in sorted({document.language for document in documents}):
        rows = [row for row, document in enumerate(documents) if document.language == language]
        found = scores(starter, [documents[row] for row in rows], [links[row] for row in rows])
        print(f"  {language}, {len(rows)} reports: {found}")
    others = [each for each in parrot.records("reports/parrot.jsonl", part) if each["id"] not in identifiers]
    adapted = starter.adapted_to(
        documents + [read_document(each["text"], each["language"]) for each in others]
    )
    print(
        f"With the house style of {adapted.house_style.reports} reports: {scores(adapted, documents, links)}"
    )


if __name__ == "__main__":
    main()
