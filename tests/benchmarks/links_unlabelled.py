"""What a starter gains from a study's unlabelled reports, on each source of the model-labelled reference set.

python -m tests.benchmarks.links_unlabelled

The starter is built without the source, and reads some of the source's reports without labels. The shipped weights
of the correction were fitted on all three sources, so the last figure of a line uses weights from the other two.
"""

import csv
import json
import random
from dataclasses import replace

import numpy as np
from scipy.special import expit

from classifier.links.build_starter import fit_starter, read_labelled, with_written_reports
from classifier.links.calibration import fit_logistic
from classifier.links.house_style import Weights
from classifier.links.instances import fingerprints, label_pairs
from classifier.links.scores import pooled_scores
from classifier.text import read_document
from tests.shared import DATA

SOURCES = ("mts", "openi", "mamo")
SIZES = (100, 300, 900)
NO_CORRECTION = np.array([1.0, 0, 0, 0, 0, 0])


def texts_of(source):
    name = {"mts": "mtsamples.jsonl", "openi": "openi.csv", "mamo": "mammography_es.csv"}[source]
    with (DATA / "reports" / name).open(encoding="utf-8", newline="") as file:
        rows = list(map(json.loads, file) if source == "mts" else csv.DictReader(file))
    layout = "INDICATION: {indication}\nFINDINGS: {findings}\nIMPRESSION: {impression}"
    return sorted({layout.format(**row) if source == "openi" else row["text"] for row in rows})


def study_of(source, tested):
    """The tested reports and others of their source, in a random order."""
    chance, texts = random.Random(0), texts_of(source)
    known = {fingerprints(document)[1] for document in tested}
    drawn = chance.sample(texts, min(len(texts), max(SIZES)))
    others = [read_document(text, tested[0].language) for text in drawn]
    study = tested + [each for each in others if each.pairs and fingerprints(each)[1] not in known]
    return chance.sample(study, len(study))


def fit_weights(trials):
    inputs, labels = (np.concatenate(part) for part in zip(*trials, strict=True))
    return fit_logistic(inputs, labels, NO_CORRECTION, strength=10.0)


def main():
    identifiers, documents, links = read_labelled(DATA / "links" / "reference.jsonl")

    def part(wanted):
        rows = [row for row, identifier in enumerate(identifiers) if identifier.split("-")[0] in wanted]
        return [documents[row] for row in rows], [links[row] for row in rows]

    def f_of(log_odds, labels):
        return f"{pooled_scores(expit(log_odds) >= starter.threshold, labels)['f']:.3f}"

    trials, lines = {}, {}
    for source in SOURCES:
        starter = fit_starter(*with_written_reports(*part(set(SOURCES) - {source})))
        tested, drawn = part({source})
        instances, labels = starter.instances(tested), label_pairs(tested, drawn)
        alone, study = starter.log_odds(instances), study_of(source, tested)
        for size in (size for size in SIZES if size <= len(study)):
            style = starter.house_style_of(study[:size])
            trials[source, size] = np.column_stack([alone, style.features(instances)]), labels
            adapted = replace(starter, house_style=style).log_odds(instances)
            lines[source, size] = f"F {f_of(alone, labels)} to {f_of(adapted, labels)}"
    for (source, size), (inputs, labels) in trials.items():
        *slopes, intercept = fit_weights([trial for key, trial in trials.items() if key[0] != source])
        others = f_of(inputs @ slopes + intercept, labels)
        print(
            f"{source}, {size} unlabelled reports: {lines[source, size]}; {others} with the others' weights"
        )
    print("Fitted on all:", Weights(*fit_weights(trials.values()).round(1).tolist()))


if __name__ == "__main__":
    main()
