"""The agreement pages of a form from database to HTML, and how often its 95% intervals hold the population's value.

python -m tests.benchmarks.question_agreement [--reports N] [--blank SHARE] [--profile] [--coverage STUDIES]
"""

import argparse
import cProfile
import os
import pstats
from collections import Counter
from functools import partial

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

import numpy as np  # noqa: E402

from classifier.agreement import Annotator  # noqa: E402
from classifier.agreement.questions import question_agreement  # noqa: E402
from classifier.questions import Question  # noqa: E402
from tests.annotator.agreement.simulated import FORM, OTHERS, simulated_study  # noqa: E402
from tests.benchmarks.agreement import database, pages_of, seconds  # noqa: E402
from tests.classifier.agreement.simulation import answered_reports  # noqa: E402

PAGES = {
    "overview": ("", {}),
    "one question": ("", {"part": "Finding 1"}),
    "its reports": ("reports/", {"part": "Finding 1", "a": "reader-1", "reference": 1}),
    "CSV": ("download/", {"file": "csv"}),
}


def speed(count, blank, profile):
    simulated = simulated_study("questions", 10, count, blank=blank)
    print(f"{count:,} reports, {len(FORM)} questions, 10 readers and a model; {blank:.0%} unanswered")
    get = pages_of(simulated)
    print(f"{'statistics':14}{seconds(simulated.statistics)}")
    del simulated
    for name, (path, query) in PAGES.items():
        print(f"{name:14}{seconds(partial(get, path, **query))}", flush=True)
    if profile:
        with cProfile.Profile() as profiler:
            get()
        pstats.Stats(profiler).sort_stats("cumulative").print_stats("annotator|classifier", 45)


def figures(analysis):
    finding, grade, size = analysis["own"]["questions"]
    rows = {
        "finding": (finding["overall"], "observed positive kappa fleiss ac1"),
        "against reference": (finding["accuracy"][0], "sensitivity specificity ppv f"),
        "difference": (finding["differences"][0], "sensitivity f"),
        "grade": (grade["overall"], "kappa_quadratic alpha_ordinal"),
        "number": (size["overall"], "icc"),
        "number, one pair": (size["pairs"][0], "bias upper_limit"),
    }
    return {
        f"{title}: {name}": row["figures"][name]
        for title, (row, names) in rows.items()
        for name in names.split()
    }


def coverage(studies, count=100, population=30_000):
    """A study with no interval counts as a miss."""
    random, names = np.random.default_rng(0), ["a", "b", "c"]
    form, annotators = (Question("Finding", "yes_no"), *OTHERS), [Annotator(name) for name in names]
    everyone = answered_reports(population, form, names, random)
    truth, hits = figures(question_agreement(form, everyone, annotators, draws=0)), Counter()
    for seed in range(studies):
        sample = [everyone[i] for i in random.integers(population, size=count)]
        for name, found in figures(question_agreement(form, sample, annotators, seed=seed)).items():
            hits[name] += found["low"] is not None and found["low"] <= truth[name]["value"] <= found["high"]
    print(f"{studies} studies of {count} reports and 3 readers; ±{1.96 * (0.0475 / studies) ** 0.5:.3f}")
    for name, one in truth.items():
        print(f"{name:32} true value {one['value']:6.3f}   covered {hits[name] / studies:.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--reports", type=int, default=5000)
    parser.add_argument("--blank", type=float, default=0)
    parser.add_argument("--profile", action="store_true")
    parser.add_argument("--coverage", type=int, metavar="STUDIES")
    options = parser.parse_args()
    if options.coverage:
        coverage(options.coverage)
    else:
        with database():
            speed(options.reports, options.blank, options.profile)
