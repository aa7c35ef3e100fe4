"""The jobs of coding an archive. Each finds what is left to do, so it can stop and go on at any batch."""

import random
import time
from collections.abc import Sequence
from typing import Any

from joblib import effective_n_jobs

from annotator.actions.references import batches
from annotator.actions.suggestions import PAUSE
from annotator.features.archive import actions
from annotator.features.archive import queries as archive
from annotator.features.archive.status import Status, tally
from annotator.jobs.kinds import job
from annotator.jobs.run import Run
from annotator.models import ModelVersion
from annotator.models.archive import ArchiveCoding
from annotator.queries.learning import open_model
from annotator.queries.texts import known_by_an_earlier_text
from classifier.codes import suggest_in_parallel

BATCH = 2_000
# Workers in other processes are sent the model with each share, so their shares are larger.
SHARE = 5_000


def _coded(version: ModelVersion, report_ids: Sequence[int]) -> list[tuple]:
    model, trained_on = open_model(version)
    texts = archive.texts_to_code(version, report_ids[0], report_ids[-1])
    mended = [text.report_id for text in texts if text.revision > 1]
    known_before_mending = known_by_an_earlier_text(mended, trained_on)
    answers = suggest_in_parallel(model, [text.document for text in texts])
    rows = []
    for text, answer in zip(texts, answers, strict=True):
        seen = text.digest in trained_on or text.report_id in known_before_mending
        rows.append(actions.machine_code_row(version, text.report_id, text.revision, seen, answer))
    return rows


@job("archive.code")
def code(run: Run) -> dict[str, Any]:
    version = run.study.versions.get(pk=run.arguments["version"])
    ids = list(archive.still_to_code(version).order_by("pk").values_list("pk", flat=True))
    done = run.checkpoint.get("done", 0)
    total, workers = done + len(ids), effective_n_jobs(None)
    run.progress(done, total)
    for share in batches(ids, BATCH if workers == 1 else SHARE * workers):
        for place, rows in enumerate(batches(_coded(version, share), BATCH)):
            if place:
                time.sleep(PAUSE)
            with run.writing():
                actions.store_machine_codes(rows=rows)
                done += len(rows)
                run.checkpoint["done"] = done
            run.progress(done, total)
    forecast = archive.forecast(version)
    found = tally(None, ArchiveCoding(study=run.study, version=version))
    with run.writing():
        actions.finish_coding(
            version=version, forecast=forecast, reports=found.machine_coded, actor=run.actor
        )
    return {
        "reports": found.machine_coded,
        "too_short": found.statuses[Status.TOO_SHORT],
        "model": version.english_name,
    }


@job("archive.queue_review")
def queue_review(run: Run) -> dict[str, Any]:
    """Make the review sample hold the reports below the threshold, and no others that nobody has begun."""
    coding = archive.coding_of(run.study)
    if coding is None or coding.threshold is None:
        return {"queued": 0}
    readers = list(run.study.members.filter(pk__in=run.arguments["readers"], retired=False).order_by("name"))
    if coding.review:
        for ids in batches(list(archive.to_release(coding, readers).values_list("report_id", flat=True))):
            with run.writing():
                actions.release_from_review(sample=coding.review, report_ids=ids)
            time.sleep(PAUSE)
    if not readers:
        return {"queued": 0}
    waiting = list(archive.to_review(coding).order_by("report_id").values_list("report_id", flat=True))
    # In a random order, so that a review which is never finished still covers all years alike.
    random.Random(0).shuffle(waiting)
    done = 0
    for ids in batches(waiting, BATCH // 2):
        with run.writing():
            actions.add_to_review(study=run.study, report_ids=ids, readers=readers, actor=run.actor)
        done += len(ids)
        run.progress(done, len(waiting))
        time.sleep(5 * PAUSE)
    return {"queued": done}
