"""Coding an archive from database to database, against the bare coder plus a raw bulk insert.

    python -m tests.benchmarks.archive_coding [--reports 24000] [--train 8000]

It works in a temporary data folder, on SQLite, in one process.
"""

import argparse
import json
import os
import tempfile
import time


def store(study, documents, codes):
    """The reports, split as on import; the first of them have `codes` as imported references."""
    from annotator.models import Reference, Report
    from classifier.folds import text_digest
    from classifier.text import split_report

    reports = []
    for number, document in enumerate(documents):
        report = Report(study=study, identifier=str(number), label=f"{number:08x}", text=document.text)
        report.digest, split = text_digest(document.text), split_report(document.text, "en")
        report.set_split(split.sentences, split.sections)
        reports.append(report)
    Report.objects.bulk_create(reports, batch_size=1000)
    Reference.objects.bulk_create(
        Reference(study=study, report=report, task="codes", source=Reference.Source.LEGACY, code=code)
        for report, code in zip(reports, codes, strict=False)
    )
    return reports


def timed(function):
    start = time.process_time(), time.perf_counter()
    result = function()
    return result, time.process_time() - start[0], time.perf_counter() - start[1]


def run(archive_size, training):
    from django.db import connection, transaction

    from annotator.actions.studies import create_study
    from annotator.actions.training import train_model
    from annotator.features.archive import actions as archive
    from annotator.jobs.run import run_now
    from annotator.models import Suggestion
    from annotator.queries.learning import open_model
    from tests.benchmarks.coded_archive import simulate

    documents, codes = simulate(training + archive_size)
    study = create_study(slug="archive", name="Archive")
    uncoded = store(study, documents, codes[:training])[training:]
    version = train_model(study=study, task="codes")
    model, ids, documents = (
        open_model(version).model,
        [each.pk for each in uncoded],
        [each.document for each in uncoded],
    )
    del uncoded

    def bare():
        for start in range(0, len(ids), 2000):
            found = zip(
                ids[start : start + 2000], model.suggest(documents[start : start + 2000]), strict=True
            )
            rows = [
                (version.pk, pk, 1, "unseen", s.code, s.confidence, json.dumps(s.to_json()))
                for pk, s in found
            ]
            with transaction.atomic():
                connection.connection.executemany(
                    f"INSERT INTO {Suggestion._meta.db_table} "
                    "(version_id, report_id, revision, basis, code, confidence, data) VALUES (?, ?, ?, ?, ?, ?, ?)",
                    rows,
                )

    _, *parts = timed(bare)
    version.suggestions.filter(basis=Suggestion.Basis.UNSEEN).delete()
    result, *job = timed(
        lambda: run_now(study=study, kind=archive.CODE, title="", arguments={"version": version.pk})
    )
    assert result["reports"] == archive_size
    print(f"{archive_size:,} reports, by a coder trained on {training:,}")
    for name, alone, whole in zip(("processor time", "elapsed time"), parts, job, strict=True):
        print(
            f"{name:15} coder + raw insert {alone:5.1f} s   job {whole:5.1f} s   "
            f"ratio {whole / alone:.2f}   {archive_size / whole:,.0f} reports a second"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--reports", type=int, default=24_000)
    parser.add_argument("--train", type=int, default=8_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ.pop("DATABASE_URL", None)
        os.environ |= {
            "RADLOOM_HOME": home,
            "RADLOOM_PROCESSES": "1",
            "DJANGO_SETTINGS_MODULE": "annotator.settings",
        }
        import django
        from django.core.management import call_command

        django.setup()
        call_command("migrate", verbosity=0)
        run(options.reports, options.train)


if __name__ == "__main__":
    main()
