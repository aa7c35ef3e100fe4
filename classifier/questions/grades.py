"""The grade that a report gives on a named scale: "BI-RADS 4a", "Fazekas grade II", "density c"."""

import re
from collections.abc import Iterator, Sequence

from classifier.document import CONCLUSION, HISTORY
from classifier.questions.form import Question
from classifier.questions.passage import Passage
from classifier.questions.phrases import PhraseReader, spaced
from classifier.questions.reading import Reading
from classifier.questions.seeking import FAINT, FULL, LIKELY, Hit
from classifier.questions.vocabulary import Word
from classifier.text.assessment import mentions
from classifier.text.birads import birads
from classifier.text.split import split_report
from classifier.text.status import Status

_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "v": "5", "vi": "6"}
_CODE = re.compile(
    r"(?:(?P<number>\d{1,2}|vi|iv|v|i{1,3})(?P<letter>[a-fsx]|(?-i: [BC]))?|(?P<alone>[a-e]))"
    r"(?![^\W_]|[.,]\d| ?(?:mm|cm|%))",
    re.IGNORECASE,
)
_AFTER_A_CODE = re.compile(r"\s*(?:$|[-–:.,)(=])")
_DENSITIES = ("fatty_breast", "scattered_density", "heterogeneously_dense", "extremely_dense")
_DENSITY_CODES = (("a", "b", "c", "d"), ("1", "2", "3", "4"))
_BREAST = "0"
_LONGEST_NAME = 3
_MOST_FILLERS = 4


def _code(match: re.Match[str]) -> str:
    number = (match["number"] or "").lower()
    return (_ROMAN.get(number, number) + (match["letter"] or match["alone"] or "").strip()).lower()


class Scale:
    """A question's options as the codes of a scale, where they are such: "2", "2 benign", "Grade II"."""

    def __init__(self, question: Question, reader: PhraseReader) -> None:
        self.codes: dict[str, str] = {}
        self._descriptions: dict[str, str] = {}
        titles = [question.name, *question.terms]
        for option in question.options:
            if found := _coded(option, reader):
                title, code, self._descriptions[option] = found
                self.codes.setdefault(code, option)
                titles.append(title)
        if 2 * len(self.codes) <= len(question.options):
            self.codes = {}
        named = [reader.words(title) for title in titles]
        self._names = {name for title in named for name in _runs(title)}
        self._is_density = tuple(self.codes) in _DENSITY_CODES and any(
            "density" in word.lists for title in named for word in title
        )
        is_unnamed = not self._names and {"0", "5"} <= self.codes.keys()
        self._is_birads = ("birads" in self._names or is_unnamed) and not self._is_density
        if self._is_density:
            self._names = {"acr", "birads"} if "a" in self.codes else {"acr"}

    def without_code(self, option: str) -> str:
        """The words that describe it: "benign", of "2 benign"."""
        return self._descriptions.get(option, option) if self.codes else option

    def hits(self, reading: Reading) -> dict[str, list[Hit]]:
        """By option."""
        found: dict[str, list[Hit]] = {}
        for code, hit in self._given(reading) if self.codes else ():
            if option := self.codes.get(code) or self.codes.get(code.rstrip("abcdefsx")):
                found.setdefault(option, []).append(hit)
        return found

    def _given(self, reading: Reading) -> Iterator[tuple[str, Hit]]:
        if self._is_birads and (
            category := birads(reading.text, split_report(reading.text, reading.language))
        ):
            yield category.lower(), _birads_hit(reading, category)
            return
        for number, passage in enumerate(reading.passages):
            strength = {HISTORY: FAINT, CONCLUSION: FULL}.get(passage.section, LIKELY)
            for code, stretch in self._named_in(passage, reading.area if self._is_density else ""):
                before = passage.words_before(stretch[0], _MOST_FILLERS)
                is_earlier = self._is_birads or any("earlier" in word.lists for word in before)
                yield code, Hit(number, stretch, FAINT if is_earlier else strength, Status.STATED)
            for mention in passage.mentions if self._is_density else ():
                if mention.concept in _DENSITIES:
                    code = list(self.codes)[_DENSITIES.index(mention.concept)]
                    yield code, Hit(number, mention[:2], strength, mention.status)

    def _named_in(self, passage: Passage, area: str) -> Iterator[tuple[str, tuple[int, int]]]:
        """Each code that follows the scale's name, with the place of both."""
        for place, word in enumerate(passage.words):
            match = _CODE.match(passage.text, word.start)
            is_an_article = (
                match and match["alone"] == "a" and not _AFTER_A_CODE.match(passage.text, match.end())
            )
            if not match or is_an_article or _is_version(passage.words, place):
                continue
            for last in range(place - 1, max(place - _MOST_FILLERS - 1, 0) - 1, -1):
                before = passage.words[max(0, last + 1 - _LONGEST_NAME) : last + 1]
                if self._ends_in_its_name(before, is_of_the_breast=area == _BREAST and bool(match["alone"])):
                    yield _code(match), (before[-1].start, match.end())
                    break
                if "grading" not in before[-1].lists and not _is_version(passage.words, last):
                    break

    def _ends_in_its_name(self, words: Sequence[Word], is_of_the_breast: bool) -> bool:
        lists = words[-1].lists
        if self._is_density and ("density" in lists or (is_of_the_breast and "density_type" in lists)):
            return True
        return any(
            "".join(word.plain for word in words[start:]) in self._names for start in range(len(words))
        )


def _is_version(words: Sequence[Word], place: int) -> bool:
    """Either part of "v2.1"."""

    def begins_one(first: int) -> bool:
        if not 0 <= first < len(words) - 1:
            return False
        letter, number = words[first : first + 2]
        return letter.plain == "v" and letter.end == number.start

    return begins_one(place) or begins_one(place - 1)


def _coded(option: str, reader: PhraseReader) -> tuple[str, str, str] | None:
    """What stands before an option's code, the code, and what follows. "6 months" has none."""
    text = spaced(option)
    all_words = reader.words(option)
    if any(name.startswith("units.") for word in all_words[1:] for name in word.lists):
        return None
    for place, word in enumerate(all_words[: _LONGEST_NAME + 1]):
        match = _CODE.match(text, word.start)
        is_a_word = match and match["alone"] and not _AFTER_A_CODE.match(text, match.end())
        if match and not (is_a_word and place):
            return text[: word.start], _code(match), text[match.end() :]
    return None


def _runs(title: Sequence[Word]) -> Iterator[str]:
    """The ways in which a report may name the scale: any words of a title that stand together, written as one."""
    kept = [word.plain for word in title if not word.lists & {"grading", "stop", "asking"}]
    for start in range(len(kept)):
        for end in range(start + 1, min(start + _LONGEST_NAME, len(kept)) + 1):
            # The "RADS" of "PI-RADS" is also that of "BI-RADS".
            if not (start and len(kept[start - 1]) <= 2) and kept[start:end] != ["rads"]:
                yield "".join(kept[start:end])


def _birads_hit(reading: Reading, category: str) -> Hit:
    text = reading.text
    places = [each.category_start for each in mentions(text, 0, len(text)) if each.category == category]
    place = places[-1] if places else text.rfind("ACR")
    return Hit(reading.place_of(place), (0, 0), FULL, Status.STATED)
