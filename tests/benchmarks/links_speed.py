"""How training a link model grows with the study, against an exact kernel SVM, in one run.

python -m tests.benchmarks.links_speed [--reports N]

The reference set is repeated to the wanted size, with a made-up word added to every sentence so that no
cache helps. Times are of one core.
"""

import argparse
import random
import time

import numpy as np
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from classifier.document import CONCLUSION
from classifier.links import starter_model, train
from classifier.links.build_starter import read_labelled
from classifier.links.corpus import prepare
from classifier.links.paper import fit_paper_svm, training_features
from tests.classifier.links.simulation import document_of
from tests.shared import DATA


def repeated(documents, links, count, seed):
    chance = random.Random(seed)
    made, drawn = [], []
    for number in range(count):
        document = documents[number % len(documents)]
        order = sorted(
            range(len(document.sentences)), key=lambda i: document.sentences[i].section == CONCLUSION
        )
        texts = [f"{document.sentence(i)} w{chance.randrange(20_000)}" for i in order]
        findings = len(document.findings)
        made.append(document_of(texts[:findings], texts[findings:], document.language))
        drawn.append({(order.index(f), order.index(c)) for f, c in links[number % len(documents)]})
    return made, drawn


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def against_exact(documents, links):
    corpus = prepare(documents, links, "paper")
    features = training_features(corpus.instances, corpus.labels)
    scaled = (features - features.mean(axis=0)) / features.std(axis=0).clip(1e-6)
    ours, exact = timed(fit_paper_svm, features, corpus.labels)[1], timed(SVC().fit, scaled, corpus.labels)[1]
    print(f"One SVM on {len(features):,} pairs: {ours:.2f} s, exact {exact:.1f} s ({exact / ours:.0f} times)")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reports", type=int, default=10_000)
    largest = parser.parse_args().reports
    _, *reference = read_labelled(DATA / "links" / "reference.jsonl")
    for count in (500, 2000):
        against_exact(*repeated(*reference, count, seed=0))
    for count in (largest // 10, largest):
        trained, seconds = timed(train, *repeated(*reference, count, seed=count))
        print(f"Training and cross-validating on {count:,} reports: {seconds:.0f} s")
    adapted, seconds = timed(starter_model().adapted_to, repeated(*reference, 900, seed=9)[0])
    print(f"Learning the house style of 900 reports: {seconds:.0f} s")
    models = {"starter": starter_model(), "starter with a house style": adapted, "trained": trained.model}
    for seed, (name, model) in enumerate(models.items()):
        times = [timed(model.probabilities, [each])[1] for each in repeated(*reference, 444, seed + 1)[0]]
        batch = timed(model.probabilities, repeated(*reference, 444, seed + 4)[0])[1]
        print(
            f"One report, {name}: median {np.median(times) * 1000:.1f} ms; {batch / 0.444:.1f} ms in a batch"
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
