"""The sentences of one section."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from classifier.caches import remember_words
from classifier.progress import may_stop
from classifier.text.folding import words
from classifier.text.lines import (
    BREAKS,
    BULLETS,
    LABEL_START,
    LINE_BREAK,
    Span,
    blocks,
    is_cut_short,
    item_number,
    list_marker,
)
from classifier.text.phrases import (
    in_any_language,
    openers,
    pattern_of,
    phrases,
    setting,
    spelled_in_any_language,
)
from classifier.text.statements import is_common_word, vocabulary

# Every alternative matches once it has begun, so a long run of stops is read only once.
_CANDIDATE = re.compile(rf"[.!?…{BULLETS})](?:(?<=[.!?…])[.!?…]*(?: \.(?!\w))*[)\]\"'”’»]*(?:-(?!\S))?)?")
_PLAIN_STOP = re.compile(r"(?<=[a-zA-Z]{3})\.\s+(?=[A-Z][a-z]|[A-HJ-UWYZ][A-Z])")
_STRAY = re.compile(r"(?:[\s\ufeff\u200b:;,]|\.(?!\d)|[-=_*]{3,})*")
_ALPHANUMERIC = re.compile(r"[^\W_]")
_NEXT_WORD = re.compile(r"([\s\ufeff\u200b]*)[(\[\"'“‘«¿¡]*([^\W_]{0,30})")
_ITEM_NUMBER = re.compile(r"\s(\(?\d{1,2})$")
_MARKER_BELOW_HEADING = re.compile(rf":[ \t]*[{BREAKS}]\s*(?:[{BULLETS}]|1\.)$")
_SECOND_ITEM = re.compile(r"\s\(?2[.)]\s")
_DOTTED = re.compile(r"(?<![^\W\d])(?:[^\W\d_]{1,4}\.\s?){0,2}[^\W\d_]+$")
_NAME_SO_FAR = re.compile(rf"\b{pattern_of('sentences.before_initials')}\.?(?:[ -][A-Z]\w*\.?){{1,3}}$")
_CAPITAL_LABEL = re.compile(r"(?<=[a-zà-ÿ])\s+(?=[A-ZÀ-Þ]{3}[A-ZÀ-Þ /]{0,30}:\s)")
_COMMA_BREAK = re.compile(r",(?:[A-Z]|\d{1,2}\. )")
_UNIT_FIRST = re.compile(r"[^\W\d] [cm]m$", re.IGNORECASE)
_SMALLER_UNIT = re.compile(
    rf"\d\d? ?{pattern_of('sentences.smaller_units')}\b(?! {pattern_of('sentences.after_durations')})"
)
_LETTERED = re.compile(r"[;,] (\(?([b-h]))$")
_DAY_AND_MONTH = re.compile(r"\d\. \d\d?$")
_ADDRESS = re.compile(r"@|www|://")
_INITIAL = re.compile(r"(?<![^\W_])[^\W\d_]$")
_ROMAN_ORDINALS = ("i", "ii", "iii", "iv", "vi", "vii", "viii", "ix", "xi", "xii")
_LONGEST_ASIDE = 120
_LONGEST_LABEL_WORDS = 5
# A shorter one in small letters may be a file's ending, or the rest of an abbreviation.
_SHORTEST_GLUED_WORD = 6

_NEVER, _SELDOM, _OFTEN = "never_end", "seldom_end", "often_end"


@cache
def _abbreviations(language: str) -> dict[str, str]:
    return {name: how for how in (_OFTEN, _SELDOM, _NEVER) for name in phrases(language, f"sentences.{how}")}


@cache
def _last_parts(language: str) -> frozenset[str]:
    return frozenset(name.split()[-1] for name in _abbreviations(language))


@cache
def _truncations(language: str) -> tuple[str, ...]:
    return tuple(phrases(language, "sentences.truncations"))


@cache
def _shortened_dimensions(language: str) -> frozenset[str]:
    whole = phrases(language, "statements.dimensions")
    beginnings = {word[:length] for word in whole for length in range(3, len(word) - 1)}
    known = vocabulary(language)
    return frozenset(beginnings - known.measures - known.anatomy - known.telling - _last_parts(language))


@remember_words
def _plain(word: str) -> str:
    return " ".join(words(word))


def _next_word(text: str, position: int, end: int) -> tuple[int, str]:
    """Where the text resumes after white space, and its first word."""
    match = _NEXT_WORD.match(text, position, end)
    return (match.end(1), match[2]) if match else (end, "")


def _abbreviation(before: str, following: str, language: str) -> str | None:
    """How readily the abbreviation that ends `before` ends a sentence; None if there is none."""
    dotted = _DOTTED.search(before)
    if not dotted:
        return None
    parts = _plain(dotted[0]).split()
    known = _abbreviations(language)
    if len(following) == 1 and f"{parts[-1]} {following.lower()}" in known:
        return _NEVER  # the first half of "z. B."
    for first in range(len(parts)):
        if how := known.get(" ".join(parts[first:])):
            # "MR." and "MS." are an examination and a disease; "Ca." is a carcinoma after a hyphen.
            acronym = dotted[0][-2:].isupper() and len(parts[-1]) > 1 and not before.isupper()
            alone = first == len(parts) - 1
            hyphenated = before[: dotted.start()].endswith("-")
            if (acronym and alone) or (hyphenated and how == _NEVER):
                return _OFTEN
            return how
    if len(parts[-1]) > 1:
        return None
    return _SELDOM if _NAME_SO_FAR.search(before) else _OFTEN


def _is_ordinal(before: str, following: str, language: str) -> bool:
    """German "der 5. Rippe"."""
    counted = phrases(language, "sentences.after_ordinals")
    parts = words(before) if counted else []
    if not parts:
        return False
    if parts[-1] in _ROMAN_ORDINALS:
        return _plain(following) in counted and following not in spelled_in_any_language(
            "sentences.not_after_roman"
        )
    if not parts[-1].isdecimal() or len(parts[-1]) > 2:
        return False
    year_follows = len(following) == 4 and following.isdecimal()
    if year_follows and _DAY_AND_MONTH.search(before):
        return True
    if following[:1].islower() or _plain(following) in counted:
        return True
    return len(parts) > 1 and parts[-2] in phrases(language, "sentences.before_ordinals")


class _Stop:
    """A stop, and the words on each side of it. `number` is that of the list item which it stands in."""

    def __init__(
        self, text: str, start: int, stop: re.Match[str], end: int, number: int, language: str
    ) -> None:
        self.text, self.start, self.end, self.language = text, start, end, language
        self.mark, self.after = stop[0], stop.end()
        self.before = text[max(start, stop.start() - 30) : stop.start()]
        self.last = self.before.rpartition(" ")[2]
        self.resumes, self.following = _next_word(text, self.after, end)
        self.small_follows = self.following.islower() and self.following[0].isalpha()
        self.in_list = number > 0
        self.next_item_follows = (
            self.following.isdecimal()
            and item_number(list_marker(text, self.resumes, end, language)) == number + 1
        )

    def ends_sentence(self) -> bool:
        text = self.text
        if text.startswith(",", self.after):
            # Some exports write a comma for each line break.
            return self.last[-3:].isalpha() and _COMMA_BREAK.match(text, self.after, self.end) is not None
        if self.resumes == self.after:
            return self._lost_its_space()
        if not self.before.strip() or _inside_brackets(text, self.start, self.after, self.end):
            return False
        if self.mark == "?)" and self.before.isupper() and text[self.after : self.resumes] == " ":
            return False  # "(CYST?) TO BE FOLLOWED UP": capitals show no new sentence here
        if self.mark[0] != "." or self.mark.startswith("..."):
            return not self.small_follows
        if len(self.mark) > 1:
            return not (self.small_follows and self.mark[-1] in ")]")
        return self._full_stop_ends_sentence()

    def _lost_its_space(self) -> bool:
        """As in "clear.The heart"."""
        last, following = self.last, self.following
        if self.next_item_follows and self.in_list and last[-1:].isalpha():
            return True
        ends_word = len(last) > 3 and last[-3:].isalpha() and last[-3:].islower()
        opens_word = len(following) > 1 and following[0].isupper()
        if ends_word and opens_word and _plain(last) not in _abbreviations(self.language):
            return True
        if self.mark != "." or not following.isalpha() or _ADDRESS.search(last):
            return False
        if following.islower():
            if following in phrases(self.language, "negation.before") and len(last) > 1:
                return self._full_stop_ends_sentence() or last in in_any_language("statements.units")
            may_open = self._sure_opener_follows() or len(following) >= _SHORTEST_GLUED_WORD
            return ends_word and may_open and self._full_stop_ends_sentence()
        if _inside_brackets(self.text, self.start, self.after, self.end):
            return False
        # "(Dotarem).Liver", "L4-L5.No", "5 mm.The", "NORMAL.NO", but not "M.Crohn" or "S.P.ECT".
        after_initial = _INITIAL.search(last) is not None
        if following.isupper():
            elided = self.text.startswith(("'", "’"), self.after + 1)
            labels = not after_initial and LABEL_START.match(self.text, self.after, self.end) is not None
            plainly_new = elided or labels or (len(last) > 4 and last.isalpha() and len(following) > 1)
        else:
            plainly_new = following.istitle() and bool(last)
        if after_initial and _plain(following) not in openers(self.language):
            return False
        return plainly_new and self._full_stop_ends_sentence()

    def _full_stop_ends_sentence(self) -> bool:
        last, language = self.last, self.language
        how = None
        plain_word = len(last) > 3 and last.isalpha() and not last.isupper()
        if not plain_word or _plain(last) in _last_parts(language):
            if _is_ordinal(self.before, self.following, language) or self._is_number_sign():
                return False
            how = _abbreviation(self.before, self.following, language)
        adjective = last.islower() or (last == self.before and last.istitle())
        if how is None and adjective and last.endswith(_truncations(language)):
            how = _SELDOM
        if how and self._is_unit():
            how = _OFTEN
        if how == _NEVER or self._shortens_a_dimension():
            return False
        if how == _SELDOM:
            return self._sentence_plainly_follows()
        if how == _OFTEN:
            return self._ends_after_unit()
        return not self.small_follows or self._ends_before_small_letter()

    def _shortens_a_dimension(self) -> bool:
        """As in "diam. 5 mm" and "thickn. 3 mm"."""
        if not self.following[:1].isdecimal() or (self.next_item_follows and self.in_list):
            return False
        return _plain(self.last) in _shortened_dimensions(self.language)

    def _is_unit(self) -> bool:
        """After a number, "min." is minutes and not "minimal"."""
        follows_number = self.before.removesuffix(self.last).rstrip()[-1:].isdecimal()
        return follows_number and self.last in in_any_language("sentences.units_of_time")

    def _is_number_sign(self) -> bool:
        """As in "image no. 4"."""
        is_sign = self.last in spelled_in_any_language("sentences.number_signs")
        return is_sign and self.following.isdecimal() and not self.next_item_follows

    def _sentence_plainly_follows(self) -> bool:
        if self.next_item_follows:
            return True
        if not self.following[:1].isupper():
            return False
        opener_follows = _plain(self.following) in openers(self.language)
        if opener_follows or _ends_short_line(self.text, self.after, self.resumes):
            return True
        # "Ergüsse bds. Herz normal": said of the noun before it, "on both sides" is not said of an organ after it.
        follows_noun = self.before.removesuffix(self.last).rstrip().rpartition(" ")[2].istitle()
        is_both = self.last in phrases(self.language, "sides.both")
        return is_both and follows_noun and _plain(self.following) in phrases(self.language, "titles.organs")

    def _ends_after_unit(self) -> bool:
        """After a unit, or another abbreviation that often ends a sentence."""
        if self.text.startswith(" (", self.after) and "." in self.last:
            return False  # "i.v. (120 ml)"
        if self.following.isdecimal() and _UNIT_FIRST.search(self.before):
            return self.next_item_follows and self.in_list  # Italian "di cm. 3"
        if _SMALLER_UNIT.match(self.text, self.resumes, self.end) and self.last.lower() not in ("mm", "cm"):
            return False  # "34 wks. 2 days"
        two_spaces = self.text[self.after : self.resumes] == "  "
        return not self.small_follows or two_spaces or self._sure_opener_follows()

    def _ends_before_small_letter(self) -> bool:
        """Either an abbreviation that we do not know, or a careless typist."""
        language, following = self.language, _plain(self.following)
        if self.text[self.start].islower() or LINE_BREAK.search(self.text, self.after, self.resumes):
            return True
        if following in phrases(language, "stop_words") and not self._sure_opener_follows():
            return False
        if setting(language, "sentences.capital_nouns"):
            # Long words are abbreviated too, so this one must be known to be whole.
            is_whole = is_common_word(_plain(self.last), language)
            return len(self.last) > 5 and (is_whole or self._sure_opener_follows())
        denies = following in phrases(language, "negation.before")
        is_whole = len(self.last) > 5 or is_common_word(_plain(self.last), language)
        return is_whole or denies or self._sure_opener_follows()

    def _sure_opener_follows(self) -> bool:
        return self.following in phrases(self.language, "sentences.sure_openers")


def _ends_short_line(text: str, stop: int, resumes: int) -> bool:
    """Whether the line ends here although there was room for more."""
    if not LINE_BREAK.search(text, stop, resumes):
        return False
    return stop < 50 or LINE_BREAK.search(text, stop - 50, stop) is not None


def _inside_brackets(text: str, start: int, position: int, end: int) -> bool:
    opening = text.rfind("(", max(start, position - _LONGEST_ASIDE), position)
    if opening < 0 or text.find(")", opening, position) >= 0:
        return False
    closing = text.find(")", position, min(end, position + _LONGEST_ASIDE))
    return closing >= 0 and text.find("(", position, closing) < 0


def _next_item(
    text: str, start: int, stop: re.Match[str], end: int, number: int, language: str
) -> int | None:
    """Where a list item begins that follows one with no stop: "1. Cardiomegaly 2. Effusion"."""
    item = _ITEM_NUMBER.search(text, max(start, stop.start() - 4), stop.start())
    if not item or not text[stop.end() : stop.end() + 1].isspace():
        return None
    before = text[max(start, item.start() - 30) : item.start()].rstrip()
    value = int(item[1].lstrip("("))
    expected = before.endswith(":") if value == 1 else value == number + 1
    if not expected:
        return None
    resumes, following = _next_word(text, stop.end(), end)
    if resumes == end or item_number(list_marker(text, resumes, end, language)) is not None:
        return None
    if value == 1:
        return item.start(1) if _SECOND_ITEM.search(text, resumes, min(end, resumes + 500)) else None
    parts = words(before)
    last = parts[-1] if parts else ""
    if last in in_any_language("sentences.counted") or _inside_brackets(text, start, item.start(), end):
        return None
    if last in phrases(language, "stop_words") and last not in in_any_language("conjunctions"):
        return None
    return None if _plain(following) in phrases(language, "sentences.after_ordinals") else item.start(1)


def _next_lettered(text: str, start: int, bracket: int) -> int | None:
    """Where "b)" begins, if the sentence at `start` is item "a)"."""
    item = _LETTERED.search(text, max(start, bracket - 4), bracket)
    if not item:
        return None
    previous_letter = chr(ord(item[2]) - 1)
    return item.start(1) if text[max(0, start - 5) : start].rstrip().endswith(f"{previous_letter})") else None


def _skip_markers(text: str, position: int, end: int, number: int, language: str) -> tuple[int, int]:
    """Where the next sentence's words begin, and the number of the list item that it belongs to."""
    while position < end:
        if stray := _STRAY.match(text, position, end):
            position = stray.end()
        marker = list_marker(text, position, end, language)
        if not marker:
            break
        value = item_number(marker)
        if value not in (None, 1, number + 1) and marker[0].endswith("."):
            _, following = _next_word(text, marker.end(), end)
            if _plain(following) in phrases(language, "sentences.after_ordinals"):
                break
        position, number = marker.end(), value or number
    return position, number


