import pytest
from sklearn.base import clone

from classifier.errors import InputError, TooLittleData
from classifier.links import load_model, train
from classifier.links.default import with_word_ratios
from classifier.links.learner import LinkLearner
from tests.classifier.links.simulation import simulate

DOCUMENTS, LINKS = simulate(6)
NEW = simulate(3, seed=1)[0]


def test_its_defaults_give_the_model_that_train_gives():
    learner = LinkLearner()
    assert not hasattr(learner, "model_")
    assert learner.fit(DOCUMENTS, LINKS) is learner
    trained = train(DOCUMENTS, LINKS).model
    for found, expected in zip(learner.predict_proba(NEW), trained.probabilities(NEW), strict=True):
        assert found == pytest.approx(expected, abs=1e-4)
    assert learner.predict(NEW) == trained.links(NEW)


@pytest.mark.parametrize(
    "name",
    [
        "first_cost",
        "second_cost",
        "gamma",
        "linear_weight",
        "calibration_folds",
        "starter_worth",
        "blend_strength",
    ],
)
def test_a_parameter_changes_the_probabilities(name):
    usual = LinkLearner().fit(DOCUMENTS, LINKS)
    other = clone(usual).set_params(**{name: 2 * usual.get_params()[name]})
    assert other.fit(DOCUMENTS, LINKS).predict_proba(NEW) != usual.predict_proba(NEW)


@pytest.mark.parametrize("share", [0.3, 1])
def test_the_first_pass_gets_its_share_of_the_margin(share):
    plain, mixed = (
        LinkLearner(starter=False, first_share=s).fit(DOCUMENTS, LINKS).model_ for s in (0, share)
    )
    instances = plain.instances(NEW)
    features = with_word_ratios(instances, plain.language_models.features(instances))
    first, second = plain.passes.first.margins(features), plain.passes.margins(instances, features)
    expected = share * first + (1 - share) * second
    assert mixed.passes.margins(instances, features) == pytest.approx(expected, abs=1e-4)


def test_the_file_keeps_the_threshold_and_the_basis():
    model = load_model(LinkLearner(threshold=0, basis_size=8).fit(DOCUMENTS, LINKS).model_.to_bytes())
    assert model.links(NEW) == [set(document.pairs) for document in NEW]
    assert len(model.passes.second.basis) == 8


@pytest.mark.parametrize(
    "parameters",
    [{"gamma": 0}, {"basis_size": -1}, {"calibration_folds": 1}, {"threshold": 2}, {"first_share": 2}],
    ids=str,
)
def test_an_unusable_parameter_is_stored_and_then_refused_by_name(parameters):
    learner = LinkLearner(**parameters)
    with pytest.raises(InputError, match=next(iter(parameters))):
        learner.fit(DOCUMENTS, LINKS)


def test_an_unknown_parameter_is_refused():
    with pytest.raises(InputError, match="no parameter cost"):
        LinkLearner().set_params(cost=1)


def test_one_report_is_too_few():
    with pytest.raises(TooLittleData):
        LinkLearner().fit(DOCUMENTS[:1], LINKS[:1])
