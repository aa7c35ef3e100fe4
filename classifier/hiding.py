"""Taking sections and stated categories out of a report's text, with every offset left as it was."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from classifier.document import Document, Section
from classifier.languages import read
from classifier.text.assessment import CATEGORY, NAME, mentions
from classifier.text.folding import words
from classifier.text.phrases import in_any_language, phrases, setting
from classifier.text.sentences import sentence_spans
from classifier.word_lists import WordLists

Span = tuple[int, int]

ASSESSMENT, DENSITY = "assessment", "density"
CATEGORIES = (ASSESSMENT, DENSITY)

MARK = "▒"
FILL = "\u2060"
"""It has no width, so a gap on a page does not show how long the hidden words are."""

_CONCEPTS = {
    ASSESSMENT: [f"birads_{number}" for number in range(7)],
    DENSITY: ["fatty_breast", "scattered_density", "dense_breast"],
}
_WORD = re.compile(r"[^\W_]+")
_MEASURE = re.compile(r"\d ?[mc]m\b", re.IGNORECASE)
_ACR_NUMBER = re.compile(r"\bACR[ :-]{0,3}(?:[0-6][a-cA-C]?|IV|V|I{1,3})\b(?![.,]\d)")
_ACR_LETTER = re.compile(r"\bACR[ :(-]{0,3}[a-dA-D]\b")
_DENSITY_GRADE = re.compile(r"(?:[a-d1-4]|IV|I{1,3})(?!\w|[.,]\d| ?[mc]m)", re.IGNORECASE)
_DENSITY_LETTER = re.compile(r"[a-d](?!\w)", re.IGNORECASE)
_GOES_ON = re.compile(r" [^\W\d]")
_SHORTEST_ROOT = 5
_LONGEST_VALUE = 8
"""In words, of what stands under a label such as "Breast density:"."""
_CLOSELY = 3
_REACH = 4
"""How many words may stand between "density" and its letter."""


class _Word(NamedTuple):
    start: int
    end: int
    plain: str


@cache
def _entries(name: str, language: str) -> dict[str, list[list[str]]]:
    """A list of `hiding.toml`, by the start of each entry. Reports in any language borrow English wording."""
    listed = ",".join(read(each, "hiding").get(name, "") for each in {language, "en"})
    found: dict[str, list[list[str]]] = {}
    for entry in filter(None, map(words, listed.split(","))):
        found.setdefault(entry[0][:_SHORTEST_ROOT], []).append(entry)
    return found


def _sides() -> frozenset[str]:
    return in_any_language("sides.left", "sides.right", "sides.both")


def _begins(word: _Word, listed: str) -> bool:
    return word.plain.startswith(listed) if len(listed) >= _SHORTEST_ROOT else word.plain == listed


class _Sentence:
    def __init__(self, text: str, span: Span, language: str) -> None:
        self.text, self.language = text, language
        self.start, self.end = span
        self.words = [_Word(*each.span(), "".join(words(each[0]))) for each in _WORD.finditer(text, *span)]

    def places(self, name: str) -> list[range]:
        """Where the entries of a list stand among the words."""
        found = []
        for place, word in enumerate(self.words):
            for entry in _entries(name, self.language).get(word.plain[:_SHORTEST_ROOT], ()):
                here = self.words[place : place + len(entry)]
                if len(here) == len(entry) and all(map(_begins, here, entry)):
                    found.append(range(place, place + len(entry)))
        return found

    def spans(self, name: str) -> list[Span]:
        return [(self.words[each[0]].start, self.words[each[-1]].end) for each in self.places(name)]

    def matches(self, pattern: re.Pattern[str]) -> list[Span]:
        return [each.span() for each in pattern.finditer(self.text, self.start, self.end)]

    def graded(self, name: str, grade: re.Pattern[str]) -> Iterator[Span]:
        """Each entry of a list that a grade follows, with nothing between them but words like "type"."""
        between = {place for each in self.places("fillers") for place in each}
        for entry in self.places(name):
            for place in range(entry.stop, min(entry.stop + _REACH, len(self.words))):
                word = self.words[place]
                found = grade.match(self.text, word.start, self.end)
                # "A" is a small word too, so before another word it is a grade only after one like "type".
                is_small_word = word.plain == "a" and _GOES_ON.match(self.text, word.end)
                if found and (place - 1 in between or not is_small_word):
                    yield self.words[entry.start].start, found.end()
                if found or place not in between:
                    break

    def is_only(self, *names: str) -> bool:
        """Whether it has no word but those of these lists, small words, sides and categories."""
        listed = {place for name in (*names, "fillers") for each in self.places(name) for place in each}
        small = phrases(self.language, "stop_words") | _sides()
        return all(
            place in listed or word.plain in small or CATEGORY.match(self.text, word.start, word.end)
            for place, word in enumerate(self.words)
        )

    def gloss_ends(self, place: int) -> int:
        """The end of the words that explain a category which ends at `place`. A finding after them is kept."""
        end = next((start for start, _end in self.spans("onward") if start >= place), self.end)
        return place if _MEASURE.search(self.text, place, end) else end

    def is_of_a_lesion(self, texture: Span) -> bool:
        """Whether a lesion is named before it or closely after, as in "a dense, irregular mass"."""
        following = [word.end for word in self.words if word.start >= texture[1]][:_CLOSELY]
        limit = min(
            [max(following, default=texture[1]), *(s for s, _ in self.spans("onward") if s >= texture[1])]
        )
        return any(end <= limit for _start, end in self.spans("lesions"))

    @property
    def acr_is_assessment(self) -> bool:
        return bool(setting(self.language, "birads.acr_is_category"))


def _assessment(sentence: _Sentence, named: list[Span]) -> list[Span]:
    stated = [*named, *sentence.matches(NAME), *sentence.graded("categories", CATEGORY)]
    if sentence.acr_is_assessment:
        stated += sentence.matches(_ACR_NUMBER)
    verdicts = sentence.spans("verdicts")
    names = sentence.spans("assessments")
    # As in "Left: 4", on a line of its own.
    is_one_side = sentence.matches(CATEGORY) and any(word.plain in _sides() for word in sentence.words)
    if (stated or verdicts or names or is_one_side) and sentence.is_only("verdicts", "assessments"):
        return [(sentence.start, sentence.end)]
    if not stated:
        return names
    first = min(stated)[0]
    last = max(end for _start, end in [*stated, *sentence.matches(CATEGORY)])
    return [(first, max(last, sentence.gloss_ends(last))), *verdicts, *names]


def _density(sentence: _Sentence, named: list[Span]) -> list[Span]:
    stated = [*named, *sentence.matches(_ACR_LETTER), *sentence.spans("compositions")]
    stated += sentence.graded("densities", _DENSITY_GRADE)
    if not sentence.acr_is_assessment:
        stated += sentence.matches(_ACR_NUMBER)
    lesions = sentence.spans("lesions")
    textures = [*sentence.spans("textures"), *sentence.graded("types", _DENSITY_LETTER)]
    if textures and (stated or (sentence.spans("tissues") and not sentence.is_of_a_lesion(min(textures)))):
        stated += textures
    if not stated:
        return []
    first, last = min(stated)[0], max(end for _start, end in stated)
    # Lesions that follow are those which dense tissue "may obscure", and that wording tells the density too.
    if any(end <= first for _start, end in lesions) or _MEASURE.search(sentence.text, sentence.start, last):
        return stated
    return [(sentence.start, max(last, sentence.gloss_ends(last)))]


def _named(document: Document, category: str, word_lists: WordLists, span: Span) -> list[Span]:
    """The lexicon's terms for the category, a study's own among them."""
    lexicon, start = word_lists.lexicon, span[0]
    return [
        (start + term.start, start + term.end)
        for term in lexicon.finder(document.language).find(document.text[slice(*span)])
        if any(lexicon.is_a(name, each) for name in term.concepts for each in _CONCEPTS[category])
    ]


def _sentences(document: Document, sections: Sequence[Section]) -> Iterator[Span]:
    """Of all sections, with the headers and labels between them."""
    text = document.text
    cuts = sorted({0, len(text), *(place for each in sections for place in (each.start, each.body))})
    for place, limit in pairwise(cuts):
        for start, end in [*sentence_spans(text, place, limit, document.language), (limit, limit)]:
            yield from (span for span in [(place, start), (start, end)] if _WORD.search(text, *span))
            place = end


def category_spans(
    document: Document, sections: Sequence[Section], categories: Collection[str], word_lists: WordLists
) -> list[Span]:
    """Wherever the text states one of `CATEGORIES`, an earlier examination's too, with the words that spell it out."""
    text, found = document.text, []
    if ASSESSMENT in categories:
        # These may run over a line's end, as under the header "BI-RADS:".
        for each in mentions(text, 0, len(text)):
            if category := CATEGORY.match(text, each.category_start):
                found.append((each.start, category.end()))
    rules = {ASSESSMENT: _assessment, DENSITY: _density}
    follows_label = False
    for span in _sentences(document, sections) if categories else ():
        sentence = _Sentence(text, span, document.language)
        stated = [
            each
            for name in categories
            for each in rules[name](sentence, _named(document, name, word_lists, span))
        ]
        is_its_value = follows_label and len(sentence.words) <= _LONGEST_VALUE
        found += [span] if is_its_value else stated
        follows_label = bool(stated) and text[slice(*span)].rstrip().endswith(":")
    return found


def section_spans(document: Document, sections: Sequence[Section], kinds: Collection[str]) -> list[Span]:
    """Headers stay. A split that came with the report may have sentences of a kind outside such a section."""
    bodies = [(each.body, each.end) for each in sections if each.kind in kinds]
    return bodies + [(each.start, each.end) for each in document.sentences if each.section in kinds]


def joined(text: str, spans: Iterable[Span]) -> list[Span]:
    """In order and trimmed, with those made one that overlap or have only spaces between them."""
    found: list[Span] = []
    for start, end in sorted(spans):
        if found and not text[found[-1][1] : start].strip(" "):
            found[-1] = (found[-1][0], max(end, found[-1][1]))
        else:
            found.append((start, end))
    trimmed = [
        (end - len(text[start:end].lstrip()), start + len(text[start:end].rstrip())) for start, end in found
    ]
    return [(start, end) for start, end in trimmed if start < end]


def masked(text: str, spans: Iterable[Span]) -> str:
    """`text` at the same length, with one `MARK` for each hidden stretch."""
    parts, place = [], 0
    for start, end in joined(text, spans):
        parts += [text[place:start], MARK.ljust(end - start, FILL)]
        place = end
    return "".join([*parts, text[place:]])
