"""The titles of one axis, read through the lexicon, so that they meet a report or a search in any language."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from classifier.caches import remember
from classifier.codes.normality import NORMAL
from classifier.codes.terms import is_telling, tokens
from classifier.lexicon.concept import ANATOMY, DIAGNOSES
from classifier.lexicon.lexicon import Lexicon
from classifier.lexicon.mentions import Mention, reader_of
from classifier.text.status import Status
from classifier.word_lists import WordLists

_SAMPLE = 60
_HEAD_START = 3
_LONGEST_TITLE = 300
_CONCEPT = "="
"""Sets a concept's name apart from a stem among a title's details."""

_EACH_STEP_BROADER = 0.7
_EACH_PART_BROADER = 0.9
_NARROWER = 0.25
_ANYWHERE = 0.7
_NEARBY = 0.2
_OTHER_WORDING = 0.7
_MISSING_DETAIL = 0.7
_MET_DETAIL = 0.5
_RARE = 0.6
_LEAST_COVERED = 0.6
_MOST_CANDIDATES = 40


class Title(NamedTuple):
    node: str
    findings: tuple[str, ...]
    sites: tuple[str, ...]
    """Those that its findings do not imply."""
    details: tuple[str, ...]
    """Its other concepts, and the stems of the words that the lexicon lacks."""
    is_plain: bool
    """Whether it has no term longer than its concept's first. A longer one may mean something narrower."""


def stems_of(text: str, word_lists: WordLists, language: str) -> list[str]:
    lists = word_lists.of(language)
    return lists.stems([word for word in tokens(text) if is_telling(word, lists)])


def features_of(names: Iterable[str], lexicon: Lexicon) -> set[str]:
    """The details of titles that those concepts meet."""
    return {_CONCEPT + broader for name in names for broader in lexicon.broader(name)}


def unread(text: str, mentions: Sequence[Mention]) -> str:
    """The text without its terms."""
    starts = [0, *(mention.end for mention in mentions)]
    ends = [*(mention.start for mention in mentions), len(text)]
    return " ".join(text[start:end] for start, end in zip(starts, ends, strict=True))


