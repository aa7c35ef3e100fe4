"""The link models' F on the model-labelled reference set, which is in the evaluation data folder.

python -m tests.benchmarks.links_accuracy
"""

import os

import django
import numpy as np

from classifier.links import METHODS, score, starter_model
from classifier.links.build_starter import fit_starter, read_labelled, with_written_reports
from classifier.links.calibration import reliability
from classifier.links.corpus import prepare
from classifier.links.instances import label_pairs
from classifier.links.learner import LinkLearner
from classifier.links.scores import pooled_scores
from tests.classifier.links.simulation import shuffled
from tests.shared import DATA

SOURCES = ("mts", "openi", "mamo")
DRAWS = 5


def cross_validation(documents, links, sources):
    for method in METHODS:
        for name, labels in (("true", links), ("shuffled", shuffled(documents, links))):
            corpus = prepare(documents, labels, method)
            probabilities, selected = corpus.cross_validate(corpus.test_rows(12).values())
            source = sources[corpus.instances.report]
            parts = {"all": source != "", "English": source != "mamo"} | {
                each: source == each for each in SOURCES
            }
            scores = {
                part: pooled_scores(selected[rows], corpus.labels[rows]) for part, rows in parts.items()
            }
            print(
                f"{method}, {name} links:",
                *(f"{part} {each['f']:.3f}," for part, each in scores.items()),
                f"kappa {scores['all']['kappa']:.3f},",
                f"calibration error {reliability(probabilities, corpus.labels)['error']:.4f}",
            )


def left_out(documents, links, sources):
    """A starter that never saw the source, alone and with a few of the source's reports."""

    def part(rows):
        return [documents[row] for row in rows], [links[row] for row in rows]

    for source in SOURCES:
        inside = np.flatnonzero(sources == source)
        starter = fit_starter(*with_written_reports(*part(np.flatnonzero(sources != source))))
        print(f"{source} left out: {score(starter, *part(inside))['f']:.3f}")
        for size in (10, 20):
            found = []
            for seed in range(DRAWS):
                known, unknown = np.split(np.random.default_rng(seed).permutation(inside), [size])
                models = [
                    starter,
                    *(LinkLearner(starter=s).fit(*part(known)).model_ for s in (False, starter)),
                ]
                found.append([score(model, *part(unknown))["f"] for model in models])
            print(
                "  {} reports: starter {:.3f}, own {:.3f}, both {:.3f}".format(size, *np.mean(found, axis=0))
            )


def demonstration():
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tests.settings")
    django.setup()
    from annotator.demo.cases import read_cases

    cases = read_cases()
    documents = [case.document for case in cases]
    firm, selected = (
        label_pairs(documents, links)
        for links in ([case.firm_links for case in cases], starter_model().links(documents))
    )
    clear = ~label_pairs(documents, [case.arguable_links for case in cases])
    found = pooled_scores(selected[clear], firm[clear])
    print(
        f"Starter on the {len(cases)} demonstration reports, arguable pairs aside:",
        *(f"{name} {found[name]:.3f}" for name in ("precision", "recall", "f")),
    )


def main():
    identifiers, documents, links = read_labelled(DATA / "links" / "reference.jsonl")
    sources = np.array([identifier.split("-")[0] for identifier in identifiers])
    cross_validation(documents, links, sources)
    left_out(documents, links, sources)
    demonstration()


if __name__ == "__main__":
    main()
