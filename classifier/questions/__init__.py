"""Any question about a report: forms, their answers, and a model that suggests them."""

from classifier.questions.form import KINDS, Answers, Form, Question
from classifier.questions.model import QuestionModel, QuestionSuggestion, load_model
from classifier.questions.scores import micro_f, score_suggestions
from classifier.questions.training import evaluate, train

__all__ = [
    "KINDS",
    "Answers",
    "Form",
    "Question",
    "QuestionModel",
    "QuestionSuggestion",
    "evaluate",
    "load_model",
    "micro_f",
    "score_suggestions",
    "train",
]
