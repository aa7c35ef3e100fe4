"""How often the 95% intervals of a 37-report study hold the population's value.

python -m tests.benchmarks.agreement_coverage [STUDIES]
"""

import sys
from collections import Counter
from functools import partial

import numpy as np

from classifier.agreement.codes import code_agreement
from classifier.agreement.links import link_agreement
from classifier.codes.scheme import Scheme
from tests.classifier.agreement.simulation import coded_reports, linked_reports, panel

REPORTS = 37
POPULATION = 30_000


def figures(analysis):
    return {
        "overall F": analysis["overall"]["f"],
        "overall kappa": analysis["overall"]["kappa"],
        "one pair's F": analysis["pairs"][0]["f"],
        "one pair's kappa": analysis["pairs"][0]["kappa"],
        **analysis["coefficients"],
        "model minus readers": analysis["outsiders"][0]["colleague"]["difference"],
    }


def coverage(simulate, analyse, studies, population=POPULATION, readers=6):
    """The share of studies whose interval holds the truth. A study with no interval counts as a miss."""
    random, annotators = np.random.default_rng(0), panel(readers)
    everyone = simulate(population, annotators, random)
    truth = figures(analyse(everyone, annotators, draws=0, detail=False))
    hits = Counter()
    for seed in range(studies):
        sample = [everyone[i] for i in random.integers(population, size=REPORTS)]
        for name, found in figures(analyse(sample, annotators, seed=seed, detail=False)).items():
            hits[name] += found["low"] is not None and found["low"] <= truth[name]["value"] <= found["high"]
    return {name: (truth[name]["value"], hits[name] / studies) for name in truth}


def main(studies=1000):
    print(f"{studies} studies of {REPORTS} reports and 6 readers; ±{1.96 * (0.0475 / studies) ** 0.5:.3f}")
    tasks = {
        "links": (linked_reports, link_agreement),
        "codes": (coded_reports, partial(code_agreement, scheme=Scheme.acr())),
    }
    for task, (simulate, analyse) in tasks.items():
        for name, (truth, share) in coverage(simulate, analyse, studies).items():
            print(f"{task:6} {name:20} true value {truth:6.3f}   covered {share:.3f}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
