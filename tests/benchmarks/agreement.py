"""The agreement page from database to HTML, against its statistics alone and a library call per resample.

python -m tests.benchmarks.agreement [--reports N] [--profile]
"""

import argparse
import cProfile
import os
import pstats
import time
from functools import partial
from statistics import median

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

import numpy as np  # noqa: E402
from django.db import connection  # noqa: E402
from django.test.utils import override_settings  # noqa: E402
from sklearn.metrics import cohen_kappa_score  # noqa: E402

from annotator.actions.studies import create_study  # noqa: E402
from annotator.models import Annotation, Member, ModelVersion, Report, Suggestion  # noqa: E402
from classifier.agreement.bootstrap import DRAWS  # noqa: E402
from classifier.agreement.codes import code_agreement  # noqa: E402
from classifier.agreement.links import link_agreement  # noqa: E402
from classifier.codes.scheme import Scheme  # noqa: E402
from tests.classifier.agreement.simulation import coded_reports, linked_reports, panel  # noqa: E402
from tests.factories import client_of, make_member  # noqa: E402

READERS = 10
SENTENCE = "There is a small oval mass in the upper outer quadrant of the left breast."


def report_like(study, number, linked):
    step = len(SENTENCE) + 1
    sentences = [
        (i * step, (i + 1) * step - 1, "conclusion" if conclusion else "findings")
        for i, conclusion in enumerate(linked.is_conclusion)
    ]
    text, metadata = " ".join([SENTENCE] * len(sentences)), {"modality": ("US", "MR", "MG")[number % 3]}
    report = Report(study=study, identifier=str(number), label=str(number), text=text, metadata=metadata)
    report.set_split(sentences, [])
    return report


def store(study, linked, coded):
    reports = Report.objects.bulk_create(report_like(study, i, one) for i, one in enumerate(linked))
    members = [Member.objects.create(study=study, name=f"reader-{i + 1}") for i in range(READERS)]
    study.versions.update(in_use=False)
    for task, field, simulated in (("links", "value", linked), ("codes", "code", coded)):
        rows = list(zip(reports, (one.answers for one in simulated), strict=True))
        Annotation.objects.bulk_create(
            Annotation(
                study=study, report=report, annotator=member, task=task, state="submitted", seconds=30,
                **{field: answers[member.name]},
            )
            for report, answers in rows
            for member in members
        )  # fmt: skip
        version = ModelVersion.objects.create(study=study, task=task, number=1, source="trained", in_use=True)
        Suggestion.objects.bulk_create(
            Suggestion(
                version=version,
                report=report,
                code=answers["model"] if task == "codes" else "",
                data={field: answers["model"]},
            )
            for report, answers in rows
        )


def seconds(work):
    """The median processor time of three runs, after one that fills the caches."""
    work()
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return median(times)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--reports", type=int, default=5000)
    parser.add_argument("--profile", action="store_true")
    options = parser.parse_args()
    random, annotators = np.random.default_rng(0), panel(READERS)
    linked = linked_reports(options.reports, annotators, random)
    coded = coded_reports(options.reports, annotators, random)
    statistics = {
        "links": partial(link_agreement, linked, annotators),
        "codes": partial(code_agreement, coded, annotators, Scheme.acr()),
    }
    bare = {task: seconds(work) for task, work in statistics.items()}
    items = sum(one.is_conclusion.count(True) * one.is_conclusion.count(False) for one in linked)
    pairs = len(annotators) * (len(annotators) - 1) // 2
    library = seconds(partial(cohen_kappa_score, *(random.random((2, items)) < 0.05))) * pairs * DRAWS
    print(f"{READERS} readers and a model, {options.reports:,} reports, {items:,} sentence pairs")
    print(
        f"scikit-learn's kappa per pair and resample would take {library / bare['links']:,.0f} times as long"
    )

    override_settings(ALLOWED_HOSTS=["testserver"]).enable()
    name = connection.creation.create_test_db(verbosity=0, autoclobber=True)
    try:
        study = create_study(slug="large", name="Large")
        store(study, linked, coded)
        del linked, coded, statistics
        client = client_of(make_member(study, "lead", "lead"))
        for task in bare:
            show = partial(client.get, "/s/large/agreement/", {"task": task})
            assert f"<b>{options.reports:,}</b>" in show().text
            page = seconds(show)
            behind = seconds(partial(client.get, "/s/large/agreement/reports/", {"task": task}))
            print(
                f"{task}: statistics {bare[task]:.2f} s, page {page:.2f} s ({page / bare[task]:.1f} times), "
                f"reports behind it {behind:.2f} s",
                flush=True,
            )
            if options.profile:
                profile = cProfile.Profile(time.process_time)
                profile.runcall(show)
                pstats.Stats(profile).sort_stats("tottime").print_stats(15)
    finally:
        connection.creation.destroy_test_db(name, verbosity=0)


if __name__ == "__main__":
    main()
