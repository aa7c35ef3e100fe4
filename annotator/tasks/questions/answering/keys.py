"""What a reader types to choose an option. A grade is typed as its own number, so BI-RADS 0 is 0 and 4A is 4, A."""

import re
from collections.abc import Sequence
from itertools import takewhile

from classifier.questions.form import ABSENT, NO, PRESENCE, PRESENT, SEVERAL, UNCERTAIN, YES, YES_NO, Question

NONE = "0"
"""Says that none of a list applies, as it says "no" and "absent"."""

_FIXED = {YES: "1", NO: NONE, PRESENT: "1", ABSENT: NONE, UNCERTAIN: "2"}
_ROMAN = {"I": "1", "II": "2", "III": "3", "IV": "4", "V": "5", "VI": "6"}
_GRADE = re.compile(r"(?P<number>\d{1,2}|VI|IV|V|I{1,3})(?P<letter>[A-Za-z]?)(?![\w%]|[.,–-]\d)", re.ASCII)
_LETTER = re.compile(r"[A-Da-d](?![\w'’-])")
# What every option begins with, such as "BI-RADS " or the "T" of T1 and T2.
_SHARED_NAME = re.compile(r"\D*[^\w]|[^\W\dIV]+")


def _without_shared_name(options: Sequence[str]) -> list[str]:
    alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*options, strict=False))
    shared = _SHARED_NAME.match("".join(letters[0] for letters in alike))
    return [option[shared.end() :] if shared else option for option in options]


def _grade(option: str) -> str:
    if not (found := _GRADE.match(option)):
        return ""
    is_a_word = found["number"] in _ROMAN and found["letter"].islower() and found["letter"] not in "abc"
    return "" if is_a_word else _ROMAN.get(found["number"], found["number"]) + found["letter"].lower()


def _letter(option: str) -> str:
    return option[0].lower() if _LETTER.match(option) else ""


def _most_have_their_own(keys: Sequence[str]) -> bool:
    own = list(filter(None, keys))
    return 2 * len(own) > len(keys) and len(set(own)) == len(own)


def keys_of(question: Question) -> list[list[str]]:
    """For each choice, the ways to type it, the one that is shown first."""
    if question.kind in (YES_NO, PRESENCE):
        return [[_FIXED[choice]] for choice in question.choices]
    options = _without_shared_name(question.choices)
    places = [str(place) for place in range(1, len(options) + 1)]
    grades, letters = [_grade(each) for each in options], [_letter(each) for each in options]
    if _most_have_their_own(grades) and not (question.kind == SEVERAL and NONE in grades):
        # Beside numbered grades, "Not stated" takes a number that is none of theirs.
        spare = (key for key in map(str, [9, 8, 7, *range(90, 200)]) if key not in grades)
        return [[grade or next(spare)] for grade in grades]
    if _most_have_their_own(letters):
        return [[letter, place] if letter else [place] for letter, place in zip(letters, places, strict=True)]
    return [[place] for place in places]
