"""What the evaluation of the question model reads: the columns that may name folds, and its stored result."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from annotator.models import Analysis, Report, Study
from annotator.queries.learning import learnable_references
from annotator.tasks.questions import QUESTIONS
from classifier.errors import InputError

JOB = "question_evaluation.evaluate"
ANALYSIS = "question-evaluation"


def fold_columns(study: Study) -> list[str]:
    """The first answered report's columns that have "fold" in their name."""
    metadata = learnable_references(study, QUESTIONS).values_list("report__metadata", flat=True).first()
    return [name for name in metadata or () if "fold" in name.casefold()]


def fold_labels(reports: Sequence[Report], asked: str) -> list[str | None]:
    """Each report's cell, if it is filled. Case matters only between two columns that differ in nothing else."""
    names = sorted({name for report in reports for name in report.metadata})
    same = [name for name in names if name.casefold() == asked.casefold()]
    if not same:
        if names:
            message = _('No answered report has a column "{column}". There are: {known}.')
        else:
            message = _('No answered report has a column "{column}". They have no extra columns.')
        raise InputError(message.format(column=asked, known=", ".join(names[:20])))
    cells = (report.metadata.get(asked if asked in same else same[0]) for report in reports)
    return [None if cell is None else str(cell).strip() or None for cell in cells]


def latest_result(study: Study) -> Analysis | None:
    return study.analyses.filter(kind=ANALYSIS, frozen=False).order_by("-pk").first()
