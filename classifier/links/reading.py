"""What the default model notes about a single sentence."""

from functools import lru_cache
from typing import NamedTuple

from classifier.links.concepts import ANATOMY, MANNER, OBSERVATIONS, concepts_of
from classifier.text import cues
from classifier.text.words import stems, stop_words, words

_GRAM = 4


class Reading(NamedTuple):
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


# Reports repeat their stock sentences word for word.
@lru_cache(maxsize=2048)
def read_sentence(text: str, language: str) -> Reading:
    every = words(text)
    content = _content(every, language)
    concepts = {concept for word in every for concept in concepts_of(word)}
    denied = [word for start, end in cues.negated_spans(text, language) for word in words(text[start:end])]
    return Reading(
        stems=tuple(stems(content, language)),
        grams=frozenset().union(*map(_grams, content)),
        terms=_terms(content, language),
        denied=_terms(_content(denied, language), language),
        anatomy=frozenset(name for kind, name in concepts if kind == ANATOMY),
        observations=frozenset(name for kind, name in concepts if kind == OBSERVATIONS),
        manner=frozenset(name for kind, name in concepts if kind == MANNER),
        opening=frozenset(name for word in every[:3] for kind, name in concepts_of(word) if kind == MANNER),
        sides=cues.sides(text, language),
        levels=cues.levels(text),
        sizes=frozenset(cues.sizes(text)),
        numbers=frozenset(word for word in content if word[0].isdigit()),
    )


def _content(every: list[str], language: str) -> list[str]:
    stop = stop_words(language)
    # Runs of x stand where de-identification removed a word, so two of them have nothing in common.
    return [word for word in every if word not in stop and word.strip("x")]


def _terms(content: list[str], language: str) -> frozenset[str]:
    terms = set()
    for word, stem in zip(content, stems(content, language), strict=True):
        terms.update([f"#{name}" for _, name in concepts_of(word)] or [stem])
    return frozenset(terms)


@lru_cache(maxsize=20_000)
def _grams(word: str) -> frozenset[str]:
    marked = f" {word} "
    return frozenset(marked[start : start + _GRAM] for start in range(len(marked) - _GRAM + 1))
