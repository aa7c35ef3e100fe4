"""What most annotators said about one report, and how much they differed."""

from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from itertools import combinations
from statistics import fmean

from classifier.code_lists import answer_of, codes_of
from classifier.document import Link

_OTHER_MAIN_CODE = 0.05
"""The dispute between two answers that have the same codes, and another main one."""


def majority_links(answers: Sequence[Set[Link]]) -> set[Link] | None:
    """The links that more than half drew, or None if nobody answered or any sentence pair is tied."""
    votes = Counter(link for answer in answers for link in answer)
    if not answers or any(2 * count == len(answers) for count in votes.values()):
        return None
    return {link for link, count in votes.items() if 2 * count > len(answers)}


def majority_code(codes: Sequence[str]) -> str | None:
    """The whole code that more than half chose, or None. Two votes of five are no majority."""
    for code, count in Counter(codes).items():
        if 2 * count > len(codes):
            return code
    return None


def agreed_codes(answers: Sequence[str]) -> str:
    """The codes that more than half gave. The one that was most often the main code comes first."""
    places = defaultdict(list)
    for answer in answers:
        for place, code in enumerate(codes_of(answer)):
            places[code].append(place)
    agreed = [code for code in places if 2 * len(places[code]) > len(answers)]
    return answer_of(sorted(agreed, key=lambda code: (-places[code].count(0), fmean(places[code]), code)))


def majority_codes(answers: Sequence[str]) -> str | None:
    """`majority_code`, code by code. None if any code is tied, or if none has a majority."""
    votes = Counter(code for answer in answers for code in codes_of(answer))
    if any(2 * count == len(answers) for count in votes.values()):
        return None
    return agreed_codes(answers) or majority_code(answers)


def link_dispute(answers: Sequence[Set[Link]]) -> float:
    """One minus F, averaged over every two answers: 0 if unanimous, 1 if no two share a link."""
    if len(answers) < 2:
        return 0.0
    return fmean(_link_distance(a, b) for a, b in combinations(answers, 2))


def _link_distance(a: Set[Link], b: Set[Link]) -> float:
    """The share of two answers' links that only one of them has."""
    return len(a ^ b) / (len(a) + len(b)) if a or b else 0.0


def code_dispute(codes: Sequence[str]) -> float:
    """0 if unanimous, 1 if no two codes start alike. The longer a shared start, the less the dispute."""
    if len(codes) < 2:
        return 0.0
    answers = [codes_of(answer) or [""] for answer in codes]
    return fmean([_answer_distance(a, b) for a, b in combinations(answers, 2)])


def _answer_distance(a: Sequence[str], b: Sequence[str]) -> float:
    """The mean distance from a code of either answer to the nearest code of the other."""
    if set(a) == set(b):
        return 0.0 if a[0] == b[0] else _OTHER_MAIN_CODE
    if len(a) == len(b) == 1:
        return _code_distance(a[0], b[0])
    distances = [[_code_distance(code, other) for other in b] for code in a]
    return fmean([*map(min, distances), *map(min, zip(*distances, strict=True))])


def _code_distance(a: str, b: str) -> float:
    """The share of digits below the point where two codes part, taking each side of the dot alone."""
    if a == b:
        return 0.0
    if a[:1] != b[:1]:
        # Pathology digits mean something only under their macro-area.
        return 1.0
    a_before, _, a_after = a.partition(".")
    b_before, _, b_after = b.partition(".")
    shared = _shared_start(a_before, b_before) + _shared_start(a_after, b_after)
    digits = len(a_before) + len(a_after) + len(b_before) + len(b_after)
    return 1 - 2 * shared / digits


def _shared_start(a: str, b: str) -> int:
    length = 0
    while length < min(len(a), len(b)) and a[length] == b[length]:
        length += 1
    return length
