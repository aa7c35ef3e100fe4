"""The greeting and the title with which a text under no header begins."""

import re
from itertools import pairwise

from classifier.text import headers
from classifier.text.folding import words
from classifier.text.headers import (
    is_title,
)
from classifier.text.lines import (
    MARKER,
    Span,
    has_blank_line,
    is_cut_short,
    is_finished,
)
from classifier.text.phrases import phrases
from classifier.text.sentences import sentence_spans
from classifier.text.statements import (
    DATE,
    SIZE,
    describes,
    is_heading,
    names_a_complaint,
    opens_like_a_finding,
    vocabulary,
)
from classifier.text.technique import is_silent

_LONGEST_TITLE = 200
_LONGEST_HEAD = 70
_MOST_HEAD_LINES = 8
_LONGEST_SHORTENED = 8
_SHORTENED_END = re.compile(r" [^\W\d_]{2,3}\.$")
_LABEL_END = re.compile(r":(?!\d)")
_RUN_IN_TITLE = re.compile(r"(?:[A-ZÀ-Þ][A-ZÀ-Þ,-]* ){3,20}(?=[A-ZÀ-Þ][a-zà-ÿ])")


def end_of_title(text: str, lines: list[Span], language: str) -> int | None:
    """Where the letterhead and the title end, told by their words and then by their place."""
    end = _end_of_exam_name(text, lines, language)
    if end and all(end != last for _, last in lines[:_MOST_HEAD_LINES]):
        return end
    rest = [line for line in lines[: 2 * _MOST_HEAD_LINES] if line[0] >= (end or 0)]
    return _end_of_head(text, rest, language) or end


def _end_of_exam_name(text: str, lines: list[Span], language: str) -> int | None:
    """Where the name of the examination ends, if one stands among the first lines."""
    end = None
    for index, (first, last) in enumerate(lines[:_MOST_HEAD_LINES]):
        line = text[first:last]
        below = text[slice(*lines[index + 1])] if index + 1 < len(lines) else ""
        short, goes_on = len(line) < _LONGEST_TITLE, below[:1].islower()
        if end:
            wrapped = short and not is_finished(line) and _is_plain(line, language)
            if not wrapped:
                break
            end = last
        elif short and is_title(line, language):
            runs_on = is_cut_short(line, language) or (goes_on and not line.islower())
            if runs_on and not _is_plain(below, language):
                break
            end = last
        elif (shouted := _RUN_IN_TITLE.match(line)) and is_title(shouted[0], language):
            return first + shouted.end()
        elif is_finished(line) or len(line) > 60 or goes_on:
            break
    return end


def _end_of_head(text: str, lines: list[Span], language: str) -> int | None:
    """Where the lines end that stand above the prose as a letterhead and a title do, whatever their words."""
    end = None
    for (first, last), (next_first, next_last) in pairwise(lines[:_MOST_HEAD_LINES]):
        line, below = text[first:last], text[next_first:next_last]
        is_set_off = has_blank_line(text, last, next_first)
        may_go_on = not is_set_off and (below[0].islower() or is_cut_short(line, language))
        if may_go_on or not _may_be_a_head(line, language):
            break
        stands_out = is_set_off or DATE.search(line) is not None or (line.isupper() and not below.isupper())
        if not _is_head(line, stands_out or is_title(below, language), language):
            break
        end = last
    return end


def _is_head(line: str, stands_out: bool, language: str) -> bool:
    """An examination's name may hold a disease, as "CT for renal stones" does, if the line stands out."""
    parts = words(line)
    if is_finished(line):
        return (
            _names_exam(parts[:2], language)
            and is_silent(line, language)
            and len(parts) <= _LONGEST_SHORTENED
        )
    if _names_exam(parts, language):
        return stands_out or is_silent(line, language)
    is_telegraphic = opens_like_a_finding(line, language) and not line.isupper()
    return stands_out and not is_telegraphic and is_silent(line, language)


def _names_exam(parts: list[str], language: str) -> bool:
    return any(map(vocabulary(language).names_exam, parts))


def _may_be_a_head(line: str, language: str) -> bool:
    """A head is short and no sentence, says nothing of what is seen or asked, and is no heading of a part."""
    is_sentence = is_finished(line) and not _SHORTENED_END.search(line)
    if len(line) > _LONGEST_HEAD or is_sentence or _LABEL_END.search(line) or MARKER.match(line):
        return False
    if describes(line, language) or SIZE.search(line) or is_heading(line, language):
        return False
    return vocabulary(language).denying.isdisjoint(words(line)[:1]) and not names_a_complaint(line, language)


def opens_with(text: str, first: int, last: int, key: str, language: str) -> bool:
    opening = words(text[first : min(last, first + 30)])
    return any(" ".join(opening[:length]) in phrases(language, key) for length in (1, 2, 3, 4))


def end_of_greeting(text: str, lines: list[Span], language: str) -> int | None:
    """Where the salutation and thanks that open a letter end."""
    end = None
    for first, last in lines[:4]:
        if not opens_with(text, first, last, "sentences.greetings", language):
            break
        # The findings may begin on the line of the thanks.
        end = next(sentence_spans(text, first, last, language), (first, last))[1]
        if text[end:last].strip(", "):
            break
        end = last
    return end


def _is_plain(line: str, language: str) -> bool:
    return line[:1].isalpha() and headers.is_organ_label(" ".join(words(line)), language)
