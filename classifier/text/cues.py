"""What a sentence says beside its words: negation, side, spinal level and size.

The functions read by the installed word lists. A model asks `cues_of` its own.
"""

import re
from functools import cache
from typing import NamedTuple

from classifier.caches import remember, remember_text
from classifier.progress import may_stop
from classifier.text.folding import words
from classifier.text.phrases import any_of
from classifier.word_lists import LanguageWords, installed_without_lexicon

LEFT = "left"
RIGHT = "right"

_TOKEN = re.compile(r"\d+(?:[.,]\d+)+|(?:[^\W_]|[\u0300-\u036f])+|[;.!?()]")
_LONGEST_CUE = 5
_REACH_FORWARD = 25
_REACH_BACK = 8

_SPINE = [
    f"{region}{number}"
    for region, count in (("C", 7), ("T", 12), ("L", 5), ("S", 5))
    for number in range(1, count + 1)
]
_REGION_LISTS = {"C": "spine.cervical", "T": "spine.thoracic", "L": "spine.lumbar", "S": "spine.sacral"}

_NUMBER = r"(?:\d{1,4}(?:[.,]\d{1,3})?|\.\d{1,3})"
_TIMES = re.compile(r"(?<=m)x(?=\d)", re.IGNORECASE)


class _Cue(NamedTuple):
    first: int
    end: int  # the token after its last
    roles: set[str]


class _Negations:
    def __init__(self, lists: LanguageWords) -> None:
        self._roles: dict[str, set[str]] = {}
        for role in ("before", "after", "pseudo", "ends"):
            for phrase in lists[f"negation.{role}"]:
                self._roles.setdefault(phrase, set()).add(role)

    def spans(self, sentence: str) -> tuple[tuple[int, int], ...]:
        """The stretches of a sentence that lie in the scope of a negation, after NegEx."""
        may_stop()
        matches = list(_TOKEN.finditer(sentence))
        tokens = ["".join(words(match[0])) or match[0] for match in matches]
        cues = self._cues_in(tokens)
        walls = {position for position, token in enumerate(tokens) if token in ";.!?"}
        for cue in cues:
            if "ends" in cue.roles:
                walls.update((cue.first, cue.end - 1))
        spans = []
        for first, end, roles in cues:
            ahead = _scope(tokens, range(end, min(end + _REACH_FORWARD, len(tokens))), walls)
            looks_ahead = "before" in roles or ("after" in roles and first == 0)
            if looks_ahead and ahead:
                spans.append((matches[ahead[0]].start(), matches[ahead[-1]].end()))
            elif "after" in roles:
                behind = _scope(tokens, range(max(first - _REACH_BACK, 0), first)[::-1], walls)
                if behind:
                    spans.append((matches[behind[-1]].start(), matches[behind[0]].end()))
        return tuple(spans)

    def _cues_in(self, tokens: list[str]) -> list[_Cue]:
        """Of cues that begin together, the longest wins."""
        found = []
        position = 0
        while position < len(tokens):
            stop = position + 1
            for end in range(min(position + _LONGEST_CUE, len(tokens)), position, -1):
                if roles := self._roles.get(" ".join(tokens[position:end])):
                    found.append(_Cue(position, end, roles))
                    stop = end
                    break
            position = stop
        return found


def _scope(tokens: list[str], positions: range, walls: set[int]) -> list[int]:
    """The positions up to the end of the clause. A bracket that closes round the cue ends it too."""
    inward, outward = ("(", ")") if positions.step > 0 else (")", "(")
    reached = []
    depth = 0
    for position in positions:
        if tokens[position] == inward:
            depth += 1
        elif tokens[position] == outward:
            depth -= 1
        if position in walls or depth < 0:
            break
        reached.append(position)
    return reached


class _Sides:
    def __init__(self, lists: LanguageWords) -> None:
        self._words = {
            side: frozenset(lists[f"sides.{side}"] + lists["sides.both"]) for side in (LEFT, RIGHT)
        }

    def named_in(self, text: str) -> frozenset[str]:
        """`LEFT`, `RIGHT`, both of them ("bilateral") or neither."""
        present = set(words(text))
        return frozenset(side for side, names in self._words.items() if not present.isdisjoint(names))


