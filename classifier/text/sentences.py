"""The sentences of one section."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from classifier.text.folding import words
from classifier.text.lines import BULLETS, LINE_BREAK, Span, blocks, is_cut_short, item_number, list_marker
from classifier.text.phrases import in_any_language, openers, phrases, setting

# Every alternative matches once it has begun, so a long run of stops is read only once.
_CANDIDATE = re.compile(rf"[.!?…{BULLETS})](?:(?<=[.!?…])[.!?…]*(?: \.(?!\w))*[)\]\"'”’»]*(?:-(?!\S))?)?")
_PLAIN_STOP = re.compile(r"(?<=[a-zA-Z]{3})\.\s+(?=[A-Z][a-z]|[A-HJ-UWYZ][A-Z])")
_STRAY = re.compile(r"(?:[\s\ufeff\u200b:;,]|\.(?!\d)|[-=_*]{3,})*")
_ALPHANUMERIC = re.compile(r"[^\W_]")
_NEXT_WORD = re.compile(r"([\s\ufeff\u200b]*)[(\[\"'“‘«¿¡]*([^\W_]{0,30})")
_ITEM_NUMBER = re.compile(r"\s(\(?\d{1,2})$")
_DOTTED = re.compile(r"(?<![^\W\d])(?:[^\W\d_]{1,4}\.\s?){0,2}[^\W\d_]+$")
_NAME_SO_FAR = re.compile(r"\b(?:Dra?|Dott|Prof|Pr)\.?(?:[ -][A-Z]\w*\.?){1,3}$")
_CAPITAL_LABEL = re.compile(r"(?<=[a-zà-ÿ])\s+(?=[A-ZÀ-Þ]{3}[A-ZÀ-Þ /]{0,30}:\s)")
_COMMA_BREAK = re.compile(r",(?:[A-Z]|\d{1,2}\. )")
_UNIT_FIRST = re.compile(r"[^\W\d] [cm]m$", re.IGNORECASE)
_SMALLER_UNIT = re.compile(r"\d\d? ?(?:oz|days?|in|min|sec|mos?)\b(?! (?:ago|later|after))")
_LETTERED = re.compile(r"[;,] (\(?([b-h]))$")
_DAY_AND_MONTH = re.compile(r"\d\. \d\d?$")
_LONGEST_ASIDE = 120
_LONGEST_LABEL_WORDS = 5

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


@lru_cache(maxsize=8192)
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
            if (acronym and first == len(parts) - 1) or (
                before[: dotted.start()].endswith("-") and how == _NEVER
            ):
                return _OFTEN
            return how
    if len(parts[-1]) > 1:
        return None
    return _SELDOM if _NAME_SO_FAR.search(before) else _OFTEN


def _is_ordinal(before: str, following: str, language: str) -> bool:
    """German "der 5. Rippe"."""
    if not phrases(language, "sentences.after_ordinals"):
        return False
    parts = words(before)
    if parts and parts[-1] in ("i", "ii", "iii", "iv", "vi", "vii", "viii", "ix", "xi", "xii"):
        return _plain(following) in phrases(language, "sentences.after_ordinals") and following != "Grad"
    if not parts or not parts[-1].isdecimal() or len(parts[-1]) > 2:
        return False
    if len(following) == 4 and following.isdecimal() and _DAY_AND_MONTH.search(before):
        return True
    if following[:1].islower() or _plain(following) in phrases(language, "sentences.after_ordinals"):
        return True
    return len(parts) > 1 and parts[-2] in phrases(language, "sentences.before_ordinals")


def _ends_sentence(text: str, start: int, stop: re.Match[str], end: int, number: int, language: str) -> bool:
    if stop.end() == end:
        return True
    before = text[max(start, stop.start() - 30) : stop.start()]
    last = before.rpartition(" ")[2]
    resumes, following = _next_word(text, stop.end(), end)
    if text.startswith(",", stop.end()):
        # Some exports write a comma for each line break.
        return last[-3:].isalpha() and _COMMA_BREAK.match(text, stop.end(), end) is not None
    next_item = following.isdecimal() and item_number(list_marker(text, resumes, end, language)) == number + 1
    if resumes == stop.end():
        if next_item and number and last[-1:].isalpha():
            return True
        # "clear.The heart": a space was lost.
        glued = following[:1].isupper() and len(following) > 1 and last[-3:].isalpha() and last[-3:].islower()
        return glued and len(last) > 3 and _plain(last) not in _abbreviations(language)
    if not before.strip() or _inside_brackets(text, start, stop.end(), end):
        return False
    small = following.islower() and following[0].isalpha()
    if stop[0][0] != "." or stop[0].startswith("..."):
        return not small
    if len(stop[0]) > 1:
        return not (small and stop[0][-1] in ")]")

    how = None
    if len(last) < 4 or last.isupper() or not last.isalpha() or _plain(last) in _last_parts(language):
        if _is_ordinal(before, following, language):
            return False
        if following.isdecimal() and last in ("no", "No") and not next_item:
            return False
        how = _abbreviation(before, following, language)
    adjective = last.islower() or (last == before and last.istitle())
    if how is None and adjective and last.endswith(_truncations(language)):
        how = _SELDOM
    if how == _NEVER:
        return False
    opens = following[:1].isupper() and _plain(following) in openers(language)
    if how == _SELDOM:
        on_new_line = following[:1].isupper() and _ends_short_line(text, stop.end(), resumes)
        return opens or on_new_line or next_item
    if how == _OFTEN and following.isdecimal() and _UNIT_FIRST.search(before):
        return next_item and number > 0  # Italian "di cm. 3"
    if how == _OFTEN and _SMALLER_UNIT.match(text, resumes, end) and last.lower() not in ("mm", "cm"):
        return False  # "34 wks. 2 days"
    if not small:
        return True
    if how == _OFTEN:
        return following in ("the", "there") or text[stop.end() : resumes] == "  "
    # A small letter follows: either an abbreviation that we do not know, or a careless typist.
    if text[start].islower() or LINE_BREAK.search(text, stop.end(), resumes):
        return True
    if setting(language, "sentences.capital_nouns"):
        return False
    if _plain(following) in phrases(language, "stop_words") and following not in ("the", "there"):
        return False
    return len(last) > 5 or _plain(following) in phrases(language, "negation.before")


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
    if not (before.endswith(":") if value == 1 else value == number + 1):
        return None
    resumes, following = _next_word(text, stop.end(), end)
    if resumes == end or item_number(list_marker(text, resumes, end, language)) is not None:
        return None
    if value == 1:
        return item.start(1) if re.search(r"\s\(?2[.)]\s", text[resumes : min(end, resumes + 500)]) else None
    last = (words(before) or [""])[-1]
    if last in in_any_language("sentences.counted") or _inside_brackets(text, start, item.start(), end):
        return None
    if last in phrases(language, "stop_words") and last not in ("and", "y", "e", "et", "und"):
        return None
    return None if _plain(following) in phrases(language, "sentences.after_ordinals") else item.start(1)


def _next_lettered(text: str, start: int, bracket: int) -> int | None:
    """Where "b)" begins, if the sentence at `start` is item "a)"."""
    item = _LETTERED.search(text, max(start, bracket - 4), bracket)
    if item and text[max(0, start - 5) : start].rstrip().endswith(f"{chr(ord(item[2]) - 1)})"):
        return item.start(1)
    return None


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


def _cut(text: str, start: int, end: int, language: str) -> Iterator[Span]:
    abbreviated, truncations = _last_parts(language), _truncations(language)
    number = 0
    for position, block_end in blocks(text, start, end, language):
        position, number = _skip_markers(text, position, block_end, number, language)
        for stop in _CANDIDATE.finditer(text, position, block_end):
            if stop.start() < position:
                continue
            # Most stops are of this kind, and need none of the rules below.
            if plain := _PLAIN_STOP.match(text, stop.start(), block_end):
                before = text[max(position, stop.start() - _LONGEST_ASIDE) : stop.start()]
                last = before.rpartition(" ")[2].lower()
                whole = last.isalpha() and last.isascii() and last.strip("ivx") and last not in abbreviated
                if whole and not last.endswith(truncations) and "(" not in before:
                    yield position, stop.start() + 1
                    position = plain.end()
                    continue
            cut = None
            if stop[0] in BULLETS:
                cut = stop.start()
            elif stop[0] in ".)" and text[stop.start() - 1].isdecimal():
                cut = _next_item(text, position, stop, block_end, number, language)
            elif stop[0] == ")":
                cut = _next_lettered(text, position, stop.start())
            if (
                cut is None
                and stop[0] != ")"
                and _ends_sentence(text, position, stop, block_end, number, language)
            ):
                cut = stop.end()
            if cut is not None:
                yield position, cut
                position, number = _skip_markers(text, cut, block_end, number, language)
        if position < block_end:
            yield position, block_end


def sentence_spans(text: str, start: int, end: int, language: str) -> Iterator[Span]:
    """The sentences of `text[start:end]`, without list markers, rules, or labels that head a list."""
    for first, last in _cut(text, start, end, language):
        sentence = text[first:last].rstrip().removesuffix(",").rstrip()
        if not _ALPHANUMERIC.search(sentence):
            continue
        if sentence[-1] == ":" and len(sentence.split()) <= _LONGEST_LABEL_WORDS:
            continue
        last = first + len(sentence)
        if sentence.count(":") > 1:
            # "LIVER: Normal SPLEEN: Enlarged"
            for gap in _CAPITAL_LABEL.finditer(text, first + sentence.index(":"), last):
                if not is_cut_short(text[first : gap.start()], language):
                    yield first, gap.start()
                    first = gap.end()
        yield first, last
