"""A report as the pieces that a coder reads, each weighed by where it stands."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from classifier.codes.suggestion import Span
from classifier.document import CONCLUSION, FINDINGS, HISTORY, Document, Sentence
from classifier.lexicon.concept import HARMLESS
from classifier.lexicon.lexicon import Lexicon
from classifier.lexicon.mentions import Mention, reader_of
from classifier.text.status import Status
from classifier.word_lists import WordLists

_FINDINGS_BESIDE_A_CONCLUSION = 0.22
_FINDINGS_ALONE = 0.8
_HISTORY = 0.2
_EACH_LATER_SENTENCE = 0.75
_LAST_SENTENCES = 0.4
_LONGEST_HEADINGS = 600
_LOOSE_SENTENCE = re.compile(r"[^.\n]{1,1000}")


class Passage(NamedTuple):
    """A sentence, or a line outside the sentences, such as the examination's name."""

    start: int
    text: str
    section: str
    mentions: list[Mention]
    weight: float

    def span(self, mention: Mention) -> Span:
        return self.start + mention.start, self.start + mention.end


def read_passages(document: Document, word_lists: WordLists) -> list[Passage]:
    text = document.text
    if not document.sentences:
        loose = tuple(Sentence(*match.span(), FINDINGS) for match in _LOOSE_SENTENCE.finditer(text))
        document = Document(text, loose, document.language)
    reader = reader_of(word_lists, document.language)
    findings = _FINDINGS_BESIDE_A_CONCLUSION if document.conclusions else _FINDINGS_ALONE
    passages, conclusion = [], 1.0
    for (start, end, section), mentions in zip(document.sentences, reader.report(document), strict=True):
        weight = {CONCLUSION: conclusion, FINDINGS: findings, HISTORY: _HISTORY}[section]
        passages.append(Passage(start, text[start:end], section, mentions, weight))
        if section == CONCLUSION and any(is_found(each, word_lists.lexicon) for each in mentions):
            conclusion = max(conclusion * _EACH_LATER_SENTENCE, _LAST_SENTENCES)
    for start, end in _headings(document):
        passages.append(Passage(start, text[start:end], "", reader.sentence(text[start:end]), _HISTORY))
    return passages


def _headings(document: Document) -> Iterator[Span]:
    """What stands between the sentences up to the first finding: the title and the technique."""
    position, left = 0, _LONGEST_HEADINGS
    for start, end, section in document.sentences:
        length = min(start - position, left)
        if document.text[position : position + length].strip():
            yield position, position + length
            left -= length
        if section != HISTORY:
            return
        position = end


def is_found(mention: Mention, lexicon: Lexicon) -> bool:
    is_present = mention.status in (Status.STATED, Status.UNCERTAIN)
    return is_present and lexicon.urgency(mention.concept) not in ("", HARMLESS)
