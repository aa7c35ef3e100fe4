"""How far a cue reaches in its sentence, forwards or backwards. Places are indexes of the sentence's pieces."""

from collections.abc import Sequence, Set
from itertools import chain

from classifier.text.pieces import CLOSE, COLON, COMMA, OPEN, STOP, Piece

STATUSES = ("uncertain", "past", "supposed", "denied")
"""From the weakest to the strongest: "no history of a possible stroke" denies it."""
DIRECTIONS = ("before", "within", "next", "after", "either", "around", "itself")

CUES = frozenset(f"{status}.{way}" for status in STATUSES for way in DIRECTIONS) | {"suggests", "unchanged"}
_HEDGES = frozenset(role for role in CUES if role.startswith("uncertain."))
DENIALS = frozenset(role for role in CUES if role.startswith("denied.")) | {"unchanged"}
_ABOUT_SUBJECT = frozenset(role for role in CUES if role.endswith((".after", ".either")))

_WALLS = frozenset({STOP, COLON, "ends", "relative", "cause_of"})
_MARKS = frozenset({COMMA, COLON, OPEN, CLOSE, STOP})
_JOINS = frozenset({COMMA, "and", "or", "with"})
_PREPOSITIONS = frozenset({"preposition", "given"})
_ITEM_ENDS = _WALLS | _JOINS | {CLOSE}
_PHRASE_ENDS = _ITEM_ENDS | _PREPOSITIONS | CUES | {OPEN, "verb", "seen"}
_OWN_CLAUSE = frozenset({"affirms", "verb"}) | _ABOUT_SUBJECT | DENIALS
_MAY_END_AHEAD = (
    _WALLS | _JOINS | DENIALS | _HEDGES | {"suggests", "explains", "affirms", "further", "seen", "verb", OPEN}
)
_MAY_END_BEHIND = _WALLS | DENIALS | {COMMA, "and", "verb", "with"}
_BREAKS_A_LIST = _WALLS | _OWN_CLAUSE | _HEDGES | {"with", "seen"}

_REACH = 60
_LONGEST_ITEM = 12


