"""From each axis's probabilities to one legal code and a confidence."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import scipy
from scipy.special import expit, logit

from classifier.codes.columns import Columns
from classifier.codes.scheme import Scheme
from classifier.codes.suggestion import RANKED, CodeSuggestion

SURE = 1 / 3
"""A coder goes down an axis only as far as the node has this probability."""

Calibration = tuple[float, float]
"""A slope and an intercept for the log-odds of a whole code."""

UNCHANGED: Calibration = (1.0, 0.0)
_LEAST = 1e-4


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
        chosen = areas[np.arange(len(areas)), columns[first].area_of[best[first][0][:, 0]]]
        joint /= np.maximum(chosen / areas.sum(axis=1), 1e-12)
    stops, ranked, least = [], [], np.ones(len(joint))
    for axis, (places, values) in best.items():
        nodes, chances = _back_off(
            scheme, axis, columns[axis], probabilities[axis], places[:, 0], values[:, 0]
        )
        joint *= chances
        least = np.minimum(least, chances)
        stops.append(nodes)
        names = np.array(columns[axis].codes, dtype=object)[places].ravel().tolist()
        entries = list(zip(names, values.astype(float).round(4).ravel().tolist(), strict=True))
        width = places.shape[1]
        ranked.append([entries[start : start + width] for start in range(0, len(entries), width)])
    confidences = np.minimum(_scaled(joint, calibration), least).round(4).tolist()
    ends = list(zip(*stops, strict=True))
    wholes = {end: scheme.join(dict(zip(scheme.axes, end, strict=True))) for end in set(ends)}
    return [
        CodeSuggestion(wholes[end], confidence, dict(zip(scheme.axes, lists, strict=True)))
        for end, confidence, lists in zip(ends, confidences, zip(*ranked, strict=True), strict=True)
    ]


def first_choice(suggestion: CodeSuggestion, scheme: Scheme) -> str:
    """The best whole code, before any backing off."""
    return scheme.join({axis: entries[0][0] for axis, entries in suggestion.ranked.items()})


def is_right(suggestion: CodeSuggestion, code: str, scheme: Scheme) -> bool:
    """Whether a suggestion is `code`, or stopped short on the way to it. Confidence is the chance of this."""
    if suggestion.code == code:
        return True
    truth = scheme.parts(code)
    return all(
        node == truth[axis]
        or (node != suggestion.ranked[axis][0][0] and node in scheme.path(axis, truth[axis]))
        for axis, node in scheme.parts(suggestion.code).items()
    )


def calibrate(suggestions: Sequence[CodeSuggestion], codes: Sequence[str], scheme: Scheme) -> Calibration:
    """Platt's scaling of held-out confidences. With few reports it stays near `UNCHANGED`."""
    right = np.array([is_right(s, code, scheme) for s, code in zip(suggestions, codes, strict=True)], float)
    odds = logit(np.clip([suggestion.confidence for suggestion in suggestions], _LEAST, 1 - _LEAST))
    inputs = np.column_stack([odds, np.ones(len(odds))])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores, shift = inputs @ weights, weights - UNCHANGED
        value = (np.logaddexp(0, scores) - right * scores).sum() + 2 * shift @ shift
        return value, inputs.T @ (expit(scores) - right) + 4 * shift

    slope, intercept = scipy.optimize.minimize(
        loss, UNCHANGED, jac=True, bounds=[(0.1, None), (None, None)]
    ).x
    return round(float(slope), 4), round(float(intercept), 4)


def recalibrated(suggestion: CodeSuggestion, calibration: Calibration) -> CodeSuggestion:
    return replace(
        suggestion, confidence=round(float(_scaled(np.array(suggestion.confidence), calibration)), 4)
    )


def _scaled(confidences: np.ndarray, calibration: Calibration) -> np.ndarray:
    return expit(calibration[0] * logit(confidences.clip(_LEAST, 1 - _LEAST)) + calibration[1])


def _best(probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The columns and values of each row's best entries. A few passes of argmax beat a partial sort."""
    rows = np.arange(len(probabilities))
    shape = (len(rows), min(RANKED, probabilities.shape[1]))
    places, values = np.empty(shape, int), np.empty(shape, probabilities.dtype)
    for rank in range(shape[1]):
        places[:, rank] = probabilities.argmax(axis=1)
        values[:, rank] = probabilities[rows, places[:, rank]]
        probabilities[rows, places[:, rank]] = -1
    probabilities[rows[:, None], places] = values
    return places, values


def _agree_on_area(
    columns: Mapping[str, Columns],
    probabilities: Mapping[str, np.ndarray],
    best: Mapping[str, tuple[np.ndarray, np.ndarray]],
) -> None:
    """Where the axes' favourites lie in different macro-areas, put the best pair from one area first."""
    one, other = (columns[axis].area_of[places[:, 0]] for axis, (places, _) in best.items())
    for row in np.flatnonzero(one != other):
        peaks = [np.maximum.reduceat(probabilities[axis][row], columns[axis].area_starts) for axis in best]
        area = int(np.prod(peaks, axis=0, dtype=float).argmax())
        for axis, (places, values) in best.items():
            within = columns[axis].below[columns[axis].areas[area]]
            leader = within.start + probabilities[axis][row, within].argmax()
            places[row] = [leader, *places[row][places[row] != leader]][: places.shape[1]]
            # A code from an area that lost is shown as no likelier than the one chosen over it.
            values[row] = np.minimum.accumulate(probabilities[axis][row, places[row]])


def _back_off(
    scheme: Scheme,
    axis: str,
    columns: Columns,
    probabilities: np.ndarray,
    places: np.ndarray,
    values: np.ndarray,
) -> tuple[list[str], np.ndarray]:
    """The node at which each row stops, and the probability that it is right."""
    nodes, chances = [columns.codes[place] for place in places.tolist()], values.astype(float)
    for row in np.flatnonzero(values < SURE):
        for node in reversed(columns.paths[places[row]][scheme.least_depth(axis) - 1 :]):
            mass = probabilities[row, columns.below[node]].sum()
            if node != nodes[row]:
                nodes[row], chances[row] = node, mass
            if mass >= SURE:
                break
    return nodes, chances
