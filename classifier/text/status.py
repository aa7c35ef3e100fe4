"""Whether a sentence states a thing, denies it, doubts it or puts it in the past. See docs/sentences.md."""

from bisect import bisect_right
from collections.abc import Container, Sequence
from enum import StrEnum
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from classifier.caches import remember, remember_text
from classifier.progress import may_stop
from classifier.text.pieces import Cutter, Piece
from classifier.text.scopes import CUES, DENIALS, STATUSES, Scopes
from classifier.word_lists import LanguageWords, installed_without_lexicon


class Status(StrEnum):
    STATED = "stated"
    DENIED = "denied"
    UNCERTAIN = "uncertain"
    """Offered as possible or likely, or not excluded."""
    PAST = "past"
    """In the patient's history, or old and healed."""
    SUPPOSED = "supposed"
    """Only asked about or warned of: "rule out", "if", "risk of"."""


class Span(NamedTuple):
    start: int
    end: int
    status: Status


_DENYING_OTHERS = DENIALS - {"denied.itself", "denied.next"}
_REACHING = CUES | {"or"}
_NAMING = frozenset({"sign"})
_WEAKEST_FIRST = [Status.STATED, *map(Status, STATUSES)]


class StatusReader:
    """Reads by one language's `status` lists."""

    def __init__(self, lists: LanguageWords) -> None:
        self._cutter = Cutter(lists.under("status"), sought=_REACHING)
        self._grammar = frozenset(lists["status.grammar.traits"])
        self.spans = remember_text(200_000)(self._spans)

    def of_terms(
        self, sentence: str, terms: Sequence[tuple[int, int]], qualities: Container[int] = ()
    ) -> list[Status]:
        """The status of each term, which is given by its start and end. It is that of the term's first word.

        `qualities` has the numbers of the terms that name no thing, so that "no acute, displaced fracture" goes on.
        """
        pieces = self._cutter.cut(sentence, terms) if terms else []
        if not pieces:
            return [Status.STATED] * len(terms)
        starts = [piece.start for piece in pieces]
        places = [max(bisect_right(starts, start) - 1, 0) for start, _ in terms]
        things = {place for number, place in enumerate(places) if number not in qualities}
        statuses = self._statuses(sentence, pieces, set(places), set(places) - things)
        read = []
        for place, (start, end) in zip(places, terms, strict=True):
            piece = pieces[place]
            if piece.roles & _DENYING_OTHERS:
                # "No residual" is a cue and "residual tumour" a term; "no change" may be both.
                read.append(Status.DENIED if start > piece.start else Status.STATED)
            elif piece.roles & CUES and start > piece.start:
                read.append(statuses[bisect_right(starts, end - 1) - 1])
            else:
                read.append(statuses[place])
        return read

    def _spans(self, sentence: str) -> tuple[Span, ...]:
        """The stretches that are not simply stated, in text order. They do not overlap."""
        pieces = self._cutter.cut(sentence)
        statuses = self._statuses(sentence, pieces, set(), set())
        spans = []
        for status, run in groupby(range(len(pieces)), key=statuses.__getitem__):
            if status != Status.STATED:
                places = list(run)
                spans.append(Span(pieces[places[0]].start, pieces[places[-1]].end, status))
        return tuple(spans)

    def denied_spans(self, sentence: str) -> list[tuple[int, int]]:
        return [(span.start, span.end) for span in self.spans(sentence) if span.status == Status.DENIED]

    def _statuses(
        self, sentence: str, pieces: list[Piece], terms: set[int], qualities: set[int]
    ) -> list[Status]:
        """The status of each piece. `terms` has the places at which terms begin, and `qualities` some of them."""
        statuses = [Status.STATED] * len(pieces)
        cues = [place for place, piece in enumerate(pieces) if not _REACHING.isdisjoint(piece.roles)]
        if not cues:
            return statuses
        naming = [piece.roles <= _NAMING or place in terms for place, piece in enumerate(pieces)]
        nouns = [names and place not in qualities for place, names in enumerate(naming)]
        if "capital_nouns" in self._grammar:
            nouns = [sentence[piece.start].isupper() for piece in pieces]
        scopes = Scopes(pieces, naming, nouns, self._grammar)
        by_status: dict[Status, set[int]] = {status: set() for status in _WEAKEST_FIRST}
        for cue in cues:
            may_stop()
            status, reached = _reach(scopes, cue, pieces[cue].roles)
            by_status[status].update(reached)
        for status, places in by_status.items():
            for place in places:
                statuses[place] = status
        return statuses


def _reach(scopes: Scopes, cue: int, roles: frozenset[str]) -> tuple[Status, list[int]]:
    """What a cue says, and of which pieces."""
    if "unchanged" in roles:
        return Status.DENIED, [cue, *scopes.after_no_change(cue)]
    if "suggests" in roles:
        return Status.UNCERTAIN, scopes.ahead(cue, Status.UNCERTAIN, is_tight=True)
    status, ways = _weakest_with_its_ways(roles)
    return status, _reached(scopes, cue, status, ways) if ways else scopes.alternatives(cue)


@remember(50_000)
def _weakest_with_its_ways(roles: frozenset[str]) -> tuple[Status, set[str]]:
    for status in _WEAKEST_FIRST:
        if ways := {role.partition(".")[2] for role in roles if role.startswith(f"{status}.")}:
            return status, ways
    return Status.UNCERTAIN, set()


def _reached(scopes: Scopes, cue: int, status: Status, ways: set[str]) -> list[int]:
    if "before" in ways and (len(ways) == 1 or scopes.opens_phrase(cue)):
        return scopes.ahead(cue, status, is_tight=status in (Status.UNCERTAIN, Status.PAST))
    if "after" in ways:
        return scopes.behind(cue)
    if "either" in ways:
        return scopes.either_way(cue, status)
    if "within" in ways:
        return scopes.ahead(cue, status, is_tight=True)
    if "around" in ways:
        return [*scopes.phrase_behind(cue), cue, *scopes.phrase_ahead(cue)]
    if "next" in ways:
        return scopes.next_word(cue) if status == Status.DENIED else [cue, *scopes.phrase_ahead(cue)]
    return [cue]


_reader = remember()(StatusReader)


def status_reader(lists: LanguageWords) -> StatusReader:
    return _reader(lists.of_status)


def status_spans(sentence: str, language: str) -> tuple[Span, ...]:
    """`StatusReader.spans` by the installed lists."""
    return status_reader(installed_without_lexicon().of(language)).spans(sentence)


def status_at(sentence: str, position: int, language: str) -> Status:
    """The status of the word at a position, by the installed lists."""
    return status_among(status_spans(sentence, language), position)


def status_among(spans: Sequence[Span], position: int) -> Status:
    """The status at a position, from what `StatusReader.spans` gave."""
    place = bisect_right(spans, position, key=itemgetter(0)) - 1
    return spans[place].status if place >= 0 and position < spans[place].end else Status.STATED
