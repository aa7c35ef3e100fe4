import json

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from nltk.metrics.agreement import AnnotationTask
from statsmodels.stats import inter_rater

from classifier.agreement.coefficients import cohen_kappa, fleiss_kappa, gwet_ac1, krippendorff_alpha
from tests.shared import KNOWN_ANSWERS

COEFFICIENTS = {"fleiss": fleiss_kappa, "alpha": krippendorff_alpha, "ac1": gwet_ac1}
seeded = settings(derandomize=True, deadline=None, max_examples=40)


def ratings_of(table):
    return [[i, j] for i, row in enumerate(table) for j, count in enumerate(row) for _ in range(count)]


def ratings(answers):
    return st.lists(st.lists(answers, min_size=4, max_size=4), min_size=2, max_size=12)


def test_cohen_1960_table_gives_his_kappa():
    table = [[88, 14, 18], [10, 40, 10], [2, 6, 12]]
    assert cohen_kappa(table) == pytest.approx(0.492, abs=5e-4)
    assert gwet_ac1(ratings_of(table)) == pytest.approx(0.576, abs=5e-4)


def test_published_examples_match_to_their_printed_digits():
    for example in json.loads((KNOWN_ANSWERS / "coefficients.json").read_text()):
        rows = example.get("ratings") or ratings_of(example["table"])
        for name, expected in example["expected"].items():
            found = cohen_kappa(example["table"]) if name == "cohen" else COEFFICIENTS[name](rows)
            assert round(found, len(str(expected)) - 2) == expected, (example["source"], name)


@seeded
@given(ratings(st.integers(0, 3)))
def test_fleiss_matches_statsmodels(rows):
    assume(len({answer for row in rows for answer in row}) > 1)
    assert fleiss_kappa(rows) == pytest.approx(
        inter_rater.fleiss_kappa(inter_rater.aggregate_raters(rows)[0])
    )


@seeded
@given(ratings(st.none() | st.integers(0, 3)))
def test_alpha_with_missing_answers_matches_nltk(rows):
    data = [
        (j, i, answer) for i, row in enumerate(rows) for j, answer in enumerate(row) if answer is not None
    ]
    assume(len({answer for _, i, answer in data if rows[i].count(None) <= 2}) > 1)
    assert krippendorff_alpha(rows) == pytest.approx(AnnotationTask(data).alpha())


@pytest.mark.parametrize("coefficient", COEFFICIENTS.values())
@pytest.mark.parametrize("rows", [[], [[None, None]], [["a", None], [None, "b"]], [["a", "a"], ["a", "a"]]])
def test_undefined_is_none(coefficient, rows):
    assert coefficient(rows) is None


def test_kappa_of_one_category_is_none():
    assert cohen_kappa([[5, 0], [0, 0]]) is None
    assert cohen_kappa([[0, 0], [0, 0]]) is None
