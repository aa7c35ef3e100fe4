"""How well suggested sets of codes match the true ones."""

from collections import Counter
from collections.abc import Sequence, Set
from statistics import fmean
from typing import Any

import numpy as np

from classifier.code_lists import codes_of, main_code
from classifier.codes.decision import is_exact
from classifier.codes.reliability import reliability
from classifier.codes.scheme import Scheme
from classifier.codes.suggestion import CodeSuggestion
from classifier.metrics import calibration_bins, calibration_error


def by_code(suggested: Sequence[Set[str]], truth: Sequence[Set[str]]) -> list[dict[str, Any]]:
    """For each code that was true or suggested, the commonest first."""
    given, true = (Counter(code for codes in side for code in codes) for side in (suggested, truth))
    both = Counter(code for one, other in zip(suggested, truth, strict=True) for code in one & other)
    return [
        {
            "code": code,
            "true": true[code],
            "suggested": given[code],
            **_scores(both[code], given[code], true[code]),
        }
        for code in sorted(given | true, key=lambda code: (-true[code], code))
    ]


def _scores(both: int, suggested: int, true: int) -> dict[str, Any]:
    return {
        "both": both,
        "precision": both / suggested if suggested else None,
        "recall": both / true if true else None,
        "f1": 2 * both / (suggested + true),
    }


def pooled(suggested: Sequence[Set[str]], truth: Sequence[Set[str]]) -> dict[str, Any]:
    rows = by_code(suggested, truth)
    total = _scores(*(sum(row[key] for row in rows) for key in ("both", "suggested", "true")))
    return {
        "precision": total["precision"],
        "recall": total["recall"],
        "micro_f1": total["f1"],
        "macro_f1": fmean(row["f1"] for row in rows),
    }


def score_axis(
    suggestions: Sequence[CodeSuggestion], answers: Sequence[str], scheme: Scheme, axis: str
) -> dict:
    """`top1` and `top5` are the shares of reports with a true node among the likeliest one and five."""

    def nodes(answer: str) -> set[str]:
        return {scheme.parts(code)[axis] for code in codes_of(answer)}

    truth, ranked = [nodes(answer) for answer in answers], [each.ranked_nodes(axis) for each in suggestions]
    tops = {
        f"top{most}": fmean(
            not true.isdisjoint(best[:most]) for true, best in zip(truth, ranked, strict=True)
        )
        for most in (1, 5)
    }
    return pooled([nodes(each.code) for each in suggestions], truth) | tops


def score_sets(
    suggestions: Sequence[CodeSuggestion], answers: Sequence[str], scheme: Scheme
) -> dict[str, Any]:
    """Scores as JSON. Those of `pooled` are over whole codes, and `accuracy` is the share of identical sets."""
    pairs = list(zip(suggestions, answers, strict=True))
    confidences = np.array([suggestion.confidence for suggestion in suggestions])
    exact = np.array([is_exact(suggestion, answer) for suggestion, answer in pairs])
    return {
        "reports": len(pairs),
        "several_codes": True,
        **pooled([set(each.codes) for each in suggestions], [set(codes_of(answer)) for answer in answers]),
        "accuracy": float(exact.mean()),
        "main_code": fmean(main_code(suggestion.code) == main_code(answer) for suggestion, answer in pairs),
        "reliability": reliability(confidences, exact),
        "calibration_error": calibration_error(calibration_bins(confidences, exact)),
        "axes": {axis: score_axis(suggestions, answers, scheme, axis) for axis in scheme.axes},
    }
