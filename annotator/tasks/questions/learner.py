"""Models that answer a study's form."""

from django.utils.translation import gettext_lazy, gettext_noop

from annotator.models import Suggestion
from annotator.tasks.parts import Learner, LearnerWords


class QuestionLearner(Learner):
    words = LearnerWords(
        model=gettext_lazy("Question model"),
        starter=gettext_lazy("names and terms"),
        about_starter=gettext_lazy("Looks for each question's name and terms, through the lexicon."),
        measure=gettext_lazy("micro-F"),
        training=gettext_noop("Training the question model"),
    )
    headline = "f"

    def starter(self, study):
        return None

    def suggest(self, model, documents):
        return [Suggestion() for _ in documents]

    def load(self, file):
        raise NotImplementedError

    def train(self, study, examples, method, progress):
        raise NotImplementedError

    def score(self, study, references, suggestions):
        raise NotImplementedError
