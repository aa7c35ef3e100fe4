"""Agreement on a form of questions, and accuracy against its reference."""

from classifier.agreement.questions.analysis import AnsweredReport, Makers, Reference, question_agreement

__all__ = ["AnsweredReport", "Makers", "Reference", "question_agreement"]
