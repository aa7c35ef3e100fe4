"""What a change to the form does to the stored suggestions."""

from collections.abc import Collection

from annotator.actions.jobs import cancel_job
from annotator.actions.references import batches
from annotator.actions.training import queue_training
from annotator.models import Job, ModelVersion, Study, Suggestion
from annotator.models.archive import ArchiveCoding
from annotator.queries.learning import version_in_use
from annotator.tasks.questions import QUESTIONS
from annotator.tasks.questions.form.queries import form_of
from annotator.tasks.questions.learner import still_asked, stored_suggestion
from classifier.questions import QuestionSuggestion

ARCHIVE_JOBS = ("archive_answers.label", "archive_answers.queue_review")


def _withdraw_from_archive(study: Study) -> None:
    """The lead let answers stand on figures for another form."""
    for job in study.jobs.filter(kind__in=ARCHIVE_JOBS, state__in=Job.ACTIVE):
        cancel_job(job=job)
    ArchiveCoding.objects.filter(study=study, task=QUESTIONS).update(threshold=None)


def outdate_suggestions(*, study: Study, altered: Collection[str]) -> None:
    """Drop those that can be made again. The out-of-fold ones cannot, so they only lose what no longer holds."""
    form, stored = form_of(study), Suggestion.objects.filter(version__study=study, version__task=QUESTIONS)
    _withdraw_from_archive(study)
    stored.exclude(basis=Suggestion.Basis.OUT_OF_FOLD).delete()
    gone = {*altered, *(question.name for question in form if question.retired)}
    for keys in batches(list(stored.values_list("pk", flat=True)) if gone else []):
        rows = list(stored.filter(pk__in=keys))
        for row in rows:
            kept = {
                name: each
                for name, each in still_asked(form, row.data).by_question.items()
                if name not in gone
            }
            renewed = stored_suggestion(QuestionSuggestion(kept))
            row.data, row.confidence = renewed.data, renewed.confidence
        Suggestion.objects.bulk_update(rows, ["data", "confidence"])
    in_use = version_in_use(study, QUESTIONS)
    if study.retrain and in_use.source == ModelVersion.Source.TRAINED:
        # Or the reports that trained it would have no suggestion for a new question.
        queue_training(study=study, task=QUESTIONS, method=in_use.method)
