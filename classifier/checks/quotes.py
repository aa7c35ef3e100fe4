"""The words by which a note names a lesion."""

import re

from classifier.checks.statements import Phrase, Term
from classifier.checks.wording import wording_of
from classifier.lexicon.concept import ANATOMY, DIAGNOSES
from classifier.text.roots import Token, has_content, tokens
from classifier.text.status import Status

_USUAL = 110
_LONGEST = 160


def quote_term(term: Term) -> str:
    """The term with its description."""
    first, last = _start_of_lesion(term), _end_of_description(term.phrase)
    if last - first > _LONGEST:
        first, last = max(first, term.start - _LONGEST // 2), min(last, term.end + _LONGEST // 2)
    start, end = _telling_part(term.phrase, first, last) or (term.start, term.end)
    return _tidied(term.statement.text[min(start, term.start) : max(end, term.end)])


def quote_phrase(phrase: Phrase) -> str:
    start, end = _telling_part(phrase, phrase.start, _end_of_description(phrase)) or (0, 0)
    return _tidied(phrase.statement.text[start:end])


def _start_of_lesion(term: Term) -> int:
    """What is only offered, as in "a sternal lesion, suspicious for a metastasis", needs what it is offered for."""
    phrases = term.statement.phrases
    if term.status == Status.UNCERTAIN:
        for phrase in reversed(phrases[: term.phrase.place + 1]):
            if term.end - phrase.start > _LONGEST:
                break
            if any(each.is_finding and each.status == Status.STATED for each in phrase.terms):
                return phrase.start
    return term.phrase.start


def _end_of_description(first: Phrase) -> int:
    """A short phrase goes on over what only describes it: "mass with washout", "fracture, left wrist"."""
    phrases, end = first.statement.phrases, first.end
    wording = wording_of(first.statement.language)
    is_placed = any(term.role == ANATOMY for term in first.terms)
    for phrase in phrases[first.place + 1 :]:
        if phrase.text.strip() == ",":
            continue
        names_a_part = any(term.role == ANATOMY for term in phrase.terms)
        is_its_place = names_a_part and not is_placed and not any(term.is_finding for term in phrase.terms)
        goes_on = phrase.text.startswith(",") or wording.opens_with("with", phrase.plain) or is_its_place
        is_description = all(term.status == Status.STATED and term.role != DIAGNOSES for term in phrase.terms)
        if not goes_on or not is_description or not phrase.plain or phrase.end - first.start > _USUAL:
            break
        end, is_placed = phrase.end, is_placed or names_a_part
    return end


def _telling_part(phrase: Phrase, first: int, last: int) -> tuple[int, int] | None:
    """A stretch without the words that only lead in or out: "There is a", "is seen"."""
    text, language = phrase.statement.text, phrase.statement.language
    within = [token for token in tokens(text, language) if first <= token.start and token.end <= last]
    telling = [token for token in within if has_content(token, language) or _is_measure(token)]
    if not telling:
        return None
    # A number at the end needs its words: "at 12 o'clock".
    return telling[0].start, (within if telling[-1].word.isdigit() else telling)[-1].end


def _is_measure(token: Token) -> bool:
    return token.word[:1].isdigit() or token.word in ("mm", "cm")


def _tidied(words: str) -> str:
    return " ".join(re.sub("[“”]", '"', words).split())[: 2 * _LONGEST]
