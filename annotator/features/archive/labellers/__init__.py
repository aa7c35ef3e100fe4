"""The tasks for which a model can label an archive."""

from annotator.features.archive.labellers.base import Labeller
from annotator.features.archive.labellers.codes import CodeLabeller
from annotator.features.archive.labellers.questions import QuestionLabeller

LABELLERS: dict[str, Labeller] = {each.task: each for each in (CodeLabeller(), QuestionLabeller())}
