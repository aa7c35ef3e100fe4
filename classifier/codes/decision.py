"""From each axis's probabilities to one legal code and a confidence."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy
from scipy.special import expit, logit

from classifier.code_lists import codes_of, other_codes
from classifier.codes.columns import Columns
from classifier.codes.scheme import Scheme
from classifier.codes.suggestion import RANKED, CodeSuggestion

SURE = 1 / 3
"""A coder goes down an axis only as far as the node has this probability."""

Calibration = tuple[float, float]
"""A slope and an intercept for the log-odds of a whole code."""

UNCHANGED: Calibration = (1.0, 0.0)
_DEPTH_UNKNOWN: Calibration = (1.0, -0.7)
"""With no labels, nothing tells how many of the Index's digits a site uses."""
_LEAST = 1e-4
_LEAST_SLOPE = 0.1
_CALIBRATION_PENALTIES = np.array([2, 0.2])
"""On the slope and on the intercept. A handful of reports can show that a coder is too sure, but not much more."""


class _Best(NamedTuple):
    """(reports, ranks): the columns of each report's best codes on one axis, and their probabilities."""

    places: np.ndarray
    values: np.ndarray


def decide(
    scheme: Scheme,
    columns: Mapping[str, Columns],
    probabilities: Mapping[str, np.ndarray],
    calibration: Calibration = UNCHANGED,
) -> list[CodeSuggestion]:
    """A suggestion for each row. The axes must have the same first-level nodes."""
    best = {axis: _best(probabilities[axis]) for axis in scheme.axes}
    first = scheme.axes[0]
    joint = np.ones(len(probabilities[first]))
    if scheme.is_acr:
        _agree_on_area(columns, probabilities, best)
        # Both axes' probabilities include the macro-area's, which must count only once.
        areas = columns[first].by_area(probabilities[first])
        chosen = columns[first].area_of[best[first].places[:, 0]]
        joint /= np.maximum(areas[np.arange(len(areas)), chosen] / areas.sum(axis=1), 1e-12)
    stops, ranked = [], {}
    least = np.ones(len(joint))
    for axis in scheme.axes:
        nodes, chances = _back_off(scheme, axis, columns[axis], probabilities[axis], best[axis])
        joint *= chances
        least = np.minimum(least, chances)
        stops.append(nodes)
        ranked[axis] = _ranked(columns[axis], best[axis])
    confidences = np.minimum(_scaled(joint, calibration), least).round(4).tolist()
    nodes_by_row = list(zip(*stops, strict=True))
    wholes = {nodes: scheme.join(dict(zip(scheme.axes, nodes, strict=True))) for nodes in set(nodes_by_row)}
    return [
        CodeSuggestion(wholes[nodes], confidences[row], {axis: ranked[axis][row] for axis in scheme.axes})
        for row, nodes in enumerate(nodes_by_row)
    ]


def decide_where_possible(
    scheme: Scheme, columns: Mapping[str, Columns], probabilities: Mapping[str, np.ndarray]
) -> list[CodeSuggestion | None]:
    """For probabilities that are mostly 0. Such codes are not ranked, and a row of nothing else has no suggestion."""
    suggestions: list[CodeSuggestion | None] = [None] * len(probabilities[scheme.axes[0]])
    rows = np.flatnonzero(np.all([found.max(axis=1) >= _LEAST for found in probabilities.values()], axis=0))
    if len(rows):
        possible = {axis: found[rows] for axis, found in probabilities.items()}
        decided = decide(scheme, columns, possible, _without_labels(scheme))
        for row, suggestion in zip(rows.tolist(), decided, strict=True):
            ranked = {
                axis: [first, *(entry for entry in others if entry[1])]
                for axis, (first, *others) in suggestion.ranked.items()
            }
            suggestions[row] = replace(suggestion, ranked=ranked)
    return suggestions


def _without_labels(scheme: Scheme) -> Calibration:
    return _DEPTH_UNKNOWN if scheme.is_acr else UNCHANGED


def _ranked(columns: Columns, best: _Best) -> list[list[tuple[str, float]]]:
    """Each row's best codes with their probabilities. One long list is quicker to make than many short ones."""
    names = np.array(columns.codes, dtype=object)[best.places].ravel().tolist()
    entries = list(zip(names, best.values.astype(float).round(4).ravel().tolist(), strict=True))
    width = best.places.shape[1]
    return [entries[start : start + width] for start in range(0, len(entries), width)]


def first_choice(suggestion: CodeSuggestion, scheme: Scheme) -> str:
    """The best whole code, before any backing off. Of several codes, it is all of them."""
    if suggestion.several:
        return suggestion.code
    return scheme.join({axis: suggestion.first_node(axis) for axis in suggestion.ranked})


def is_exact(suggestion: CodeSuggestion, answer: str) -> bool:
    """Whether it has the very codes of `answer`, in any order."""
    return set(suggestion.codes) == set(codes_of(answer))


