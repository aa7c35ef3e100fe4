"""Cuts a sentence into pieces: the cues of a language's `status.toml`, and single words between them.

The notation of the lists is in docs/sentences.md.
"""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from classifier.caches import remember_words
from classifier.progress import may_stop
from classifier.text.folding import fold_accents

COMMA, COLON, OPEN, CLOSE, STOP = ",", ":", "(", ")", ";"

# A full stop counts only between two glued sentences, and a dash only between spaces.
_TOKEN = re.compile(
    r"\d+(?:[.,]\d+)+|(?:[^\W_]+[\u0300-\u036f\u00ad]*)+|[,;:!?¿()\[\]]"
    r"|(?:(?<=\w{4})|(?<=[\d)])|(?<=[cm]m))\.(?=\s*[A-Z])|(?<=\s)[-–—](?=\s)"
)
_MARKS = {
    **dict.fromkeys(",-–—", COMMA),
    **dict.fromkeys(";.!", STOP),
    **dict.fromkeys("([", OPEN),
    **dict.fromkeys(")]", CLOSE),
    ":": COLON,
}
_FILLERS, _GAP, _FIRST, _LAST = "~", "...", "^", "$"
_HARMLESS = frozenset({"harmless"})
_LONGEST_CUE = 10
_LONGEST_GAP = 3
_MOST_PATHS = 40


class Piece(NamedTuple):
    start: int
    end: int
    roles: frozenset[str]
    """The lists that have it, or its mark of punctuation."""


class _Word(NamedTuple):
    slots: frozenset[str]
    """The places in cues that it can fill."""
    roles: frozenset[str]
    """Those that it has without being a cue."""
    is_mark: bool
    may_open: bool
    """Whether a cue can begin with it."""
    may_open_sought: bool


@dataclass(slots=True)
class _Node:
    following: dict[str, "_Node"] = field(default_factory=dict)
    roles: frozenset[str] = frozenset()