class Scopes:
    def __init__(
        self, pieces: Sequence[Piece], naming: Sequence[bool], nouns: Sequence[bool], grammar: Set[str]
    ) -> None:
        """`naming` marks the pieces that name something, and `nouns` those that may be nouns."""
        # A stop at each end spares the checks for the sentence's bounds: index -1 is the last of them too.
        self._roles = [*(piece.roles for piece in pieces), frozenset({STOP})]
        self._givens = {place for place, piece in enumerate(pieces) if "given" in piece.roles}
        self._naming = naming
        self._nouns = nouns
        self._open_lists = "open_lists" in grammar
        self._adjectives_follow = "adjectives_follow" in grammar

    def _is(self, place: int, *roles: str) -> bool:
        return not self._roles[place].isdisjoint(roles)

    def _onward(self, place: int, most: int = _REACH) -> range:
        return range(place + 1, min(place + 1 + most, len(self._roles) - 1))

    def _past_fillers(self, cue: int) -> int:
        """The first place after a cue that holds more than a word such as "clearly"."""
        others = (place for place in self._onward(cue) if self._roles[place] != {"filler"})
        return next(others, len(self._roles) - 1)

    def opens_phrase(self, cue: int) -> bool:
        return self._is(cue - 1, *_MARKS, "ends", "and")

    def next_word(self, cue: int) -> list[int]:
        """For "non-displaced fracture": one word, and any that "or" joins to it."""
        place = self._past_fillers(cue)
        if self._is(place, *_HEDGES, "suggests"):
            return self.ahead(cue, "denied", is_tight=True)
        if self._is(place, *_ITEM_ENDS):
            return []
        joined = [place + 2] if self._is(place + 1, "or") and not self._is(place + 2, *_MARKS) else []
        return [*range(cue + 1, place + 1), *joined]

    def phrase_ahead(self, cue: int) -> list[int]:
        """The words up to the next preposition or conjunction."""
        reached: list[int] = []
        for place in self._onward(cue, _LONGEST_ITEM):
            if self._roles[place] & _PHRASE_ENDS and (reached or not self._is(place, *CUES)):
                break
            reached.append(place)
        return reached

    def either_way(self, cue: int, status: str) -> list[int]:
        """For cues such as "absent", which stand before or after what they speak of."""
        following = self._past_fillers(cue)
        behind = self.behind(cue)
        has_object = not self._is(following, *_PHRASE_ENDS, "aside")
        has_subject = any(self._naming[place] for place in behind) and not self._is(
            behind[-1], *_PREPOSITIONS
        )
        if has_object or not has_subject:
            ahead = self.ahead(cue, status, is_tight=status != "denied")
            if has_object or any(self._naming[place] for place in ahead):
                return ahead
        return behind

    def after_no_change(self, cue: int) -> list[int]:
        """What has not changed is there. Only "or new ..." takes the denial up again."""
        if self._is(cue + 1, "or"):
            return self.ahead(cue, "denied", is_tight=False)
        for place in self._onward(cue):
            if self._is(place, *_WALLS, *CUES):
                break
            if self._is(place, "or") and self._is(place + 1, "further"):
                return self.ahead(place, "denied", is_tight=False)
        return []

    def ahead(self, cue: int, status: str, *, is_tight: bool) -> list[int]:
        """A tight cue, such as "without", speaks within a phrase, and the sentence goes on after it."""
        reached: list[int] = []
        first = self._past_fillers(cue)
        depth = 0
        for place in self._onward(cue):
            roles = self._roles[place]
            depth += (OPEN in roles) - (CLOSE in roles)
            if depth < 0 or STOP in roles:
                break
            # "Likely due to", "no evidence of:" and "not consistent with" have yet to name their object.
            may_end = not depth if COMMA in roles else place > first and not _MAY_END_AHEAD.isdisjoint(roles)
            if may_end and self._ends_ahead(place, reached, status, is_tight):
                break
            reached.append(place)
        return self._without_given(reached)

    def _ends_ahead(self, place: int, reached: list[int], status: str, is_tight: bool) -> bool:
        roles = self._roles[place]
        if "suggests" in roles:
            return status == "past"
        if "or" in roles:
            return False
        if not _WALLS.isdisjoint(roles):
            return True
        if COMMA in roles:
            return status == "past" or not self._list_goes_on(place, reached, is_tight)
        if "and" in roles or "with" in roles:
            is_over = is_tight if "with" in roles else self._has(reached, "seen", "verb")
            return is_over or self._is_fresh(place, self._item(place)[:2])
        if not DENIALS.isdisjoint(roles):
            # In "no lesion that is not calcified" and "no non-calcified nodule" the first denial goes on.
            return "denied.next" not in roles and not (status == "denied" and not is_tight)
        if is_tight and self._is(place, *_HEDGES, "explains"):
            return status in ("denied", "past") and not self._has(reached, "sign")
        if status == "past" and self._is(place, "affirms", "further", "seen"):
            return True
        return is_tight and ("verb" in roles or (status == "denied" and OPEN in roles))

    def _has(self, places: Sequence[int], *roles: str) -> bool:
        return not frozenset(roles).isdisjoint(chain.from_iterable(map(self._roles.__getitem__, places)))

    def _item(self, join: int) -> range:
        """The item of a list that follows a comma or a conjunction."""
        onward = self._onward(join, _LONGEST_ITEM)
        end = next((place for place in onward if self._roles[place] & _ITEM_ENDS), onward.stop)
        return range(join + 1, max(end, join + 1))

    def _is_clause(self, item: range) -> bool:
        """Whether it says something of its own: "stable nodule", "the heart is large", "likely a cyst"."""
        is_label = self._is(item.stop, COLON)
        return is_label or self._has(item, *_OWN_CLAUSE) or self._has(item[:1], *CUES, "suggests")

    def _is_fresh(self, join: int, detailed: Sequence[int]) -> bool:
        """Whether a new thing is affirmed after a join, as an article, a size, a side or a severity shows."""
        item = self._item(join)
        return (
            self._is_clause(item)
            or self._has(item[:1], "article")
            or self._has(detailed, "detail", "further")
        )

    def _list_goes_on(self, comma: int, reached: list[int], is_tight: bool) -> bool:
        if self._is(comma + 1, "or", "namely"):
            return True
        item = self._item(comma)
        # The first word may only lead in: "no visible cyst, stone or mass".
        if self._is_clause(item) or self._has(reached, "verb") or self._has(reached[1:] or reached, "seen"):
            return False
        if not is_tight and not any(map(self._is_object, reached)):
            return True
        closing = self._closing_join(comma)
        if self._is(closing, "or"):
            return True
        if self._is_fresh(comma, item) or self._has(item, "seen") or self._has(item[:1], *_PREPOSITIONS):
            return False
        # "No acute abnormality, findings compatible with emphysema" offers a diagnosis.
        if self._has(item, *_HEDGES, "suggests") and not self._has(reached, COMMA):
            return False
        if self._is(closing, "and"):
            return not is_tight and not self._is_fresh(closing, self._item(closing))
        is_long = self._is(item.stop, COMMA) or self._has(reached, COMMA)
        if self._open_lists:
            return bool(item) and (is_long or not is_tight)
        # Adjectives that follow their noun may be listed with commas alone.
        return is_long and not is_tight and len(item) == 1 and self._adjectives_follow

    def _is_object(self, place: int) -> bool:
        """In "no sign of a fresh, inflammatory infiltrate" the noun is yet to come at the comma."""
        leads_in = self._is(place, "sign") and self._is(place + 1, "of", "article")
        return self._nouns[place] and not leads_in

    def _closing_join(self, comma: int) -> int:
        """The "or" or "and" that closes a list; or else where the list breaks off."""
        closing = comma
        for place in self._onward(comma):
            roles = self._roles[place]
            if "or" in roles:
                return place
            if "and" in roles:
                closing = place
            elif roles & _BREAKS_A_LIST:
                break
        return closing

    def behind(self, cue: int, *, is_restart: bool = False) -> list[int]:
        """The subject of a cue such as "is not seen", from its end to its beginning."""
        reached: list[int] = []
        is_named = is_list = False
        depth = 0
        for place in range(cue - 1, max(cue - 1 - _REACH, -1), -1):
            roles = self._roles[place]
            depth += (CLOSE in roles) - (OPEN in roles)
            if "cause_of" in roles and not is_list:
                return []
            if ("ends" in roles or "with" in roles) and self._is(place - 1, "verb") and not is_restart:
                # In German an aside stands between the verb and its denial, and the subject before both.
                return self.behind(place, is_restart=True)
            if STOP in roles or "ends" in roles or (is_named and depth < 0):
                break
            if is_named and depth <= 0 and roles & _MAY_END_BEHIND and self._ends_behind(place, is_list):
                break
            is_list = is_list or "and" in roles or "or" in roles
            is_named = is_named or (self._naming[place] and depth <= 0)
            depth = max(depth, 0) if not is_named else depth
            reached.append(place)
        return self._without_given(reached[::-1])[::-1]

    def _ends_behind(self, place: int, is_list: bool) -> bool:
        if self._is(place, COMMA, "and"):
            earlier = self._item_before(place)
            stands_alone = self._has(earlier, *_OWN_CLAUSE, *CUES)
            if self._is(place, "and"):
                return stands_alone or self._has(earlier[-1:], "seen")
            return stands_alone or not is_list or self._has(earlier, "detail", "seen")
        is_inverted = self._is(place, "verb") and self._is(place + 1, "article")
        return is_inverted or self._is(place, *_WALLS, *DENIALS - {"denied.next"}, "with")

    def _item_before(self, join: int) -> range:
        back = range(join - 1, max(join - 1 - _LONGEST_ITEM, -1), -1)
        start = next((place for place in back if self._roles[place] & _ITEM_ENDS), back.stop)
        return range(start + 1, join)

    def phrase_behind(self, cue: int) -> list[int]:
        """The words back to the last conjunction, verb or other cue, or to a preposition other than "of"."""
        reached: list[int] = []
        if self._is(cue - 1, *_PREPOSITIONS, "article"):
            return reached
        for place in reversed(self._item_before(cue - self._is(cue - 1, COMMA))):
            is_boundary = self._is(place, *CUES, *_PREPOSITIONS, "verb", OPEN) and not self._is(place, "of")
            if is_boundary and reached:
                break
            reached.append(place)
        return reached

    def alternatives(self, cue: int) -> list[int]:
        """The two possibilities that "or" offers. After "no change in" it only joins a list."""
        joins_numbers = self._is(cue - 1, "detail") and self._is(cue + 1, "detail")
        if joins_numbers or self._has(range(max(cue - _LONGEST_ITEM, 0), cue), "unchanged"):
            return []
        return [*self.phrase_behind(cue), *self.phrase_ahead(cue)]

    def _without_given(self, scope: list[int]) -> list[int]:
        """In "no bleeding within the tumour" the tumour is taken as given."""
        if self._givens.isdisjoint(scope):
            return scope
        given: set[int] = set()
        is_named = False
        for place in scope:
            if is_named and self._is(place, "given"):
                given.update([place, *self.phrase_ahead(place)])
            is_named = is_named or (self._naming[place] and not self._is(scope[0], *_PREPOSITIONS))
        return [place for place in scope if place not in given]
