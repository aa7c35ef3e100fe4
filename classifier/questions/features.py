"""What training may weigh: a report's words and concepts, each affirmed or not, and what the rules found."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from operator import itemgetter

from classifier.document import HISTORY
from classifier.lexicon.concept import ANATOMY
from classifier.questions.passage import Passage
from classifier.questions.phrases import Phrase
from classifier.questions.reading import ASIDE, Reading
from classifier.questions.rules import Guess
from classifier.questions.seeking import DOUBTFUL, PERHAPS, Hit
from classifier.questions.vocabulary import vocabulary_of
from classifier.text.status import Status
from classifier.word_lists import WordLists

RULE = "rule "
"""Begins the few features that say what the rules found. They are the first to be learned."""
NEAR = "near "
"""Begins those of a sentence in which the rules found the thing."""
AFFIRMED = "+"
CONCEPT = "#"

_MARKS = {
    Status.STATED: "+",
    Status.UNCERTAIN: "+",
    Status.DENIED: "-",
    Status.PAST: "<",
    Status.SUPPOSED: "?",
}
_KINDS = 3
_REACH = 50


class Features:
    """Of one report. They are the same for every question."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading

    @cached_property
    def by_passage(self) -> list[frozenset[str]]:
        return [frozenset(self._of(passage)) for passage in self.reading.passages]

    @cached_property
    def all(self) -> frozenset[str]:
        return frozenset().union(*self.by_passage)

    def _of(self, passage: Passage) -> Iterator[str]:
        lexicon = self.reading.lexicon
        section = f"{passage.section} " if passage.section in (HISTORY, ASIDE) else ""
        last = ""
        for word in passage.words:
            if "stop" in word.lists:
                continue
            # A long number may identify someone, and says nothing.
            stem = "0" if word.plain[:1].isdigit() and len(word.plain) > 2 else word.stem
            mark = section + _MARKS[passage.status_at(word.start)]
            yield mark + stem
            if last:
                yield f"{mark}{last} {stem}"
            last = stem
        parts = {each.concept for each in passage.mentions if lexicon[each.concept].role == ANATOMY}
        for mention in passage.mentions:
            mark = section + _MARKS[mention.status]
            for name in {*lexicon.broader(mention.concept)[:_KINDS], mention.named}:
                yield f"{mark}{CONCEPT}{name}"
            if lexicon[mention.concept].is_finding:
                for part in parts:
                    yield f"{mark}{CONCEPT}{mention.named} with {part}"
                for area in lexicon.areas(mention.site) if mention.site else ():
                    yield f"{mark}{CONCEPT}{mention.named} in {area}"

    def of_guess(self, guess: Guess) -> set[str]:
        """Those that depend on the question."""
        found = set(guess.traits)
        if isinstance(guess.value, float):
            return found | {f"{RULE}beside {guess.chance > DOUBTFUL}"}
        for hit in guess.hits:
            found.update(self.of_hit(hit))
        stated = Counter(
            hit.passage for hit in guess.hits if hit.status == Status.STATED and hit.strength >= PERHAPS
        )
        if len(stated) > 1:
            found.add(f"{RULE}repeated")
        if guess.chance > 0.5:
            found.add(f"{RULE}likely")
        return found

    def of_hit(self, hit: Hit) -> Iterator[str]:
        strength = "strong" if hit.strength >= PERHAPS else "weak" if hit.strength >= DOUBTFUL else "faint"
        yield f"{RULE}{strength} {hit.status}"
        if hit.status == Status.DENIED or strength == "faint":
            return
        passage = self.reading.passages[hit.passage]
        start, end = hit.stretch
        stretch_of = itemgetter(0, 1)
        first = bisect_left(passage.mentions, hit.stretch, key=stretch_of)
        last = bisect_right(passage.mentions, hit.stretch, key=stretch_of)
        for mention in passage.mentions[first:last]:
            yield f"{NEAR}is {mention.concept}"
            yield f"{NEAR}at {mention.site}"
        for word in passage.words_between(start - _REACH, end + _REACH):
            if "stop" not in word.lists and not word.plain[:1].isdigit():
                yield NEAR + word.stem


def related_to(phrases: Iterable[Phrase], word_lists: WordLists, language: str) -> set[str]:
    """The stems and concepts that belong to what the phrases ask for. An organ's name belongs to too much else."""
    lexicon, vocabulary = word_lists.lexicon, vocabulary_of(word_lists, language)
    own, texts = set[str](), []
    for phrase in phrases:
        own.update(name for thing in phrase.things for name in (thing.concept, thing.named))
        texts += [word.plain for word in phrase.words]
    concepts = {each.name for each in lexicon if not own.isdisjoint(lexicon.broader(each.name))}
    for name in own:
        concepts.update(lexicon.broader(name)[:2], lexicon[name].any, lexicon[name].signs)
        texts += lexicon.terms(name, language)

    def is_an_organ(word: str) -> bool:
        named = (name for term in lexicon.finder(language).find(word) for name in term.concepts)
        return any(lexicon[name].role == ANATOMY and lexicon.acr(name) for name in named)

    words = (word for text in texts for word in vocabulary.words(text) if "stop" not in word.lists)
    return {word.stem for word in words if not is_an_organ(word.plain)} | {
        CONCEPT + name for name in concepts
    }
