"""Coding by the lexicon and a scheme's titles, which needs no coded reports."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from classifier.caches import remember
from classifier.codes import acr, icd10, placing
from classifier.codes.acr import ANATOMY, PATHOLOGY
from classifier.codes.claims import Case, Claim, Claimant
from classifier.codes.columns import Columns
from classifier.codes.placing import Fits, placer_of
from classifier.codes.scheme import CODE, Scheme
from classifier.codes.subjects import Reading
from classifier.codes.suggestion import Span, merged_spans
from classifier.codes.terms import tokens
from classifier.document import Document
from classifier.text.status import Status
from classifier.word_lists import WordLists

TOPICS = placing.TOPICS
"""The word lists that a model must keep to make this scorer again."""

_SHARPNESS = 2
"""A code's probability goes by this power of its weight."""
_SOME_OTHER_CODE = 0.03
_MOST_SURE = 0.8
"""Coders disagree with one another at least this often, and no label has shown this one a site's habits."""
_EXAMINED_REGION = 0.25
"""Its weight as the anatomy, where the site of the main finding has 1."""
_WITHIN_THE_REGION = 4
"""How many times more a node counts there."""
_MOST_SPANS = 8


class Finding(NamedTuple):
    """One thing in a report that could have a code of its own."""

    code: str
    weight: float
    is_stated: bool
    """As against only suspected, asked about or past, or no more than the words of a title."""


