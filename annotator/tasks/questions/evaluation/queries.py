"""The stored result of evaluating the question model."""

from annotator.models import Analysis, Study

JOB = "question_evaluation.evaluate"
ANALYSIS = "question-evaluation"


def latest_result(study: Study) -> Analysis | None:
    return study.analyses.filter(kind=ANALYSIS, frozen=False).order_by("-pk").first()
