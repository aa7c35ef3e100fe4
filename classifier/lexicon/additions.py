"""Terms that a study adds to the lexicon, and looking a concept up in order to add one."""

import sys
from collections.abc import Sequence
from typing import NamedTuple

from classifier.lexicon.lexicon import Lexicon, split_terms
from classifier.text.folding import words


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
    """The concepts with a term that holds what was typed: whole terms first, then beginnings, then the shorter."""
    wanted = _plain(typed)
    if not wanted:
        return []
    ranks: dict[str, tuple[bool, bool, int]] = {}
    for language in languages:
        for concept in lexicon:
            for term in map(_plain, lexicon.terms(concept.name, language)):
                if wanted in term:
                    rank = (term != wanted, not term.startswith(wanted), len(term))
                    ranks[concept.name] = min(rank, ranks.get(concept.name, rank))
        # A plural or a compound is in no term, and is found as it would be in a report.
        for found in lexicon.finder(language).find(typed):
            is_whole = _plain(typed[found.start : found.end]) == wanted
            for name in found.concepts:
                rank = (True, not is_whole, 0 if is_whole else sys.maxsize)
                ranks[name] = min(rank, ranks.get(name, rank))
    return sorted(ranks, key=lambda name: (ranks[name], name))[:most]
