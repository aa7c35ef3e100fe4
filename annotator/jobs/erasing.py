"""The slow part of erasing: models, an archive's rows, and the database's files."""

from typing import Any

from annotator.actions import erasing
from annotator.actions.training import queue_training
from annotator.hosting.database import scrub
from annotator.jobs.kinds import job
from annotator.jobs.run import Run
from annotator.models import ModelVersion
from classifier.caches import forget_text


@job(erasing.AFTER_REPORT)
def after_report(run: Run) -> dict[str, Any]:
    if digest := run.arguments.get("digest"):
        digests = {digest, *run.arguments.get("earlier_digests", ())}
        were_in_use = erasing.drop_models_of(
            study=run.study, digests=digests, erased_at=run.job.created_at, progress=run.progress
        )
        for version in were_in_use:
            if version.source == ModelVersion.Source.TRAINED:
                queue_training(study=run.study, task=version.task, method=version.method, actor=run.actor)
    forget_text()
    scrub()
    return {}


@job(erasing.WHOLE_STUDY)
def whole_study(run: Run) -> dict[str, Any]:
    erasing.empty_study(study=run.study, progress=run.progress, commit=run.writing)
    # The job goes with its study, so this comes first: until it is done, a worker that dies is replaced.
    forget_text()
    scrub()
    erasing.delete_study(study=run.study)
    return {}
