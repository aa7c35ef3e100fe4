import json

import numpy as np
import pytest

from classifier.links.calibration import fit_platt, reliability
from classifier.links.corpus import prepare
from classifier.links.default_features import context_features
from classifier.links.instances import label_pairs
from classifier.links.learner import LinkLearner
from classifier.links.protocol import against_annotator, compare_lengths, run_protocol
from classifier.links.scores import report_scores
from classifier.links.selection import forward_selection, nested_selection
from tests.classifier.links.simulation import document_of, shuffled, simulate


def test_forward_selection_adds_the_best_and_stops_when_nothing_improves():
    values = {"a": 0.3, "b": 0.5, "c": 0.1, "ba": 0.55, "bc": 0.6, "bca": 0.6}
    assert forward_selection("abc", lambda names: values["".join(names)]) == ["b", "c"]


def test_selection_finds_the_family_that_explains_the_links():
    documents, _ = simulate(24)
    result = nested_selection(prepare(documents, [{(0, 6)}] * 24, "paper"), folds=3)
    assert [row["families"][0] for row in result["by_fold"]] == ["StrP"] * 3
    assert result["f"] > 0.95


def test_nested_selection_on_shuffled_links_falls_to_chance():
    documents, links = simulate(45)
    assert (
        abs(nested_selection(prepare(documents, shuffled(documents, links), "paper"), folds=3)["kappa"])
        < 0.08
    )


def test_the_whole_protocol_is_json_and_its_progress_only_rises():
    steps = []
    result = run_protocol(*simulate(16), folds=2, progress=lambda done, total: steps.append(done / total))
    json.dumps(result, allow_nan=False)
    assert steps == sorted(steps)
    assert steps[-1] == 1
    assert [point["trained_on"] for point in result["default"]["curve"]] == [5, 12]
    assert sum(row["pairs"] for row in result["selection"]["by_fold"]) == result["paper"]["pairs"]


def test_the_protocol_survives_the_least_data():
    documents, links = simulate(2)
    assert run_protocol(documents, [links[0], set()])["selection"]["reports"] == 2


def test_f_per_report_counts_empty_reports_apart():
    documents = [document_of(["a", "b"], ["c"] * count) for count in (1, 1, 2, 3)]
    selected = label_pairs(documents, [set(), {(0, 2)}, {(0, 2), (1, 2), (1, 3)}, set()])
    labels = label_pairs(documents, [set(), {(0, 2)}, {(0, 2)}, {(0, 2)}])
    found = report_scores(LinkLearner().instances(documents), selected, labels)
    assert (found["indexes"], found["f"]) == ([1, 2, 3], [1, 0.5, 0])
    assert (found["empty"], found["perfect"], found["zero"], found["deviation"]) == (1, 1, 1, 0.5)
    assert [(row["conclusions"], row["mean"]) for row in found["by_conclusions"]] == [
        (1, 1),
        (2, 0.5),
        (3, 0),
    ]
    assert found["length_correlation"]["r"] == pytest.approx(-1)


def test_an_annotator_is_compared_only_on_the_reports_that_they_answered():
    documents = [document_of(["a", "b"], ["c"])] * 2
    found = against_annotator(documents, [{(0, 2)}, {(0, 2), (1, 2)}], {1: {(1, 2)}})
    assert (found["reports"], found["precision"], found["recall"]) == (1, 0.5, 1)


def test_mann_whitney_on_samples_that_do_not_overlap():
    # Two of the 20 ways to deal six counts into two threes are as extreme.
    found = compare_lengths([1, 2, 3], [4, 5, 9])
    assert (found["u"], found["p"], found["samples"][1]["mean"]) == (0, pytest.approx(0.1), 6)
    assert compare_lengths([2, 2], [2])["p"] == 1
    assert compare_lengths([2], [])["p"] is None


def test_platt_scaling_recovers_the_true_odds():
    random = np.random.default_rng(0)
    margins = random.normal(size=20_000)
    truth = 1 / (1 + np.exp(1 - 2 * margins))
    labels = random.random(20_000) < truth
    assert fit_platt(margins, labels) == pytest.approx([2, -1], abs=0.1)
    assert reliability(truth, labels)["error"] < 0.02 < 0.1 < reliability(truth**3, labels)["error"]


def test_rivals_and_neighbours_stay_within_their_report():
    documents = [document_of(["a", "b"], ["c", "d"]), document_of(["a"], ["c"])]
    margins = np.array([0.9, -0.3, 0.4, 0.2, 0.1])
    context = context_features(LinkLearner().instances(documents), margins)
    assert context[:, 3] == pytest.approx([0.5, -0.5, -0.5, 0.5, 1])
    assert context[:, 4] == pytest.approx([1, -1, 0.2, -0.2, 1])
    assert (context[:, 5] > 0).tolist() == [False, False, True, True, False]
    assert (context[:, 6] > 0).tolist() == [True, True, False, False, False]
