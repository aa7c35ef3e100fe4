import math

import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import precision_recall_fscore_support

from classifier.metrics import Overlap, calibration_bins, calibration_error, pooled_f


def test_precision_recall_and_f_are_scikit_learns():
    given, true = np.random.default_rng(0).random((2, 200)) < [[0.2], [0.4]]
    overlap = Overlap(int((given & true).sum()), int(given.sum()), int(true.sum()))
    expected = precision_recall_fscore_support(true, given, average="binary")[:3]
    assert (overlap.precision, overlap.recall, overlap.f) == pytest.approx(expected)


def test_a_measure_with_nothing_to_divide_by_is_undefined():
    assert math.isnan(Overlap(0, 0, 3).precision)
    by_report = Overlap(np.array([1, 0, 0]), np.array([1, 0, 0]), np.array([3, 2, 0]))
    assert by_report.f == pytest.approx([0.5, 0, math.nan], nan_ok=True)
    assert pooled_f([(set(), set())]) is None


def test_pooled_f_adds_up_links_and_does_not_average_reports():
    assert pooled_f([({(0, 3)}, {(0, 3)}), ({(0, 3), (1, 3), (2, 3)}, set())]) == 0.4


def test_calibration_bins_are_scikit_learns():
    probabilities, chance = np.random.default_rng(0).random((2, 500))
    outcomes = chance < probabilities**2
    observed, predicted = calibration_curve(outcomes, probabilities, n_bins=10)
    bins = calibration_bins(probabilities, outcomes)
    assert [each.observed for each in bins] == pytest.approx(observed)
    assert [each.predicted for each in bins] == pytest.approx(predicted)


def test_calibration_error_weighs_bins_by_their_size():
    bins = calibration_bins(np.array([1.0, 1.0, 1.0, 0.4]), np.array([True, True, True, False]))
    assert calibration_error(bins) == pytest.approx(0.1)
    assert calibration_error([]) is None
