"""From each code's probability to the codes that are suggested."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np

from classifier.code_lists import LONGEST_ANSWER, answer_of
from classifier.codes.scheme import Scheme
from classifier.codes.several.starter import family
from classifier.codes.several.weighing import Proposer
from classifier.codes.suggestion import RANKED, CodeSuggestion

_LOWEST_THRESHOLD = 0.15
_THRESHOLD_STEPS = 5

Chances = Mapping[str, float]
"""For some whole codes, the probability that a report has each."""


class Habits(NamedTuple):
    threshold: float
    """The probability from which a further code is suggested."""
    leading: dict[str, float]
    """How often each code is the main one, where a report has it among others."""


def learn_habits(found: Sequence[Chances], truths: Sequence[Sequence[str]]) -> Habits:
    """From out-of-fold chances. F is highest at a threshold of half that F."""
    chances = np.array([chance for each in found for chance in each.values()])
    right = np.array(
        [code in truth for each, truth in zip(found, truths, strict=True) for code in each], bool
    )
    threshold = _LOWEST_THRESHOLD
    for _step in range(_THRESHOLD_STEPS):
        chosen = chances >= threshold
        half_f = right[chosen].sum() / max(chosen.sum() + sum(map(len, truths)), 1)
        threshold = max(round(float(half_f), 3), _LOWEST_THRESHOLD)
    several = [codes for codes in truths if len(codes) > 1]
    given, first = (
        Counter(code for codes in several for code in codes),
        Counter(codes[0] for codes in several),
    )
    return Habits(
        threshold, {code: round((first[code] + 0.5) / (count + 1), 3) for code, count in given.items()}
    )


def decide_set(proposer: Proposer, habits: Habits, chances: Chances) -> CodeSuggestion:
    scheme = proposer.scheme
    best, *others = sorted(chances, key=lambda code: -chances[code])
    chosen = [best]
    for code in others:
        if chances[code] < habits.threshold or len(answer_of([*chosen, code])) > LONGEST_ANSWER:
            break
        rivals = [each for each in chosen if family(scheme, each) == family(scheme, code)]
        # Only the study's own reports can show that two codes of a family go together.
        if not rivals or all(each in proposer.columns for each in (code, *rivals)):
            chosen.append(code)
    chosen.sort(key=lambda code: -chances[code] * habits.leading.get(code, 0.5))
    confidence = prod(chance if code in chosen else 1 - chance for code, chance in chances.items())
    ranked = {}
    for axis in scheme.axes:
        nodes = chances_on(scheme, axis, chances)
        order = dict.fromkeys([scheme.parts(code)[axis] for code in (best, *others)])
        ranked[axis] = sorted(((node, round(nodes[node], 4)) for node in order), key=lambda entry: -entry[1])[
            :RANKED
        ]
    return CodeSuggestion(answer_of(chosen), round(confidence, 4), ranked, several=True)


def chances_on(scheme: Scheme, axis: str, chances: Chances) -> dict[Any, float]:
    """For the nodes of one axis, the probability that any of a report's codes has each."""
    nodes: dict[str, float] = {}
    for code, chance in chances.items():
        node = scheme.parts(code)[axis]
        nodes[node] = 1 - (1 - nodes.get(node, 0)) * (1 - chance)
    return nodes