@cache
def _whole_words(language: str) -> Callable[[str], bool]:
    """Tells whether the word before a stop can be no abbreviation or numeral."""
    last_parts, truncations = _last_parts(language), _truncations(language)

    def is_whole(written: str) -> bool:
        last = written.lower()
        if not (last.isalpha() and last.isascii()):
            return False
        roman = not last.strip("ivx")
        return not (roman or last in last_parts or last.endswith(truncations))

    return remember_words(is_whole)


def _cut_at(text: str, start: int, stop: re.Match[str], end: int, number: int, language: str) -> int | None:
    """Where the sentence that began at `start` ends, if it does at this stop, bracket or bullet."""
    cut = None
    may_be_a_marker = stop[0] in BULLETS or text[stop.start() - 1] == "1"
    if may_be_a_marker and _MARKER_BELOW_HEADING.search(text, max(start, stop.start() - 20), stop.end()):
        return None  # the lines were joined, so that the heading stays with its first item
    if stop[0] in BULLETS:
        cut = stop.start()
    elif stop[0] in ".)" and text[stop.start() - 1].isdecimal():
        cut = _next_item(text, start, stop, end, number, language)
    elif stop[0] == ")":
        cut = _next_lettered(text, start, stop.start())
    if cut is not None or stop[0] == ")":
        return cut
    if stop.end() == end or _Stop(text, start, stop, end, number, language).ends_sentence():
        return stop.end()
    return None


