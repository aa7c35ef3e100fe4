"""Labelling an archive from database to database: on every core, in one process, and by the bare model.

    python -m tests.benchmarks.archive_coding [--reports N] [--train N] [--slow N] [--only KIND ...] [--keep FOLDER]

One code is given to the simulated archive, less the reports that train the coder. Several codes and answers take
far longer and need real words, so they are given to `--slow` texts of the evaluation data. The bare model has its
reports in memory and stores nothing. Times are of the clock. It is on PostgreSQL if DATABASE_URL is set.
"""

import gc
import os
import time

import django

from tests.benchmarks.archive_site import STUDY, archive_site, cost_of, heading, parser_for, timed
from tests.benchmarks.real_texts import real_texts, write_texts
from tests.shared import DATA

BARE_REPORTS = {"code": 20_000, "several": 500, "questions": 500}
TRAINING = {
    "several": [
        DATA / "codes/cmc2007_several.jsonl",
        *("--scheme", DATA / "codes/cmc2007_several_scheme.csv", "--several-codes"),
    ],
    "questions": [
        DATA / "answers/ct_rate.csv",
        *(
            part
            for name in ("Cardiomegaly", "Emphysema", "Atelectasis", "Lung nodule", "Pleural effusion")
            for part in ("--answer", name, name, "CT-RATE:reference")
        ),
    ],
}


def trained(site, kind, options):
    """The model of a study that has reports left to label."""
    from annotator.models import Study

    slug, task = STUDY if kind == "code" else kind, "questions" if kind == "questions" else "codes"
    if not Study.objects.filter(slug=slug).exists():
        timed(site, "import_reports", slug, *TRAINING[kind])
        timed(site, "import_reports", slug, write_texts(site.folder / "real.csv", real_texts(), options.slow))
    study = Study.objects.get(slug=slug)
    if kind == "code":
        last = study.reports.order_by("pk").values_list("pk", flat=True)[
            min(options.train, options.reports // 2)
        ]
        site.query(f"DELETE FROM annotator_reference WHERE study_id = {study.pk} AND report_id >= {last}")
    versions = study.versions.filter(task=task, source="trained")
    if not versions.exists():
        timed(site, "train", slug, "--task", task)
    return versions.get()


def measure(kind, version):
    from django.conf import settings

    from annotator.features.archive.labellers import LABELLERS
    from annotator.features.archive.queries import still_to_code
    from annotator.hosting.database import refresh_statistics
    from annotator.jobs.run import run_now
    from annotator.queries.learning import open_model
    from classifier.caches import forget_text

    labels = version.suggestions.exclude(basis="fold")

    def label(processes):
        settings.PROCESSES = processes
        labels.delete()
        refresh_statistics()
        forget_text()
        job = LABELLERS[version.task].labelling_job
        cost = cost_of(
            lambda: run_now(study=version.study, kind=job, title="", arguments={"version": version.pk})
        )
        rows = labels.order_by("pk").values_list("report", "basis", "code", "confidence", "data")
        return cost, hash(tuple(hash(repr(row)) for row in rows.iterator()))

    labels.delete()
    model, count = open_model(version).model, still_to_code(version).count()
    documents = [report.document for report in still_to_code(version)[: BARE_REPORTS[kind]]]
    model.suggest(documents[:100])
    forget_text()
    start = time.perf_counter()
    model.suggest(documents)
    bare = (time.perf_counter() - start) * count / len(documents)
    print(f"{kind}: {count:,} reports; the bare model would take {bare:.1f} s, going by {len(documents):,}")
    del documents
    (whole, stored), (alone, stored_alone) = label(settings.PROCESSES), label(1)
    settings.PROCESSES = int(os.environ.get("RADLOOM_PROCESSES", 0))
    assert stored == stored_alone and labels.count() == count
    for title, cost in (("the job", whole), ("in one process", alone)):
        ratios = f"{cost.seconds / bare:5.2f} x bare {cost.seconds / whole.seconds:5.2f} x the job"
        print(f"  {title:16}{cost} {count / cost.seconds:7,.0f} a second {ratios}", flush=True)


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--train", type=int, default=8_000, help="at most half of the reports")
    parser.add_argument("--slow", type=int, default=3_000)
    parser.add_argument("--only", nargs="+", choices=BARE_REPORTS, default=list(BARE_REPORTS))
    options = parser.parse_args()
    # As in `radloom`.
    gc.set_threshold(50_000)
    with archive_site(options) as site:
        print(heading(site, options.reports))
        os.environ |= site.variables | {"DJANGO_SETTINGS_MODULE": "annotator.settings"}
        django.setup()
        for kind in options.only:
            if kind == "code" or DATA.is_dir():
                measure(kind, trained(site, kind, options))
            else:
                print(f"{kind}: left out, since the evaluation data is not in {DATA}")


if __name__ == "__main__":
    main()
