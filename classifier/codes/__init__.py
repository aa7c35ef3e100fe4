"""Code schemes, the learners that code reports under them, and quantification."""

from classifier.codes.cascade import CascadeLearner
from classifier.codes.coder import title_coder, why_no_suggestion
from classifier.codes.decision import first_choice, is_right
from classifier.codes.evaluation import evaluate
from classifier.codes.learner import CodeLearner
from classifier.codes.model import HeldOut, Model, load_coder, suggest_in_parallel
from classifier.codes.ridge import RidgeLearner
from classifier.codes.scheme import Scheme, too_short
from classifier.codes.suggestion import Coder, CodeSuggestion
from classifier.codes.training import METHODS, Trained, fit, score, starter_model, train

# The names that every task's package has for these.
Learner = CodeLearner
load_model = load_coder

__all__ = [
    "METHODS",
    "CascadeLearner",
    "CodeLearner",
    "CodeSuggestion",
    "Coder",
    "HeldOut",
    "Learner",
    "Model",
    "RidgeLearner",
    "Scheme",
    "Trained",
    "evaluate",
    "first_choice",
    "fit",
    "is_right",
    "load_coder",
    "load_model",
    "score",
    "starter_model",
    "suggest_in_parallel",
    "title_coder",
    "too_short",
    "train",
    "why_no_suggestion",
]
