from typing import Any

from annotator.actions.suggestions import suggest_reports
from annotator.actions.training import train_model
from annotator.jobs.kinds import job
from annotator.jobs.run import Run
from annotator.queries.learning import version_in_use


@job("training.train")
def train(run: Run) -> dict[str, Any]:
    version = train_model(
        study=run.study, **run.arguments, actor=run.actor, progress=run.progress, commit=run.writing
    )
    return {
        "reports": version.reports,
        "version": version.number,
        "nothing_new": version.created_at < run.job.created_at,
        "method": version.method,
        "in_use": version.in_use,
        "remark": version.remark,
        "scores": version.scores,
    }


@job("training.suggest")
def suggest(run: Run) -> dict[str, Any]:
    """Store the suggestions of the model in use for the whole study."""
    version = version_in_use(run.study, run.arguments["task"])
    suggest_reports(version=version, reports=run.study.reports.all(), progress=run.progress)
    return {"reports": version.suggestions.exclude(data={}).count(), "model": str(version)}
