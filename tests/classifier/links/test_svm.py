import numpy as np
import pytest
from sklearn.kernel_approximation import Nystroem
from sklearn.svm import SVC, LinearSVC

from classifier.links.svm import Settings, fit_svm


@pytest.fixture
def ring():
    random = np.random.default_rng(0)
    points = random.normal(size=(600, 2))
    return points, np.hypot(*points.T) + random.normal(scale=0.1, size=600) < 0.8


def test_the_linear_case_is_liblinears_solution(ring):
    points = ring[0] - ring[0].mean(axis=0)
    labels = ring[1] | (points[:, 0] > 0.5)
    ours = fit_svm(points, labels, Settings(cost=0.5, linear=1.0)).margins(points)
    assert ours == pytest.approx(
        LinearSVC(C=0.5, tol=1e-8).fit(points, labels).decision_function(points), abs=0.01
    )


def test_the_kernel_case_is_nystroem_followed_by_liblinear(ring):
    points, labels = ring
    svm = fit_svm(points, labels, Settings(cost=1.0, basis_size=30))
    mapped = Nystroem(gamma=1.0, n_components=30).fit(svm.basis + svm.centre).transform(points)
    theirs = LinearSVC(tol=1e-8).fit(mapped, labels).decision_function(mapped)
    assert svm.margins(points) == pytest.approx(theirs, abs=0.02)


def test_it_draws_the_boundary_of_an_exact_kernel_svm(ring):
    points, labels = ring
    ours = fit_svm(points, labels, Settings(cost=1.0, basis_size=50)).margins(points) > 0
    assert np.mean(ours == SVC(gamma=1.0).fit(points, labels).predict(points)) > 0.98


def test_standardising_makes_units_and_constant_columns_irrelevant(ring):
    points, labels = ring
    stretched = np.column_stack([points * [1000, 1], np.full(len(points), 7.0)])
    settings = Settings(cost=1.0, basis_size=30, standardise=True)
    assert fit_svm(stretched, labels, settings).margins(stretched) == pytest.approx(
        fit_svm(points, labels, settings).margins(points), abs=1e-3
    )


def test_a_fold_without_links_selects_nothing(ring):
    svm = fit_svm(ring[0], np.zeros(600, dtype=bool), Settings(cost=1.0, basis_size=30))
    assert np.all(svm.margins(ring[0]) < 0)
