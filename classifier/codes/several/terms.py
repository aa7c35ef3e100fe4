"""A report as the terms that codes are learned from: stems, pairs of them and concepts, each with its status."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from classifier.codes.passages import Passage
from classifier.codes.suggestion import Span
from classifier.codes.terms import is_term, placed_tokens
from classifier.text.status import Status, status_reader
from classifier.word_lists import LanguageWords, WordLists

_MARKS = {
    Status.STATED: "+",
    Status.PAST: "+",
    Status.DENIED: "-",
    Status.UNCERTAIN: "?",
    Status.SUPPOSED: "?",
}
"""A stated pneumonia, a denied one and a suspected one are three terms."""


def placed_terms(passages: Sequence[Passage], word_lists: WordLists, language: str) -> dict[str, list[Span]]:
    """Each term counts once as it is, and once with its section: a cough in the history is why the patient came."""
    terms = defaultdict(list)
    for passage in passages:
        concepts = [
            (f"#{name}", mention.status, passage.span(mention))
            for mention in passage.mentions
            for name in sorted({mention.concept, *word_lists.lexicon.broader(mention.concept)})
        ]
        for name, status, span in (*_stems(passage, word_lists.of(language)), *concepts):
            terms[f"{_MARKS[status]}{name}"].append(span)
            terms[f"{_MARKS[status]}{name}@{passage.section[:1]}"].append(span)
    return terms


def _stems(passage: Passage, lists: LanguageWords) -> Iterator[tuple[str, Status, Span]]:
    words = [
        each for each in placed_tokens(passage.text) if is_term(each[0]) and each[0] not in lists.stop_words
    ]
    stretches = iter(status_reader(lists).spans(passage.text))
    stretch, previous, previous_start = next(stretches, None), "", 0
    for stem, (_word, (start, end)) in zip(lists.stems([word for word, _span in words]), words, strict=True):
        while stretch and stretch.end <= start:
            stretch = next(stretches, None)
        status = stretch.status if stretch and stretch.start <= start else Status.STATED
        yield stem, status, (passage.start + start, passage.start + end)
        if previous:
            yield f"{previous} {stem}", status, (passage.start + previous_start, passage.start + end)
        previous, previous_start = stem, start
