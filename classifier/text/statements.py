"""What a sentence or a line is about, by its words: the technique, an earlier examination, what is seen.

To leave out a finding is worse than to keep a line of technique. So a sentence is an aside only if all or
nearly all of its words are known to say nothing of the patient.
"""

import re
from collections.abc import Iterable
from functools import cache
from itertools import pairwise

from classifier.text.folding import words
from classifier.text.headers import title_words
from classifier.text.phrases import any_of, in_any_language, pattern_of, phrases, spellings

# "12", "1.5", "3d", "t2w", "b1000", "120ml"
_FIGURE = re.compile(r"[a-z]{0,2}\d[\d.,]*[a-z]{0,3}\d?")
_NUMBER = re.compile(r"\d[\d.,x]*(?:[cm]m\d?|ml|cc)?")
_LEVEL = re.compile(r"(?:[ctlsd]|th)\d\d?")
SIZE = re.compile(r"\d ?[cm]m\b", re.IGNORECASE)
DATE = re.compile(r"\b(?:\d\d?[./-]\d\d?[./-]\d{2,4}|\d{4}-\d\d-\d\d|\d\d?\.? (?:\w+ ){1,3}(?:19|20)\d\d)\b")
BRACKETED = re.compile(r"\([^()]*\)")
_CLAUSE_END = re.compile(r"[:;,]| [-–] ")
_NAME = re.compile(rf"\b{pattern_of('sentences.before_initials')}\.?((?: [A-ZÀ-Þ][\w.'-]*){{1,3}})")
# How many of a sentence's words may be unknown, in front of the first finding.
_UNKNOWN_SHARE = 0.15
_UNKNOWN_SHARE_IF_PLAIN = 0.25
_UNKNOWN_SHARE_IN_TITLE = 0.34
_MOST_UNKNOWN = 4
_OPENING_WORDS = 5
OPENING_CHARACTERS = 32
_LONGEST_TITLE = 20
_LONGEST_HEADING = 8
_LONGEST_OPENING = 3


def inflected(entries: Iterable[str], language: str) -> frozenset[str]:
    """The words with each of the language's endings."""
    endings = sorted(phrases(language, "statements.inflections"), key=len, reverse=True)
    forms = set()
    for word in entries:
        forms.add(word)
        if len(word) > 3:
            root = next((word.removesuffix(ending) for ending in endings if word.endswith(ending)), word)
            forms.update(stem + ending for stem in (root, word) for ending in endings)
    return frozenset(forms)


class _Vocabulary:
    def __init__(self, language: str) -> None:
        def listed(*keys: str) -> frozenset[str]:
            return inflected((word for key in keys for word in phrases(language, key)), language)

        self.small = phrases(language, "stop_words")
        self.sides = listed("sides.left", "sides.right", "sides.both")
        self.measures = listed("statements.dimensions") | in_any_language("statements.units")
        self.anatomy = listed("titles.organs", "statements.anatomy") - self.small
        self.exams = phrases(language, "titles.exams") | listed("statements.exams")
        self.exam_endings = tuple(phrases(language, "statements.exam_endings"))
        self.exam_ending = re.compile(rf"{any_of(self.exam_endings)}\b")
        self.doses = in_any_language("statements.doses") | listed("statements.dose_words")
        self.performed = listed("statements.performed") | self.doses | in_any_language("statements.brands")
        self.compared = listed("statements.compared")
        self.cues = self.performed | self.compared | self.exams
        self.headings = self.anatomy | self.sides | self.small | listed("statements.headings")
        self.technical = (
            title_words(language)
            | self.anatomy
            | self.sides
            | self.cues
            | listed("statements.technical")
            | in_any_language("statements.products")
        )
        self.comparing = self.technical | listed("statements.earlier")
        # An ending can make a listed word into another: Italian "segnala" into "segnale".
        others = self.small | phrases(language, "statements.technical")
        self.describing = listed("statements.describing") - others
        abnormal = (listed("statements.abnormal") - others) | phrases(language, "statements.abnormal")
        self.telling = self.describing | abnormal
        self.complaints = listed("statements.complaints")
        ages, referred = (any_of(phrases(language, f"statements.{key}")) for key in ("ages", "referred"))
        self.referred = re.compile(rf"\d ?{ages}\b|\b{referred}\b")
        self.settings = phrases(language, "statements.settings")
        self.abnormal_endings = tuple(phrases(language, "statements.abnormal_endings"))
        denying = {phrase for phrase in phrases(language, "negation.before") if " " not in phrase}
        self.denying = denying - phrases(language, "titles.details") - self.small
        notices = phrases(language, "statements.notices")
        self.notices = tuple(f" {notice} " for notice in notices)
        self.told = listed("statements.told")
        self.telling_someone = self.told | listed(
            "statements.told_details", "headers.staff", "headers.staff_details"
        )
        self.pointing = listed("statements.pointing")
        self.announcing = self.pointing | listed("statements.announcing")
        self.handing_over = self.announcing | self.describing | self.small
        self.patient = re.compile(rf"\b{any_of(spellings(language, 'statements.patient'))}\b", re.IGNORECASE)
        self.no_priors = phrases(language, "statements.no_priors")
        self.harmless = re.compile(any_of(phrases(language, "statements.harmless")))
        key_words = {max(phrase.split(), key=len) for phrase in notices | self.no_priors}
        self.worth_reading = self.cues | self.told | key_words

    def names_exam(self, word: str) -> bool:
        return word in self.exams or word.endswith(self.exam_endings)

    def unknown(self, parts: list[str]) -> list[str]:
        return [
            word
            for word in parts
            if word not in self.comparing
            and word not in self.denying
            and not word.endswith(self.exam_endings)
            and not _FIGURE.fullmatch(word)
        ]


