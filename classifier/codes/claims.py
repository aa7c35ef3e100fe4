"""The reasons that a report gives for the nodes of a scheme: its findings, the words of titles, and being normal."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from classifier.codes import acr, icd10
from classifier.codes.passages import Passage
from classifier.codes.placing import Fits, Placer
from classifier.codes.scheme import CODE
from classifier.codes.subjects import Reading, Subject, area_of, read_report
from classifier.codes.suggestion import Span
from classifier.codes.terms import is_telling, placed_tokens
from classifier.codes.title_index import features_of, stems_of
from classifier.document import Document
from classifier.lexicon.concept import HARMLESS
from classifier.progress import may_stop
from classifier.text.status import Status, status_among, status_reader
from classifier.word_lists import WordLists

# Weights, where a notable diagnosis in the conclusion's first sentence has 1.
_LEAST_WEIGHT = 0.01
_TITLE_WORDS = 0.7
_TITLE_OF_A_REGION = 0.15
_TITLE_OF_AN_EXAMINATION = 0.3
_ONLY_A_REGION = 0.02
# How well the code for what has no other fits a finding.
_UNCLASSIFIED = 0.6
_ABNORMAL_IMAGING = 0.35

_LEAST_AREA = 0.1
_ABSENT = (Status.DENIED, Status.SUPPOSED)
_TECHNIQUE = "12"
"""These ACR digits. Every report names its technique, so their titles say nothing."""


class Claim(NamedTuple):
    """One reason for a node of the axis that holds findings."""

    node: str
    weight: float
    spans: Sequence[Span]
    site: str = ""
    passage: int | None = None


class _Details(NamedTuple):
    """A passage's words and then its mentions, by the details of titles that they meet."""

    spans: list[Span]
    places: dict[str, list[int]]
    """Indexes of `spans`."""
    absent: set[str]


class Case:
    """A report as it is read, with each passage's stems and concepts."""

    def __init__(self, document: Document, word_lists: WordLists, reading: Reading | None = None) -> None:
        self._word_lists, self._language = word_lists, document.language
        self.reading: Reading = reading or read_report(document, word_lists)
        self.features = [self._features(passage) for passage in self.reading.passages]
        self._details: dict[int, _Details] = {}
        sharpened = {area: share**2 for area, share in self.reading.areas.items()}
        most = max(sharpened.values(), default=1)
        self.areas = {area: share / most for area, share in sharpened.items() if share > most * _LEAST_AREA}
        """The macro-areas where a finding without a site may be, the likeliest at 1."""

    def _features(self, passage: Passage) -> set[str]:
        may_stop()
        names = [each.concept for each in passage.mentions if each.status != Status.DENIED]
        stems = stems_of(passage.text, self._word_lists, self._language)
        return features_of(names, self._word_lists.lexicon).union(stems)

    def sites_in(self, area: str) -> dict[str, float]:
        """The votes for the parts of one macro-area."""
        lexicon = self._word_lists.lexicon
        return {site: votes for site, votes in self.reading.sites.items() if lexicon.acr(site)[0] == area}

    def spans_of(self, number: int, details: Sequence[str]) -> list[Span]:
        """Where a passage has a title's details. Nowhere, if it denies one."""
        if number not in self._details:
            self._details[number] = self._details_of(self.reading.passages[number])
        spans, places, absent = self._details[number]
        if not absent.isdisjoint(details):
            return []
        return [
            spans[place] for place in sorted({place for each in details for place in places.get(each, ())})
        ]

    def _details_of(self, passage: Passage) -> _Details:
        lists, lexicon = self._word_lists.of(self._language), self._word_lists.lexicon
        found: list[tuple[Span, Collection[str]]] = [
            (span, lists.stems([word]))
            for word, span in placed_tokens(passage.text)
            if is_telling(word, lists)
        ]
        found += [((each.start, each.end), features_of([each.concept], lexicon)) for each in passage.mentions]
        statuses = status_reader(lists).spans(passage.text)
        details = _Details([], {}, set())
        for place, ((start, end), features) in enumerate(found):
            details.spans.append((passage.start + start, passage.start + end))
            for feature in features:
                details.places.setdefault(feature, []).append(place)
            if status_among(statuses, start) in _ABSENT:
                details.absent.update(features)
        return details


