"""Features for a second pass: what the first pass made of a pair's rivals and neighbours."""

import numpy as np
from scipy.special import expit

from classifier.links.instances import Instances
from classifier.links.similarity import ratio

_CLEAR = 1.5
"""Beyond this margin the first pass is sure, and further distance says nothing."""


def rivals_and_neighbours(
    instances: Instances, margins: np.ndarray, follow_on: list[int], goes_on: list[int]
) -> np.ndarray:
    """(pairs, columns) from the first pass's `margins`. `instances` must hold whole reports.

    `follow_on` are the columns that tell whether a finding goes on from the one before, and `goes_on` those for a
    conclusion. Stored models of every format rest on this, so it must not change.
    """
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
            previous[:, None] * instances.features[:, follow_on],
            # "This may be pneumonia" takes over the findings of the conclusion before it.
            earlier * (1 - _belief(rival_finding)),
            earlier[:, None] * instances.features[:, goes_on],
        ]
    ).astype(np.float32)


def runs(instances: Instances, margins: np.ndarray, joined: np.ndarray, fitting: np.ndarray) -> np.ndarray:
    """(pairs, columns): what the first pass made of the other findings of a run, with the same conclusion.

    `joined` is 1 where a pair's finding is in one run with the finding before, and `fitting` where the pair is of
    a kind that takes over their links.
    """
    order = np.lexsort((instances.finding, instances.conclusion))
    opens = (joined[order] == 0) | (np.diff(instances.conclusion[order], prepend=-1) != 0)
    run = np.empty(len(order), dtype=int)
    run[order] = np.cumsum(opens) - 1
    belief, others = _belief(margins), np.bincount(run)[run] - 1
    best = _belief(_best_rival(run, margins))
    mean = ratio(np.bincount(run, belief)[run] - belief, others)
    # A run belongs to the conclusion that it does most for.
    lead = best - _belief(_best_rival(instances.finding, np.maximum(margins, _best_rival(run, margins))))
    return np.column_stack([best, mean, best * fitting, lead * fitting]).astype(np.float32)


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