vocabulary = cache(_Vocabulary)


def opens_like_an_aside(sentence: str, language: str) -> bool:
    """A quick look at a sentence's first characters, to spare most sentences `is_aside`."""
    return not vocabulary(language).worth_reading.isdisjoint(words(sentence[:OPENING_CHARACTERS]))


def opens_like_a_technique(sentence: str, language: str) -> bool:
    return not vocabulary(language).performed.isdisjoint(words(sentence[:OPENING_CHARACTERS]))


def is_aside(sentence: str, language: str, *, in_front: bool) -> bool:
    """Whether a sentence only names the examination, says how it was done or compared, or is a notice.

    One that stands `in_front` of the first finding may have a few words that we do not know.
    """
    known = vocabulary(language)
    parts = words(sentence)
    if known.worth_reading.isdisjoint(parts) and not _is_short_with_exam(parts, known):
        return False
    parts = own_words(sentence, parts, language)
    if not parts or not known.telling.isdisjoint(parts):
        return False
    if _is_notice(sentence, parts, known):
        return True
    unknown = known.unknown(parts)
    if any(word.endswith(known.abnormal_endings) for word in unknown):
        return False
    denies = not known.denying.isdisjoint(parts)
    may_tell_more = denies or parts[0] in known.settings or _ends_on_a_remark(sentence, unknown, known)
    lenient = in_front and not may_tell_more
    if not known.compared.isdisjoint(parts) and not unknown:
        return not is_about_an_organ(parts, language)
    if not known.performed.isdisjoint(parts):
        if is_about_an_organ(parts, language) or (denies and not in_front):
            return False
        says_so_at_once = not known.performed.isdisjoint(parts[:_OPENING_WORDS])
        share = _UNKNOWN_SHARE_IF_PLAIN if says_so_at_once else _UNKNOWN_SHARE
        few_unknown = len(unknown) <= min(share * len(parts), _MOST_UNKNOWN)
        return not unknown or (lenient and few_unknown and not _may_name_something(sentence, unknown))
    if denies or SIZE.search(sentence) or not _is_short_with_exam(parts, known):
        return False
    label, _, value = sentence.partition(":")
    if value.strip() and not any(map(known.names_exam, words(value))):
        return False  # "Doppler: low flow"
    if lenient and label.isupper() and not sentence.endswith("."):
        return len(unknown) <= _UNKNOWN_SHARE_IN_TITLE * len(parts)
    return not unknown and (in_front or not sentence.endswith("."))


def is_footnote(sentence: str, language: str) -> bool:
    """Whether a sentence is a dose or a notice. In a conclusion, "MRI with contrast" is advice and no aside."""
    known = vocabulary(language)
    parts = words(sentence)
    if known.worth_reading.isdisjoint(parts) or not known.telling.isdisjoint(parts):
        return False
    gives_dose = not known.doses.isdisjoint(parts[:3]) and not known.unknown(parts)
    return gives_dose or _is_notice(sentence, parts, known)


def own_words(sentence: str, parts: list[str], language: str) -> list[str]:
    """The words without harmless phrases and a closing "…, showing the following findings:"."""
    known = vocabulary(language)
    parts = known.harmless.sub("", " ".join(parts)).split()
    announces = sentence.endswith(":") or not known.announcing.isdisjoint(parts[-2:])
    end = len(parts)
    while announces and end and parts[end - 1] in known.handing_over:
        end -= 1
    # In "… with normal findings." the last words are the finding.
    says_what = sentence.endswith(":") or not known.pointing.isdisjoint(parts[end:])
    return parts[:end] if says_what else parts


def _is_notice(sentence: str, parts: list[str], known: _Vocabulary) -> bool:
    """Whether it is a legal notice, or only says that someone was told or where the images are."""
    said = f" {' '.join(parts)} "
    if said.strip() in known.no_priors or any(notice in said for notice in known.notices):
        return True
    if len(parts) < 2 or known.told.isdisjoint(parts):
        return False
    names = set(words(" ".join(_NAME.findall(sentence))))
    return all(word in known.telling_someone or word in names for word in known.unknown(parts))


