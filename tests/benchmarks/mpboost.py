"""MP-Boost against the plain version with two full sparse products a round, in one run.

python -m tests.benchmarks.mpboost [--reports N] [--tree]
"""

import argparse
import time
from unittest import mock

import numpy as np
from scipy import sparse

from classifier.codes import treeboost
from classifier.codes.mpboost import ROUNDS, MPBoost
from classifier.codes.paper import term_matrix, vocabulary
from classifier.word_lists import installed
from tests.benchmarks.coded_archive import PAPER_TRAINING, simulate
from tests.classifier.codes.plain_mpboost import plain_mpboost


def timed(work):
    start = time.process_time()
    return work(), time.process_time() - start


def plain_on_used_terms(X, members, rounds):
    """The plain version, spared the terms that no document under the node has."""
    used = np.unique(X.indices)
    weights, intercept = plain_mpboost(X[:, used], members, rounds)
    rows, columns = weights.nonzero()
    shape = (len(members), X.shape[1])
    return sparse.csr_array((weights[rows, columns], (rows, used[columns])), shape=shape), intercept


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--reports", type=int, default=PAPER_TRAINING)
    parser.add_argument("--tree", action="store_true", help="also time the whole anatomy tree")
    args = parser.parse_args()
    documents, codes = simulate(args.reports)
    X = term_matrix(documents, vocabulary(documents, installed()), installed())
    areas = np.array([code[0] for code in codes])
    print(f"{X.shape[0]:,} reports, {X.shape[1]:,} terms, {ROUNDS} rounds; processor time")

    model, ours = timed(lambda: MPBoost().fit(X, areas))
    (coef, intercept), plain = timed(lambda: plain_mpboost(X, np.unique(areas)[:, None] == areas, ROUNDS))
    gap = np.abs(model.decision_function(X) - (X @ coef.T + intercept)).max()
    print(
        f"root: ours {ours:.1f} s, plain {plain:.1f} s, {plain / ours:.1f} times; scores differ by {gap:.0e}"
    )

    if args.tree:
        anatomy = [code.partition(".")[0] for code in codes]
        _, ours = timed(lambda: treeboost.TreeBoost(least_depth=2).fit(X, anatomy))
        with mock.patch.object(treeboost, "boost", plain_on_used_terms):
            _, plain = timed(lambda: treeboost.TreeBoost(least_depth=2).fit(X, anatomy))
        print(f"anatomy tree: ours {ours:.1f} s, plain {plain:.1f} s, {plain / ours:.1f} times")


if __name__ == "__main__":
    main()
