"""Remarks on the examination in words that no list has.

`statements.is_aside` wants nearly every word known, and each hospital has words of its own. Here a sentence is
judged instead by how much speaks for the technique, provided that nothing in it speaks of the patient.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from classifier.caches import remember_words
from classifier.lexicon.concept import ANATOMY, EXAMINATIONS
from classifier.text.folding import words
from classifier.text.phrases import any_of, in_any_language, pattern_of, phrases, setting
from classifier.text.statements import (
    BRACKETED,
    DATE,
    OPENING_CHARACTERS,
    SIZE,
    is_about_an_organ,
    is_aside,
    is_footnote,
    is_heading,
    opens_like_a_finding,
    own_words,
    tells_of_the_patient,
    vocabulary,
)

if TYPE_CHECKING:
    from classifier.lexicon.lexicon import Lexicon

_QUANTITY = re.compile(rf"\d[ -]?{pattern_of('statements.method_units')}\b")
_DOSE = re.compile(rf"\d ?{pattern_of('statements.dose_units')}")
_YEAR_LAST = re.compile(r"(?:\b(?:19|20)|\d[./-]\d\d?[./-])\d\d\W*$")
_CLAUSE_END = re.compile(r"[:;,](?!\d)| [-–] ")
_NEUTRAL = {ANATOMY, EXAMINATIONS}
_FEWEST_SIGNS = 2
# Among the findings, after "On …" or "After …", or with an unknown subject, a sentence more often tells what was seen.
_FEWEST_SIGNS_IF_DOUBTFUL = 3
# A finding may end on where it was seen: "… on the sagittal STIR sequence", or on where the contrast went.
_FEWEST_SIGNS_IF_LATE = 4
_OPENING_WORDS = 6
_MOST_UNKNOWN_PER_SIGN = 2
_MOST_UNKNOWN_IN_NOTE = 2
_LONGEST_UNKNOWN_RUN = 3
_LONGEST_TITLE = 16
_LONGEST_REMARK = 600


def is_remark(sentence: str, language: str, *, in_front: bool) -> bool:
    """Whether a sentence is an aside, by its known words or by the signs in it."""
    parts = words(sentence)
    has_sign = any(map(_signs(language).is_sign, parts))
    if not has_sign and vocabulary(language).worth_reading.isdisjoint(parts):
        return False
    if is_aside(sentence, language, in_front=in_front):
        return True
    if not has_sign or len(sentence) > _LONGEST_REMARK or sentence.endswith("?"):
        return False
    parts = own_words(sentence, parts, language)
    if not parts or not vocabulary(language).telling.isdisjoint(parts) or is_about_an_organ(parts, language):
        return False
    weighed = _Weighed(sentence, parts, language)
    is_likely = weighed.says_how(in_front) or weighed.compares() or (in_front and weighed.is_title())
    return is_likely and not weighed.leaves_room_for_a_finding() and not names_a_finding(sentence, language)


def is_bare_title(line: str, language: str) -> bool:
    """Whether an unfinished line has only parts of the body and words of the technique, or those and a date."""
    parts = words(line)
    if len(parts) > _LONGEST_TITLE or ":" in line:
        return False
    known = vocabulary(language)
    is_dated = DATE.search(line) is not None and known.compared.isdisjoint(parts)
    if known.unknown(parts) and not is_dated:
        return False
    has_sign = any(map(_signs(language).is_sign, parts))
    return has_sign and not is_heading(line, language) and is_silent(line, language)


def is_lead_in(sentence: str, language: str) -> bool:
    """Whether the words before a colon only hand over to the findings: "The examination shows the following:"."""
    known = vocabulary(language)
    parts = words(sentence)
    if not any(_signs(language).is_sign(word) or word in known.announcing for word in parts):
        return False
    if not (known.sides.isdisjoint(parts) and known.denying.isdisjoint(parts)) or SIZE.search(sentence):
        return False
    if any(word in known.telling and word not in known.describing for word in parts):
        return False
    is_exam_that_shows = parts[-1] in known.describing and any(map(known.names_exam, parts[:3]))
    return (is_exam_that_shows or known.anatomy.isdisjoint(parts)) and not names_a_finding(sentence, language)


def hands_over(label: str, language: str) -> bool:
    """Whether a short label is a lead-in, as "The scan shows:" is, and names no part or sequence."""
    known = vocabulary(language)
    ends_so = any(word in known.describing or word in known.announcing for word in words(label)[-1:])
    return ends_so and is_lead_in(label, language)


def names_only_anatomy(line: str, language: str) -> bool:
    """Whether a short line is a heading by the lexicon's parts of the body, which are more than the lists have."""
    parts = words(line)
    if not 0 < len(parts) <= _OPENING_WORDS or not line[0].isupper():
        return False
    others = set(parts) - vocabulary(language).headings
    return others <= _anatomy_in(line, language) and not names_a_finding(line, language)


def is_silent(line: str, language: str) -> bool:
    """Whether nothing in a line describes, denies or measures, or names a finding."""
    known, parts = vocabulary(language), words(line)
    if not known.denying.isdisjoint(parts) or not known.telling.isdisjoint(parts) or SIZE.search(line):
        return False
    return not names_a_finding(line, language)


def may_be_a_finding(sentence: str, language: str) -> bool:
    """The widest test, for a report whose findings would otherwise be lost."""
    if tells_of_the_patient(sentence, language):
        return True
    is_likely = opens_like_a_finding(sentence, language) or names_a_finding(sentence, language)
    return is_likely and not is_remark(sentence, language, in_front=True)


