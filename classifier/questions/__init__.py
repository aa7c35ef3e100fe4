"""Any question about a report: forms, their answers, and a model that suggests them."""

from classifier.questions.form import KINDS, Answers, Form, Question
from classifier.questions.model import QuestionModel, QuestionSuggestion, load_model
from classifier.questions.training import Trained, evaluate, score, train

__all__ = [
    "KINDS",
    "Answers",
    "Form",
    "Question",
    "QuestionModel",
    "QuestionSuggestion",
    "Trained",
    "evaluate",
    "load_model",
    "score",
    "train",
]