class Claimant:
    """Makes the claims of reports under one scheme."""

    def __init__(self, placer: Placer) -> None:
        self._placer, self._scheme, self._lexicon = placer, placer.scheme, placer.lexicon

    def claims(self, case: Case) -> list[Claim]:
        claims = [*self._by_findings(case), *self._by_title_words(case), *self._by_default(case)]
        return [claim for claim in claims if claim.node and claim.weight >= _LEAST_WEIGHT]

    def _by_findings(self, case: Case) -> Iterator[Claim]:
        for subject in case.reading.subjects:
            if subject.weight < _LEAST_WEIGHT:
                continue
            features = case.features[subject.passage]
            for concept, site, area, share in self._places(case, subject):
                fits = self._placer.of_finding(concept, subject.named, site, area, features)
                if self._lexicon.urgency(concept) != HARMLESS:
                    node, fit = self._unclassified(area)
                    fits.setdefault(node, max(0, fit - max(fits.values(), default=0)))
                for node, fit in _relative(fits).items():
                    weight = subject.weight * share * fit
                    yield Claim(node, weight, subject.spans, subject.site, subject.passage)

    def _places(self, case: Case, subject: Subject) -> Iterator[tuple[str, str, str, float]]:
        """What a finding amounts to, its site, its macro-area, and that place's share. The examination may tell."""
        if area := area_of(subject, self._lexicon):
            yield subject.concept, subject.site, area, 1
        elif not case.areas and not self._scheme.is_acr:
            yield subject.concept, subject.site, "", 1
        else:
            for area, share in case.areas.items():
                sites = case.sites_in(area)
                site = max(sites, key=sites.__getitem__)
                # Only where one region was examined can a finding be taken to lie in it.
                specific = self._lexicon.at_site(subject.concept, site) if len(case.areas) == 1 else None
                is_kind = specific and self._lexicon.is_a(specific, subject.concept)
                yield specific if specific and is_kind else subject.concept, site, area, share

    def _unclassified(self, area: str) -> tuple[str, float]:
        if self._scheme.is_acr:
            return area + acr.UNCLASSIFIED, _UNCLASSIFIED
        return self._placer.icd10_node(icd10.ABNORMAL_IMAGING.get(area, "")), _ABNORMAL_IMAGING

    def _by_title_words(self, case: Case) -> Iterator[Claim]:
        """For the titles in which the lexicon knows no finding."""
        index = self._placer.titles[self._placer.axis]
        for number, passage in enumerate(case.reading.passages):
            may_stop()
            for node, fit in index.of_words(case.features[number]).items():
                if index.is_normal(node) or (self._scheme.is_acr and node[1:].startswith(_TECHNIQUE)):
                    continue
                if index.has_own_words(node):
                    weight = _TITLE_WORDS * passage.weight
                elif self._scheme.is_acr or self._placer.is_icd10:
                    continue
                else:
                    weight = (
                        _TITLE_OF_A_REGION * passage.weight if passage.section else _TITLE_OF_AN_EXAMINATION
                    )
                if self._scheme.is_acr:
                    weight *= case.areas.get(node[0], 0) if case.areas else 1
                if weight * fit >= _LEAST_WEIGHT and (spans := case.spans_of(number, index.features(node))):
                    yield Claim(node, weight * fit, spans, passage=number)

    def _by_default(self, case: Case) -> Iterator[Claim]:
        """That nothing is wrong, or something that has no name here."""
        reading = case.reading
        if self._scheme.is_acr:
            for area, share in case.areas.items():
                yield Claim(area + acr.NORMAL, reading.normal * share, reading.normal_spans)
                yield Claim(area + acr.UNCLASSIFIED, max(reading.unread, _ONLY_A_REGION) * share, ())
        elif self._placer.is_icd10:
            yield Claim(self._placer.icd10_node(icd10.NORMAL), reading.normal, reading.normal_spans)
            for area, share in case.areas.items():
                node, fit = self._unclassified(area)
                yield Claim(node, reading.unread * share * fit, ())
        else:
            for node, fit in self._placer.titles[CODE].of_normal(reading.sites).items():
                yield Claim(node, reading.normal * fit, reading.normal_spans)


def _relative(fits: Fits) -> Fits:
    """However many titles fit, a finding weighs no more for it."""
    best = max(fits.values(), default=0)
    return {node: fit / max(best, 1) * (fit / best) for node, fit in fits.items() if fit}