class LexiconScorer:
    """A `Scorer` that learns nothing: the same scheme and word lists make the same one, and making it is cached.

    `columns` has every code that it can give: under ICD-10 about 3,000. A model that keeps them stores
    `scheme.with_codes(…)` of them, so that an update of the list cannot reorder them.
    """

    name = "lexicon"

    def __init__(self, scheme: Scheme, word_lists: WordLists) -> None:
        self.scheme, self._word_lists, self._lexicon = scheme, word_lists, word_lists.lexicon
        self._placer = placer_of(scheme, word_lists)
        self._claimant = Claimant(self._placer)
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
            case = Case(document, self._word_lists, readings[row] if readings else None)
            for axis, chances in self._chances(case).items():
                found[axis][row, self.columns[axis].of(chances)] = list(chances.values())
        return found

    def findings(self, document: Document, reading: Reading) -> list[Finding]:
        """The best whole code for each finding, the weightiest first. That nothing is wrong is no finding."""
        if not all(self.columns.values()):
            return []
        case = Case(document, self._word_lists, reading)
        best: dict[Span, Claim] = {}
        for claim in sorted(self._claims(case), key=lambda claim: (-claim.weight, claim.node)):
            if claim.passage is not None:
                best.setdefault(claim.spans[0], claim)
        by_node: dict[str, list[Claim]] = defaultdict(list)
        for claim in best.values():
            by_node[claim.node].append(claim)
        unstated = {
            passage.span(each)
            for passage in reading.passages
            for each in passage.mentions
            if each.status != Status.STATED
        }
        # In a large scheme, a title's mere words are mostly an organ's name.
        named = {span for subject in reading.subjects for span in subject.spans}
        trusts_words = not (self.scheme.is_acr or self.scheme.is_icd10)
        findings = []
        for node, claims in by_node.items():
            parts = {self._placer.axis: node}
            if self.scheme.is_acr:
                shares = self._anatomy(case, claims, node[0])
                parts[ANATOMY] = max(shares, key=shares.__getitem__)
            spans = {claim.spans[0] for claim in claims} - unstated
            is_stated = bool(spans if trusts_words else spans & named)
            findings.append(
                Finding(self.scheme.join(parts), _together([each.weight for each in claims]), is_stated)
            )
        return sorted(findings, key=lambda finding: -finding.weight)

    def evidence(self, document: Document, parts: Mapping[str, str]) -> list[Span]:
        """The places of the words that speak for a code or one below it, in text order."""
        case, axis = Case(document, self._word_lists), self._placer.axis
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
        # A word that is said many times is marked where it counts most.
        by_words: dict[str, Span] = {}
        for start, end in (*spans[:1], *places, *spans):
            by_words.setdefault(document.text[start:end].casefold(), (start, end))
        return merged_spans(list(by_words.values())[:_MOST_SPANS])

    def word_weights(self, document: Document, words: Sequence[str], parts: Mapping[str, str]) -> np.ndarray:
        marked = {
            word for start, end in self.evidence(document, parts) for word in tokens(document.text[start:end])
        }
        return np.array([word in marked for word in words], float)

    def to_parts(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        return {}, {}

    def _site_spans(self, case: Case, claim: Claim) -> list[Span]:
        if claim.passage is None:
            return []
        passage = case.reading.passages[claim.passage]
        return [passage.span(each) for each in passage.mentions if each.named == claim.site]

    def _region_spans(self, case: Case, node: str) -> list[Span]:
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

    def _claims(self, case: Case) -> list[Claim]:
        columns = (
            (claim, self._column(self._placer.axis, claim.node)) for claim in self._claimant.claims(case)
        )
        return [claim._replace(node=code) for claim, code in columns if code]

    def _chances(self, case: Case) -> dict[str, Fits]:
        claims = self._claims(case)
        by_node: dict[str, list[float]] = defaultdict(list)
        for claim in claims:
            by_node[claim.node].append(claim.weight)
        powers = {node: _together(weights) ** _SHARPNESS for node, weights in by_node.items()}
        total = (sum(powers.values()) + _SOME_OTHER_CODE) / _MOST_SURE
        chances = {node: power / total for node, power in powers.items()}
        if not self.scheme.is_acr:
            return {CODE: chances}
        anatomy: Fits = {}
        for area in sorted({node[0] for node in chances}):
            chance = sum(each for node, each in chances.items() if node[0] == area)
            shares = self._anatomy(case, [each for each in claims if each.node[0] == area], area)
            anatomy |= {node: chance * share for node, share in shares.items()}
        return {ANATOMY: anatomy, PATHOLOGY: chances}

    def _anatomy(self, case: Case, claims: Sequence[Claim], area: str) -> Fits:
        """The shares of a macro-area's nodes: where the findings are, or else what was examined."""
        regions = self._regions(case, area)
        reasons: dict[str, list[float]] = defaultdict(list)
        for region, share in regions.items():
            reasons[region].append(_EXAMINED_REGION * share)
        strongest = max(claim.weight for claim in claims)
        places: dict[tuple[str, int], float] = {}
        for claim in claims:
            if claim.passage is not None:
                place = claim.site, claim.passage
                places[place] = max(places.get(place, 0), claim.weight / strongest)
        for (site, passage), weight in places.items():
            for node, fit in self._anatomy_fits(site, case.features[passage], area).items():
                reasons[node].append(weight * fit)
        powers = {
            node: (_together(weights) * (1 + _WITHIN_THE_REGION * regions.get(node[:2], 0))) ** _SHARPNESS
            for node, weights in reasons.items()
        }
        total = sum(powers.values())
        return {node: power / total for node, power in powers.items()}

    def _anatomy_fits(self, site: str, features: set[str], area: str) -> Fits:
        fits = self._placer.titles[ANATOMY].of_words(features)
        if site:
            fits |= self._placer.of_site(site, features)
        by_code: Fits = {}
        for node, fit in fits.items():
            if node[0] == area and (code := self._column(ANATOMY, node)):
                by_code[code] = max(fit, by_code.get(code, 0))
        return by_code

    def _regions(self, case: Case, area: str) -> Fits:
        """The shares of the two-digit nodes as what was examined. A study of several is one of the whole macro-area."""
        columns = self.columns[ANATOMY]
        whole = self._column(ANATOMY, area) or columns.codes[columns.below[area].start]
        sites = case.sites_in(area)
        total = sum(sites.values())
        regions: Fits = defaultdict(float)
        for site, votes in sites.items():
            regions[self._column(ANATOMY, self._lexicon.acr(site)[:2]) or whole] += votes / total
        regions[whole] += 1 - max(regions.values(), default=0)
        return {region: share for region, share in regions.items() if share > 0}


def _together(weights: Sequence[float]) -> float:
    """The strongest reason counts in full, and each further one for less."""
    return sum(weight / (1 + 2 * rank) for rank, weight in enumerate(sorted(weights, reverse=True)))


def _column(scheme: Scheme, columns: Columns, axis: str, node: str) -> str | None:
    if node in columns.index:
        return node
    path = scheme.path(axis, node)
    return next((code for each in reversed(path) if (code := acr.as_code(axis, each)) in columns.index), None)


@remember()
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
