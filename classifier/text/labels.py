"""What a header or label opens where it stands: a label may head the conclusion, and a header only label a finding."""

import re
from collections.abc import Mapping

from classifier.caches import remember_text
from classifier.document import CONCLUSION, FINDINGS, HISTORY
from classifier.text import headers
from classifier.text.headers import header_kind, is_organ_label
from classifier.text.lines import LINE
from classifier.text.marks import MAIN, PLAIN, Mark, candidates, kind_by_words
from classifier.text.phrases import in_any_language, phrases
from classifier.text.statements import SIZE, describes, is_heading, names_a_complaint, vocabulary
from classifier.text.technique import is_silent

_LIST_ITEM = re.compile(r"(?:\d{1,2}[.)]|[-•*])\s")
_ITEM_BEFORE = re.compile(r"[.;:] +\d{1,2}[.)] +$")
_FIRST_ITEM = re.compile(r"\s*1[.)]\s")
_SECOND_ITEM = re.compile(r"[\s;]2[.)]\s")
_NUMBERED_LINE = re.compile(r"[\n\r:] {0,8}1[.)]\s")
_MAPPABLE = re.compile(r"[^\W\d]+(?: [^\W\d]+){0,4}")
_CONCLUDING = (CONCLUSION, headers.FINDINGS_AND_CONCLUSION)
_NEAR_MARKS, _NEAR_CHARACTERS = 10, 300
# The share of a report that stands above a conclusion whose header is only guessed.
_EARLIEST_CONCLUSION = 0.3


def find_marks(text: str, language: str, own: Mapping[str, str]) -> tuple[list[Mark], tuple[str, ...]]:
    """A report's headers and line-opening labels in order, and the names of the labels that are not known."""
    marks: list[Mark] = []
    main = None
    for mark in candidates(text, language, own):
        overlaps = marks and (mark.start < marks[-1].body or mark.start == marks[-1].start)
        if overlaps:
            continue
        if mark.kind is None and main is None and mark.name in phrases(language, "headers.of_findings"):
            mark = mark._replace(body=mark.start, kind=FINDINGS)
        if mark.kind is None and mark.name:
            mark = mark._replace(kind=kind_by_words(mark.name, main is None, language))
        if (
            mark.kind is None
            and main is None
            and mark.name not in own
            and _opens_a_referral(text, mark, marks, language)
        ):
            mark = mark._replace(kind=HISTORY)
        if mark.kind in MAIN:
            main = mark
        elif main is None and mark.name not in own and _labels_a_finding(text, mark, marks, language):
            mark = mark._replace(kind=None)
        elif main and mark.kind and mark.name not in own:
            mark = mark._replace(kind=_kind_within(text, mark, main))
        marks.append(mark._replace(kind=None) if mark.kind == headers.LABEL else mark)
    marks = _with_conclusion_by_words(text, marks, own, language)
    labels = (mark.name for mark in marks if mark.kind is None and mark.name not in own)
    return marks, tuple(dict.fromkeys(name for name in labels if _is_unknown(name, language)))


@remember_text(100_000)
def _is_unknown(name: str, language: str) -> bool:
    is_label = is_organ_label(name, language) or header_kind(name, language)
    return bool(_MAPPABLE.fullmatch(name)) and not is_label


def _with_conclusion_by_words(
    text: str, marks: list[Mark], own: Mapping[str, str], language: str
) -> list[Mark]:
    """Where no header opens a conclusion, the last label such as "Impression of today's scan:" does."""
    if any(mark.kind in _CONCLUDING for mark in marks):
        return marks
    telling = phrases(language, "headers.conclusion_words")
    last_label = next((mark for mark in reversed(marks) if mark.kind is None), None)
    for index in reversed(range(len(marks))):
        mark = marks[index]
        if mark.kind in (FINDINGS, HISTORY) or mark.start < len(text) * _EARLIEST_CONCLUSION:
            break
        parts = mark.name.split()
        if mark.kind is not None or mark.name in own:
            continue
        is_placed_so = mark is last_label and _heads_the_only_list(text, mark, language)
        if is_placed_so or not telling.isdisjoint(parts[:1] + parts[-1:]):
            return [*marks[:index], mark._replace(kind=CONCLUSION), *marks[index + 1 :]]
    return marks


def _heads_the_only_list(text: str, mark: Mark, language: str) -> bool:
    """Whether a label that names no part and no finding opens a numbered list, below findings in prose."""
    if not _FIRST_ITEM.match(text, mark.body) or _NUMBERED_LINE.search(text, 0, mark.start):
        return False
    if not _SECOND_ITEM.search(text, mark.body):
        return False
    if not _is_unknown(mark.name, language) or is_heading(mark.name, language):
        return False
    names_a_part = not vocabulary(language).anatomy.isdisjoint(mark.name.split())
    return not names_a_part and is_silent(mark.name, language)


def _opens_a_referral(text: str, mark: Mark, above: list[Mark], language: str) -> bool:
    """Whether an unknown label above any finding stands before a question, a complaint or an age."""
    if mark.start > _NEAR_CHARACTERS or not mark.name or not _is_unknown(mark.name, language):
        return False
    line = LINE.search(text, mark.body, mark.body + _NEAR_CHARACTERS)
    if (
        not line
        or text[mark.body - 1] != ":"
        or not vocabulary(language).anatomy.isdisjoint(mark.name.split())
    ):
        return False
    so_far = text[: line.end()].rstrip("? ")
    if describes(so_far, language) or SIZE.search(line[0]) or is_heading(mark.name, language):
        return False
    has_history = any(earlier.kind == HISTORY for earlier in above)
    return "?" in line[0] or (not has_history and names_a_complaint(line[0], language))


def _labels_a_finding(text: str, mark: Mark, above: list[Mark], language: str) -> bool:
    """Whether a header such as "Presentation:" or "CC:" stands among findings that have no header of their own."""
    if mark.kind != HISTORY or mark.name not in in_any_language("headers.also_labels"):
        return False
    if any(earlier.kind == HISTORY for earlier in above[-_NEAR_MARKS:]):
        return False
    before = text[max(0, mark.start - _NEAR_CHARACTERS) : mark.start]
    return describes(before, language) or SIZE.search(text, mark.body, mark.body + 10) is not None


def _kind_within(text: str, mark: Mark, main: Mark) -> str | None:
    """The kind of a lesser header after `main`. "Presentation: cephalic" and "2. Follow-up: CT" open nothing."""
    if mark.name in in_any_language("headers.also_labels"):
        return None if main.kind == FINDINGS else headers.OTHER
    item_in_line = _ITEM_BEFORE.search(text, max(0, mark.start - 8), mark.start)
    numbered = _LIST_ITEM.match(text, mark.start) or (item_in_line and _FIRST_ITEM.match(text, main.body))
    listed = numbered and not _LIST_ITEM.match(text, main.start)
    return None if listed and mark.kind in PLAIN and mark.kind != headers.ADDENDUM else mark.kind
