"""What a study's overview shows of a task, as far as the asking member may see it."""

from typing import Any

from annotator.models import Member, Role
from annotator.queries import progress, queues
from annotator.queries.adjudication import disagreements
from annotator.queries.learning import version_in_use
from annotator.queries.remarks import remarks
from annotator.tasks.base import TASKS


def task_summary(member: Member, task: str) -> dict[str, Any]:
    study = member.study
    return {
        "task": task,
        "words": TASKS[task].words,
        "open": task in study.open_tasks,
        "queue": queues.counts(member, task),
        "model": version_in_use(study, task),
        "readers": progress.study_progress(study, task) if member.role != Role.ANNOTATOR else [],
        "remarks": remarks(member, task).count() if member.adjudicates else 0,
        "disputes": disagreements(member, task).count() if member.adjudicates else 0,
    }
