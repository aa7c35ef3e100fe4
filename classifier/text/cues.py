"""What a sentence says beside its words: negation, side, spinal level and size."""

import re
from functools import cache, lru_cache

from classifier.text.folding import words
from classifier.text.phrases import phrases

LEFT = "left"
RIGHT = "right"

_TOKEN = re.compile(r"\d+(?:[.,]\d+)+|(?:[^\W_]|[\u0300-\u036f])+|[;.!?()]")
_LONGEST_CUE = 5
_REACH_FORWARD = 25
_REACH_BACK = 8


@cache
def _negation_cues(language: str) -> dict[str, set[str]]:
    roles: dict[str, set[str]] = {}
    for role in ("before", "after", "pseudo", "ends"):
        for phrase in phrases(language, f"negation.{role}"):
            roles.setdefault(phrase, set()).add(role)
    return roles


def _cues_in(tokens: list[str], language: str) -> list[tuple[int, int, set[str]]]:
    """The first token, the token after the last, and the roles of each cue. The longest reading wins."""
    cues = _negation_cues(language)
    found = []
    position = 0
    while position < len(tokens):
        stop = position + 1
        for end in range(min(position + _LONGEST_CUE, len(tokens)), position, -1):
            if roles := cues.get(" ".join(tokens[position:end])):
                found.append((position, end, roles))
                stop = end
                break
        position = stop
    return found


def _scope(tokens: list[str], positions: range, walls: set[int]) -> list[int]:
    """The positions up to the end of the clause. A bracket that closes round the cue ends it too."""
    inward, outward = "()" if positions.step > 0 else ")("
    reached = []
    depth = 0
    for position in positions:
        depth += (tokens[position] == inward) - (tokens[position] == outward)
        if position in walls or depth < 0:
            break
        reached.append(position)
    return reached


@lru_cache(maxsize=4096)
def negated_spans(sentence: str, language: str) -> tuple[tuple[int, int], ...]:
    """The stretches of a sentence that lie in the scope of a negation, after NegEx."""
    matches = list(_TOKEN.finditer(sentence))
    tokens = ["".join(words(match[0])) or match[0] for match in matches]
    cues = _cues_in(tokens, language)
    walls = {position for position, token in enumerate(tokens) if token in ";.!?"}
    walls.update(position for first, end, roles in cues if "ends" in roles for position in (first, end - 1))
    spans = []
    for first, end, roles in cues:
        ahead = _scope(tokens, range(end, min(end + _REACH_FORWARD, len(tokens))), walls)
        if ("before" in roles or ("after" in roles and first == 0)) and ahead:
            spans.append((matches[ahead[0]].start(), matches[ahead[-1]].end()))
        elif "after" in roles:
            behind = _scope(tokens, range(first - 1, max(first - 1 - _REACH_BACK, -1), -1), walls)
            if behind:
                spans.append((matches[behind[-1]].start(), matches[behind[0]].end()))
    return tuple(spans)


def is_negated(sentence: str, start: int, end: int, language: str) -> bool:
    """Whether the sentence denies the term `sentence[start:end]`."""
    return any(first <= start and end <= last for first, last in negated_spans(sentence, language))


def sides(text: str, language: str) -> frozenset[str]:
    """`LEFT`, `RIGHT`, both of them ("bilateral") or neither."""
    present = set(words(text))
    if not present.isdisjoint(phrases(language, "sides.both")):
        return frozenset((LEFT, RIGHT))
    return frozenset(
        side for side in (LEFT, RIGHT) if not present.isdisjoint(phrases(language, f"sides.{side}"))
    )


_SPINE = [
    f"{region}{number}"
    for region, count in (("C", 7), ("T", 12), ("L", 5), ("S", 5))
    for number in range(1, count + 1)
]
_REGIONS = {"D": "T", "TH": "T", "BWK": "T", "HWK": "C", "LWK": "L", "SWK": "S"}
_REGION = r"(?:(?:[HBLS]WK|Th) ?|[CTDLS]-?)"
_LEVEL = re.compile(
    rf"\b({_REGION})(\d\d?)(?: ?(?:[-–/]|through|to) ?({_REGION})?(\d\d?)(?![.,]\d| ?[cm]m))?\b",
    re.IGNORECASE,
)
_MR_WEIGHTING = re.compile(
    r"\*|[- ]*(?:(?:and|et|y|e|und|/|,) ?T[12][- ]*)?"
    r"(?:w\b|weight|signal|hyper|hypo|iso|iper|ipo|hiper|hipo|bright|dark|flair|stir|fat|fs\b|sequen|imag"
    r"|pond|pesat|gewicht|gado|post|prolong|shorten)",
    re.IGNORECASE,
)
_MR_BEFORE = re.compile(
    r"(?:\bon|\ben|pond\w+|s[eé][qc]uen\w+|signal|intens\w+)\s+(?:T[12] \w+ )?$", re.IGNORECASE
)


_ABOUT_SPINE = re.compile(r"v[eé]rt[eé]br|spin|rachi|raqu|colonn|colum|dors|dis[cq]|som[ai]", re.IGNORECASE)


def _vertebra(region: str, number: str) -> str:
    region = region.upper().strip(" -")
    return f"{_REGIONS.get(region, region)}{int(number)}"


def levels(text: str) -> frozenset[str]:
    """The vertebrae named: `L4-5` gives L4 and L5. D and Th are read as T; MR's T1 and T2 are left out."""
    found: set[str] = set()
    for match in _LEVEL.finditer(text):
        first = _vertebra(match[1], match[2])
        last = _vertebra(match[3] or match[1], match[4]) if match[4] else first
        if {first, last} <= {"T1", "T2"} and (
            _MR_WEIGHTING.match(text, match.end())
            or _MR_BEFORE.search(text, max(0, match.start() - 30), match.start())
        ):
            continue
        if (
            match[1][0] in "Dd"
            and {first, last} <= {"T1", "T2", "T3", "T4"}
            and not _ABOUT_SPINE.search(text)
        ):
            continue  # a diagonal artery, a part of the duodenum or a finger
        named = [_SPINE.index(name) for name in (first, last) if name in _SPINE]
        if named:
            found.update(_SPINE[min(named) : max(named) + 1])
    return frozenset(found)


_NUMBER = r"(?:\d{1,4}(?:[.,]\d{1,3})?|\.\d{1,3})"
_SIZE = re.compile(
    rf"(?<![\w.])({_NUMBER}(?:\s?(?:[x×*–-]|by|to|por|per|par|sur|bis)\s?{_NUMBER}){{0,3}})[\s-]?"
    r"(mm|cm|mill?[ií]m[eè]t|[cz]ent[ií]m[eè]t)(?:(?<=t)|(?=x\s?\d)|s?\b(?!\s?(?:hg|/s|h2o)))",
    re.IGNORECASE,
)
_TIMES = re.compile(r"(?<=m)x(?=\d)", re.IGNORECASE)


def sizes(text: str) -> list[float]:
    """Every length in millimetres, in order: `1.2 x 0,8 cm` gives 12 and 8."""
    return [
        round(float(number.replace(",", ".")) * (1 if unit[0] in "mM" else 10), 3)
        for numbers, unit in _SIZE.findall(_TIMES.sub(" x ", text))
        for number in re.findall(_NUMBER, numbers)
    ]