def sample_of(titles: Sequence[str]) -> str:
    return " ; ".join(title[:_LONGEST_TITLE] for title in titles[:: len(titles) // _SAMPLE + 1])


@remember()
def language_of(sample: str, word_lists: WordLists, likeliest: str) -> str:
    """The one whose terms and small words make up most of a text. Another than the likeliest must be clearly ahead."""

    def known(language: str) -> float:
        terms = {(each.start, each.end) for each in word_lists.lexicon.finder(language).find(sample)}
        stop_words = word_lists.of(language).stop_words
        letters = sum(end - start for start, end in terms)
        letters += sum(len(word) for word in tokens(sample) if word in stop_words)
        return letters + _HEAD_START if language == likeliest else letters

    return max([likeliest, *word_lists.lexicon.languages], key=known)


@remember(4_000_000)
def _read(title: str, word_lists: WordLists, language: str) -> Title:
    lexicon = word_lists.lexicon
    mentions = reader_of(word_lists, language).sentence(title)
    meant = [each for each in mentions if each.status != Status.DENIED]
    # In "osteolytic metastasis", the sign only tells which kind.
    named = [each for each in meant if lexicon[each.concept].role == DIAGNOSES]
    named = named or [each for each in meant if lexicon[each.concept].is_finding]
    concepts = list(dict.fromkeys(each.concept for each in named))
    findings = [a for a in concepts if not any(a != b and lexicon.is_a(b, a) for b in concepts)]
    implied = [site for finding in findings for site in lexicon.sites(finding)]
    sites, details = [], stems_of(unread(title, mentions), word_lists, language)
    for name in dict.fromkeys(each.concept for each in meant if each not in named):
        if any(lexicon.is_a(site, name) for site in implied):
            continue
        if lexicon[name].role == ANATOMY and lexicon.acr(name):
            sites.append(name)
        else:
            details.append(_CONCEPT + name)

    def is_first_term(mention: Mention) -> bool:
        length = len(tokens(title[mention.start : mention.end]))
        return length <= _words_in_first_term(lexicon, mention.named, language)

    return Title(
        "", tuple(findings), tuple(sites), tuple(dict.fromkeys(details)), all(map(is_first_term, meant))
    )


@remember()
def _words_in_first_term(lexicon: Lexicon, name: str, language: str) -> int:
    return len(tokens(" ".join(lexicon.terms(name, language)[:1])))


class TitleIndex:
    """Each method gives nodes with how well their titles fit, where about 1 is a title that says just that."""

    def __init__(self, titles: Mapping[str, tuple[str | None, str, str]], word_lists: WordLists) -> None:
        """`titles` has each node's parent, title and language, parents first."""
        self._lexicon = word_lists.lexicon
        self.titles: dict[str, Title] = {}
        for node, (parent, text, language) in titles.items():
            title = _read(text[:_LONGEST_TITLE], word_lists, language)._replace(node=node)
            self.titles[node] = self._in_context(title, self.titles.get(parent or ""))
        uses = Counter(feature for title in self.titles.values() for feature in self._features(title))
        size = len(self.titles)
        self._rarity = {each: math.log(1 + size / times) / math.log(1 + size) for each, times in uses.items()}
        self._by_finding: dict[str, list[Title]] = defaultdict(list)
        self._by_broader: dict[str, list[Title]] = defaultdict(list)
        self._by_site: dict[str, list[Title]] = defaultdict(list)
        self._by_rarest: dict[str, list[Title]] = defaultdict(list)
        for title in self.titles.values():
            self._list(title)
        self._normal = [title for node, title in self.titles.items() if self.is_normal(node)]
        self._candidates = remember(500_000)(self._find_candidates)

    def _in_context(self, title: Title, parent: Title | None) -> Title:
        """Under "Pancreatitis", "Acute" is a pancreatitis; under "Kidney", "Cyst" is in the kidney."""
        if parent is None:
            return title
        if not title.findings and parent.findings and (title.sites or self._is_a_modifier(title)):
            return title._replace(findings=parent.findings, sites=title.sites or parent.sites)
        if title.findings and not title.sites and not any(map(self._lexicon.areas, title.findings)):
            return title._replace(sites=parent.sites)
        return title

    @staticmethod
    def _is_a_modifier(title: Title) -> bool:
        return bool(title.details) and all(detail.startswith(_CONCEPT) for detail in title.details)

    @staticmethod
    def _features(title: Title) -> list[str]:
        return [*title.details, *(_CONCEPT + site for site in title.sites)]

    def _list(self, title: Title) -> None:
        for finding in title.findings:
            self._by_finding[finding].append(title)
            for broader in self._lexicon.broader(finding)[1:]:
                self._by_broader[broader].append(title)
        for site in {*title.sites, *(site for each in title.findings for site in self._lexicon.sites(each))}:
            self._by_site[site].append(title)
        if not title.findings and (features := self._features(title)):
            self._by_rarest[max(features, key=self._rarity.__getitem__)].append(title)

    def of_finding(self, concept: str, named: str, site: str, features: Collection[str]) -> dict[str, float]:
        """`features` are the stems and concepts that stand with it."""
        candidates = self._candidates(concept, named, site)
        return {title.node: fit * self._detail_fit(title, features) for title, fit in candidates}

    def _find_candidates(self, concept: str, named: str, site: str) -> list[tuple[Title, float]]:
        kinship: dict[str, float] = {}
        for name in (named, concept):
            broader = self._lexicon.broader(name)
            kinship |= {each: _EACH_STEP_BROADER**steps for steps, each in enumerate(broader)}
        if not self._lexicon.is_a(concept, named):
            kinship[named] = 1
        fits = dict.fromkeys(self._by_broader.get(concept, ()), _NARROWER)
        for name, kin in kinship.items():
            for title in self._by_finding.get(name, ()):
                others = sum(finding not in kinship for finding in title.findings)
                fits[title] = max(fits.get(title, 0), kin * _OTHER_WORDING**others)
        placed = [(title, fit * self._place_fit(title, site)) for title, fit in fits.items()]
        placed.sort(key=lambda pair: -pair[1] * self._detail_fit(pair[0], ()))
        return [pair for pair in placed[:_MOST_CANDIDATES] if pair[1]]

    def _place_fit(self, title: Title, site: str) -> float:
        lexicon = self._lexicon
        own = [each for finding in title.findings for each in lexicon.sites(finding) if lexicon.acr(each)]
        wanted = title.sites or own
        area = lexicon.acr(site)[:1] if site else ""
        if not wanted:
            return _ANYWHERE if area else 1
        if not area:
            return _NEARBY
        for steps, part in enumerate(lexicon.broader(site)):
            if part in wanted:
                return _EACH_PART_BROADER**steps if title.sites else 1
        return _NEARBY if any(lexicon.is_a(each, site) for each in wanted) else 0

    def _detail_fit(self, title: Title, features: Collection[str]) -> float:
        """A rare detail that is missing makes a title unlikely. "Other" and "unspecified" are too common to matter."""
        fit = 1 if title.is_plain else _OTHER_WORDING
        for detail in title.details:
            rarity = self._rarity[detail] ** 2
            fit *= 1 + _MET_DETAIL * rarity if detail in features else 1 - _MISSING_DETAIL * rarity
        return fit

    def of_site(self, site: str, features: Collection[str]) -> dict[str, float]:
        """The titles that name a part of the body or its whole, and no finding."""
        fits: dict[str, float] = {}
        for steps, part in enumerate(self._lexicon.broader(site)):
            for title in self._by_site.get(part, ()):
                if not title.findings:
                    fits.setdefault(title.node, _EACH_STEP_BROADER**steps * self._detail_fit(title, features))
        return fits

    def of_words(self, features: Collection[str]) -> dict[str, float]:
        """The titles without a finding that the lexicon knows, by the share of them that those features cover."""
        fits = {}
        for feature in features:
            for title in self._by_rarest.get(feature, ()):
                weights = {each: self._rarity[each] for each in self._features(title)}
                covered = sum(weights[each] for each in weights if each in features) / sum(weights.values())
                if covered >= _LEAST_COVERED:
                    fits[title.node] = covered**2 * min(1, weights[feature] / _RARE)
        return fits

    def kinds_of(self, concept: str) -> list[str]:
        """The nodes whose titles name a finding or a kind of it, or else something in a part of the body."""
        lists = (self._by_finding, self._by_broader, self._by_site)
        return [title.node for titles in lists for title in titles.get(concept, ())]

    def features(self, node: str) -> list[str]:
        return self._features(self.titles[node])

    def of_normal(self, examined: Collection[str]) -> dict[str, float]:
        """The titles that say "normal", of no region or of one among the examined parts."""
        wholes = features_of(examined, self._lexicon)
        fits = {}
        for title in self._normal:
            if not title.sites:
                fits[title.node] = _ANYWHERE
            elif any(_CONCEPT + site in wholes for site in title.sites):
                fits[title.node] = 1
        return fits

    def is_normal(self, node: str) -> bool:
        title = self.titles[node]
        return not title.findings and _CONCEPT + NORMAL in title.details

    def is_bare(self, node: str) -> bool:
        """Whether a title is just the name of its concepts."""
        return self.titles[node].is_plain and not self.titles[node].details

    def has_own_words(self, node: str) -> bool:
        """Whether a title has a word that the lexicon lacks."""
        return any(not detail.startswith(_CONCEPT) for detail in self.titles[node].details)
