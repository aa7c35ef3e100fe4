"""A report as the question model reads it: every sentence, with its concepts, words and their statuses."""

import re
from bisect import bisect_right
from collections import Counter
from functools import cached_property

from classifier.document import CONCLUSION, HISTORY, LINKABLE, Document, Sentence
from classifier.lexicon.mentions import read_mentions, reader_of
from classifier.questions.passage import Passage
from classifier.questions.vocabulary import vocabulary_of
from classifier.text.headers import ADDENDUM, COMPARISON, RECOMMENDATION, SIGNATURE
from classifier.text.sentences import sentence_spans
from classifier.text.split import split_report
from classifier.text.status import status_reader
from classifier.word_lists import WordLists

ASIDE = "aside"
"""The section of a title or the technique, which state no finding."""

_READ_AS = {RECOMMENDATION: CONCLUSION, ADDENDUM: CONCLUSION, COMPARISON: HISTORY} | {
    kind: kind for kind in LINKABLE
}
_LETTER = re.compile(r"[^\W_]")
_BARE_HEADER = re.compile(r"\W*[^\W\d]+(?: [^\W\d]+){0,2} ?:\W*(?:1[.)]\s*)?")
_LONGEST_PASSAGE = 1500
"""A longer sentence is read in pieces, which keeps the time linear in a report's length."""


class Reading:
    def __init__(self, document: Document, word_lists: WordLists) -> None:
        self.text, self.language = document.text, document.language
        self.lexicon = word_lists.lexicon
        self.vocabulary = vocabulary_of(word_lists, self.language)
        self.statuses = status_reader(word_lists.of(self.language))
        pieces = tuple(piece for sentence in document.sentences for piece in _pieces(self.text, sentence))
        mentions = read_mentions(Document(self.text, pieces, self.language), word_lists)
        self.passages = [Passage(self, *each) for each in zip(pieces, mentions, strict=True)]
        reader = reader_of(word_lists, self.language)
        for sentence in _unlinkable(document):
            for piece in _pieces(self.text, sentence):
                self.passages.append(
                    Passage(self, piece, reader.sentence(self.text[piece.start : piece.end]))
                )
        self.passages.sort(key=lambda passage: passage.start)

    @cached_property
    def area(self) -> str:
        """The ACR macro-area that the report is most about, or blank."""
        names = (each.concept for passage in self.passages for each in passage.mentions)
        areas = Counter(area for name in names for area in self.lexicon.areas(name))
        return max(sorted(areas), key=areas.__getitem__, default="")

    def place_of(self, position: int) -> int:
        """The number of the passage at a place in the report, or of the last before it."""
        return max(bisect_right(self.passages, position, key=lambda passage: passage.start) - 1, 0)


def _pieces(text: str, sentence: Sentence) -> list[Sentence]:
    start, end, section = sentence
    pieces = []
    while end - start > _LONGEST_PASSAGE:
        limit = start + _LONGEST_PASSAGE
        cut = text.rfind(" ", start + _LONGEST_PASSAGE // 2, limit) + 1 or limit
        pieces.append(Sentence(start, cut, section))
        start = cut
    return [*pieces, Sentence(start, end, section)]


def _unlinkable(document: Document) -> list[Sentence]:
    """The sentences that a split leaves out: a recommendation, an addendum or the technique may hold an answer."""
    text = document.text
    edges = [0, *(edge for sentence in document.sentences for edge in sentence[:2]), len(text)]
    gaps = [
        (start, end)
        for start, end in zip(edges[::2], edges[1::2], strict=True)
        if _LETTER.search(text, start, end) and not _is_header(text[start:end])
    ]
    if not gaps:
        return []
    sections = split_report(text, document.language).sections
    found = []
    for start, end in gaps:
        place = max(bisect_right(sections, start, key=lambda section: section.start) - 1, 0)
        while place < len(sections) and sections[place].start < end:
            section = sections[place]
            place += 1
            # The header of a recommendation or of a category says what follows, so it is read too.
            is_wholly_left_out = start <= section.start and section.end <= end
            first = max(start, section.start if is_wholly_left_out else section.body)
            last = min(end, section.end)
            if section.kind != SIGNATURE and first < last:
                kind = _READ_AS.get(section.kind, ASIDE)
                spans = sentence_spans(text, first, last, document.language)
                found += [Sentence(*span, kind) for span in spans]
    return found


def _is_header(gap: str) -> bool:
    return len(gap) < 60 and _BARE_HEADER.fullmatch(gap) is not None
