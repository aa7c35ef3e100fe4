"""Where the lexicon's concepts belong in a scheme: by the codes that they name, and by the scheme's titles."""

from collections import Counter
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from classifier.caches import remember
from classifier.codes import icd10
from classifier.codes.acr import ANATOMY, PATHOLOGY
from classifier.codes.scheme_rows import CODE
from classifier.codes.title_index import TitleIndex, language_of, sample_of
from classifier.lexicon import mentions
from classifier.lexicon.concept import Concept
from classifier.word_lists import WordLists

if TYPE_CHECKING:
    from classifier.codes.scheme import Scheme

TOPICS = (*mentions.TOPICS, "stemmer", "stop_words", "compounds")
"""The word lists by which titles are read."""

Fits = dict[str, float]
"""Nodes, each with how well it fits. About 1 is a node for just that."""

_ENGLISH = "en"
_IN_ONE_AREA = "x."
_OWN_TITLE = 1.3
_DEEPER_TITLE = 1.2
_SAME_PART = 0.6
_STRAY_TITLE = 0.4
_BESIDE_A_CODE = 0.25
_CODE_FOR_ANYWHERE = 0.4
_WHOLE_AREA = 0.5


class Placer:
    """`axis` is the one that holds findings: pathology, or the only one."""

    def __init__(self, scheme: "Scheme", word_lists: WordLists) -> None:
        self.scheme, self.lexicon, self._word_lists = scheme, word_lists.lexicon, word_lists
        self.footprint = scheme.footprint + word_lists.footprint
        self.axis = PATHOLOGY if scheme.is_acr else CODE
        self.is_icd10 = scheme.is_icd10 or (not scheme.is_acr and icd10.is_like(scheme.nodes(CODE)))
        self.titles = {axis: TitleIndex(self._titles(axis), word_lists) for axis in scheme.axes}

    def _titles(self, axis: str) -> dict[str, tuple[str | None, str, str]]:
        scheme = self.scheme
        nodes = [
            node for node in scheme.nodes(axis) if scheme.title(axis, node) and self._is_read(axis, node)
        ]
        language = _ENGLISH
        if scheme.official and not scheme.is_icd10:
            language = language_of(
                sample_of([scheme.title(axis, node) for node in nodes]), self._word_lists, _ENGLISH
            )
        own = scheme.retitled(axis)
        titles = {}
        for node in nodes:
            title = scheme.title(axis, node)
            # A lead may have titled it in another language than the built-in titles'.
            may_differ = node in own or not scheme.official
            written_in = (
                language_of(sample_of([title]), self._word_lists, language) if may_differ else language
            )
            titles[node] = (scheme.parent(axis, node), title, written_in)
        return titles

    def _is_read(self, axis: str, node: str) -> bool:
        if self.scheme.is_acr:
            # The lexicon knows the macro-areas by their digits.
            return len(node) > 1 and (axis, node[1:]) != (ANATOMY, "0")
        return not self.is_icd10 or icd10.is_worth_reading(icd10.standard(node) or node)

    def of_finding(self, concept: str, named: str, site: str, area: str, features: Collection[str]) -> Fits:
        """Under the ACR Index, the nodes of one macro-area."""
        titled = self.titles[self.axis].of_finding(concept, named, site, features)
        if self.scheme.is_acr:
            titled = {node: fit for node, fit in titled.items() if node[0] == area}
            return _with_pointer(titled, self.pathology(concept, named, area))
        code, fit = self.icd10_of(concept, named, site)
        if not code:
            return titled
        share = _BESIDE_A_CODE if fit == 1 else 1
        fits = {node: each * share for node, each in titled.items()}
        return fits | {code: fit + fits.get(code, 0)}

    def pathology(self, concept: str, named: str, area: str) -> str:
        """The deepest node of a macro-area that the lexicon vouches for and the scheme has, or blank."""
        names = (*self.lexicon.broader(concept), *self.lexicon.broader(named))
        deepest = ""
        for digits in (digits for name in names if (digits := _digits_in(self.lexicon[name], area))):
            if digits.startswith(deepest):
                deepest = digits
        node = self._listed(PATHOLOGY, area + deepest)
        return node if len(node) > 1 else ""

    def _listed(self, axis: str, node: str) -> str:
        while node and not self.scheme.has(axis, node):
            node = node[:-1]
        return node

    def icd10_of(self, concept: str, named: str, site: str) -> tuple[str, float]:
        """A finding's ICD-10 code, and its fit. One that holds anywhere may yield to a title that names the site."""
        names = (*self.lexicon.broader(concept), *self.lexicon.broader(named)) if self.is_icd10 else ()
        for name in names:
            if code := self.lexicon[name].icd10:
                is_vague = site and self.lexicon.acr(site) and not self.lexicon.areas(name)
                return self.icd10_node(code), _CODE_FOR_ANYWHERE if is_vague else 1
        return "", 0

    def icd10_node(self, code: str) -> str:
        """The code, or the nearest above it that the scheme lists. A short list may have only one below it."""
        if not self.is_icd10:
            return ""
        if self.scheme.is_icd10:
            return self._listed(CODE, code)
        for end in range(len(code), icd10.CATEGORY_LENGTH - 1, -1):
            if node := self._icd10_nodes.get(code[:end]):
                return node
        return ""

    @cached_property
    def _icd10_nodes(self) -> dict[str, str]:
        nodes = {code: node for node in self.scheme.nodes(CODE) if (code := icd10.standard(node))}
        categories = Counter(map(icd10.category, nodes))
        alone = {icd10.category(code): node for code, node in nodes.items()}
        return {category: node for category, node in alone.items() if categories[category] == 1} | nodes

    def of_site(self, site: str, features: Collection[str]) -> Fits:
        """The ACR anatomy nodes of a part of the body."""
        digits = self.lexicon.acr(site)
        titled = self.titles[ANATOMY].of_site(site, features)
        pointed = self._listed(ANATOMY, digits)
        fits = {}
        for node, fit in titled.items():
            if not node.startswith(pointed or digits[:1]):
                fits[node] = fit * _STRAY_TITLE
            elif titled.get(pointed, 0) >= _SAME_PART and not self.titles[ANATOMY].is_bare(node):
                # Where "Knee" stands above "Knee joint", a mere knee is the former.
                fits[node] = fit * _SAME_PART
            else:
                fits[node] = fit * _DEEPER_TITLE
        fits = {node: fit for node, fit in fits.items() if node.startswith(digits[:1])}
        return fits | {pointed: 1 if len(pointed) > 1 else _WHOLE_AREA} if pointed else fits

    def pointers(self, axis: str) -> Iterator[tuple[str, str]]:
        """Each concept that names a code of the axis, with the node that the scheme has for it."""
        for concept in self.lexicon:
            nodes = []
            if axis == CODE and concept.icd10:
                nodes = [self.icd10_node(concept.icd10)]
            elif axis == ANATOMY and concept.acr and not concept.is_finding:
                nodes = [self._listed(ANATOMY, concept.acr)]
            elif axis == PATHOLOGY and concept.acr and concept.is_finding:
                areas = sorted(self.lexicon.areas(concept.name)) or self.scheme.children(axis)
                nodes = [self.pathology(concept.name, concept.name, area) for area in areas]
            yield from ((concept.name, node) for node in nodes if node)


def _digits_in(concept: Concept, area: str) -> str:
    entries = [entry.rpartition(_IN_ONE_AREA) for entry in concept.acr.split()]
    by_area = {only_in: digits for only_in, _, digits in entries}
    return by_area.get(area) or by_area.get("", "")


def _with_pointer(titled: Fits, pointed: str) -> Fits:
    """A title may lead deeper than the lexicon does. Titles that fit alike share their weight."""
    ties = Counter(round(fit, 3) for fit in titled.values())
    fits = {}
    for node, fit in titled.items():
        if pointed.startswith(node):
            continue
        fits[node] = fit * (_OWN_TITLE if node.startswith(pointed) else _STRAY_TITLE) / ties[round(fit, 3)]
    return fits | {pointed: 1} if pointed else fits


_placer = remember()(Placer)


def placer_of(scheme: "Scheme", word_lists: WordLists) -> Placer:
    """A search and a coder bring different lists, and must not each spend seconds on reading ICD-10's titles."""
    return _placer(scheme, word_lists.only(TOPICS))
