"""Training a model, and storing its suggestions for a whole study."""

from typing import Any

from annotator.actions import suggestions, training
from annotator.jobs.kinds import job
from annotator.jobs.run import Run
from annotator.queries.learning import reasons_for_no_suggestion, suggested_count, version_in_use


@job(training.KIND)
def train(run: Run) -> dict[str, Any]:
    version = training.train_model(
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


@job(suggestions.KIND)
def suggest(run: Run) -> dict[str, Any]:
    """Store the suggestions of the model in use for the whole study."""
    version = version_in_use(run.study, run.arguments["task"])
    suggestions.renew_starter(version=version, progress=run.progress)
    suggestions.suggest_reports(version=version, reports=run.study.reports.all(), progress=run.progress)
    return {
        "reports": suggested_count(version),
        "model": str(version),
        "without": reasons_for_no_suggestion(version),
    }


@job(suggestions.RENEW)
def renew(run: Run) -> dict[str, Any]:
    version = version_in_use(run.study, run.arguments["task"])
    suggestions.renew_starter(version=version, progress=run.progress)
    return {"reports": suggested_count(version)}
