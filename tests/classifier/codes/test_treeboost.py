import numpy as np
import pytest
from sklearn.base import clone

from classifier.codes.mpboost import MPBoost
from classifier.codes.treeboost import TreeBoost

CODES = ["10", "11", "111", "112", "20", "201"]


def problem(noise=0.0, each=12):
    """A term for each code and one for each macro-area."""
    codes = np.repeat(CODES, each)
    X = np.column_stack([codes[:, None] == CODES, np.char.startswith(codes[:, None], ["1", "2"])])
    return X ^ (np.random.default_rng(0).random(X.shape) < noise), codes


def test_a_document_stops_at_an_inner_node_when_no_child_wants_it():
    X, codes = problem()
    assert TreeBoost(10, least_depth=2).fit(X, codes).predict(X).tolist() == codes.tolist()


def test_down_to_the_least_depth_a_child_is_chosen_even_when_all_refuse():
    X, codes = np.eye(3).repeat(5, axis=0), np.repeat(["10", "11", "12"], 5)
    forced, free = (TreeBoost(10, least_depth=depth).fit(X, codes) for depth in (2, 1))
    assert free.predict([[0, 0, 0]]).tolist() == ["1"]
    assert len(forced.predict([[0, 0, 0]])[0]) == 2


def test_each_node_is_mpboost_on_the_documents_under_its_parent():
    X, codes = problem(noise=0.2)
    tree = TreeBoost(10, least_depth=2).fit(X, codes)
    under = np.char.startswith(codes, "11")
    flat = MPBoost(10).fit(X[under], codes[under])
    assert tree.coef_.toarray()[tree.nodes_.index("112")] == pytest.approx(flat.coef_.toarray()[2])


def test_probabilities_sum_to_one_and_put_the_prediction_first():
    X, codes = problem(noise=0.3, each=40)
    tree = clone(TreeBoost(5, least_depth=2)).fit(X, codes)
    probabilities = tree.predict_proba(X)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert tree.classes_[probabilities.argmax(axis=1)].tolist() == tree.predict(X).tolist()


def test_a_second_tree_takes_over_the_first_decision():
    X, codes = problem(noise=0.3)
    first = TreeBoost(1, least_depth=2).fit(X, codes)
    second = TreeBoost(30, least_depth=3).fit(X, [code[0] + "99" for code in codes], first_level=first)
    assert [code[0] for code in second.predict(X)] == [code[0] for code in first.predict(X)]


def test_a_code_above_the_least_depth_is_refused():
    with pytest.raises(ValueError, match="depth 3"):
        TreeBoost(least_depth=3).fit(*problem())
