"""Finding a scheme's nodes by digits, by the words of their titles, and by any term of the lexicon."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from enum import IntEnum, auto
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from classifier.codes import icd10
from classifier.codes.acr import ANATOMY, PATHOLOGY
from classifier.codes.placing import Fits, Placer, placer_of
from classifier.codes.title_index import features_of, stems_of, unread
from classifier.lexicon.lexicon import Lexicon
from classifier.lexicon.mentions import Mention, reader_of
from classifier.word_lists import WordLists

if TYPE_CHECKING:
    from classifier.codes.scheme import Scheme

_LONGEST_QUERY = 200
_SHORTEST_START = 4
_MOST_COMPLETIONS = 12
_GOOD_FIT = 0.5
_UNCLASSIFIED_DIGITS = "99"


class _Rank(IntEnum):
    """How a node matches a search, best first. Pathology digits are read with and without a macro-area."""

    CODE = auto()
    CODE_READ_OTHERWISE = auto()
    START = auto()
    START_READ_OTHERWISE = auto()
    WHOLE_TITLE = auto()
    CONCEPT = auto()
    TITLE = auto()
    KEYWORDS = auto()
    KIND_OF_CONCEPT = auto()
    ANCESTORS = auto()
    BEGUN_TERM = auto()
    BROADER_CONCEPT = auto()
    SOME_WORDS = auto()
    UNCLASSIFIED = auto()


_Match = tuple[str, _Rank, float]
"""A node, its rank, and its fit within that rank."""


class _Entry(NamedTuple):
    """A node as it is searched. Each folded word has a space before it."""

    node: str
    title: str
    own: str
    inherited: str


def search(scheme: "Scheme", axis: str, query: str, within: str | None, word_lists: WordLists) -> list[str]:
    """Every node that matches, best first."""
    query = query[:_LONGEST_QUERY]
    matches = [*_by_code(scheme, axis, query, bool(within)), *_by_title(scheme, axis, query)]
    if sum(map(str.isalpha, query)) > 1:
        matches += _by_lexicon(placer_of(scheme, word_lists), axis, query, word_lists)
    sort_keys = {}
    for node, rank, fit in sorted(matches, key=lambda match: (match[1], -match[2])):
        if node not in sort_keys and (not within or within in scheme.path(axis, node)):
            too_shallow = not scheme.is_legal(axis, node)
            sort_keys[node] = (rank, -fit, too_shallow, len(node))
    return sorted(sort_keys, key=sort_keys.__getitem__)


@lru_cache(maxsize=200_000)
def _words(text: str) -> str:
    plain = text.casefold()
    if not plain.isascii():
        plain = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", plain))
    return " " + " ".join(re.findall(r"[^\W_]+", plain))


@lru_cache(maxsize=16)
def _entries(scheme: "Scheme", axis: str) -> list[_Entry]:
    found: dict[str, _Entry] = {}
    inclusions = icd10.listing().inclusions if scheme.is_icd10 else {}
    for node in scheme.nodes(axis):
        parent, title = scheme.parent(axis, node), _words(scheme.title(axis, node))
        own = title + _words(" ".join(inclusions[node])) if node in inclusions else title
        # The titles of ICD-10 repeat what their ancestors say.
        above = found[parent].inherited if parent and not scheme.is_icd10 else ""
        found[node] = _Entry(node, title, own, own + above)
    return list(found.values())


def _by_title(scheme: "Scheme", axis: str, query: str) -> Iterator[_Match]:
    """Words may match an ancestor's title ("lung inflammation") as long as one matches the node's own."""
    whole = _words(query)
    words = [f" {word}" for word in whole.split()]
    for entry in _entries(scheme, axis) if words else ():
        if words[0] not in entry.inherited or not all(word in entry.inherited for word in words):
            continue
        if entry.title == whole:
            yield entry.node, _Rank.WHOLE_TITLE, 0
        elif all(word in entry.title for word in words):
            yield entry.node, _Rank.TITLE, 0
        elif all(word in entry.own for word in words):
            yield entry.node, _Rank.KEYWORDS, 0
        elif any(word in entry.own for word in words):
            yield entry.node, _Rank.ANCESTORS, 0


def _by_code(scheme: "Scheme", axis: str, query: str, area_known: bool) -> Iterator[_Match]:
    typed = "".join(query.split())
    if scheme.is_icd10:
        typed = icd10.standard(typed) or typed
    typed = typed.casefold()
    # Every match holds these digits. Testing for them first spares most nodes the ranking.
    before, dot, after = typed.partition(".")
    digits = after if dot and axis == PATHOLOGY else before
    for entry in _entries(scheme, axis):
        node = entry.node.casefold()
        if digits in node and (rank := _code_rank(scheme, axis, node, typed, area_known)):
            yield entry.node, rank, 0


def _code_rank(scheme: "Scheme", axis: str, node: str, typed: str, area_known: bool) -> _Rank | None:
    if axis != PATHOLOGY:
        readings = [typed.partition(".")[0] if scheme.is_acr else typed]
    elif "." in typed:
        area, _, digits = typed.partition(".")
        readings = [(area[:1] or node[0]) + digits]
    else:
        readings = [node[0] + typed, typed] if area_known else [typed, node[0] + typed]
    likelier, other = readings[0], readings[-1]
    if node == likelier:
        return _Rank.CODE
    if node == other:
        return _Rank.CODE_READ_OTHERWISE
    if node.startswith(likelier):
        return _Rank.START
    if node.startswith(other):
        return _Rank.START_READ_OTHERWISE
    return None


def _by_lexicon(placer: Placer, axis: str, query: str, word_lists: WordLists) -> Iterator[_Match]:
    """The query is read in every language. One that knows all its words goes before one that knows some."""
    for language in placer.lexicon.languages:
        reader = reader_of(word_lists, language)
        # Abbreviations are terms only in capitals, and nobody types those in a search.
        mentions = reader.sentence(query) or reader.sentence(query.upper())
        rest = stems_of(unread(query, mentions), word_lists, language)
        for node, rank, fit in _of_mentions(placer, axis, mentions, rest):
            yield node, max(rank, _Rank.SOME_WORDS) if rest else rank, fit
    for name in _completions(placer.lexicon, _words(query)):
        is_whole = name[1]
        site = next(iter(placer.lexicon.sites(name[0])), "")
        for node, rank, fit in _of_concept(placer, axis, name[0], name[0], site, set()):
            if is_whole:
                yield node, rank, fit
            elif rank == _Rank.CONCEPT:
                yield node, _Rank.BEGUN_TERM, fit


def _of_mentions(placer: Placer, axis: str, mentions: Sequence[Mention], rest: list[str]) -> Iterator[_Match]:
    lexicon = placer.lexicon
    features = features_of((each.concept for each in mentions), lexicon).union(rest)
    findings = [each for each in mentions if lexicon[each.concept].is_finding]
    for each in findings or mentions:
        yield from _of_concept(placer, axis, each.concept, each.named, each.site, features)


def _of_concept(
    placer: Placer, axis: str, concept: str, named: str, site: str, features: set[str]
) -> Iterator[_Match]:
    lexicon, scheme = placer.lexicon, placer.scheme
    if axis == ANATOMY:
        yield from _ranked(placer.of_site(site, features) if site else {})
        return
    if not lexicon[concept].is_finding:
        yield from _ranked(placer.titles[axis].of_words(features_of([concept], lexicon)))
        yield from ((node, _Rank.KIND_OF_CONCEPT, 0) for node in placer.titles[axis].kinds_of(concept))
        return
    own_area = lexicon.acr(site)[:1] if site else ""
    for area in [own_area] if own_area or not scheme.is_acr else scheme.children(axis):
        yield from _ranked(placer.of_finding(concept, named, site, area, features))
        if scheme.is_acr and not scheme.official and not placer.pathology(concept, named, area):
            yield area + _UNCLASSIFIED_DIGITS, _Rank.UNCLASSIFIED, 0
    kinds = [
        node for name, node in _pointers(placer, axis) if name != concept and lexicon.is_a(name, concept)
    ]
    for node in kinds if own_area else kinds + placer.titles[axis].kinds_of(concept):
        if not (scheme.is_acr and own_area) or node[0] == own_area:
            yield node, _Rank.KIND_OF_CONCEPT, node in kinds


def _ranked(fits: Fits) -> Iterator[_Match]:
    for node, fit in fits.items():
        yield (
            node,
            _Rank.CONCEPT
            if fit >= min(_GOOD_FIT, max(fits.values())) > _GOOD_FIT / 2
            else _Rank.BROADER_CONCEPT,
            fit,
        )


@lru_cache(maxsize=16)
def _pointers(placer: Placer, axis: str) -> list[tuple[str, str]]:
    return list(placer.pointers(axis))


@lru_cache(maxsize=4)
def _terms(lexicon: Lexicon) -> list[tuple[str, str]]:
    """Every term of every language, folded and sorted, with its concept."""
    languages = lexicon.languages
    named = (
        (term, each.name)
        for each in lexicon
        for language in languages
        for term in lexicon.terms(each.name, language)
    )
    return sorted({(_words(term), name) for term, name in named})


def _completions(lexicon: Lexicon, begun: str) -> list[tuple[str, bool]]:
    """The concepts with a term that begins so, each with whether that is the whole term. The shortest come first."""
    terms = _terms(lexicon)
    end = begun + ("\uffff" if len(begun.strip()) >= _SHORTEST_START else "\0")
    found = terms[bisect_left(terms, (begun,)) : bisect_left(terms, (end,))]
    found.sort(key=lambda entry: len(entry[0]))
    return list(dict.fromkeys((name, term == begun) for term, name in found))[:_MOST_COMPLETIONS]


def keywords(
    scheme: "Scheme", axis: str, node: str, language: str | None, word_lists: WordLists
) -> list[str]:
    lexicon = word_lists.lexicon
    names = [name for name, pointed in _pointers(placer_of(scheme, word_lists), axis) if pointed == node]
    languages = [each for each in lexicon.languages if language in (None, each)]
    words = [term for each in languages for name in names for term in lexicon.terms(name, each)]
    inclusions = icd10.listing().inclusions.get(node, ()) if scheme.is_icd10 else ()
    return list(dict.fromkeys([*inclusions, *words]))
