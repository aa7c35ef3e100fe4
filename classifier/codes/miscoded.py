"""Evidence that a stored code is wrong."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import expit

from classifier.codes.association import one_hot
from classifier.codes.columns import Columns
from classifier.codes.decision import first_choice, is_right
from classifier.codes.model import HeldOut
from classifier.codes.scheme import Scheme
from classifier.codes.suggestion import CodeSuggestion

_FLOOR = 0.003


def suspicion(
    codes: Sequence[str],
    suggestions: Sequence[CodeSuggestion | None],
    held_out: Mapping[str, HeldOut],
    known: Mapping[str, Sequence[str]],
    scheme: Scheme,
) -> list[float | None]:
    """From 0 to 1 for each report, or None where the model has no other code to propose.

    A rare code gets a low probability even when it is right. So what counts against a code is that
    the report's text makes it, and the nodes above it, less likely than they are among all reports.
    The figure ranks reports; it is not a probability.
    """
    against = np.zeros(len(codes))
    for axis, (truth, probabilities) in held_out.items():
        columns = Columns(scheme, axis, known[axis])
        ancestry = columns.ancestry()[columns.of(known[axis])]
        paths = one_hot(truth, len(columns)) @ ancestry
        rows, nodes = paths.nonzero()
        given_text = (probabilities @ ancestry)[rows, nodes]
        in_general = (paths.sum(axis=0)[nodes] - 1) / len(codes)
        ratios = np.log((in_general + _FLOOR) / (given_text + _FLOOR))
        against += np.bincount(rows, ratios, len(codes)) / np.bincount(rows, minlength=len(codes))
    suspicions: list[float | None] = []
    for code, suggestion, weight in zip(codes, suggestions, against, strict=True):
        if suggestion and _disputes(suggestion, code, scheme):
            suspicions.append(round(float(expit(weight / 2)), 5))
        else:
            suspicions.append(None)
    return suspicions


def _disputes(suggestion: CodeSuggestion, code: str, scheme: Scheme) -> bool:
    return not is_right(suggestion, code, scheme) and first_choice(suggestion, scheme) != code