class _Levels:
    def __init__(self, lists: LanguageWords) -> None:
        def listed(name: str) -> str:
            return any_of(lists[name])

        abbreviations = {entry: letter for letter, name in _REGION_LISTS.items() for entry in lists[name]}
        self._regions = {"D": "T", "TH": "T"} | {
            entry.upper(): letter for entry, letter in abbreviations.items()
        }
        region = rf"(?:{any_of([*abbreviations, 'Th'])} ?|[CTDLS]-?)"
        self._level = re.compile(
            rf"\b(?P<region>{region})(?P<number>\d\d?)"
            rf"(?: ?(?:[-–/]|{listed('spine.through')}) ?"
            rf"(?P<last_region>{region})?(?P<last_number>\d\d?)(?![.,]\d| ?[cm]m))?\b",
            re.IGNORECASE,
        )
        self._weighting_after = re.compile(
            rf"\*|[- ]*(?:(?:{listed('conjunctions')}|/|,) ?T[12][- ]*)?"
            rf"(?:{listed('weighting.words_after')}\b|{listed('weighting.beginnings_after')})",
            re.IGNORECASE,
        )
        self._weighting_before = re.compile(
            rf"(?:\b{listed('weighting.words_before')}|{listed('weighting.beginnings_before')}\w+"
            rf"|{listed('weighting.endings_before')})\s+(?:T[12] \w+ )?$",
            re.IGNORECASE,
        )
        self._about_spine = re.compile(listed("spine.context"), re.IGNORECASE)

    def named_in(self, text: str) -> frozenset[str]:
        """The vertebrae named: `L4-5` gives L4 and L5. D and Th are read as T; MR's T1 and T2 are left out."""
        found: set[str] = set()
        is_about_spine = None
        for match in self._level.finditer(text):
            ends = {self._vertebra(match["region"], match["number"])}
            if match["last_number"]:
                ends.add(self._vertebra(match["last_region"] or match["region"], match["last_number"]))
            if ends <= {"T1", "T2"} and self._is_weighting(text, match):
                continue
            # D1 to D4 are also diagonal arteries, parts of the duodenum and fingers.
            ambiguous = match["region"].upper() in ("D", "D-") and ends <= {"T1", "T2", "T3", "T4"}
            if ambiguous and is_about_spine is None:
                is_about_spine = self._about_spine.search(text) is not None
            if ambiguous and not is_about_spine:
                continue
            places = [_SPINE.index(name) for name in ends if name in _SPINE]
            if places:
                found.update(_SPINE[min(places) : max(places) + 1])
        return frozenset(found)

    def _vertebra(self, region: str, number: str) -> str:
        region = region.upper().strip(" -")
        return f"{self._regions.get(region, region)}{int(number)}"

    def _is_weighting(self, text: str, level: re.Match[str]) -> bool:
        return bool(
            self._weighting_after.match(text, level.end())
            or self._weighting_before.search(text, max(0, level.start() - 30), level.start())
        )


class _Sizes:
    def __init__(self, lists: LanguageWords) -> None:
        between = any_of(lists["sizes.between"])
        symbol_ends = r"(?:(?=x\s?\d)|s?\b(?!\s?(?:hg|/s|h2o)))"  # not a pressure or a speed
        self._size = re.compile(
            rf"(?<![\w.])({_NUMBER}(?:\s?(?:[x×*–-]|{between})\s?{_NUMBER}){{0,3}})[\s-]?"
            rf"(?:mm{symbol_ends}|{any_of(lists['sizes.millimetres'])}"
            rf"|(cm{symbol_ends}|{any_of(lists['sizes.centimetres'])}))",
            re.IGNORECASE,
        )

    def named_in(self, text: str) -> list[float]:
        """Every length in millimetres, in order: `1.2 x 0,8 cm` gives 12 and 8."""
        found = []
        for numbers, centimetres in self._size.findall(_TIMES.sub(" x ", text)):
            scale = 10 if centimetres else 1
            for number in re.findall(_NUMBER, numbers):
                found.append(round(float(number.replace(",", ".")) * scale, 3))
        return found


class Cues:
    """Finds the cues by one language's lists."""

    def __init__(self, lists: LanguageWords) -> None:
        self.negated_spans = remember_text(200_000)(_Negations(lists).spans)
        self.sides = _Sides(lists).named_in
        self.levels = _Levels(lists).named_in
        self.sizes = _Sizes(lists).named_in


@remember()
def cues_of(lists: LanguageWords) -> Cues:
    return Cues(lists)


@cache
def _installed_cues(language: str | None = None) -> Cues:
    lists = installed_without_lexicon()
    return cues_of(lists.common if language is None else lists.of(language))


def negated_spans(sentence: str, language: str) -> tuple[tuple[int, int], ...]:
    return _installed_cues(language).negated_spans(sentence)


def is_negated(sentence: str, start: int, end: int, language: str) -> bool:
    """Whether the sentence denies the term `sentence[start:end]`."""
    return any(first <= start and end <= last for first, last in negated_spans(sentence, language))


def sides(text: str, language: str) -> frozenset[str]:
    return _installed_cues(language).sides(text)


def levels(text: str) -> frozenset[str]:
    return _installed_cues().levels(text)


def sizes(text: str) -> list[float]:
    return _installed_cues().sizes(text)
