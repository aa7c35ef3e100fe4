from sklearn.base import clone

from classifier.codes import Scheme, fit, load_coder
from classifier.codes.cascade import CascadeLearner
from classifier.codes.learner import CodeLearner
from classifier.codes.ridge import RidgeLearner
from classifier.word_lists import WordLists
from tests.classifier.codes.invented import coded_documents

DOCUMENTS, CODES = coded_documents(24)
ACR = Scheme.acr()


def suggestions(learner):
    return learner.fit(DOCUMENTS, CODES, ACR).predict(DOCUMENTS)


def test_its_defaults_give_the_coder_that_fit_gives():
    learner = CodeLearner()
    assert suggestions(learner) == fit(DOCUMENTS, CODES, ACR).suggest(DOCUMENTS)
    assert learner.predict_proba(DOCUMENTS)["anatomy"].shape == (24, len(learner.model_.codes["anatomy"]))


def test_ridges_parameters_count_and_are_left_unfitted():
    ridge = RidgeLearner(penalty=20)
    assert suggestions(CodeLearner(ridge=ridge)) != suggestions(CodeLearner())
    assert not hasattr(ridge, "scorer_")


def test_above_the_limit_the_cascades_parameters_count():
    learner = CodeLearner(most_for_ridge=23)
    other = clone(learner).set_params(cascade=CascadeLearner(learning_rate=0.5))
    assert suggestions(learner) != suggestions(other)


def test_the_file_keeps_the_lists_that_were_given():
    learner = CodeLearner(word_lists=WordLists({}, {}))
    found = suggestions(learner)
    assert found != suggestions(CodeLearner())
    assert load_coder(learner.model_.to_bytes()).suggest(DOCUMENTS) == found
