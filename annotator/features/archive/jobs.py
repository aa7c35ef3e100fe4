"""The jobs of coding an archive. Each finds what is left to do, so it can stop and go on at any batch."""

import random
from contextlib import closing
from functools import partial
from typing import Any

from annotator.actions.pacing import steps
from annotator.actions.references import batches
from annotator.features.archive import actions
from annotator.features.archive import queries as archive
from annotator.features.archive.labellers import LABELLERS
from annotator.features.archive.labellers.base import Status
from annotator.features.archive.labelling import labels_of
from annotator.features.archive.status import tally
from annotator.jobs.kinds import job
from annotator.jobs.run import Run
from annotator.models.archive import ArchiveCoding

BATCH = 2_000


def code(run: Run) -> dict[str, Any]:
    version = run.study.versions.get(pk=run.arguments["version"])
    ids = list(archive.still_to_code(version).order_by("pk").values_list("pk", flat=True))
    done = run.checkpoint.get("done", 0)
    total = done + len(ids)
    run.progress(done, total)
    with closing(labels_of(version, ids)) as shares:
        for labels in shares:
            for rows in steps(labels, BATCH):
                with run.writing():
                    actions.store_machine_codes(version=version, labels=rows)
                    done += len(rows)
                    run.checkpoint["done"] = done
                run.progress(done, total)
    forecast = archive.forecast(version)
    found = tally(None, ArchiveCoding(study=run.study, task=version.task, version=version))
    with run.writing():
        actions.finish_coding(
            version=version, forecast=forecast, reports=found.machine_coded, actor=run.actor
        )
    return {
        "reports": found.machine_coded,
        "too_short": found.statuses[Status.TOO_SHORT],
        "model": version.english_name,
    }


def queue_review(task: str, run: Run) -> dict[str, Any]:
    """Make the review sample hold the reports below the threshold, and no others that nobody has begun."""
    coding = archive.coding_of(run.study, task)
    if coding is None or coding.threshold is None:
        return {"queued": 0}
    readers = list(run.study.members.filter(pk__in=run.arguments["readers"], retired=False).order_by("name"))
    if coding.review:
        for ids in steps(list(archive.to_release(coding, readers).values_list("report_id", flat=True))):
            with run.writing():
                actions.release_from_review(sample=coding.review, report_ids=ids)
    if not readers:
        return {"queued": 0}
    waiting = list(archive.to_review(coding).order_by("report_id").values_list("report_id", flat=True))
    # In a random order, so that a review which is never finished still covers all years alike.
    random.Random(0).shuffle(waiting)
    done = 0
    # Each step deals from the first reader on, so it is of whole rounds.
    rounds = list(batches(waiting, len(readers)))
    for some in steps(rounds, max(1, BATCH // 2 // len(readers))):
        ids = [report_id for each in some for report_id in each]
        with run.writing():
            actions.add_to_review(
                study=run.study, task=task, report_ids=ids, readers=readers, actor=run.actor
            )
        done += len(ids)
        run.progress(done, len(waiting))
    return {"queued": done}


for each in LABELLERS.values():
    job(each.labelling_job)(code)
    job(each.queueing_job)(partial(queue_review, each.task))