def is_closing_note(sentence: str, language: str) -> bool:
    """Whether a report's last sentence is a notice, or gives the dose in any words."""
    if is_footnote(sentence, language):
        return True
    if not _DOSE.search(sentence) or tells_of_the_patient(sentence, language):
        return False
    return not names_a_finding(sentence, language)


def opens_like_a_remark(sentence: str, language: str) -> bool:
    """A quick look at a sentence's first characters, to spare most sentences `is_remark`."""
    return any(map(_signs(language).may_open_a_remark, words(sentence[:OPENING_CHARACTERS])))


class _Signs:
    """Which words of one language speak of the technique."""

    def __init__(self, language: str) -> None:
        def stems(key: str) -> re.Pattern[str]:
            listed = any_of(phrases(language, key))
            return re.compile(listed if setting(language, "compounds") else f"^{listed}")

        self._known = vocabulary(language)
        self._methods, self._circumstances = stems("statements.methods"), stems("statements.circumstances")
        self._products = in_any_language("statements.products")
        self.may_open_a_remark = remember_words(self._may_open_a_remark)
        self.is_sign = remember_words(self._is_sign)

    def is_method(self, word: str) -> bool:
        return word in self._known.performed or self._methods.search(word) is not None

    def _may_open_a_remark(self, word: str) -> bool:
        return word in self._known.worth_reading or self.is_method(word)

    def _is_sign(self, word: str) -> bool:
        if self.is_method(word) or self._known.names_exam(word) or word in self._known.compared:
            return True
        is_product = len(word) > 2 and word in self._products
        return is_product or self._circumstances.search(word) is not None


_signs = cache(_Signs)


class _Weighed:
    """A sentence's signs of the technique, and its words that no list has."""

    def __init__(self, sentence: str, parts: list[str], language: str) -> None:
        self._sentence, self._parts, self._language = sentence, parts, language
        self._known = known = vocabulary(language)
        self._signs = {word for word in parts if _signs(language).is_sign(word)}
        self._unknown = set(known.unknown(parts)) - self._signs
        self._subject = next((word for word in parts if word not in known.small), "")
        self._denies = not known.denying.isdisjoint(parts)

    def says_how(self, in_front: bool) -> bool:
        if self._denies or not any(_signs(self._language).is_method(word) for word in self._signs):
            return False
        weight = len(self._signs) + len(_QUANTITY.findall(self._sentence))
        names_exam = any(map(self._known.names_exam, self._signs))
        may_place_something = self._unknown and not names_exam and self._parts[-1] in self._known.anatomy
        if may_place_something or self._signs.isdisjoint(self._parts[:_OPENING_WORDS]):
            return weight >= _FEWEST_SIGNS_IF_LATE
        is_doubtful = not in_front or self._parts[0] in self._known.settings or self._subject in self._unknown
        return weight >= (_FEWEST_SIGNS_IF_DOUBTFUL if is_doubtful else _FEWEST_SIGNS)

    def compares(self) -> bool:
        """It says that something is "available for comparison", or ends on the date of what it compares with."""
        cues = self._signs & self._known.compared
        if not cues or self._subject in self._unknown or len(self._unknown) > _MOST_UNKNOWN_IN_NOTE:
            return False
        return len(cues) > 1 or (not self._denies and _YEAR_LAST.search(self._sentence[-20:]) is not None)

    def is_title(self) -> bool:
        """It opens with an examination's name, and goes on to little but parts of the body."""
        parts, known = self._parts, self._known
        opens_so = any(map(known.names_exam, parts[:2])) and parts[0] not in self._unknown | known.settings
        has_value = bool(self._sentence.partition(":")[2].strip())
        if (
            not opens_so
            or has_value
            or self._denies
            or len(parts) > _LONGEST_TITLE
            or SIZE.search(self._sentence)
        ):
            return False
        self._unknown -= _anatomy_in(self._sentence, self._language)
        return len(self._unknown) <= 1 and parts[-1] not in self._unknown

    def leaves_room_for_a_finding(self) -> bool:
        """Whether the unknown words are many, stand together, end as a disease does, or are a closing clause."""
        unknown = self._unknown
        if len(unknown) > _MOST_UNKNOWN_PER_SIGN * len(self._signs):
            return True
        if any(word.endswith(self._known.abnormal_endings) for word in unknown):
            return True
        plain = BRACKETED.sub(" ", self._sentence)
        run = 0
        for word in words(plain):
            run = run + 1 if word in unknown else 0
            if run > _LONGEST_UNKNOWN_RUN:
                return True
        *earlier, last = _CLAUSE_END.split(plain)
        closing = words(last)
        return bool(earlier) and self._signs.isdisjoint(closing) and not unknown.isdisjoint(closing)


@cache
def _lexicon() -> "Lexicon":
    # The lexicon is built on this package, so it cannot be imported with it.
    from classifier.lexicon.files import installed_lexicon

    return installed_lexicon()


def _terms(sentence: str, language: str) -> Iterator[tuple[list[str], set[str]]]:
    """The words of each term of the lexicon, and the roles of its concepts."""
    lexicon = _lexicon()
    for start, end, concepts in lexicon.finder(language).find(sentence):
        yield words(sentence[start:end]), {lexicon[name].role for name in concepts}


def _anatomy_in(sentence: str, language: str) -> set[str]:
    return {word for term, roles in _terms(sentence, language) if roles <= _NEUTRAL for word in term}


def names_a_finding(sentence: str, language: str) -> bool:
    """Whether the lexicon finds a sign, a diagnosis, a device or a quality, other than in a word of the technique."""
    technical = vocabulary(language).technical
    for term, roles in _terms(sentence, language):
        is_technical = len(term) == 1 and (term[0] in technical or _signs(language).is_method(term[0]))
        if not roles <= _NEUTRAL and not is_technical:
            return True
    return False
