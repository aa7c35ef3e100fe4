"""Finding a scheme's nodes by digits, by the words of their titles, and by any term of the lexicon."""

import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from enum import IntEnum, auto
from typing import TYPE_CHECKING, NamedTuple

from classifier.caches import remember
from classifier.codes import icd10
from classifier.codes.acr import ANATOMY, PATHOLOGY, UNCLASSIFIED, as_code
from classifier.codes.normality import NORMAL
from classifier.codes.placing import Fits, Placer, placer_of
from classifier.codes.terms import tokens
from classifier.codes.title_index import features_of, stems_of, unread
from classifier.lexicon.concept import ANATOMY as ANATOMY_ROLE
from classifier.lexicon.lexicon import Lexicon
from classifier.lexicon.mentions import Mention, reader_of
from classifier.word_lists import WordLists

if TYPE_CHECKING:
    from classifier.codes.scheme import Scheme

_LONGEST_QUERY = 200
_SHORTEST_START = 4
_MOST_COMPLETIONS = 12
_GOOD_FIT = 0.4


class _Rank(IntEnum):
    """How a node matches a search, best first. Pathology digits are read with and without a macro-area."""

    CODE = auto()
    CODE_READ_OTHERWISE = auto()
    START = auto()
    START_READ_OTHERWISE = auto()
    WHOLE_TITLE = auto()
    CONCEPT = auto()
    KIND_OF_CONCEPT = auto()
    TITLE = auto()
    KEYWORDS = auto()
    ANCESTORS = auto()
    BEGUN_TERM = auto()
    RELATED_TITLE = auto()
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
    heir_to: str | None
    """The parent, if the words of its titles count for this node too."""


class _Asked(NamedTuple):
    concept: str
    named: str
    site: str
    features: set[str]


def search(scheme: "Scheme", axis: str, query: str, within: str | None, word_lists: WordLists) -> list[str]:
    """Every node that matches, best first."""
    query = query[:_LONGEST_QUERY]
    matches = [*_by_code(scheme, axis, query, bool(within)), *_by_title(scheme, axis, query)]
    if sum(map(str.isalpha, query)) > 1:
        for node, rank, fit in _by_lexicon(placer_of(scheme, word_lists), axis, query, within, word_lists):
            code = as_code(axis, node)
            matches.append((code if scheme.has(axis, code) else node, rank, fit))
    sort_keys = {}
    for node, rank, fit in sorted(matches, key=lambda match: (match[1], -match[2])):
        if node not in sort_keys and (not within or within in scheme.path(axis, node)):
            too_shallow = not scheme.is_legal(axis, node)
            sort_keys[node] = (rank, -fit, too_shallow, len(node))
    return sorted(sort_keys, key=sort_keys.__getitem__)


def _fold(text: str) -> str:
    plain = text.casefold()
    if plain.isascii():
        return " " + " ".join(tokens(plain))
    plain = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", plain))
    return " " + " ".join(re.findall(r"[^\W_]+", plain))


@remember()
def _entries(scheme: "Scheme", axis: str) -> list[_Entry]:
    found = []
    inclusions = icd10.listing().inclusions if scheme.is_icd10 else {}
    for node in scheme.nodes(axis):
        parent, title = scheme.parent(axis, node), _fold(scheme.title(axis, node))
        own = title + _fold(" ".join(inclusions[node])) if node in inclusions else title
        # The titles of ICD-10 repeat what their ancestors say.
        found.append(_Entry(node, title, own, None if scheme.is_icd10 else parent))
    return found


def _by_title(scheme: "Scheme", axis: str, query: str) -> Iterator[_Match]:
    """Words may match an ancestor's title ("lung inflammation") as long as one matches the node's own."""
    whole = _fold(query)
    words = [f" {word}" for word in whole.split()]
    for entry in _having_all(_entries(scheme, axis), words) if words else ():
        if entry.title == whole:
            yield entry.node, _Rank.WHOLE_TITLE, 0
        elif all(word in entry.title for word in words):
            yield entry.node, _Rank.TITLE, 0
        elif all(word in entry.own for word in words):
            yield entry.node, _Rank.KEYWORDS, 0
        elif any(word in entry.own for word in words):
            yield entry.node, _Rank.ANCESTORS, 0


def _having_all(entries: list[_Entry], words: list[str]) -> list[_Entry]:
    """Those that have each word, or inherit it. Parents come before their children."""
    kept = entries
    for word in dict.fromkeys(words):
        having: set[str] = set()
        for entry in entries:
            if entry.heir_to in having or word in entry.own:
                having.add(entry.node)
        kept = [entry for entry in kept if entry.node in having]
        if not kept:
            break
    return kept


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


def _by_lexicon(
    placer: Placer, axis: str, query: str, within: str | None, word_lists: WordLists
) -> Iterator[_Match]:
    lexicon = placer.lexicon
    completions, is_a_term = _completions(lexicon, _fold(query))
    for name in completions:
        site = next(iter(lexicon.sites(name)), "")
        for node, rank, fit in _of_concept(placer, axis, _Asked(name, name, site, set()), within):
            if is_a_term:
                yield node, rank, fit
            elif rank == _Rank.CONCEPT:
                yield node, _Rank.BEGUN_TERM, 0
    for mentions, rest in () if is_a_term else _best_readings(query, word_lists):
        features = features_of((each.concept for each in mentions), lexicon).union(rest)
        findings = [each for each in mentions if lexicon[each.concept].is_finding]
        for each in findings or mentions:
            asked = _Asked(each.concept, each.named, each.site, features)
            for node, rank, fit in _of_concept(placer, axis, asked, within):
                is_partial = rest or (completions and not findings)
                yield node, max(rank, _Rank.SOME_WORDS) if is_partial else rank, fit


