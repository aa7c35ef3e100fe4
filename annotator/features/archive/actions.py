"""Coding an archive: the machine's codes, the threshold above which they stand, review and audit."""

import json
import random
import secrets
from collections.abc import Sequence

from django.db import connection, transaction
from django.db.models import Exists, F, Max, Min, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotator.actions import queues
from annotator.actions.exposures import remember_exposures
from annotator.actions.history import record_event
from annotator.actions.jobs import cancel_job, enqueue
from annotator.actions.locks import hold_study
from annotator.actions.samples import create_sample
from annotator.features.archive import events
from annotator.features.archive import queries as archive
from annotator.models import (
    Annotation,
    Job,
    Member,
    ModelVersion,
    Sample,
    SampleReport,
    Study,
    Suggestion,
)
from annotator.models.archive import ArchiveCoding, Audit
from annotator.queries.learning import open_model, version_in_use
from annotator.tasks.codes import CODES
from annotator.tasks.codes.several.queries import takes_several
from classifier.codes import CodeSuggestion
from classifier.errors import InputError

CODE, QUEUE = "archive.code", "archive.queue_review"
MOST_AUDITED = 2_000


def start_coding(*, study: Study, only_new: bool = False, actor: Member | None = None) -> Job:
    """Queue the coding of every report that has no reference, by the model in use.

    With `only_new`, the model that coded the archive goes on to the reports that it has not seen.
    """
    coding = archive.coding_of(study) if only_new else None
    version = coding.version if coding else version_in_use(study, CODES)
    if version.is_starter:
        raise InputError(
            _("The scheme's titles are too rough a guide for an archive. Train or import a coder first.")
        )
    if not version.usable:
        message = _("The file of {model} is no longer kept. Code the archive with the model in use.")
        raise InputError(message.format(model=version))
    if takes_several(study) and not open_model(version).model.several:
        message = _("This study takes several codes a report, and {model} gives one. Train a coder first.")
        raise InputError(message.format(model=version))
    arguments = {"version": version.pk}
    with transaction.atomic():
        for job in study.jobs.filter(kind=CODE, state__in=Job.ACTIVE).exclude(arguments=arguments):
            cancel_job(job=job, actor=actor)
        title = gettext_noop("Coding the archive")
        return enqueue(study=study, kind=CODE, title=title, arguments=arguments, actor=actor)


def machine_code_row(
    version: ModelVersion, report_id: int, revision: int, seen: bool, answer: CodeSuggestion | None
) -> tuple:
    """A suggestion as `store_machine_codes` takes it. `seen` says that the model trained on the text."""
    basis = Suggestion.Basis.SEEN.value if seen else Suggestion.Basis.UNSEEN.value
    if answer is None:
        return version.pk, report_id, revision, basis, "", 0.0, "{}"
    return (
        version.pk,
        report_id,
        revision,
        basis,
        answer.code,
        answer.confidence,
        json.dumps(answer.to_json()),
    )


def store_machine_codes(*, rows: Sequence[tuple]) -> None:
    """Plain SQL, since making model instances would take longer than coding the reports."""
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {Suggestion._meta.db_table} (version_id, report_id, revision, basis, code, confidence, data) "
            "VALUES (%s, %s, %s, %s, %s, %s, %s) ON CONFLICT DO NOTHING",
            rows,
        )


@transaction.atomic
def finish_coding(
    *, version: ModelVersion, forecast: dict, reports: int, actor: Member | None = None
) -> None:
    """Make this version's codes the archive's.

    The chosen confidence goes on holding for the model that it was chosen for, and new reports below it join
    the open review. No code of another model stands until the lead has seen its figures.
    """
    study = version.study
    fields = {"version": version, "forecast": forecast, "finished_at": timezone.now()}
    if not ArchiveCoding.objects.filter(study=study, version=version).exists():
        fields["threshold"] = None
        _cancel_queueing(study, actor)
    coding, _created = ArchiveCoding.objects.update_or_create(study=study, defaults=fields)
    record_event(
        study=study, actor=actor, kind=events.ARCHIVE_CODED, task=CODES, model=version.number, reports=reports
    )
    review = coding.review if coding.threshold is not None else None
    if review and not review.closed_at and not _queueing(study).exists():
        _queue_review(study, list(review.readers.all()), actor)


def _queueing(study: Study) -> QuerySet[Job]:
    return study.jobs.filter(kind=QUEUE, state__in=Job.ACTIVE)


def _cancel_queueing(study: Study, actor: Member | None) -> None:
    for job in _queueing(study):
        cancel_job(job=job, actor=actor)


def _queue_review(study: Study, readers: Sequence[Member], actor: Member | None) -> Job:
    arguments = {"readers": sorted(reader.pk for reader in readers)}
    title = gettext_noop("Queueing reports for review")
    return enqueue(study=study, kind=QUEUE, title=title, arguments=arguments, actor=actor)


def _coding(study: Study) -> ArchiveCoding:
    hold_study(study)
    coding = ArchiveCoding.objects.filter(study=study).first()
    if coding is None:
        raise InputError(_("The archive has not been coded yet. Code it first."))
    return coding


def _check_readers(study: Study, readers: Sequence[Member]) -> None:
    for reader in readers:
        if reader.study_id != study.pk or reader.retired or not reader.annotates or not reader.user_id:
            message = _("{reader} cannot be given reports to code in this study.")
            raise InputError(message.format(reader=reader))


