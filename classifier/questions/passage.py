"""One sentence as the question model reads it, and how near its parts are to one another."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar

from classifier.document import Sentence
from classifier.lexicon.mentions import Mention
from classifier.questions.vocabulary import Word
from classifier.text.status import Span, Status, status_among

if TYPE_CHECKING:
    from classifier.questions.reading import Reading

Stretch = tuple[int, int]
Placed = TypeVar("Placed", Word, Mention)
Result = TypeVar("Result")

_BREAK = re.compile(r"[;()]|,(?!\d)")


class Passage:
    """One sentence. `start` and `end` are its place in the report; all other offsets are within it."""

    def __init__(self, reading: "Reading", sentence: Sentence, mentions: list[Mention]) -> None:
        self.start, self.end, self.section = sentence
        self.text = reading.text[self.start : self.end]
        self.mentions = mentions
        self.findings = [each for each in mentions if reading.lexicon[each.concept].is_finding]
        self.lexicon, self.vocabulary = reading.lexicon, reading.vocabulary
        self._statuses = reading.statuses
        self._reaches: dict[Stretch, float] = {}
        self._worked_out: dict[Hashable, Any] = {}

    @cached_property
    def words(self) -> list[Word]:
        return self.vocabulary.words(self.text)

    @cached_property
    def lists(self) -> frozenset[str]:
        """Those that hold any of its words."""
        return frozenset().union(*(word.lists for word in self.words))

    @cached_property
    def _spans(self) -> tuple[Span, ...]:
        return self._statuses.spans(self.text)

    def status_at(self, position: int) -> Status:
        return status_among(self._spans, position)

    def words_before(self, position: int, most: int) -> list[Word]:
        place = bisect_right(self.words, position, key=attrgetter("end"))
        return self.words[max(0, place - most) : place]

    def words_after(self, position: int, most: int) -> list[Word]:
        place = bisect_left(self.words, position, key=attrgetter("start"))
        return self.words[place : place + most]

    def words_between(self, start: int, end: int) -> list[Word]:
        """Those that begin there, at `end` too."""
        words, key = self.words, attrgetter("start")
        return words[bisect_left(words, start, key=key) : bisect_right(words, end, key=key)]

    @cached_property
    def _breaks_before(self) -> list[int]:
        """For each position, how many commas and conjunctions begin before it."""
        counts = [0] * (len(self.text) + 1)
        joins = [word.start for word in self.words if "joins" in word.lists]
        for start in (*joins, *(match.start() for match in _BREAK.finditer(self.text))):
            counts[start + 1] += 1
        return list(accumulate(counts))

    def apart(self, one: Stretch, other: Stretch) -> tuple[int, int]:
        """How many commas and conjunctions lie between two stretches, and how many characters."""
        start, end = min(one[1], other[1]), max(one[0], other[0])
        if end <= start:
            return 0, 0
        return self._breaks_before[end] - self._breaks_before[start], end - start

    def fewest_breaks(self, one: Stretch, others: Sequence[Stretch], *, itself: bool = True) -> float:
        """Up to the nearest of `others`, which are in text order and differ. `one` may be left out of them."""
        place = bisect_left(others, one)
        near = [other for other in others[max(0, place - 1) : place + 2] if itself or other != one]
        return min((self.apart(one, other)[0] for other in near), default=math.inf)

    def is_said_of(self, said: Stretch, thing: Stretch) -> bool:
        """Whether no other finding is nearer to a side, a degree or a size. Those of one phrase are all as near."""
        if said not in self._reaches:
            self._reaches[said] = self.fewest_breaks(said, self._found, itself=False)
        return self.apart(said, thing)[0] <= self._reaches[said]

    def said_of(self, thing: Stretch, candidates: Sequence[Placed]) -> Iterator[Placed]:
        """Those of some words or mentions, in text order, of which `is_said_of` holds.

        None does beyond a finding that a break parts from the thing, so those are not tried.
        """
        found, breaks = self._found, self._breaks_before
        earlier = bisect_left(found, breaks[thing[0]], key=lambda each: breaks[each[1]]) - 1
        later = bisect_right(found, breaks[thing[1]], key=lambda each: breaks[each[0]])
        first, last = 0, len(candidates)
        if earlier >= 0:
            first = bisect_left(candidates, found[earlier][0], key=attrgetter("end"))
        if later < len(found):
            last = bisect_right(candidates, found[later][1], key=attrgetter("start"))
        return (each for each in candidates[first:last] if self.is_said_of(each[:2], thing))

    @cached_property
    def _found(self) -> list[Stretch]:
        return stretches_of(self.findings)

    def once(self, work_out: Callable[..., Result], *arguments: Hashable) -> Result:
        """`work_out(passage, *arguments)`, for what would else be worked out anew for each mention."""
        key = (work_out, arguments)
        if key not in self._worked_out:
            self._worked_out[key] = work_out(self, *arguments)
        return self._worked_out[key]


def stretches_of(placed: Iterable[Word | Mention]) -> list[Stretch]:
    """For `Passage.fewest_breaks`. The parts of a compound word share one."""
    return sorted({each[:2] for each in placed})
