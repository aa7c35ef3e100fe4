"""The default coder against HiClass and fastText on a simulated archive, from raw text to both codes.

    python -m tests.benchmarks.coder [--train 82861] [--test 165722] [--only NAME ...]

The peers are not dependencies: `pip install hiclass fasttext-wheel`. Each learner runs in turn in
a process of its own, on one thread. The words are invented, so accuracy shows only that a learner works.
"""

import argparse
import gc
import multiprocessing
import re
import resource
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from classifier.codes import Scheme, fit
from classifier.codes.acr import AXES, split
from classifier.document import Document
from tests.benchmarks.coded_archive import PAPER_TEST, PAPER_TRAINING, simulate


def radloom(texts, codes):
    coder = fit([Document(text) for text in texts], codes, Scheme.acr())

    def code(texts):
        suggestions = coder.suggest([Document(text) for text in texts])
        return [[suggestion.ranked[axis][0][0] for suggestion in suggestions] for axis in AXES]

    return code


def hiclass(texts, codes):
    """A linear SVM per parent node, on tf-idf that both axes share."""
    from hiclass import LocalClassifierPerParentNode
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.svm import LinearSVC

    vectorizer = TfidfVectorizer(sublinear_tf=True, min_df=2)
    X = vectorizer.fit_transform(texts)
    trees = []
    for nodes in zip(*map(split, codes), strict=True):
        # A last step of "." lets a code stop at an inner node.
        depth = max(map(len, nodes))
        paths = np.array([list(node.ljust(depth, ".")) for node in nodes])
        trees.append(LocalClassifierPerParentNode(local_classifier=LinearSVC()).fit(X, paths))

    def code(texts):
        X = vectorizer.transform(texts)
        return [["".join(path).rstrip(".") for path in tree.predict(X).tolist()] for tree in trees]

    return code


def fasttext(texts, codes):
    """With its hierarchical softmax, the quickest of its settings."""
    import fasttext

    def lines(texts):
        return [re.sub(r"[.:\n]", " ", text.lower()) for text in texts]

    models, plain = [], lines(texts)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "training.txt"
        for nodes in zip(*map(split, codes), strict=True):
            path.write_text(
                "".join(f"__label__{node} {line}\n" for node, line in zip(nodes, plain, strict=True))
            )
            models.append(
                fasttext.train_supervised(str(path), loss="hs", epoch=10, lr=1.0, thread=1, verbose=0)
            )

    def code(texts):
        plain = lines(texts)
        return [
            [labels[0].removeprefix("__label__") for labels in model.predict(plain)[0]] for model in models
        ]

    return code


LEARNERS = {"radloom": radloom, "hiclass": hiclass, "fasttext": fasttext}


def measure(name, texts, codes, training):
    # As in `radloom`, and for every learner.
    gc.set_threshold(50_000)
    with threadpool_limits(1):
        start = time.process_time()
        code = LEARNERS[name](texts[:training], codes[:training])
        fitted = time.process_time()
        found = code(texts[training:])
        coded = time.process_time()
        singly = []
        for text in texts[training : training + 30]:
            before = time.process_time()
            code([text])
            singly.append(time.process_time() - before)
    truth = zip(*map(split, codes[training:]), strict=True)
    anatomy, pathology = (
        np.mean(np.array(one) == np.array(other)) for one, other in zip(found, truth, strict=True)
    )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return anatomy, pathology, fitted - start, coded - fitted, 1000 * statistics.median(singly), peak / 1e9


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--train", type=int, default=PAPER_TRAINING)
    parser.add_argument("--test", type=int, default=PAPER_TEST)
    parser.add_argument("--only", nargs="+", choices=LEARNERS, default=list(LEARNERS))
    options = parser.parse_args()
    documents, codes = simulate(options.train + options.test)
    texts = [document.text for document in documents]
    print(f"Training on {options.train:,} reports and coding {options.test:,}. Times are processor time.")
    print(
        "learner   anatomy  pathology  fit (s)  coding (s)  one report (ms)  peak (GB)  fit and coding / ours"
    )
    ours = None
    for name in options.only:
        if name != "radloom" and not find_spec(name):
            print(f"{name:9} is not installed")
            continue
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            result = pool.submit(measure, name, texts, codes, options.train).result()
        ours = result if name == "radloom" else ours
        ratios = f"{result[2] / ours[2]:5.1f} {result[3] / ours[3]:5.1f}" if ours else ""
        print(
            "{:9} {:7.3f} {:10.3f} {:8.1f} {:11.1f} {:16.1f} {:10.2f}".format(name, *result),
            ratios,
            flush=True,
        )


if __name__ == "__main__":
    main()
