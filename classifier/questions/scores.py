"""How well suggested answers match the reference. Only the questions that the reference answers count."""

from collections import Counter
from collections.abc import Hashable, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from classifier.metrics import Overlap, calibration_bins, calibration_error, defined, pooled_f, ratio
from classifier.questions.consensus import hashable
from classifier.questions.form import NUMBER, Answers, Form, Question, Value
from classifier.questions.model import QuestionSuggestion

_RESAMPLES = 1000


def claims(question: Question, value: Value | None) -> set[Hashable]:
    """What an answer says is there. "No" and "absent" claim nothing, and a list claims each of its options."""
    if value is None or value == question.negative:
        return set()
    return {(question.name, each) for each in (value if isinstance(value, list) else [value])}


def _claims_of(form: Form, suggested: Answers, reference: Answers) -> tuple[set[Hashable], set[Hashable]]:
    asked = [question for question in form.asked if question.name in reference]
    return (
        {claim for each in asked for claim in claims(each, suggested.get(each.name))},
        {claim for each in asked for claim in claims(each, reference[each.name])},
    )


def micro_f(form: Form, suggested: Sequence[Answers], references: Sequence[Answers]) -> float | None:
    """F, pooled over the claims of all questions. None if neither side makes any."""
    return pooled_f(_claims_of(form, *pair) for pair in zip(suggested, references, strict=True))


def _measures(pairs: Sequence[tuple[set[Hashable], set[Hashable]]], groups: np.ndarray) -> dict[str, Any]:
    """The interval of F resamples whole groups."""
    counts = np.array([(len(one & other), len(one), len(other)) for one, other in pairs]).reshape(-1, 3)
    overlap = Overlap(*map(float, counts.sum(axis=0)))
    by_group = np.zeros((groups.max(initial=0) + 1, 3))
    np.add.at(by_group, groups, counts)
    # Groups with the same counts are interchangeable, so one draw for each kind does for any number of them.
    kinds, sizes = np.unique(by_group[np.unique(groups)], axis=0, return_counts=True)
    interval = None
    if sizes.sum() > 1 and counts.any():
        drawn = np.random.default_rng(0).multinomial(sizes.sum(), sizes / sizes.sum(), _RESAMPLES) @ kinds
        interval = np.nanpercentile(Overlap(*drawn.T).f, [2.5, 97.5]).tolist()
    return {
        "precision": defined(overlap.precision),
        "recall": defined(overlap.recall),
        "f": defined(overlap.f),
        "f_interval": interval,
        "positives": int(overlap.second),
    }


def score_suggestions(
    form: Form,
    suggestions: Sequence[QuestionSuggestion],
    references: Sequence[Answers],
    groups: Sequence[int] | np.ndarray | None = None,
) -> dict[str, Any]:
    """Scores as JSON, overall and under `questions`. A question that was not suggested is not right."""
    groups = np.arange(len(references)) if groups is None else np.asarray(groups, dtype=int)
    pairs = [
        _claims_of(form, each.answers, given) for each, given in zip(suggestions, references, strict=True)
    ]
    questions, outcomes = {}, []
    for question in form.asked:
        rows = [row for row, reference in enumerate(references) if question.name in reference]
        answers = [suggestions[row].by_question.get(question.name) for row in rows]
        given = [references[row][question.name] for row in rows]
        both = list(zip(answers, given, strict=True))
        own = [(each.confidence, hashable(each.value) == hashable(value)) for each, value in both if each]
        outcomes += own
        values = [(each.value if each else None, value) for each, value in both]
        questions[question.name] = {
            "kind": question.kind,
            "reports": len(rows),
            "suggested": len(own),
            "accuracy": defined(ratio(sum(right for _confidence, right in own), len(rows))),
            **_measures(
                [(claims(question, one), claims(question, other)) for one, other in values], groups[rows]
            ),
            **_calibration(own),
            **_details(question, values),
        }
    each_f = [each["f"] for each in questions.values() if each["f"] is not None]
    overall = _measures(pairs, groups)
    answered = sum(each["reports"] for each in questions.values())
    return {
        **overall,
        "micro_f1": overall["f"],
        "macro_f1": fmean(each_f) if each_f else None,
        "accuracy": defined(ratio(sum(right for _confidence, right in outcomes), answered)),
        **_calibration(outcomes),
        "questions": questions,
    }


def _calibration(outcomes: Sequence[tuple[float, bool]]) -> dict[str, Any]:
    bins = calibration_bins(*np.array(outcomes, dtype=float).reshape(-1, 2).T)
    return {"calibration_error": calibration_error(bins), "reliability": [each._asdict() for each in bins]}


def _details(question: Question, values: Sequence[tuple[Any, Any]]) -> dict[str, Any]:
    """From each report's suggested value and reference."""
    if question.kind == NUMBER:
        errors = [abs(one - other) for one, other in values if one is not None]
        return {"mean_error": fmean(errors) if errors else None}
    counts: dict[str, Counter[str]] = {choice: Counter() for choice in question.choices}
    for pair in values:
        one, other = ({*each} if isinstance(each, list) else {each} - {None} for each in pair)
        for side, choices in (("suggested", one), ("reference", other), ("both", one & other)):
            for choice in choices:
                counts[choice][side] += 1
    sides = ("reference", "suggested", "both")
    return {
        "choices": [
            {"choice": each, **{side: count[side] for side in sides}} for each, count in counts.items()
        ]
    }
