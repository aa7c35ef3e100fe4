"""The agreement pages of a form from database to HTML, and how often its 95% intervals hold the population's value.

python -m tests.benchmarks.question_agreement [--reports N] [--blank SHARE] [--profile] [--coverage STUDIES]
"""

import argparse
import cProfile
import os
import pstats
import time
from collections import Counter

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

import numpy as np  # noqa: E402
from django.db import connection  # noqa: E402
from django.test.utils import override_settings  # noqa: E402

from annotator.actions.references import refresh_references  # noqa: E402
from annotator.actions.studies import create_study  # noqa: E402
from annotator.models import Annotation, Member, Report  # noqa: E402
from annotator.tasks.questions.form.actions import store_form  # noqa: E402
from classifier.agreement import Annotator  # noqa: E402
from classifier.agreement.questions import question_agreement  # noqa: E402
from classifier.questions import Form, Question  # noqa: E402
from tests.classifier.agreement.simulation import answered_reports  # noqa: E402
from tests.factories import client_of, make_member  # noqa: E402

OTHERS = (Question("Grade", "ordinal", tuple("12345")), Question("Size", "number", unit="mm"))
PAGES = {
    "overview": "?task=questions",
    "one question": "?task=questions&part=Finding 1",
    "its reports": "reports/?task=questions&part=Finding 1&a=reader-1&reference=1",
    "CSV": "download/?task=questions&file=csv",
}


def speed(count, blank, profile):
    connection.creation.create_test_db(verbosity=0)
    form = Form((*(Question(f"Finding {number}", "yes_no") for number in range(1, 17)), *OTHERS))
    study = create_study(name="Timed", slug="timed")
    store_form(study=study, form=form)
    members = [Member.objects.create(study=study, name=f"reader-{number}") for number in range(1, 11)]
    members += [Member.objects.create(study=study, name="model", origin="model")]
    simulated = answered_reports(count, form, [one.name for one in members], np.random.default_rng(0), blank)
    reports = Report.objects.bulk_create(
        Report(study=study, identifier=str(number), label=str(number), text="Text.")
        for number in range(count)
    )
    fields = {"study": study, "task": "questions", "state": "submitted"}
    Annotation.objects.bulk_create(
        Annotation(report=report, annotator=member, value=one.answers[member.name], **fields)
        for report, one in zip(reports, simulated, strict=True)
        for member in members
    )
    refresh_references(study=study, task="questions", report_ids=[report.pk for report in reports])
    del simulated
    client = client_of(make_member(study, "lead", "lead"))
    print(f"{count:,} reports, {len(form)} questions, 10 readers and a model; {blank:.0%} unanswered")
    for name, address in PAGES.items():
        started = time.process_time()
        assert client.get(f"/s/timed/agreement/{address}").status_code == 200
        print(f"{name:14}{time.process_time() - started:5.1f} s of processor time", flush=True)
    if profile:
        with cProfile.Profile() as profiler:
            client.get(f"/s/timed/agreement/{PAGES['overview']}")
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
        with override_settings(ALLOWED_HOSTS=["testserver"]):
            speed(options.reports, options.blank, options.profile)
