"""The stored results of evaluating coders."""

from annotator.models import Analysis, Study
from annotator.tasks.codes.scheme.queries import scheme_of
from annotator.tasks.codes.several.queries import takes_several

ONE_METHOD = "code_evaluation.evaluate"
BOTH_METHODS = "code_evaluation.compare"
"""The kinds of its jobs."""
ANALYSIS = "code-evaluation"


def latest_results(study: Study) -> list[Analysis]:
    """The newest result, with the other learner's if that had the same reports and folds."""
    stored = list(study.analyses.filter(kind=ANALYSIS, frozen=False).order_by("-pk"))
    stored = [each for each in stored if each.data.get("several_codes", False) == takes_several(study)]
    axes = list(scheme_of(study).axes)
    return [
        each for each in stored if each.data["basis"] == stored[0].data["basis"] and each.data["axes"] == axes
    ]