def is_right(suggestion: CodeSuggestion, code: str, scheme: Scheme) -> bool:
    """Whether a suggestion is `code`, or stopped short on the way to it. Confidence is the chance of this."""
    if suggestion.code == code:
        return True
    if suggestion.several or other_codes(code):
        return is_exact(suggestion, code)
    truth = scheme.parts(code)
    for axis, node in scheme.parts(suggestion.code).items():
        if node == truth[axis]:
            continue
        backed_off = node != suggestion.first_node(axis)
        if not (backed_off and node in scheme.path(axis, truth[axis])):
            return False
    return True


def calibrate(
    suggestions: Sequence[CodeSuggestion], codes: Sequence[str], scheme: Scheme, starter_share: float = 0
) -> Calibration:
    """Platt's scaling of held-out confidences. It starts from the no-label coder's, by that coder's share."""
    start = np.average(
        [_without_labels(scheme), UNCHANGED], axis=0, weights=[starter_share, 1 - starter_share]
    )
    right = np.array([is_right(s, code, scheme) for s, code in zip(suggestions, codes, strict=True)], float)
    odds = logit(np.clip([suggestion.confidence for suggestion in suggestions], _LEAST, 1 - _LEAST))
    inputs = np.column_stack([odds, np.ones(len(odds))])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores, shift = inputs @ weights, weights - start
        pull = _CALIBRATION_PENALTIES * shift
        value = (np.logaddexp(0, scores) - right * scores).sum() + pull @ shift
        return value, inputs.T @ (expit(scores) - right) + 2 * pull

    bounds = [(_LEAST_SLOPE, None), (None, None)]
    slope, intercept = scipy.optimize.minimize(loss, start, jac=True, bounds=bounds).x
    return round(float(slope), 4), round(float(intercept), 4)


def recalibrated(suggestion: CodeSuggestion, calibration: Calibration) -> CodeSuggestion:
    confidence = float(_scaled(np.array(suggestion.confidence), calibration))
    return replace(suggestion, confidence=round(confidence, 4))


def _scaled(confidences: np.ndarray, calibration: Calibration) -> np.ndarray:
    slope, intercept = calibration
    scaled = expit(slope * logit(confidences.clip(_LEAST, 1 - _LEAST)) + intercept)
    # No code is certain, so asking for certainty sends every report to a reader.
    return np.minimum(scaled, 1 - _LEAST)


def _best(probabilities: np.ndarray) -> _Best:
    """A few passes of argmax beat a partial sort. Each strikes out what it found, and all is put back."""
    rows = np.arange(len(probabilities))
    shape = (len(rows), min(RANKED, probabilities.shape[1]))
    places, values = np.empty(shape, int), np.empty(shape, probabilities.dtype)
    for rank in range(shape[1]):
        places[:, rank] = probabilities.argmax(axis=1)
        values[:, rank] = probabilities[rows, places[:, rank]]
        probabilities[rows, places[:, rank]] = -1
    probabilities[rows[:, None], places] = values
    return _Best(places, values)


def _agree_on_area(
    columns: Mapping[str, Columns], probabilities: Mapping[str, np.ndarray], best: Mapping[str, _Best]
) -> None:
    """Where the axes' favourites lie in different macro-areas, put the best pair from one area first."""
    one, other = (columns[axis].area_of[best[axis].places[:, 0]] for axis in best)
    for row in np.flatnonzero(one != other):
        peaks = [np.maximum.reduceat(probabilities[axis][row], columns[axis].area_starts) for axis in best]
        area = int(np.prod(peaks, axis=0, dtype=float).argmax())
        for axis, (places, values) in best.items():
            within = columns[axis].below[columns[axis].areas[area]]
            leader = within.start + probabilities[axis][row, within].argmax()
            others = places[row][places[row] != leader]
            places[row] = [leader, *others[: places.shape[1] - 1]]
            # A code from an area that lost is shown as no likelier than the one chosen over it.
            values[row] = np.minimum.accumulate(probabilities[axis][row, places[row]])


def _back_off(
    scheme: Scheme, axis: str, columns: Columns, probabilities: np.ndarray, best: _Best
) -> tuple[list[str], np.ndarray]:
    """The node at which each row stops, and the probability that it is right."""
    places, values = best.places[:, 0], best.values[:, 0]
    nodes, chances = [columns.codes[place] for place in places.tolist()], values.astype(float)
    for row in np.flatnonzero(values < SURE):
        legal = columns.paths[places[row]][scheme.least_depth(axis) - 1 :]
        for node in reversed(legal):
            mass = probabilities[row, columns.below[node]].sum()
            if node != nodes[row]:
                nodes[row], chances[row] = node, mass
            if mass >= SURE:
                break
    return nodes, chances
