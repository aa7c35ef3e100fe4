"""Taking back what an import added, as long as nobody has worked on it."""

import time

from django.db import transaction
from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from annotator.actions.exposures import remember_exposures
from annotator.actions.history import record_event
from annotator.actions.imports import LEAST_GAP, Writing, follow_answers
from annotator.actions.jobs import enqueue
from annotator.actions.locks import hold_study
from annotator.actions.queues import rewind_open_work, withdraw
from annotator.actions.references import batches
from annotator.actions.uploads import remove_files
from annotator.models import Annotation, Assignment, Member, Report, Sample, Study, Task
from annotator.models.imports import Import
from annotator.models.trends import Trends
from annotator.queries.imports import why_not_undoable, work_since
from classifier.errors import InputError
from classifier.progress import Progress, silent

BATCH = 200


@transaction.atomic
def start_undo(*, batch: Import, actor: Member | None) -> None:
    if reason := why_not_undoable(batch):
        raise InputError(f"This import cannot be undone. {reason}")
    arguments = {"batch": batch.pk}
    batch.job = enqueue(
        study=batch.study, kind="imports.undo", title="Undoing", arguments=arguments, actor=actor
    )
    batch.state = Import.State.UNDOING
    batch.save(update_fields=["job", "state"])


def undo_import(
    *, batch: Import, actor: Member | None, writing: Writing = transaction.atomic, progress: Progress = silent
) -> None:
    """A report that someone answers while this runs is left in the study."""
    remove_files(batch=batch)
    study = batch.study
    samples = [
        *study.samples.filter(entries__report__batch=batch).values_list("pk", flat=True).distinct(),
        *study.samples.filter(annotations__batch=batch).values_list("pk", flat=True).distinct(),
    ]
    annotators = list(batch.annotations.values_list("annotator", flat=True).distinct())
    answered = batch.annotations.values_list("report", flat=True)
    touched = sorted({*batch.reports.values_list("pk", flat=True), *answered})
    kept = 0
    for number, some in enumerate(batches(touched, BATCH)):
        with writing():
            kept += _take_back(batch, list(some))
        progress(number * BATCH + len(some), len(touched))
        time.sleep(LEAST_GAP)
    with writing():
        _tidy(study, samples, annotators)
        Import.objects.filter(pk=batch.pk).update(state=Import.State.UNDONE, touched_at=timezone.now())
        record_event(study=study, actor=actor, verb="undid an import", reports=len(touched) - kept, kept=kept)
    batch.refresh_from_db()


def _take_back(batch: Import, ids: list[int]) -> int:
    """Returns how many of the reports had to stay."""
    hold_study(batch.study)
    worked_on = set(work_since(batch, ids).values_list("report", flat=True))
    free = set(ids) - worked_on
    own = list(Report.objects.filter(pk__in=free, batch=batch).values_list("pk", flat=True))
    for task in Task.values:
        withdraw(assignments=Assignment.objects.filter(report_id__in=own, task=task), task=task)
    Report.objects.filter(pk__in=own).only("pk").delete()
    Study.objects.filter(pk=batch.study_id).update(report_count=F("report_count") - len(own))
    if others := sorted(free - set(own)):
        for task in Task.values:
            remember_exposures(study=batch.study, task=task, reports=Report.objects.filter(pk__in=others))
        Annotation.objects.filter(report_id__in=others, batch=batch).delete()
        for task in Task.values:
            follow_answers(study=batch.study, task=task, report_ids=others)
    return len(worked_on)


def _tidy(study: Study, samples: list[int], annotators: list[int]) -> None:
    for sample in Sample.objects.filter(pk__in=samples):
        sample.size = sample.entries.count()
        if not sample.size or (sample.drawn == Import.SAMPLES_DRAWN and not sample.annotations.exists()):
            sample.delete()
        else:
            sample.save(update_fields=["size"])
    answers = Annotation.objects.filter(annotator=OuterRef("pk"))
    study.members.filter(~Exists(answers), pk__in=annotators, user=None, assignments=None).delete()
    # Stored results may count, or quote, the reports that are gone.
    study.analyses.filter(frozen=False).delete()
    Trends.objects.filter(study=study).delete()
    for task in Task.values:
        rewind_open_work(study=study, task=task)
