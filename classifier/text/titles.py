"""The greeting and the title with which a text under no header begins."""

import re

from classifier.text import headers
from classifier.text.folding import words
from classifier.text.headers import (
    is_title,
)
from classifier.text.lines import (
    Span,
    is_cut_short,
    is_finished,
)
from classifier.text.phrases import phrases
from classifier.text.sentences import sentence_spans
from classifier.text.statements import is_heading
from classifier.text.technique import is_silent

_LONGEST_TITLE = 200
_RUN_IN_TITLE = re.compile(r"(?:[A-ZÀ-Þ][A-ZÀ-Þ,-]* ){3,20}(?=[A-ZÀ-Þ][a-zà-ÿ])")


def end_of_title(text: str, lines: list[Span], language: str) -> int | None:
    """Where the name of the examination ends, if one stands among the first lines."""
    end = None
    for index, (first, last) in enumerate(lines[:8]):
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
        elif index == 0 and _is_set_as_a_title(line, below, language):
            end = last
        elif is_finished(line) or len(line) > 60 or goes_on:
            break
    return end


def _is_set_as_a_title(line: str, below: str, language: str) -> bool:
    """Whether a first line stands out by its capitals, and neither tells of the patient nor heads a part."""
    if not line.isupper() or below.isupper() or not below or not line[-1].isalnum() or ":" in line:
        return False
    return len(line) < _LONGEST_TITLE and not is_heading(line, language) and is_silent(line, language)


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