def _best_readings(query: str, word_lists: WordLists) -> list[tuple[list[Mention], list[str]]]:
    """The mentions and the unknown stems, in the languages that know most of the query."""
    readings = []
    for language in word_lists.lexicon.languages:
        if mentions := reader_of(word_lists, language).sentence(query):
            readings.append((mentions, stems_of(unread(query, mentions), word_lists, language)))
    fewest = min((len(rest) for _mentions, rest in readings), default=0)
    return [(mentions, rest) for mentions, rest in readings if len(rest) == fewest]


def _of_concept(placer: Placer, axis: str, asked: _Asked, within: str | None) -> Iterator[_Match]:
    lexicon, scheme, titles = placer.lexicon, placer.scheme, placer.titles[axis]
    concept, named, site, features = asked
    if axis == ANATOMY:
        yield from _ranked(placer.of_site(site, features) if site else {})
        if lexicon[concept].role == ANATOMY_ROLE and not lexicon.acr(concept):
            # A vein may be anywhere, but its kinds have their places.
            kinds = Counter(node for name, node in _pointers(placer, axis) if lexicon.is_a(name, concept))
            yield from ((node, _Rank.KIND_OF_CONCEPT, count) for node, count in kinds.items())
        return
    if not lexicon[concept].is_finding:
        yield from _ranked(titles.of_words(features_of([concept], lexicon)))
        if placer.is_icd10 and concept == NORMAL and (node := placer.icd10_node(icd10.NORMAL)):
            yield node, _Rank.CONCEPT, 1
        if scheme.is_icd10 and lexicon[concept].role == ANATOMY_ROLE:
            yield from _by_title(scheme, axis, lexicon.title(concept, icd10.LANGUAGE))
        yield from ((node, _Rank.RELATED_TITLE, 0) for node in titles.kinds_of(concept))
        return
    own_area = lexicon.acr(site)[:1] if site else ""
    areas = [own_area] if own_area or not scheme.is_acr else scheme.children(axis)
    for area in areas:
        fits = placer.of_finding(concept, named, site, area, features)
        if placer.is_icd10 and not own_area:
            # Of a cyst, wherever it is, the kinds that radiologists meet come before the list's own few.
            code, _fit = placer.icd10_of(concept, named, site)
            fits = {code: 1} if code else {}
        yield from _ranked(fits)
        is_asked_for = area in (own_area, within) or not titles.kinds_of(concept)
        is_the_outline = scheme.is_acr and not scheme.official
        if is_the_outline and is_asked_for and not placer.pathology(concept, named, area):
            yield area + UNCLASSIFIED, _Rank.UNCLASSIFIED, 0
    titled = dict.fromkeys(titles.kinds_of(concept))
    for name, node in _pointers(placer, axis):
        if lexicon.is_a(name, concept) and (not scheme.is_acr or node[0] in areas):
            # "Cyst of spleen" answers "cyst" more plainly than "Other disorders of lung" does.
            is_named = not titled.keys().isdisjoint([node, scheme.parent(axis, node)])
            yield node, _Rank.KIND_OF_CONCEPT, is_named + 1 / (1 + lexicon.broader(name).index(concept))
    if not own_area:
        yield from ((node, _Rank.RELATED_TITLE, 0) for node in titled)


def _ranked(fits: Fits) -> Iterator[_Match]:
    for node, fit in fits.items():
        yield node, _Rank.CONCEPT if fit >= _GOOD_FIT else _Rank.BROADER_CONCEPT, fit


@remember()
def _pointers(placer: Placer, axis: str) -> list[tuple[str, str]]:
    return list(placer.pointers(axis))


@remember()
def _terms(lexicon: Lexicon) -> list[tuple[str, str]]:
    """Every term of every language, folded and sorted, with its concept."""
    terms = set()
    for concept in lexicon:
        for language in lexicon.languages:
            terms |= {(_fold(term), concept.name) for term in lexicon.terms(concept.name, language)}
    return sorted(terms)


def _completions(lexicon: Lexicon, begun: str) -> tuple[list[str], bool]:
    """The concepts of that very term, and True; or else those of the shortest terms that begin so."""
    terms = _terms(lexicon)
    found = terms[bisect_left(terms, (begun,)) : bisect_left(terms, (begun + "\uffff",))]
    if whole := [name for term, name in found if term == begun]:
        return whole, True
    if len(begun.strip()) < _SHORTEST_START:
        return [], False
    found.sort(key=lambda entry: len(entry[0]))
    return list(dict.fromkeys(name for _term, name in found))[:_MOST_COMPLETIONS], False


def keywords(
    scheme: "Scheme", axis: str, node: str, language: str | None, word_lists: WordLists
) -> list[str]:
    lexicon = word_lists.lexicon
    names = [name for name, pointed in _pointers(placer_of(scheme, word_lists), axis) if pointed == node]
    languages = [each for each in lexicon.languages if language in (None, each)]
    words = [term for each in languages for name in names for term in lexicon.terms(name, each)]
    inclusions = icd10.listing().inclusions.get(node, ()) if scheme.is_icd10 else ()
    return list(dict.fromkeys([*inclusions, *words]))
