"""How far a coder's confidence can be trusted, from suggestions for reports that it never saw."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from classifier.codes.decision import first_choice, is_right
from classifier.codes.scheme import Scheme
from classifier.codes.suggestion import CodeSuggestion

THRESHOLDS = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.98)
_BINS = 10


def score(suggestions: Sequence[CodeSuggestion], codes: Sequence[str], scheme: Scheme) -> dict[str, Any]:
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
    curve = reliability(confidences, right)
    scores: dict[str, Any] = {
        "reports": len(pairs),
        "accuracy": float(np.mean([choice == code for choice, code in zip(choices, codes, strict=True)])),
        "backed_off": float(
            np.mean([choice != s.code for choice, s in zip(choices, suggestions, strict=True)])
        ),
        "reliability": curve,
        "calibration_error": sum(b["reports"] * abs(b["confidence"] - b["accuracy"]) for b in curve)
        / len(pairs),
        "coverage": [
            _standing(threshold, confidences >= threshold, right, exact) for threshold in THRESHOLDS
        ],
        "axes": {},
    }
    truths = [scheme.parts(code) for code in codes]
    for axis in scheme.axes:
        hits = [
            [node == truth[axis] for node, _ in s.ranked[axis]]
            for s, truth in zip(suggestions, truths, strict=True)
        ]
        top1, top5 = np.mean([(found[0], any(found)) for found in hits], axis=0).tolist()
        scores["axes"][axis] = {"top1": top1, "top5": top5}
    return scores


def reliability(confidences: np.ndarray, right: np.ndarray) -> list[dict[str, Any]]:
    """The mean confidence and the accuracy of each tenth of the scale that has reports."""
    bins = np.minimum((confidences * _BINS).astype(int), _BINS - 1)
    return [
        {
            "low": place / _BINS,
            "high": (place + 1) / _BINS,
            "reports": int((bins == place).sum()),
            "confidence": float(confidences[bins == place].mean()),
            "accuracy": float(right[bins == place].mean()),
        }
        for place in np.unique(bins).tolist()
    ]


def _standing(threshold: float, stands: np.ndarray, right: np.ndarray, exact: np.ndarray) -> dict[str, Any]:
    return {
        "threshold": threshold,
        "reports": int(stands.sum()),
        "coverage": float(stands.mean()),
        "accuracy": float(right[stands].mean()) if stands.any() else None,
        "exact": float(exact[stands].mean()) if stands.any() else None,
    }
