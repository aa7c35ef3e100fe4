"""Coding by the lexicon and a scheme's titles, which needs no coded reports."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from classifier.codes import acr, icd10
from classifier.codes.acr import ANATOMY, PATHOLOGY
from classifier.codes.columns import Columns
from classifier.codes.placing import Fits, placer_of
from classifier.codes.scheme import CODE, Scheme
from classifier.codes.subjects import NORMAL, Passage, Reading, area_of, read_report
from classifier.codes.suggestion import Span
from classifier.codes.terms import is_telling, placed_tokens, tokens
from classifier.codes.title_index import features_of, stems_of
from classifier.document import Document
from classifier.lexicon import mentions
from classifier.lexicon.concept import HARMLESS
from classifier.text.status import Status, status_reader
from classifier.word_lists import WordLists

TOPICS = (*mentions.TOPICS, "stemmer", "stop_words", "compounds")
"""The word lists that a model must keep to make this scorer again."""

_SHARPNESS = 2
"""A code's probability goes by this power of its weight."""
_SOME_OTHER_CODE = 0.03
_MOST_SURE = 0.8
"""Coders disagree with one another at least this often, and no label has shown this one a site's habits."""
_LEAST_WEIGHT = 0.01
_TITLE_WORDS = 0.7
_TITLE_OF_A_REGION = 0.15
_ONLY_A_REGION = 0.02
_UNCLASSIFIED = 0.6
_ABNORMAL_IMAGING = 0.35
_EXAMINED_PART = 0.25
_WITHIN_THE_REGION = 4
_MOST_SPANS = 8


class _Claim(NamedTuple):
    """One reason for a node of the axis that holds findings."""

    node: str
    weight: float
    spans: Sequence[Span]
    site: str = ""
    passage: int | None = None


class _Case:
    """A report as it is read, with each passage's stems and concepts."""

    def __init__(self, document: Document, word_lists: WordLists, reading: Reading | None = None) -> None:
        self._word_lists, self._language = word_lists, document.language
        self.reading: Reading = reading or read_report(document, word_lists)
        self.features = [self._features(passage) for passage in self.reading.passages]
        sharpened = {area: share**_SHARPNESS for area, share in self.reading.areas.items()}
        most = max(sharpened.values(), default=1)
        self.areas = {area: share / most for area, share in sharpened.items() if share > most / 10}

    def _features(self, passage: Passage) -> set[str]:
        names = [each.concept for each in passage.mentions if each.status != Status.DENIED]
        stems = stems_of(passage.text, self._word_lists, self._language)
        return features_of(names, self._word_lists.lexicon).union(stems)

    def spans_of(self, passage: Passage, details: Sequence[str]) -> list[Span]:
        """Where a passage has a title's details. None, if it denies one."""
        lists = self._word_lists.of(self._language)
        spans = [
            span
            for word, span in placed_tokens(passage.text)
            if is_telling(word, lists) and lists.stems([word])[0] in details
        ]
        for mention in passage.mentions:
            if not features_of([mention.concept], self._word_lists.lexicon).isdisjoint(details):
                spans.append((mention.start, mention.end))
        absent = [each for each in status_reader(lists).spans(passage.text) if each.status in _ABSENT]
        if any(each.start <= start < each.end for start, _end in spans for each in absent):
            return []
        return [(passage.start + start, passage.start + end) for start, end in spans]


_ABSENT = (Status.DENIED, Status.SUPPOSED)


