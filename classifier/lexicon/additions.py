"""Terms that a study adds to the lexicon, and looking a concept up in order to add one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from classifier.lexicon.lexicon import Lexicon, split_terms
from classifier.text.folding import words

_LONGEST_ENDING = 2


class Addition(NamedTuple):
    term: str
    language: str
    concept: str
    urgency: str = ""
    """Blank if the term is another word for the concept. Otherwise it names a new kind of it, of this urgency."""

    @property
    def key(self) -> tuple[str, str]:
        """A study has one addition for each."""
        return self.language, _plain(self.term)


def _plain(term: str) -> str:
    return " ".join(words(term))


def extended(lexicon: Lexicon, additions: Sequence[Addition]) -> Lexicon:
    """An added term loses any meaning that it had. One for a concept that the lexicon lacks is left out."""
    stored = lexicon.to_json()
    entries = {role: dict(named) for role, named in stored["concepts"].items()}
    terms = {language: dict(named) for language, named in stored["terms"].items()}
    for addition in additions:
        if addition.concept not in lexicon or addition.language not in terms:
            continue
        own, name = terms[addition.language], addition.concept
        for found in lexicon.finder(addition.language).find(addition.term):
            for other in found.concepts:
                kept = [term for term in split_terms(own[other]) if _plain(term) != _plain(addition.term)]
                own[other] = ", ".join(kept)
        if addition.urgency:
            name = "_".join(["added", addition.language, *words(addition.term)])
            entries[lexicon[addition.concept].role][name] = {
                "kind_of": addition.concept,
                "urgency": addition.urgency,
            }
        own[name] = ", ".join([*split_terms(own.get(name, "")), addition.term])
    return Lexicon(entries, terms, stored["spellings"])


def look_up(lexicon: Lexicon, typed: str, languages: Sequence[str], most: int) -> list[str]:
    """The concepts that a typed word or its beginning leads to, the nearest first."""
    ranked = sorted(each for language in languages for each in _matches(lexicon, typed, language))
    return list(dict.fromkeys(name for _tier, _length, name in ranked))[:most]


def _matches(lexicon: Lexicon, typed: str, language: str) -> Iterator[tuple[int, int, str]]:
    """Each with its tier: the term itself, another form of it, a term that begins so, one that holds it, a part."""
    wanted = _plain(typed)
    for concept in lexicon if wanted else ():
        for term in map(_plain, lexicon.terms(concept.name, language)):
            if term == wanted:
                yield 0, 0, concept.name
            elif wanted in term:
                yield 2 if term.startswith(wanted) else 3, len(term), concept.name
    for found in lexicon.finder(language).find(typed):
        for name in found.concepts:
            terms = map(_plain, lexicon.terms(name, language))
            is_a_form = any(term.startswith(wanted[:-_LONGEST_ENDING]) for term in terms)
            yield 1 if is_a_form else 4, found.start, name
