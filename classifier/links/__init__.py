"""Which finding sentences of a report go with which conclusion sentences (Sevenster et al. 2013)."""

from classifier.links.calibration import uncertainty
from classifier.links.corpus import METHODS
from classifier.links.learner import LinkLearner
from classifier.links.loading import load_model, starter_bytes, starter_model
from classifier.links.model import LinkModel
from classifier.links.training import Trained, evaluate, fit, score, train

# The names that every task's package has for these.
Learner = LinkLearner
Model = LinkModel

__all__ = [
    "METHODS",
    "Learner",
    "LinkLearner",
    "LinkModel",
    "Model",
    "Trained",
    "evaluate",
    "fit",
    "load_model",
    "score",
    "starter_bytes",
    "starter_model",
    "train",
    "uncertainty",
]