class LexiconScorer:
    """A `Scorer` that learns nothing: the same scheme and word lists make the same one, and making it is cached.

    `columns` has every code that it can give: under ICD-10 about 3,000. A model that keeps them stores
    `scheme.with_codes(…)` of them, so that an update of the list cannot reorder them.
    """

    name = "lexicon"

    def __init__(self, scheme: Scheme, word_lists: WordLists) -> None:
        self.scheme, self._word_lists, self._lexicon = scheme, word_lists, word_lists.lexicon
        self._placer = placer_of(scheme, word_lists)
        self.columns: dict[str, Columns] = dict(_columns(scheme, word_lists))

    def __reduce__(self) -> tuple[Any, ...]:
        return LexiconScorer, (self.scheme, self._word_lists)

    def probabilities(
        self, documents: Sequence[Document], readings: Sequence[Reading] = ()
    ) -> dict[str, np.ndarray]:
        """For each axis, (documents, codes). Most are 0, and so is a whole row where there is nothing to go on.

        What a row lacks of 1 is the chance of some other code. A code's own probability leaves out its descendants'.
        A caller that has the documents' `readings` spares the time of making them again.
        """
        found = {
            axis: np.zeros((len(documents), len(each)), np.float32) for axis, each in self.columns.items()
        }
        for row, document in enumerate(documents if all(self.columns.values()) else ()):
            case = _Case(document, self._word_lists, readings[row] if readings else None)
            for axis, chances in self._chances(case).items():
                found[axis][row, self.columns[axis].of(chances)] = list(chances.values())
        return found

    def evidence(self, document: Document, parts: Mapping[str, str]) -> list[Span]:
        """The places of the words that speak for a code or one below it, in text order."""
        case, axis = _Case(document, self._word_lists), self._placer.axis
        wanted = self._column(axis, parts[axis]) if self.scheme.is_acr else None
        claims = [
            claim
            for claim in self._claims(case)
            if claim.node == wanted or parts[axis] in self.scheme.path(axis, claim.node)
        ]
        claims.sort(key=lambda claim: -claim.weight)
        claims = [claim for claim in claims if claim.weight >= claims[0].weight / 4]
        spans = [span for claim in claims for span in claim.spans]
        places = [span for claim in claims[:1] for span in self._site_spans(case, claim)]
        if self.scheme.is_acr and not places:
            places = self._region_spans(case, parts[ANATOMY])[:2]
        return _apart(list(dict.fromkeys([*spans[:1], *places, *spans]))[:_MOST_SPANS])

    def word_weights(self, document: Document, words: Sequence[str], parts: Mapping[str, str]) -> np.ndarray:
        marked = {
            word for start, end in self.evidence(document, parts) for word in tokens(document.text[start:end])
        }
        return np.array([word in marked for word in words], float)

    def to_parts(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        return {}, {}

    def _site_spans(self, case: _Case, claim: _Claim) -> list[Span]:
        if claim.passage is None:
            return []
        passage = case.reading.passages[claim.passage]
        return [passage.span(each) for each in passage.mentions if each.named == claim.site]

    def _region_spans(self, case: _Case, node: str) -> list[Span]:
        def agreement(name: str) -> int:
            digits = [self._lexicon.acr(site) for site in self._lexicon.sites(name)]
            return max(
                (len(each) for each in digits if node.startswith(each) or each.startswith(node)), default=0
            )

        named = [
            (min(agreement(each.named), len(node)), passage.span(each))
            for passage in case.reading.passages
            for each in passage.mentions
            if not (self._lexicon[each.named].is_finding and each.status == Status.DENIED)
        ]
        return [span for depth, span in sorted(named, key=lambda pair: (-pair[0], pair[1])) if depth]

    def _column(self, axis: str, node: str) -> str | None:
        """The code that stands for a node: its generic child if it is too shallow, or the nearest above it."""
        return _column(self.scheme, self.columns[axis], axis, node)

    def _claims(self, case: _Case) -> list[_Claim]:
        axis = self._placer.axis
        claims = [*self._by_findings(case), *self._by_title_words(case), *self._by_default(case)]
        return [
            claim._replace(node=code)
            for claim in claims
            if claim.weight >= _LEAST_WEIGHT and claim.node and (code := self._column(axis, claim.node))
        ]

    def _by_findings(self, case: _Case) -> Iterator[_Claim]:
        for subject in case.reading.subjects:
            if subject.weight < _LEAST_WEIGHT:
                continue
            own_area = area_of(subject, self._lexicon)
            site = subject.site
            if self.scheme.is_acr:
                areas = {own_area: 1.0} if own_area else case.areas
            else:
                # One axis needs the site at once, and the examination tells it best.
                site = (
                    site
                    if own_area
                    else max(case.reading.sites, key=case.reading.sites.__getitem__, default="")
                )
                areas = {self._lexicon.acr(site)[:1] if site else "": 1.0}
            features = case.features[subject.passage]
            for area, share in areas.items():
                fits = self._placer.of_finding(subject.concept, subject.named, site, area, features)
                if self._lexicon.urgency(subject.concept) != HARMLESS:
                    node, fit = self._unclassified(area)
                    fits.setdefault(node, max(0, fit - max(fits.values(), default=0)))
                for node, fit in _relative(fits).items():
                    yield _Claim(
                        node, subject.weight * share * fit, subject.spans, subject.site, subject.passage
                    )

    def _unclassified(self, area: str) -> tuple[str, float]:
        if self.scheme.is_acr:
            return area + acr.UNCLASSIFIED, _UNCLASSIFIED
        return self._placer.icd10_node(icd10.ABNORMAL_IMAGING.get(area, "")), _ABNORMAL_IMAGING

    def _by_title_words(self, case: _Case) -> Iterator[_Claim]:
        """For the titles in which the lexicon knows no finding."""
        index = self._placer.titles[self._placer.axis]
        for number, passage in enumerate(case.reading.passages):
            for node, fit in index.of_words(case.features[number]).items():
                if index.has_own_words(node):
                    weight = _TITLE_WORDS * passage.weight
                elif self.scheme.is_acr or self._placer.is_icd10 or index.says(node, NORMAL):
                    continue
                else:
                    weight = _TITLE_OF_A_REGION * (passage.weight if passage.section else 2)
                if self.scheme.is_acr:
                    weight *= case.areas.get(node[0], 0) if case.areas else 1
                if weight * fit >= _LEAST_WEIGHT and (spans := case.spans_of(passage, index.features(node))):
                    yield _Claim(node, weight * fit, spans, passage=number)

    def _by_default(self, case: _Case) -> Iterator[_Claim]:
        """That nothing is wrong, or something that has no name here."""
        reading = case.reading
        if self.scheme.is_acr:
            for area, share in case.areas.items():
                yield _Claim(area + acr.NORMAL, reading.normal * share, reading.normal_spans)
                yield _Claim(area + acr.UNCLASSIFIED, max(reading.unread, _ONLY_A_REGION) * share, ())
        elif self._placer.is_icd10:
            yield _Claim(self._placer.icd10_node(icd10.NORMAL), reading.normal, reading.normal_spans)
            for area, share in case.areas.items():
                node, fit = self._unclassified(area)
                yield _Claim(node, reading.unread * share * fit, ())
        elif NORMAL in self._lexicon:
            index = self._placer.titles[CODE]
            everything = features_of([NORMAL, *reading.sites], self._lexicon).union(*case.features)
            for node, fit in index.of_words(everything).items():
                if index.says(node, NORMAL):
                    yield _Claim(node, reading.normal * fit, reading.normal_spans)

    def _chances(self, case: _Case) -> dict[str, Fits]:
        claims = self._claims(case)
        by_node: dict[str, list[float]] = defaultdict(list)
        for claim in claims:
            by_node[claim.node].append(claim.weight)
        powers = {node: _together(weights) ** _SHARPNESS for node, weights in by_node.items()}
        total = (sum(powers.values()) + _SOME_OTHER_CODE) / _MOST_SURE
        chances = {node: power / total for node, power in powers.items()}
        if not self.scheme.is_acr:
            return {CODE: chances}
        anatomy: Fits = defaultdict(float)
        for area in sorted({node[0] for node in chances}):
            chance = sum(each for node, each in chances.items() if node[0] == area)
            for node, share in self._anatomy(
                case, [each for each in claims if each.node[0] == area], area
            ).items():
                anatomy[node] = chance * share
        return {ANATOMY: anatomy, PATHOLOGY: chances}

    def _anatomy(self, case: _Case, claims: Sequence[_Claim], area: str) -> Fits:
        """The shares of a macro-area's nodes: where the findings are, or else what was examined."""
        strongest = max(claim.weight for claim in claims)
        sites: dict[tuple[str, int | None], float] = {}
        for claim in claims:
            key = claim.site, claim.passage
            sites[key] = max(sites.get(key, 0), claim.weight / strongest)
        examined = {
            site: votes for site, votes in case.reading.sites.items() if self._lexicon.acr(site)[0] == area
        }
        votes_in_all = sum(examined.values())
        regions: Fits = defaultdict(float)
        for site, votes in examined.items():
            sites[site, None] = _EXAMINED_PART * votes / votes_in_all
            regions[self._lexicon.acr(site)[:2]] += votes / votes_in_all
        by_node: dict[str, list[float]] = defaultdict(list)
        for (site, passage), weight in sites.items():
            features = () if passage is None else case.features[passage]
            fits = self._placer.of_site(site, features) if site else {}
            if passage is not None:
                fits = self._placer.titles[ANATOMY].of_words(features) | fits
            for node, fit in fits.items():
                if node[0] == area and (code := self._column(ANATOMY, node)):
                    # What is merely examined is coded by its region, not by the part that is named most.
                    code = code if passage is not None else self._column(ANATOMY, code[:2]) or code
                    by_node[code].append(weight * fit)
        weights = {
            node: (sum(each) if len(node) == 2 and max(each) <= _EXAMINED_PART else _together(each))
            * (1 + _WITHIN_THE_REGION * regions.get(node[:2], 0))
            for node, each in by_node.items()
        }
        powers = {node: weight**_SHARPNESS for node, weight in weights.items() if weight}
        columns = self.columns[ANATOMY]
        powers = powers or {columns.codes[columns.below[area].start]: 1}
        return {node: power / sum(powers.values()) for node, power in powers.items()}


def _relative(fits: Fits) -> Fits:
    """However many titles fit, a finding weighs no more for it."""
    best = max(fits.values(), default=0)
    return {node: fit / max(best, 1) * (fit / best) for node, fit in fits.items() if fit}


def _together(weights: Sequence[float]) -> float:
    """The strongest reason counts in full, and each further one for less."""
    return sum(weight / (1 + 2 * rank) for rank, weight in enumerate(sorted(weights, reverse=True)))


def _apart(spans: Sequence[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _column(scheme: Scheme, columns: Columns, axis: str, node: str) -> str | None:
    if node in columns.index:
        return node
    path = scheme.path(axis, node)
    return next((code for each in reversed(path) if (code := acr.as_code(axis, each)) in columns.index), None)


@lru_cache(maxsize=16)
def _columns(scheme: Scheme, word_lists: WordLists) -> dict[str, Columns]:
    placer = placer_of(scheme, word_lists)
    codes = {axis: set(placer.titles[axis].titles) for axis in scheme.axes}
    if placer.is_icd10:
        if scheme.is_icd10:
            codes[CODE] = {icd10.category(code) for code in codes[CODE]} | scheme.retitled(CODE)
        general = (icd10.NORMAL, *icd10.ABNORMAL_IMAGING.values())
        codes[CODE] |= {*map(placer.icd10_node, general), *(node for _name, node in placer.pointers(CODE))}
    elif scheme.is_acr:
        areas = scheme.children(ANATOMY)
        for axis in scheme.axes:
            codes[axis] |= {node for _name, node in placer.pointers(axis)}
        codes[ANATOMY] |= set(areas)
        defaults = {area + digits for area in areas for digits in (acr.NORMAL, acr.UNCLASSIFIED)}
        codes[PATHOLOGY] |= {node for node in defaults if scheme.has(PATHOLOGY, node) or not scheme.official}
        codes = {axis: {acr.as_code(axis, node) for node in nodes} for axis, nodes in codes.items()}
        shared = {node[0] for node in codes[ANATOMY]} & {node[0] for node in codes[PATHOLOGY]}
        codes = {axis: {node for node in nodes if node[0] in shared} for axis, nodes in codes.items()}
    return {
        axis: Columns(scheme, axis, (node for node in nodes if scheme.is_legal(axis, node)))
        for axis, nodes in codes.items()
    }
