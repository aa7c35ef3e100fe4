"""What is noted about a single sentence."""

from collections.abc import Iterable
from typing import NamedTuple

from classifier.caches import remember_text
from classifier.links.thesaurus.concepts import (
    ANATOMY,
    MANNER,
    OBSERVATIONS,
    Concept,
    Thesaurus,
    thesaurus_of,
)
from classifier.links.words import content_words, grams
from classifier.text.cues import cues_of
from classifier.text.folding import words
from classifier.word_lists import LanguageWords

_OPENING_WORDS = 3


class SentenceFeatures(NamedTuple):
    stems: tuple[str, ...]
    grams: frozenset[str]
    terms: frozenset[str]  # stems, with concepts in the place of the words that have any
    denied: frozenset[str]  # the terms in the scope of a negation
    anatomy: frozenset[str]
    observations: frozenset[str]
    manner: frozenset[str]
    opening: frozenset[str]  # the manner of the first words
    sides: frozenset[str]
    levels: frozenset[str]
    sizes: frozenset[float]
    numbers: frozenset[str]

    def denies(self, concept: str) -> bool:
        return _concept_term(concept) in self.denied


# Reports repeat their stock sentences word for word.
@remember_text(100_000)
def sentence_features(text: str, lists: LanguageWords) -> SentenceFeatures:
    cues, thesaurus = cues_of(lists), thesaurus_of(lists)
    every = words(text)
    content = content_words(every, lists)
    stems = lists.stems(content)
    concepts = _concepts(every, thesaurus)
    denied = content_words(
        [word for start, end in cues.negated_spans(text) for word in words(text[start:end])], lists
    )
    return SentenceFeatures(
        stems=tuple(stems),
        grams=frozenset().union(*map(grams, content)),
        terms=_terms(content, stems, thesaurus),
        denied=_terms(denied, lists.stems(denied), thesaurus),
        anatomy=_names(concepts, ANATOMY),
        observations=_names(concepts, OBSERVATIONS),
        manner=_names(concepts, MANNER),
        opening=_names(_concepts(every[:_OPENING_WORDS], thesaurus), MANNER),
        sides=cues.sides(text),
        levels=cues.levels(text),
        sizes=frozenset(cues.sizes(text)),
        numbers=frozenset(word for word in content if word[0].isdigit()),
    )


def _concepts(every: list[str], thesaurus: Thesaurus) -> set[Concept]:
    return {concept for word in every for concept in thesaurus.concepts_of(word)}


def _names(concepts: Iterable[Concept], kind: str) -> frozenset[str]:
    return frozenset(concept.name for concept in concepts if concept.kind == kind)


def _concept_term(name: str) -> str:
    return f"#{name}"


def _terms(content: list[str], stems: list[str], thesaurus: Thesaurus) -> frozenset[str]:
    terms: set[str] = set()
    for word, stem in zip(content, stems, strict=True):
        if concepts := thesaurus.concepts_of(word):
            terms.update(_concept_term(concept.name) for concept in concepts)
        else:
            terms.add(stem)
    return frozenset(terms)
