"""How far a report says that nothing is wrong."""

from collections.abc import Sequence
from typing import NamedTuple

from classifier.codes.passages import Passage, is_found
from classifier.codes.suggestion import Span
from classifier.codes.terms import is_telling, tokens
from classifier.document import CONCLUSION, FINDINGS
from classifier.lexicon.concept import ANATOMY, DIAGNOSES, EXAMINATIONS, MINOR
from classifier.lexicon.lexicon import Lexicon
from classifier.lexicon.mentions import Mention
from classifier.text.status import Status, status_reader
from classifier.word_lists import LanguageWords, WordLists

NORMAL = "normal"
_UNCHANGED = "unchanged"
_OF_A_KNOWN_ILLNESS = (_UNCHANGED, "new", "worse", "relapse", "recurrence", "metastasis")
"""What the conclusion of a follow-up states or denies."""

_NOTHING_FOUND = 0.5
_BESIDE_A_TRIFLE = 0.15
_NOTHING_MORE = 0.14
"""Under the weight of an illness that only the findings or the history name, and over that of a trifle there."""
_BESIDE_AN_ILLNESS = 0.03
_UNREAD_CONCLUSION = 0.3


class Normality(NamedTuple):
    weight: float
    spans: list[Span]
    unread: float
    """The weight of a finding that the lexicon lacks."""


def weigh(passages: Sequence[Passage], word_lists: WordLists, language: str) -> Normality:
    """Only the conclusion can make a report normal, if there is one: most findings call something so."""
    lexicon, lists = word_lists.lexicon, word_lists.of(language)
    findings = [each for each in passages if each.section == FINDINGS]
    conclusion = [each for each in passages if each.section == CONCLUSION]
    opening = next((each for each in conclusion if not _is_a_heading(each, lexicon, lists)), None)
    urgencies, all_spans, unread = set(), [], 0.0
    for passage in conclusion or findings:
        found = [each for each in passage.mentions if is_found(each, lexicon)]
        urgencies |= {lexicon.urgency(each.concept) for each in found}
        spans = [passage.span(each) for each in passage.mentions if _says_normal(each, lexicon)]
        if conclusion and not found:
            denials = status_reader(lists).denied_spans(passage.text)
            spans += [(passage.start + start, passage.start + end) for start, end in denials]
            has_a_term = any(lexicon[each.concept].is_finding for each in passage.mentions)
            if passage is opening and not (spans or has_a_term):
                unread = _UNREAD_CONCLUSION
        all_spans += spans
    if not all_spans:
        weight = 0.0
    elif urgencies - {MINOR}:
        weight = _BESIDE_AN_ILLNESS
    elif _leaves_an_illness_standing(conclusion, findings, lexicon):
        weight = _NOTHING_MORE
    else:
        weight = _BESIDE_A_TRIFLE if urgencies or unread else _NOTHING_FOUND
    return Normality(weight, all_spans, unread)


def _says_normal(mention: Mention, lexicon: Lexicon) -> bool:
    if mention.status == Status.DENIED:
        return lexicon[mention.concept].is_finding
    return lexicon.is_a(mention.concept, NORMAL)


def _is_a_heading(passage: Passage, lexicon: Lexicon, lists: LanguageWords) -> bool:
    """Such as "Left knee." or "Stable.", before what is concluded."""
    names = {each.concept for each in passage.mentions} - {_UNCHANGED}
    if not all(lexicon[name].role in (ANATOMY, EXAMINATIONS) for name in names):
        return False
    named = {word for each in passage.mentions for word in tokens(passage.text[each.start : each.end])}
    return not any(is_telling(word, lists) and word not in named for word in tokens(passage.text))


def _leaves_an_illness_standing(
    conclusion: Sequence[Passage], findings: Sequence[Passage], lexicon: Lexicon
) -> bool:
    """A conclusion of "no new lesion", or of "no displacement" under a fracture, is not one of a normal study."""
    concluded = [mention for passage in conclusion for mention in passage.mentions]
    if any(each.status == Status.STATED and lexicon.is_a(each.concept, NORMAL) for each in concluded):
        return False
    if any(lexicon.is_a(each.concept, name) for each in concluded for name in _OF_A_KNOWN_ILLNESS):
        return True
    denied = {each.concept for each in concluded if each.status == Status.DENIED}
    return any(
        is_found(each, lexicon)
        and lexicon[each.concept].role == DIAGNOSES
        and lexicon.urgency(each.concept) != MINOR
        and denied.isdisjoint(lexicon.broader(each.concept))
        for passage in findings
        for each in passage.mentions
    )