def is_about_an_organ(parts: list[str], language: str) -> bool:
    known = vocabulary(language)
    subject = next((word for word in parts if word not in known.small and word not in known.sides), "")
    return subject in known.anatomy and not any(map(known.names_exam, parts[:4]))


def _is_short_with_exam(parts: list[str], known: _Vocabulary) -> bool:
    opening = parts[:6] if len(parts) <= _LONGEST_TITLE else []
    return not known.exams.isdisjoint(opening) or known.exam_ending.search(" ".join(opening)) is not None


def _ends_on_a_remark(sentence: str, unknown: list[str], known: _Vocabulary) -> bool:
    """As in "CT of the chest was performed with contrast: emphysema of the left lung"."""
    *earlier, last = _CLAUSE_END.split(sentence)
    tail = set(words(last)) - known.headings
    return bool(earlier) and bool(tail) and tail.issubset(unknown)


def _may_name_something(sentence: str, unknown: list[str]) -> bool:
    """Whether, outside brackets, unknown words end the sentence or stand together, as a finding's name does."""
    is_unknown = [word in unknown for word in words(BRACKETED.sub(" ", sentence))]
    return any(is_unknown[-1:]) or any(one and following for one, following in pairwise(is_unknown))


def is_heading(line: str, language: str) -> bool:
    """Whether a line only names the part that is described next: "Left knee", "At L4-L5", "Pelvic level"."""
    known = vocabulary(language)
    parts = words(line)
    if not 0 < len(parts) <= _LONGEST_HEADING or known.small.issuperset(parts):
        return False
    has_level = any(_LEVEL.fullmatch(word) for word in parts)
    return all(
        word in known.headings or _LEVEL.fullmatch(word) or (has_level and word.isdecimal()) for word in parts
    )


def is_measure(line: str, language: str) -> bool:
    """Whether a line gives a size or heads a column of sizes, and not of what: "35 mm in height", "Width (mm)"."""
    known = vocabulary(language)
    parts = [word for word in words(line) if word not in known.small]
    return bool(parts) and all(word in known.measures or _NUMBER.fullmatch(word) for word in parts)


def is_side(line: str, language: str) -> bool:
    return " ".join(words(line)) in vocabulary(language).sides


def heads_a_side(line: str, language: str) -> bool:
    """Whether a line is a heading with a side: "On the right:", "Left knee:"."""
    return not vocabulary(language).sides.isdisjoint(words(line)) and is_heading(line, language)


def describes(sentence: str, language: str) -> bool:
    """Whether a sentence has the words in which a radiologist says what is seen."""
    return not sentence.endswith("?") and not vocabulary(language).describing.isdisjoint(words(sentence))


def tells_of_the_patient(sentence: str, language: str) -> bool:
    """Whether a sentence describes, or names something abnormal."""
    return not vocabulary(language).telling.isdisjoint(words(sentence))


def opens_like_a_finding(sentence: str, language: str) -> bool:
    """Whether its first word of weight is an organ or a denial."""
    known = vocabulary(language)
    first = next((word for word in words(sentence[:40]) if word not in known.small), "")
    return first in known.anatomy or first in known.denying


def opens_with_an_organ(sentence: str, language: str) -> bool:
    return is_about_an_organ(words(sentence[:40]), language)


def opens_like_a_history(sentence: str, language: str) -> bool:
    """Whether a sentence opens as a referral does: "Patient with …", "A 40 year old …"."""
    small = phrases(language, "stop_words")
    opening = [word for word in words(sentence[:40]) if not word.isdecimal()]
    if opening and opening[0] in small and len(opening[0]) == 1:
        del opening[0]
    openings = (" ".join(opening[:length]) for length in range(1, _LONGEST_OPENING + 1))
    return not phrases(language, "statements.history").isdisjoint(openings)


def names_a_complaint(sentence: str, language: str) -> bool:
    """Whether a sentence has what a patient or a referrer reports, and no image shows: pain, a fall, an age."""
    parts = words(sentence)
    known = vocabulary(language)
    if not known.denying.isdisjoint(parts[:2]):
        return False
    return not known.complaints.isdisjoint(parts) or known.referred.search(" ".join(parts)) is not None


def history_within(sentence: str, language: str) -> int | None:
    """Where the history begins in "CT was performed with contrast in a patient with fever"."""
    if describes(sentence, language):
        return None
    patient = vocabulary(language).patient.search(sentence)
    return (
        patient.start()
        if patient and is_aside(sentence[: patient.start()], language, in_front=True)
        else None
    )


def is_common_word(word: str, language: str) -> bool:
    """Whether a word of reports is no name, so that a capital shows it to open a sentence."""
    known = vocabulary(language)
    return word in known.telling or word in known.anatomy


def is_no_name(word: str, language: str) -> bool:
    """Whether a word of findings, headings or the technique would have no capital within a sentence."""
    known = vocabulary(language)
    is_technical = word in known.performed and word not in in_any_language("statements.brands")
    return is_technical or word in known.headings or is_common_word(word, language)
