"""The functions that the tasks' packages share do the same job in each."""

import pytest

from classifier import InputError, TooLittleData, codes, links
from classifier.document import Document
from tests.classifier.codes.invented import coded_documents
from tests.classifier.links.simulation import simulate

ACR = codes.Scheme.acr()
CODED = (*coded_documents(36), ACR)
LINKED = simulate(4)


@pytest.mark.parametrize("method", ["default", "paper"])
def test_fit_gives_the_link_model_that_train_gives(method):
    documents, _ = simulate(2, seed=1)
    fitted, trained = links.fit(*LINKED, method=method), links.train(*LINKED, method=method).model
    assert fitted.method == method
    assert fitted.probabilities(documents) == trained.probabilities(documents)
    assert fitted.suggest(documents) == trained.links(documents)


def test_a_link_learners_parameters_reach_the_model_and_the_folds():
    everything = links.Learner(threshold=0)
    trained = links.train(*LINKED, learner=everything)
    assert trained.model.threshold == links.fit(*LINKED, learner=everything).threshold == 0
    for scores in (trained.scores, links.evaluate(*LINKED, learner=everything, folds=2)):
        assert scores["selected"] == scores["pairs"]
    assert not hasattr(everything, "model_")


def test_a_code_learners_parameters_reach_the_model_and_the_folds():
    cascade = codes.Learner(most_for_ridge=0)
    documents = CODED[0]
    usual, trained = codes.train(*CODED), codes.train(*CODED, learner=cascade)
    assert trained.out_of_fold != usual.out_of_fold
    assert trained.model.suggest(documents) != usual.model.suggest(documents)
    assert trained.model.suggest(documents) == codes.fit(*CODED, learner=cascade).suggest(documents)
    assert codes.evaluate(*CODED, learner=cascade, folds=2) != codes.evaluate(*CODED, folds=2)
    assert not hasattr(cascade, "model_")


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        ("ridge", "penalty", 5),
        ("ridge", "blend_reports", 50),
        ("ridge", "blend_penalty", 30),
        ("cascade", "least_association", 1000),
        ("cascade", "words_per_node", 0),
        ("cascade", "common_words", 0),
        ("cascade", "common_word_scale", 1),
        ("cascade", "learning_rate", 0.1),
        ("cascade", "passes", 1),
        ("cascade", "batch_size", 2),
        ("cascade", "most_held_out", 0),
        ("cascade", "random_state", 1),
    ],
)
def test_each_parameter_of_the_default_coder_changes_its_probabilities(kind, name, value):
    documents, given = coded_documents(72)

    def probabilities(**parameters):
        if kind == "ridge":
            learner = codes.Learner(ridge=codes.RidgeLearner(**parameters))
        else:
            learner = codes.Learner(most_for_ridge=0, cascade=codes.CascadeLearner(**parameters))
        return learner.fit(documents, given, ACR).predict_proba(documents)["anatomy"]

    assert (probabilities(**{name: value}) != probabilities()).any()


def test_an_unusable_parameter_is_refused_by_name():
    with pytest.raises(InputError, match="penalty must be above zero"):
        codes.fit(*CODED, learner=codes.Learner(ridge=codes.RidgeLearner(penalty=0)))


@pytest.mark.parametrize("function", ["fit", "train", "evaluate"])
@pytest.mark.parametrize(("task", "data"), [(links, LINKED), (codes, CODED)], ids=["links", "codes"])
def test_the_papers_method_refuses_parameters_that_it_would_ignore(task, data, function):
    with pytest.raises(InputError, match="takes no learner"):
        getattr(task, function)(*data, method="paper", learner=task.Learner())


def test_a_coder_is_scored_on_the_reports_that_are_long_enough():
    documents, given = coded_documents(12, seed=1)
    given[0] = "05.311"
    scores = codes.score(codes.fit(*CODED), [*documents, Document("Normal.")], [*given, "45.41"])
    assert (scores["reports"], scores["too_short"]) == (12, 1)
    assert scores["accuracy"] == pytest.approx(11 / 12)


def test_the_starter_coder_goes_by_the_titles_of_its_scheme():
    rows = [{"code": "A", "title": "Fracture"}, {"code": "B", "title": "Carcinoma"}]
    report = Document("There is a fracture of the left knee.")
    assert codes.score(codes.starter_model(codes.Scheme.from_rows(rows)), [report], ["A"])["accuracy"] == 1
    untitled = codes.starter_model(codes.Scheme.from_rows([{"code": "A"}]))
    with pytest.raises(TooLittleData, match="no titles"):
        codes.score(untitled, [report], ["A"])