@transaction.atomic
def set_threshold(
    *, study: Study, threshold: float, readers: Sequence[Member], actor: Member | None = None
) -> Job:
    """Let codes of this confidence stand, and queue the job that deals the others to `readers`."""
    coding = _coding(study)
    if not 0 <= threshold <= 1:
        raise InputError(_("The confidence must lie between 0 and 1."))
    _check_readers(study, readers)
    if not readers and archive.machine_codes(coding.version).filter(confidence__lt=threshold).exists():
        raise InputError(_("Choose at least one reader for the reports below that confidence."))
    coding.threshold = threshold
    coding.save(update_fields=["threshold"])
    record_event(
        study=study,
        actor=actor,
        kind=events.ARCHIVE_THRESHOLD_SET,
        confidence=threshold,
        task=CODES,
        model=coding.version.number,
    )
    _cancel_queueing(study, actor)
    return _queue_review(study, readers, actor)


@transaction.atomic
def release_from_review(*, sample: Sample, report_ids: Sequence[int]) -> None:
    begun = sample.annotations.filter(report_id__in=report_ids, version__gt=0).values("report")
    untouched = list(
        sample.entries.filter(report_id__in=report_ids)
        .exclude(report__in=begun)
        .values_list("report_id", flat=True)
    )
    queues.withdraw(assignments=sample.assignments.filter(report_id__in=untouched), task=CODES)
    removed, _by_model = sample.entries.filter(report_id__in=untouched).delete()
    Sample.objects.filter(pk=sample.pk).update(size=F("size") - removed)


def _new_sample(study: Study, title: str, purpose: str, drawn: str) -> Sample:
    taken = set(study.samples.filter(task=CODES).values_list("name", flat=True))
    number = 1
    while f"{title} {number}" in taken:
        number += 1
    return Sample(
        study=study,
        name=f"{title} {number}",
        task=CODES,
        purpose=purpose,
        drawn=drawn,
        readers_per_report=1,
        seed=secrets.randbelow(10**6),
    )


@transaction.atomic
def add_to_review(
    *, study: Study, report_ids: Sequence[int], readers: Sequence[Member], actor: Member | None = None
) -> None:
    """Deal reports to the readers of the open review sample, which is made if there is none."""
    coding = _coding(study)
    model = coding.version.english_name
    drawn = f"Every report that {model} coded with less than {coding.threshold:.0%} confidence."
    sample = coding.review
    if sample is None or sample.closed_at:
        sample = _new_sample(study, "Archive review", Sample.Purpose.REVIEW, drawn)
        coding.review = create_sample(sample=sample, report_ids=report_ids, readers=readers, actor=actor)
        coding.save(update_fields=["review"])
        return
    remember_exposures(study=study, task=CODES, reports=study.reports.filter(pk__in=report_ids))
    SampleReport.objects.bulk_create(SampleReport(sample=sample, report_id=pk) for pk in report_ids)
    Sample.objects.filter(pk=sample.pk).update(size=F("size") + len(report_ids), drawn=drawn)
    sample.readers.set(readers)
    # Reports that an open task had already put in these readers' queues would otherwise stay outside the sample.
    queues.withdraw_open_work(study=study, task=CODES)
    for place, reader in enumerate(readers):
        queues.append(
            annotator=reader, task=CODES, report_ids=report_ids[place :: len(readers)], sample=sample
        )


def _put_before_review(audit: Sample, readers: Sequence[Member]) -> None:
    """At the back of a queue, behind thousands of reports to review, an audit would never be read."""
    for reader in readers:
        queue = reader.assignments.filter(task=CODES)
        if queue.filter(sample__purpose=Sample.Purpose.REVIEW, finished=False).exists():
            ends = queue.aggregate(first=Min("position"), last=Max("position"))
            length = ends["last"] - ends["first"] + 1
            queue.filter(sample=audit).update(position=F("position") - length)


def draw_audit(*, study: Study, size: int, readers: Sequence[Member], actor: Member | None = None) -> Audit:
    """Have readers code a random sample of the standing codes' reports, with no suggestion in sight."""
    coding = archive.coding_of(study)
    if coding is None or coding.threshold is None:
        raise InputError(_("No machine code stands yet. Code the archive and choose a confidence first."))
    _check_readers(study, readers)
    if not readers or not 0 < size <= MOST_AUDITED:
        message = _("An audit needs at least one reader, and from 1 to {most:,} reports.")
        raise InputError(message.format(most=MOST_AUDITED))
    # A reader who has opened a report has seen its suggestion, and could not judge it blind.
    opened = Annotation.objects.filter(report=OuterRef("report"), task=CODES, annotator__in=readers)
    standing = archive.in_no_sample(coding.version).filter(~Exists(opened), confidence__gte=coding.threshold)
    ids = list(standing.order_by("report_id").values_list("report_id", flat=True))
    if not ids:
        raise InputError(_("There is no standing machine code left to audit."))
    model = coding.version.english_name
    drawn = (
        f"Drawn at random from {len(ids):,} reports to which {model} gave a code with at least "
        f"{coding.threshold:.0%} confidence."
    )
    with transaction.atomic():
        sample = _new_sample(study, "Archive audit", Sample.Purpose.AUDIT, drawn)
        sample.blind = sample.held_out = True
        chosen = random.Random(sample.seed).sample(ids, min(size, len(ids)))
        create_sample(sample=sample, report_ids=chosen, readers=readers, actor=actor)
        _put_before_review(sample, readers)
        copies = coding.version.suggestions.filter(report__sample_entries__sample=sample).values_list(
            "report_id", "data"
        )
        return Audit.objects.create(
            sample=sample,
            model=model,
            threshold=coding.threshold,
            standing=len(ids),
            suggestions={str(pk): data for pk, data in copies},
        )
