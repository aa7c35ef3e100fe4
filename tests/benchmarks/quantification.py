"""Estimated against true shares, on archives resampled so that their codes' shares move.

python -m tests.benchmarks.quantification [--train N] [--test N] [--size N] [--draws N] [--casimage]

QuaPy's EMQ and PACC join in, on the same probabilities, where `quapy` is installed.
"""

import argparse
import csv
import importlib.util
import time
import warnings
from collections import defaultdict

import numpy as np

from classifier.codes import quantification
from classifier.codes.measures import discrepancy
from classifier.codes.quantification import CORRECTED, COUNTED, Archive
from classifier.codes.scheme import Scheme
from classifier.codes.training import train
from classifier.document import Document
from tests.benchmarks.coded_archive import PAPER_TEST, PAPER_TRAINING, simulate
from tests.benchmarks.shifts import SHIFTS, resample, true_shares
from tests.shared import DATA

SCHEME = Scheme.acr()
BATCH = 2_000
NAMES = {CORRECTED: "default", COUNTED: "count"}


def casimage():
    with (DATA / "codes" / "casimage.csv").open(encoding="utf-8", newline="") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: row["fold"])
    return [Document(row["text"], language="fr") for row in rows], [row["code"] for row in rows]


def quapy_shares(model, axis, probabilities):
    """By method, a share for each of the model's codes. PACC stays unadjusted where its matrix is singular."""
    if not importlib.util.find_spec("quapy"):
        return {}
    from quapy.method.aggregative import ACC, EMQ

    truth, held_out = model.held_out[axis]
    counts = np.bincount(truth, minlength=probabilities.shape[1])
    posteriors = probabilities.toarray()
    posteriors /= posteriors.sum(axis=1, keepdims=True)
    rates = np.column_stack(
        [
            held_out[truth == code].mean(axis=0) if n else np.eye(1, len(counts), code)[0]
            for code, n in enumerate(counts)
        ]
    )
    with warnings.catch_warnings(action="ignore"):
        adjusted = ACC.solve_adjustment(
            rates, posteriors.mean(axis=0), method="inversion", solver="exact-cc"
        ).clip(0)
        return {"EMQ": EMQ.EM(counts / counts.sum(), posteriors)[0], "PACC": adjusted / adjusted.sum()}


def roll_up(shares, codes, nodes):
    below = defaultdict(float)
    for code, share in zip(codes, shares, strict=True):
        for node in SCHEME.path("anatomy", code):
            below[node] += share
    return np.array([below[node] for node in nodes])


def exact_codes(shares, nodes, codes):
    """The shares of exactly these codes, from the shares of subtrees."""
    own = dict(zip(nodes, shares, strict=True))
    for node, share in zip(nodes, shares, strict=True):
        if len(node) > 1:
            own[node[:-1]] -= share
    return [own[code] for code in codes]


def report_unshifted(archive, model, codes):
    start = time.process_time()
    estimate = archive.estimate([], np.arange(len(codes)))
    print(
        f"\nUnshifted, all {len(codes):,} reports ({time.process_time() - start:.1f} s), over the trained codes"
    )
    for axis, nodes in archive.nodes.items():
        trained = [code for code, n in zip(model.codes[axis], model.counts[axis], strict=True) if n]
        true = true_shares([SCHEME.parts(code)[axis] for code in codes], nodes)
        for method, name in NAMES.items():
            shares = estimate.shares[method][axis].share
            gaps = discrepancy(
                exact_codes(true, nodes, trained), exact_codes(shares, nodes, trained), len(codes)
            )
            figures = "average {average:.4%}, maximum {maximum:.3%}, relative {relative:.0%} ({codes} codes)"
            print(f"  {axis:9} {name:7} {figures.format(**gaps)}")


def report_shifted(archive, model, readings, codes, size, draws):
    print(f"\n{draws} draws of {size:,} reports. Mean error of a node's share, as a multiple of the count's;")
    print("how often the 95% interval holds the truth, for all nodes and for those of 1% or more")
    for axis, nodes in archive.nodes.items():
        truth = [SCHEME.parts(code)[axis] for code in codes]
        for shift in SHIFTS:
            rng, errors, held, common = np.random.default_rng(1), defaultdict(float), [], []
            for _ in range(draws):
                rows = resample(rng, truth, shift, size)
                true, shares = (
                    true_shares([truth[row] for row in rows], nodes),
                    archive.estimate([], rows).shares,
                )
                found = {name: shares[method][axis].share for method, name in NAMES.items()}
                for name, peer in quapy_shares(model, axis, readings[axis].probabilities[rows]).items():
                    found[name] = roll_up(peer, model.codes[axis], nodes)
                for name, estimate in found.items():
                    errors[name] += np.abs(estimate - true).mean() / draws
                share, low, high = shares[CORRECTED][axis]
                inside = (low - 1e-9 <= true) & (true <= high + 1e-9)
                held += inside.tolist()
                common += inside[np.maximum(true, share) >= 0.01].tolist()
            ratios = "  ".join(
                f"{name} {error / errors['count']:.2f}" for name, error in errors.items() if name != "count"
            )
            coverage = f"held {np.mean(held):.1%} {np.mean(common):.1%}"
            print(f"  {axis:9} {shift.__name__:9} count {errors['count']:.4%}  {ratios}  {coverage}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--train", type=int, default=PAPER_TRAINING)
    parser.add_argument("--test", type=int, default=PAPER_TEST)
    parser.add_argument("--size", type=int, default=16_000, help="reports in each resampled archive")
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--casimage", action="store_true", help="real cases: 361 train, 240 are resampled")
    args = parser.parse_args()
    documents, codes = casimage() if args.casimage else simulate(args.train + args.test)
    cut, size = (361, 240) if args.casimage else (args.train, args.size)
    model = train(documents[:cut], codes[:cut], SCHEME).model
    starts = range(cut, len(documents), BATCH)
    readings = quantification.join([quantification.read(model, documents[at : at + BATCH]) for at in starts])
    # The tested codes only add their nodes to the tree: `estimate` is told none of them.
    archive = Archive(SCHEME, codes[cut:], model, readings)
    print(f"Trained on {cut:,} reports")
    report_unshifted(archive, model, codes[cut:])
    report_shifted(archive, model, readings, codes[cut:], size, args.draws)


if __name__ == "__main__":
    main()
