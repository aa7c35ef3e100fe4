"""Any question about a report: forms, their answers, and a model that suggests them."""

from classifier.questions.form import KINDS, Answers, Form, Question

__all__ = ["KINDS", "Answers", "Form", "Question"]
