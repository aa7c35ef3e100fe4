"""From an SVM's margins to probabilities, and how well probabilities keep their promise."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import scipy
from scipy.special import entr, expit

from classifier.document import Link
from classifier.metrics import calibration_bins, calibration_error

_DOUBTFUL_PAIRS = 5


class Platt(NamedTuple):
    """The line that turns margins into log odds."""

    slope: float
    intercept: float

    def log_odds(self, margins: np.ndarray) -> np.ndarray:
        return self.slope * margins + self.intercept


_USUAL_PLATT = Platt(slope=3.0, intercept=0.0)


def fit_logistic(inputs: np.ndarray, labels: np.ndarray, prior: np.ndarray, strength: float) -> np.ndarray:
    """Logistic weights for `inputs` (rows, k), the intercept last, drawn towards `prior` (k + 1).

    The prior decides when there are few rows, or none. scikit-learn can only draw weights towards zero.
    """
    design = np.column_stack([inputs, np.ones(len(inputs))])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits, away = design @ weights, weights - prior
        value = np.logaddexp(0, logits).sum() - logits[labels].sum() + strength * (away @ away) / 2
        return value, design.T @ (expit(logits) - labels) + strength * away

    return scipy.optimize.minimize(loss, prior, jac=True, method="L-BFGS-B").x


def fit_platt(margins: np.ndarray, labels: np.ndarray) -> Platt:
    """The margins must be cross-fitted."""
    slope, intercept = fit_logistic(margins[:, None], labels, prior=np.array(_USUAL_PLATT), strength=1.0)
    return Platt(slope, intercept)


def uncertainty(probabilities: Mapping[Link, float]) -> float:
    """How unsure the model is of a report: the mean entropy, in bits, of its five most doubtful pairs.

    It runs from 0 to 1. A sum over all pairs would only rank reports by length.
    """
    values = np.fromiter(probabilities.values(), dtype=float)
    bits = (entr(values) + entr(1 - values)) / np.log(2)
    return float(np.sort(bits)[-_DOUBTFUL_PAIRS:].sum() / _DOUBTFUL_PAIRS)


def reliability(probabilities: np.ndarray, labels: np.ndarray, bins: int = 10) -> dict[str, Any]:
    """Predicted against observed shares of links, in equal bins, with the expected calibration error."""
    found = calibration_bins(probabilities, labels, bins)
    return {
        "points": [
            {"pairs": each.size, "predicted": each.predicted, "observed": each.observed} for each in found
        ],
        "error": calibration_error(found),
        "brier": float(np.mean((probabilities - labels) ** 2)) if len(labels) else None,
    }
