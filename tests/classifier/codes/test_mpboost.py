import json
import math

import numpy as np
import pytest
from scipy import sparse
from sklearn.model_selection import GridSearchCV

from classifier.codes import mpboost
from classifier.codes.mpboost import MPBoost
from tests.classifier.codes.plain_mpboost import plain_mpboost
from tests.shared import KNOWN_ANSWERS


@pytest.fixture(params=["together", "one by one"], autouse=True)
def both_ways_of_boosting(request, monkeypatch):
    monkeypatch.setattr(mpboost, "_SMALL", math.inf if request.param == "together" else 0)


def noisy_problem(seed, documents=900):
    rng = np.random.default_rng(seed)
    labels = rng.choice(3, size=documents, p=[0.8, 0.17, 0.03])
    chance = rng.beta(0.4, 1.2, size=60) * rng.uniform(0.5, 1, size=(3, 60))
    return sparse.csr_array(rng.random((documents, 60)) < chance[labels]).astype(float), labels


def test_scores_match_the_authors_program():
    known = json.loads((KNOWN_ANSWERS / "mpboost.json").read_text("utf-8"))
    train, test = (
        [np.isin(range(known["features"]), row) for row in known[part]] for part in ("train", "test")
    )
    scores = MPBoost(known["rounds"]).fit(train, known["labels"]).decision_function(test)
    assert scores == pytest.approx(np.array(known["scores"]), abs=1e-3)


def test_one_round_gives_the_stump_worked_out_by_hand():
    # Term 1 parts the classes. Each side of it has the weight 1/2, and the smoothing is 1/4.
    model = MPBoost(rounds=1).fit([[1, 1], [0, 1], [1, 0], [0, 0]], ["a", "a", "b", "b"])
    assert model.decision_function([[0, 7]])[0] == pytest.approx([math.log(3) / 2, -math.log(3) / 2])


def test_the_first_of_equally_good_terms_is_the_pivot():
    model = MPBoost(rounds=3).fit([[0, 0, 1, 0], [0, 1, 0, 1]], [0, 1])
    assert set(model.coef_.indices) == {1}


@pytest.mark.parametrize("seed", range(3))
def test_the_shortcuts_give_what_the_definition_gives(seed):
    X, labels = noisy_problem(seed)
    coef, intercept = plain_mpboost(X, np.arange(3)[:, None] == labels, 80)
    assert MPBoost(80).fit(X, labels).decision_function(X) == pytest.approx(X @ coef.T + intercept, abs=1e-5)


def test_separable_data_and_empty_classes_stay_finite_over_many_rounds():
    members = np.column_stack([np.arange(40) < 3, np.zeros(40), np.ones(40)]).astype(int)
    X = np.vstack([np.eye(40)[:3], np.zeros((37, 40))])
    model = MPBoost(600).fit(X, members)
    assert np.isfinite(model.decision_function(X)).all()
    assert (model.predict(X) == members).all()


def test_it_works_in_a_grid_search():
    search = GridSearchCV(MPBoost(), {"rounds": [1, 20]}, cv=2).fit(*noisy_problem(0))
    assert search.best_params_ == {"rounds": 20}
