"""A Gaussian-kernel SVM whose cost grows linearly with the number of training rows.

An exact kernel SVM keeps a fixed share of its rows as support vectors, so training is at least
quadratic and prediction slows as a study grows. This one may only use a fixed number of rows as its
basis, and is solved in the primal by Newton's method. scikit-learn's `Nystroem` followed by
`LinearSVC` solves the same problem (the tests compare them), but too slowly for the three thousand
fits of a nested feature selection.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np

from classifier.progress import may_stop

_BLOCK = 4096
_MAX_STEPS = 50


class Settings(NamedTuple):
    """The kernel is `exp(-gamma · ‖x - z‖²) + linear · x·z`. With no basis only the linear part is left."""

    cost: float
    gamma: float = 1.0
    linear: float = 0.0
    basis_size: int = 0
    standardise: bool = False


@dataclass(frozen=True)
class KernelSVM:
    """With `u = (x - centre) · scale`: `Σ weights[i] · exp(-‖u - basis[i]‖²) + slopes·u + bias`."""

    centre: np.ndarray
    scale: np.ndarray
    basis: np.ndarray
    weights: np.ndarray
    slopes: np.ndarray
    bias: np.ndarray

    def margins(self, features: np.ndarray) -> np.ndarray:
        """Positive on the side of the links, for `features` of shape (rows, columns)."""
        margins = np.empty(len(features))
        for block in _blocks(len(features)):
            scaled = (features[block] - self.centre) * self.scale
            margins[block] = _kernel(scaled, self.basis) @ self.weights + scaled @ self.slopes + self.bias
        return margins

    def averaged_with(self, linear: "KernelSVM", share: float) -> "KernelSVM":
        """One SVM that gives the weighted mean of both margins. `linear` reads the first of this one's columns."""
        read = slice(len(linear.slopes))
        per_unit = linear.slopes * linear.scale
        slopes = (1 - share) * self.slopes
        slopes[read] += share * per_unit / self.scale[read]
        at_centre = linear.bias + (self.centre[read] - linear.centre) @ per_unit
        bias = (1 - share) * self.bias + share * at_centre
        return replace(self, weights=(1 - share) * self.weights, slopes=slopes, bias=bias)

    def parts(self, name: str) -> dict[str, np.ndarray]:
        return {f"{name}.{field.name}": getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_parts(cls, parts: Mapping[str, np.ndarray], name: str) -> "KernelSVM":
        svm = cls(*(parts[f"{name}.{field.name}"] for field in fields(cls)))
        rows, columns = svm.basis.shape
        shapes = [part.shape for part in (svm.centre, svm.scale, svm.slopes, svm.weights, svm.bias)]
        if shapes != [(columns,), (columns,), (columns,), (rows,), (1,)]:
            raise ValueError("The parts of the SVM do not fit each other.")
        return svm


def fit_svm(features: np.ndarray, labels: np.ndarray, settings: Settings) -> KernelSVM:
    """Fit with the squared hinge loss. `features` is (rows, columns) and `labels` is boolean."""
    centre = features.mean(axis=0, dtype=float)
    scale = np.full(len(centre), np.sqrt(settings.gamma))
    if settings.standardise:
        spread = features.std(axis=0, dtype=float)
        scale /= np.where(spread > 1e-6, spread, np.inf)
    basis = (features[_choose_basis(labels, settings.basis_size)] - centre) * scale
    whitening = _whitening(basis)
    slope = np.sqrt(settings.linear / settings.gamma)

    rank = whitening.shape[1]
    of_kernel, of_features, of_bias = slice(rank), slice(rank, -1), slice(-1, None)
    design = np.ones((len(features), rank + len(centre) + 1), dtype=np.float32)
    for block in _blocks(len(features)):
        scaled = (features[block] - centre) * scale
        design[block, of_kernel] = _kernel(scaled, basis) @ whitening
        design[block, of_features] = scaled * slope

    solution = solve_squared_hinge(design, labels, settings.cost)
    return KernelSVM(
        centre,
        scale,
        basis,
        weights=whitening @ solution[of_kernel],
        slopes=slope * solution[of_features],
        bias=solution[of_bias],
    )


def solve_squared_hinge(design: np.ndarray, labels: np.ndarray, cost: float) -> np.ndarray:
    """The `w` that minimises ½‖w‖² + cost · Σ max(0, 1 - y · w·x)²."""
    signs = np.where(labels, 1, -1).astype(design.dtype)
    ridge = np.eye(design.shape[1]) / (2 * cost)

    def objective(weights: np.ndarray, margins: np.ndarray) -> float:
        slack = np.maximum(0, 1 - signs * margins)
        return float(weights @ weights / 2 + cost * (slack @ slack))

    weights, margins = np.zeros(design.shape[1]), np.zeros(len(design))
    value = objective(weights, margins)
    for _ in range(_MAX_STEPS):
        may_stop()
        # Only rows inside the margin have a loss, and on them it is plain ridge regression.
        inside = signs * margins < 1
        rows = design[inside]
        target = np.linalg.solve(rows.T @ rows + ridge, rows.T @ signs[inside])
        target_margins = design @ target.astype(design.dtype)
        step = 1.0
        while objective(target, target_margins) > value and step > 1e-3:
            step /= 2
            target = (target + weights) / 2
            target_margins = (target_margins + margins) / 2
        before = value
        weights, margins = target, target_margins
        value = objective(weights, margins)
        if before - value < 1e-4 * before:
            break
    return weights


def _choose_basis(labels: np.ndarray, size: int) -> np.ndarray:
    """Links are rare and the boundary runs beside them, so they get half of the basis."""
    random = np.random.default_rng(0)
    linked = random.permutation(np.flatnonzero(labels))[: size // 2]
    unlinked = random.permutation(np.flatnonzero(~labels))[: size - len(linked)]
    return np.concatenate([linked, unlinked])


def _whitening(basis: np.ndarray) -> np.ndarray:
    """Maps kernel values to coordinates in which the SVM's penalty is the plain squared length."""
    values, vectors = np.linalg.eigh(_kernel(basis, basis))
    kept = values > 1e-6 * values.max(initial=0)
    return vectors[:, kept] / np.sqrt(values[kept])


def _blocks(rows: int) -> Iterator[slice]:
    return (slice(start, start + _BLOCK) for start in range(0, rows, _BLOCK))


def _kernel(rows: np.ndarray, basis: np.ndarray) -> np.ndarray:
    exponent = rows @ (2 * basis.T)
    exponent -= (rows**2).sum(axis=1)[:, None]
    exponent -= (basis**2).sum(axis=1)
    return np.exp(exponent, out=exponent)
