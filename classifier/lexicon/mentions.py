"""What each sentence of a report mentions: which concepts, where in the body, and whether it states them."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from classifier.caches import remember, remember_in_passing, remember_text
from classifier.document import HISTORY, Document
from classifier.lexicon.concept import ANATOMY, EXAMINATIONS, QUALITIES
from classifier.lexicon.finder import Found
from classifier.lexicon.lexicon import Lexicon
from classifier.progress import may_stop
from classifier.text.split import paragraphs
from classifier.text.status import Status, status_reader
from classifier.word_lists import WordLists

TOPICS = ("lexicon", "status")
"""The word lists that reading rests on."""

_ONLY_QUALIFYING = frozenset({"acute", "new", "chronic", "solid", "suspicious", "severe", "small"})
_NEAREST_PARTS = 4
_OPENING = 300
_CLAUSE_BREAK = 25
"""As how many characters a comma counts in the distance from a finding to a part of the body."""


class Mention(NamedTuple):
    """Offsets are within the sentence."""

    start: int
    end: int
    named: str
    """The concept of the term itself: a cyst."""
    concept: str
    """What it amounts to at its site, a renal cyst; or else the same as `named`."""
    site: str
    """Its part of the body, or blank. It may come from an earlier sentence."""
    status: Status


class Reader:
    """Reads the sentences of one language by one set of word lists."""

    def __init__(self, word_lists: WordLists, language: str) -> None:
        self.lexicon: Lexicon = word_lists.lexicon
        self._finder = self.lexicon.finder(language)
        self._statuses = status_reader(word_lists.of(language))
        self.report = remember_in_passing(self._report)
        # Reports repeat their stock sentences word for word.
        self._find = remember_text(200_000)(self._finder.find)
        self._mentions_in = remember_text(400_000)(self._read_mentions)

    def _report(self, document: Document) -> list[list[Mention]]:
        """For each sentence, its mentions in text order."""
        texts = [document.sentence(index) for index in range(len(document.sentences))]
        found = [self._find(text) for text in texts]
        # What stands above the first sentence is usually the examination's name.
        opening_ends = document.sentences[0].start if texts else 0
        opening = self._finder.find(document.text[: min(opening_ends, _OPENING)])
        areas = self._areas([opening, *found])
        examined = self._examined([opening, *found[:2]], areas)
        numbers = paragraphs(document.text, document.sentences)
        read: list[list[Mention]] = []
        carried = ""
        for index, text in enumerate(texts):
            follows_history = index > 0 and document.sentences[index - 1].section == HISTORY
            if index == 0 or numbers[index] != numbers[index - 1] or follows_history:
                carried = ""
            may_stop()
            names = tuple(self._meant(term, areas) for term in found[index])
            mentions = self._mentions_in(text, names, (carried, examined))
            carried = next((each.site for each in mentions if self._is_placed(each.site)), carried)
            read.append(list(mentions))
        return read

    def sentence(self, text: str, around: Counter[str] | None = None) -> list[Mention]:
        """For a text that stands alone, such as a title or a search. `around` is what `areas_in` gives."""
        found = self._finder.find(text)
        areas = self._areas([found]) + (around or Counter())
        return self._mentions(text, found, [self._meant(term, areas) for term in found], ())

    def areas_in(self, text: str) -> Counter[str]:
        """The regions that a text is about, which settle the words of two meanings in another."""
        return self._areas([self._finder.find(text)])

    def _is_placed(self, site: str) -> bool:
        """A wall or a lobe may be anywhere."""
        return bool(site and self.lexicon.acr(site))

    def _areas(self, sentences: Sequence[Sequence[Found]]) -> Counter[str]:
        """How often the terms of a single meaning point to each macro-area."""
        certain = (term.concepts[0] for found in sentences for term in found if len(term.concepts) == 1)
        return Counter(area for name in certain for area in self.lexicon.areas(name))

    def _meant(self, term: Found, areas: Counter[str]) -> str:
        """Of a term's concepts, the one whose region the report is most about; else one that may be anywhere."""
        if len(term.concepts) == 1:
            return term.concepts[0]

        def fit(name: str) -> float:
            return max((areas[area] for area in self.lexicon.areas(name)), default=0.5)

        return max(term.concepts, key=fit)

    def _examined(self, sentences: Sequence[Sequence[Found]], areas: Counter[str]) -> str:
        """The site of an examination that has only one, as a mammogram has."""
        for name in (self._meant(term, areas) for found in sentences for term in found):
            if self.lexicon[name].role == EXAMINATIONS and len(self.lexicon.sites(name)) == 1:
                return self.lexicon.sites(name)[0]
        return ""

    def _read_mentions(self, text: str, names: Sequence[str], context: Sequence[str]) -> list[Mention]:
        return self._mentions(text, self._find(text), names, context) if names else []

    def _mentions(
        self, text: str, found: Sequence[Found], names: Sequence[str], context: Sequence[str]
    ) -> list[Mention]:
        """`names` has what each term means, and `context` the sites to fall back on where the sentence names none."""
        # "Normal" and "enlarged" may stand for a thing, as in "no enlargement, mild scarring". "Acute" cannot.
        qualities = {place for place, name in enumerate(names) if name in _ONLY_QUALIFYING}
        statuses = self._statuses.of_terms(text, [(term.start, term.end) for term in found], qualities)
        parts = [place for place, name in enumerate(names) if self.lexicon[name].role == ANATOMY]
        names_a_site = any(self.lexicon.areas(name) for name in names)
        mentions = []
        passed = 0
        for place, (term, name) in enumerate(zip(found, names, strict=True)):
            if self.lexicon[name].role == ANATOMY:
                passed += 1
                concept = site = name
            else:
                around = parts[max(0, passed - _NEAREST_PARTS) : passed + _NEAREST_PARTS]
                around.sort(key=lambda other: _distance(text, term, found[other]))
                sites = [names[other] for other in around]
                if not names_a_site and self.lexicon[name].role != QUALITIES:
                    sites += filter(None, context)
                concept, site = self._at_best_site(name, sites)
            mentions.append(Mention(term.start, term.end, name, concept, site, statuses[place]))
        return mentions

    def _at_best_site(self, name: str, nearest_first: Sequence[str]) -> tuple[str, str]:
        """What a finding amounts to, and where. It goes no further than the nearest organ's macro-area."""
        lexicon = self.lexicon
        if not nearest_first:
            return name, next(iter(lexicon.sites(name)), "")
        own = [site for site in lexicon.sites(name) if self._is_placed(site)]
        possible = [
            site for site in nearest_first if not own or any(lexicon.is_a(site, each) for each in own)
        ]
        organs = [site for site in possible if self._is_placed(site)]
        concept = name
        # A tissue comes first, and an organ may add to it: "enlarged", of lymph nodes, in the mediastinum.
        for tissue in (site for site in possible if site not in organs):
            concept = self._narrowed(concept, tissue)
        for organ in self._most_exact_first(organs):
            if (specific := self._narrowed(concept, organ)) != concept:
                return specific, organ
        return concept, next(iter([*organs, *lexicon.sites(concept), *possible]), "")

    def _narrowed(self, name: str, site: str) -> str:
        specific = self.lexicon.at_site(name, site)
        return specific if specific and not self.lexicon.is_a(name, specific) else name

    def _most_exact_first(self, organs: Sequence[str]) -> list[str]:
        """Those of the nearest one's macro-area. One that places it more exactly goes first: the body of T12."""
        nodes = {organ: self.lexicon.acr(organ) for organ in organs}
        nearest = nodes[organs[0]] if organs else ""
        neighbours = [organ for organ in organs if nodes[organ][0] == nearest[0]]
        return sorted(
            neighbours, key=lambda organ: nodes[organ] == nearest or not nodes[organ].startswith(nearest)
        )


def _distance(text: str, one: Found, other: Found) -> int:
    start, end = min(one.end, other.end), max(one.start, other.start)
    near = text[start : min(end, start + _OPENING)]
    return max(0, end - start) + _CLAUSE_BREAK * (near.count(",") + 2 * near.count(";"))


_reader = remember()(Reader)


def reader_of(word_lists: WordLists, language: str) -> Reader:
    """Learners that differ only in their other lists share one."""
    return _reader(word_lists.only(TOPICS), language)


def read_mentions(document: Document, word_lists: WordLists) -> list[list[Mention]]:
    return reader_of(word_lists, document.language).report(document)
