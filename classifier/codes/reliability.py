"""How far a coder's confidence can be trusted, from suggestions for reports that it never saw."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from classifier.codes.decision import first_choice, is_right
from classifier.codes.measures import top_accuracy
from classifier.codes.scheme import Scheme
from classifier.codes.suggestion import CodeSuggestion
from classifier.metrics import calibration_bins, calibration_error

THRESHOLDS = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.98)


def score_suggestions(
    suggestions: Sequence[CodeSuggestion], codes: Sequence[str], scheme: Scheme
) -> dict[str, Any]:
    """Scores as JSON.

    `accuracy` is the share of reports whose first choice, before backing off, is exactly their whole
    code; each axis has its `top1` and `top5` likewise. In `reliability` and `coverage`, `accuracy`
    also counts a suggestion that stopped short on the way to the code, and `exact` does not.
    """
    pairs = list(zip(suggestions, codes, strict=True))
    confidences = np.array([suggestion.confidence for suggestion in suggestions])
    right = np.array([is_right(suggestion, code, scheme) for suggestion, code in pairs])
    exact = np.array([suggestion.code == code for suggestion, code in pairs])
    choices = [first_choice(suggestion, scheme) for suggestion in suggestions]
    chose_right = [choice == code for choice, code in zip(choices, codes, strict=True)]
    backed_off = [choice != suggestion.code for choice, suggestion in zip(choices, suggestions, strict=True)]
    truths = [scheme.parts(code) for code in codes]
    return {
        "reports": len(pairs),
        "accuracy": float(np.mean(chose_right)),
        "backed_off": float(np.mean(backed_off)),
        "reliability": reliability(confidences, right),
        "calibration_error": calibration_error(calibration_bins(confidences, right)),
        "coverage": [
            _standing(threshold, confidences >= threshold, right, exact) for threshold in THRESHOLDS
        ],
        "axes": {
            axis: top_accuracy(
                truth=[truth[axis] for truth in truths],
                ranked=[suggestion.ranked_nodes(axis) for suggestion in suggestions],
            )
            for axis in scheme.axes
        },
    }


def reliability(confidences: np.ndarray, right: np.ndarray) -> list[dict[str, Any]]:
    """The mean confidence and the accuracy of each tenth of the scale that has reports."""
    return [
        {
            "low": tenth.low,
            "high": tenth.high,
            "reports": tenth.size,
            "confidence": tenth.predicted,
            "accuracy": tenth.observed,
        }
        for tenth in calibration_bins(confidences, right)
    ]


def _standing(threshold: float, stands: np.ndarray, right: np.ndarray, exact: np.ndarray) -> dict[str, Any]:
    return {
        "threshold": threshold,
        "reports": int(stands.sum()),
        "coverage": float(stands.mean()),
        "accuracy": float(right[stands].mean()) if stands.any() else None,
        "exact": float(exact[stands].mean()) if stands.any() else None,
    }