def _cut(text: str, start: int, end: int, language: str) -> Iterator[Span]:
    number = 0
    is_whole_word = _whole_words(language)
    for position, block_end in blocks(text, start, end, language):
        may_stop()
        position, number = _skip_markers(text, position, block_end, number, language)
        for stop in _CANDIDATE.finditer(text, position, block_end):
            place = stop.start()
            if place < position:
                continue
            # Most stops follow a whole word in no bracket, and need none of the other rules.
            if plain := _PLAIN_STOP.match(text, place, block_end):
                before = text[
                    position if place - position < _LONGEST_ASIDE else place - _LONGEST_ASIDE : place
                ]
                if "(" not in before and is_whole_word(before.rpartition(" ")[2]):
                    yield position, place + 1
                    position = plain.end()
                    continue
            may_stop()
            if (cut := _cut_at(text, position, stop, block_end, number, language)) is not None:
                yield position, cut
                position, number = _skip_markers(text, cut, block_end, number, language)
        if position < block_end:
            yield position, block_end


def sentence_spans(text: str, start: int, end: int, language: str) -> Iterator[Span]:
    """The sentences of `text[start:end]`, without list markers, rules, or labels that head a list."""
    for first, last in _cut(text, start, end, language):
        sentence = text[first:last]
        if sentence[-1:] == "." and sentence[0].isalnum() and ":" not in sentence:
            yield first, last
            continue
        sentence = sentence.rstrip().removesuffix(",").rstrip()
        if not sentence[:1].isalnum() and not _ALPHANUMERIC.search(sentence):
            continue
        if sentence[-1] == ":" and len(sentence.split()) <= _LONGEST_LABEL_WORDS:
            continue
        last = first + len(sentence)
        if sentence.count(":") > 1:
            # "LIVER: Normal SPLEEN: Enlarged"
            for gap in _CAPITAL_LABEL.finditer(text, first + sentence.index(":"), last):
                if not is_cut_short(text[max(first, gap.start() - 30) : gap.start()], language):
                    yield first, gap.start()
                    first = gap.end()
        yield first, last