class Cutter:
    def __init__(self, lists: Mapping[str, Sequence[str]], sought: Set[str]) -> None:
        """`sought` are the roles without which a sentence is not worth cutting."""
        classes = {name.removeprefix("words."): lists[name] for name in lists if name.startswith("words.")}
        self._root = _Node()
        slots = {"@filler"}
        for role, entries in lists.items():
            if not role.startswith(("words.", "grammar.")):
                for entry in entries:
                    slots.update(self._add(entry.split()[:_LONGEST_CUE], role))
        self._slots_by_form: dict[str, set[str]] = {}
        for slot in slots:
            for choice in slot.split("|"):
                for form in classes.get(choice[1:], ()) if choice.startswith("@") else [choice]:
                    self._slots_by_form.setdefault(form, set()).add(slot)
        self._longest_form = max(map(len, self._slots_by_form), default=0)
        # Where nouns have capitals, a stop before one is more often an abbreviation's.
        self._passes_stops = "capital_nouns" in lists.get("grammar.traits", ())
        self._opening = _opening_slots(self._root, lists.keys())
        self._opening_sought = _opening_slots(self._root, sought)
        self._word = remember_words(self._read_word)
        # A sentence is cut with its terms and without them, which mostly comes to the same.
        self._cut_without_terms = remember_words(partial(self._cut, term_ends={}), 50_000)

    def _add(self, slots: list[str], role: str) -> list[str]:
        node = self._root
        for slot in slots:
            node = node.following.setdefault(slot, _Node())
        node.roles |= {role}
        return slots

    def _read_word(self, written: str) -> _Word:
        lower = written.lower()
        if written in _MARKS:
            mark = _MARKS[written]
            return self._with_openings(
                frozenset(self._slots_by_form.get(mark, ())), frozenset([mark]), is_mark=True
            )
        # A word that is listed with its accent is not the word without it.
        plain = lower if lower in self._slots_by_form else fold_accents(lower)
        forms = [written, plain]
        for length in range(1, min(len(plain), self._longest_form) + 1):
            forms += [plain[:length] + "*", "*" + plain[-length:]]
        slots = frozenset(slot for form in forms for slot in self._slots_by_form.get(form, ()))
        roles = {"filler"} if "@filler" in slots else {"detail"} if written[0].isdigit() else set()
        return self._with_openings(slots, frozenset(roles), is_mark=not written[0].isalnum())

    def _with_openings(self, slots: frozenset[str], roles: frozenset[str], is_mark: bool) -> _Word:
        def fills(opening: set[str]) -> bool:
            return bool(slots) and (_GAP in opening or not opening.isdisjoint(slots))

        return _Word(slots, roles, is_mark, fills(self._opening), fills(self._opening_sought))

    def cut(self, sentence: str, terms: Sequence[tuple[int, int]] = ()) -> list[Piece]:
        """Of cues that begin together, the longest wins. What lies inside a term is no cue.

        A sentence that can have none of the sought roles has no pieces.
        """
        if not any(word.may_open_sought for word in map(self._word, _TOKEN.findall(sentence))):
            return []
        pieces = self._cut_without_terms(sentence)
        term_ends = {inside: end for start, end in terms for inside in range(start + 1, end)}
        if any(piece.roles and piece.end <= term_ends.get(piece.start, 0) for piece in pieces):
            return self._cut(sentence, term_ends)
        return pieces

    def _cut(self, sentence: str, term_ends: Mapping[int, int]) -> list[Piece]:
        may_stop()
        tokens = [
            token for token in _TOKEN.finditer(sentence) if not (self._passes_stops and token[0] == ".")
        ]
        words = [self._word(token[0]) for token in tokens]
        pieces = []
        first = 0
        while first < len(tokens):
            word, start = words[first], tokens[first].start()
            last, roles = self._longest_cue(words, first) if word.may_open else (first, frozenset())
            if not roles or tokens[last].end() <= term_ends.get(start, 0):
                last, roles = first, word.roles
            pieces.append(Piece(start, tokens[last].end(), roles))
            first = last + 1
        return pieces

    def _longest_cue(self, words: list[_Word], first: int) -> tuple[int, frozenset[str]]:
        """Its last word, and its roles."""
        longest: tuple[int, frozenset[str]] = (first, frozenset())
        paths = [(self._root, first)]
        if (first == 0 or words[first - 1].is_mark) and _FIRST in self._root.following:
            paths.append((self._root.following[_FIRST], first))
        for _ in range(_LONGEST_CUE):
            paths = [step for node, at in paths for step in _steps(node, words, at)][:_MOST_PATHS]
            if not paths:
                break
            for node, after in paths:
                if node.roles and after - 1 >= longest[0]:
                    longest = (after - 1, node.roles | longest[1] if after - 1 == longest[0] else node.roles)
        last, roles = longest
        return (last, _HARMLESS) if roles >= _HARMLESS else longest


def _leads_to(node: _Node, roles: Set[str]) -> bool:
    return not node.roles.isdisjoint(roles) or any(_leads_to(each, roles) for each in node.following.values())


def _opening_slots(node: _Node, roles: Set[str]) -> set[str]:
    """Those that the first word of a cue of these roles can fill. Any word can fill a gap."""
    slots = {slot for slot, following in node.following.items() if _leads_to(following, roles)}
    for empty in slots & {_FIRST, _LAST, _FILLERS}:
        slots |= _opening_slots(node.following[empty], roles)
    return slots | {"@filler"} if _FILLERS in slots else slots


def _steps(node: _Node, words: list[_Word], position: int) -> Iterator[tuple[_Node, int]]:
    """Where the next slot of a cue can lead: a node, and the position of the word after it."""
    following = node.following
    if _LAST in following and (position == len(words) or words[position].is_mark):
        yield following[_LAST], position
    if position == len(words):
        return
    for slot in sorted(following.keys() & words[position].slots):
        yield following[slot], position + 1
    if _FILLERS in following:
        yield following[_FILLERS], position
        for after, word in enumerate(words[position : position + _LONGEST_CUE], position + 1):
            if "@filler" not in word.slots:
                break
            yield following[_FILLERS], after
    if _GAP in following:
        yield following[_GAP], position
        for after, word in enumerate(words[position : position + _LONGEST_GAP], position + 1):
            if word.is_mark:
                break
            yield following[_GAP], after
