"""A study with imported codes to train on, and an archive of uncoded reports."""

from annotator.actions.people import annotator_named
from annotator.actions.references import refresh_references
from annotator.actions.training import train_model
from annotator.jobs.run import Run
from annotator.models import Annotation, Job, Member, State
from tests.classifier.codes.invented import coded_texts
from tests.classifier.codes.trained_once import trained_once
from tests.factories import make_report

VAGUE = "FINDINGS: Routine views obtained today, number {number}.\n\nIMPRESSION: Compared previous images."


def import_codes(study, texts, codes):
    reports = [make_report(study, text) for text in texts]
    holder = annotator_named(study=study, name=Member.LEGACY_NAME)
    Annotation.objects.bulk_create(
        Annotation(
            study=study, report=report, annotator=holder, task="codes", state=State.SUBMITTED, code=code
        )
        for report, code in zip(reports, codes, strict=True)
    )
    refresh_references(study=study, task="codes", report_ids=[report.pk for report in reports])
    return reports


@trained_once
def train_on(study, swaps=()):
    """Train on 60 reports, some of them, by their place, given another code."""
    texts, codes = coded_texts(60)
    for place, code in dict(swaps).items():
        codes[place] = code
    reports = import_codes(study, texts, codes)
    return reports, train_model(study=study, task="codes")


def add_archive(study):
    """12 clear reports with their true codes, 4 that name nothing, and one of three words."""
    texts, codes = coded_texts(12, seed=1)
    clear = {make_report(study, text): code for text, code in zip(texts, codes, strict=True)}
    vague = [make_report(study, VAGUE.format(number=number)) for number in range(4)]
    return clear, vague, make_report(study, "Examination not performed.")


def work_off(job, **options):
    """Carry out a queued job as a worker would."""
    job.refresh_from_db()
    job.state, job.attempt = Job.State.RUNNING, job.attempt + 1
    job.save()
    return Run(job, **options).execute()
