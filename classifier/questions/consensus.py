"""What most readers answered to each question about one report, and how much they differed."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import combinations
from statistics import fmean

from classifier.questions.form import Answers, Value


def by_question(answers: Sequence[Answers]) -> dict[str, list[Value]]:
    """The values of those who answered each."""
    values = defaultdict(list)
    for given in answers:
        for name, value in given.items():
            values[name].append(value)
    return values


def hashable(value: Value) -> Hashable:
    return frozenset(value) if isinstance(value, list) else value


def majority_value(values: Sequence[Value]) -> Value | None:
    """What more than half gave, or None. Lists are decided option by option, and any tie leaves none."""
    lists = [value for value in values if isinstance(value, list)]
    if not lists:
        return next((value for value in values if 2 * values.count(value) > len(values)), None)
    votes = Counter(option for chosen in lists for option in chosen)
    if any(2 * count == len(lists) for count in votes.values()):
        return None
    return sorted(option for option, count in votes.items() if 2 * count > len(lists))


def majority_answers(answers: Sequence[Answers]) -> Answers:
    """A tied question is left out."""
    decided = {name: majority_value(values) for name, values in by_question(answers).items()}
    return {name: value for name, value in decided.items() if value is not None}


def answers_dispute(answers: Sequence[Answers]) -> float:
    """The share of pairs of readers who differ, averaged over the questions that two have answered."""
    shares = [
        fmean(hashable(a) != hashable(b) for a, b in combinations(values, 2))
        for values in by_question(answers).values()
        if len(values) > 1
    ]
    return fmean(shares) if shares else 0.0
