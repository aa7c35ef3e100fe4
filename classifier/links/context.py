"""Features for a second pass: what the first pass made of a pair's rivals and neighbours."""

import numpy as np
from scipy.special import expit

from classifier.links.default_features import COLUMNS
from classifier.links.instances import Instances

_CLEAR = 1.5
"""Beyond this margin the first pass is sure, and further distance says nothing."""

_FOLLOW_ON = [
    COLUMNS.index(name)
    for name in ("continues", "finding_refers_back", "like_previous", "finding_sized", "finding_diagnosis")
]
_GOES_ON = [COLUMNS.index(f"conclusion_{name}") for name in ("refers_back", "diagnosis", "advice")]


def context_features(instances: Instances, margins: np.ndarray) -> np.ndarray:
    """(pairs, columns) from the first pass's `margins`. `instances` must hold whole reports."""
    rival_finding = _best_rival(instances.conclusion, margins)
    rival_conclusion = _best_rival(instances.finding, margins)
    belief = _belief(margins)
    previous = _neighbour(instances, belief, step=-1)
    following = _neighbour(instances, belief, step=1)
    # The row above is the same finding with the conclusion before, except at a finding's first row.
    same_finding_above = np.diff(instances.finding, prepend=-1) == 0
    earlier = np.where(same_finding_above, np.roll(belief, 1), 0)
    return np.column_stack(
        [
            margins.clip(-_CLEAR, _CLEAR),
            _belief(rival_finding),
            _belief(rival_conclusion),
            (margins - rival_finding).clip(-1, 1),
            (margins - rival_conclusion).clip(-1, 1),
            previous,
            following,
            # "It measures 8 mm" shares no word with the conclusion; it is linked because its neighbour is.
            previous * (1 - _belief(rival_conclusion)),
            previous[:, None] * instances.features[:, _FOLLOW_ON],
            # "This may be pneumonia" takes over the findings of the conclusion before it.
            earlier * (1 - _belief(rival_finding)),
            earlier[:, None] * instances.features[:, _GOES_ON],
        ]
    ).astype(np.float32)


def _belief(margins: np.ndarray) -> np.ndarray:
    return expit(3 * margins)


def _best_rival(sentence: np.ndarray, margins: np.ndarray) -> np.ndarray:
    """For each pair, the greatest margin among the other pairs of the same sentence."""
    order = np.lexsort((-margins, sentence))
    leaders = order[np.diff(sentence[order], prepend=-1) != 0]
    best, second = np.full((2, sentence.max() + 1), -_CLEAR)
    np.maximum.at(best, sentence, margins)
    np.maximum.at(second, np.delete(sentence, leaders), np.delete(margins, leaders))
    rivals = best[sentence]
    rivals[leaders] = second[sentence[leaders]]
    return rivals


def _neighbour(instances: Instances, values: np.ndarray, step: int) -> np.ndarray:
    """The value of the same conclusion with the finding `step` sentences on, or 0 if there is none."""
    conclusions = np.bincount(instances.finding)[instances.finding]
    wanted = np.arange(len(values)) + step * conclusions
    found = wanted.clip(0, len(values) - 1)
    exists = (found == wanted) & (instances.conclusion[found] == instances.conclusion)
    return np.where(exists, values[found], 0)
