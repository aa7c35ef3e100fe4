import random

import pytest
from nltk.metrics import AnnotationTask, masi_distance
from sklearn.metrics import f1_score, precision_score
from sklearn.preprocessing import MultiLabelBinarizer

from classifier.agreement import Annotator
from classifier.agreement.sets import set_agreement


def analysed(answers, names="abc"):
    return set_agreement("codes", answers, [None] * len(answers), [Annotator(name) for name in names])


@pytest.fixture
def answers():
    """Three readers, each of whom misses some reports."""
    chance, found = random.Random(1), []
    for _ in range(80):
        true = chance.sample("pqrstu", 2)
        readers = [name for name in "abc" if chance.random() < 0.85]
        found.append(
            {name: {true[0], *chance.sample([*true, "v", "w"], chance.randrange(3))} for name in readers}
        )
    return found


def test_alpha_with_masi_is_that_of_nltk(answers):
    data = [(name, item, frozenset(one)) for item, given in enumerate(answers) for name, one in given.items()]
    alpha = analysed(answers)["coefficients"]["alpha"]
    assert alpha["value"] == pytest.approx(AnnotationTask(data, masi_distance).alpha())
    assert alpha["low"] < alpha["value"] < alpha["high"]


def test_pooled_f_is_the_micro_f_of_scikit_learn(answers):
    shared = [given for given in answers if "a" in given and "b" in given]
    binary = MultiLabelBinarizer().fit(["pqrstuvw"])
    a, b = (binary.transform([given[name] for given in shared]) for name in "ab")
    pair = analysed(answers)["pairs"][0]
    assert pair["f"]["value"] == pytest.approx(f1_score(b, a, average="micro"))
    assert pair["precision"]["value"] == pytest.approx(precision_score(b, a, average="micro"))
    assert pair["exact"]["value"] == pytest.approx((a == b).all(axis=1).mean())


def test_empty_sets_agree_but_have_no_f():
    found = analysed([{"a": set(), "b": set()}] * 6, "ab")
    assert found["overall"]["exact"]["value"] == 1
    for undefined in (found["overall"]["f"], found["coefficients"]["alpha"]):
        assert undefined["value"] is None
        assert undefined["why"]
    assert analysed([], "ab")["reports"] == 0
