"""Where the findings begin in a report that gives them no header, or gives it late."""

from itertools import islice, pairwise

from classifier.document import CONCLUSION, FINDINGS, HISTORY, Section
from classifier.text.headers import COMPARISON, OTHER, RECOMMENDATION, SIGNATURE, TECHNIQUE
from classifier.text.lines import BREAKS, LINE, Span, has_blank_line, is_finished, line_spans
from classifier.text.sentences import sentence_spans
from classifier.text.statements import (
    SIZE,
    describes,
    history_within,
    names_a_complaint,
    opens_like_a_finding,
    opens_like_a_history,
    opens_like_a_technique,
    opens_like_an_aside,
    tells_of_the_patient,
)
from classifier.text.technique import is_remark, may_be_a_finding, opens_like_a_remark

_FRONT = (HISTORY, TECHNIQUE, COMPARISON, OTHER, SIGNATURE, RECOMMENDATION)
# With this many sentences and no findings after them, a history holds the findings whatever their words.
_LONG_HISTORY = 4
_OPENING_LINES = 3
_MANY_TIMES = 5
_LONGEST_QUESTION = 60
_LONGEST_COMPLAINT = 100
_LONGEST_REFERRAL = 260


def with_findings_begun(text: str, sections: list[Section], language: str) -> list[Section]:
    """The sections, with the findings taken out of a history or technique that ran on into them."""
    sections = _with_technique_above_history(text, sections, language)
    front = next((index for index, section in enumerate(sections) if _is_body(text, section)), len(sections))
    body = sections[front] if front < len(sections) else None
    found = sum(section.end - section.body for section in sections[front:] if section.kind == FINDINGS)
    has_findings = any(section.kind == FINDINGS for section in sections[front:])
    if has_findings and not _has_findings_header(sections):
        # A stray line is not the findings of a report whose history or technique is many times as long.
        has_findings = all(each.end - each.body < _MANY_TIMES * found for each in sections[:front])
    if not has_findings:
        suspects = list(range(front))
    elif body and body.kind == FINDINGS and body.start == body.body:
        sections = [*sections[:front], *_with_history_first(text, body, language), *sections[front + 1 :]]
        suspects = [front - 1] if front else []
    else:
        suspects = [index for index in range(front) if _is_letterhead(sections[index])]
    for index in reversed(suspects):
        section = sections[index]
        cut = _first_finding(text, section, has_findings, language) if section.kind in _FRONT else None
        if cut is not None:
            rest = sections[index + 1 :]
            goes_on = rest and rest[0].kind == FINDINGS and rest[0].body == section.end
            end = rest.pop(0).end if goes_on else section.end
            return [*sections[:index], section._replace(end=cut), Section(cut, cut, end, FINDINGS), *rest]
    return sections


def _with_technique_above_history(text: str, sections: list[Section], language: str) -> list[Section]:
    """What stands above the history is technique, if it opens so, tells nothing, and the findings come later."""
    kinds = [section.kind for section in sections]
    if kinds.count(FINDINGS) < 2:
        return sections
    index = kinds.index(FINDINGS)
    section = sections[index]
    prose = text[section.body : section.end].strip()
    if section.start != section.body or kinds[index + 1] != HISTORY or CONCLUSION in kinds[:index]:
        return sections
    if not opens_like_a_technique(prose, language) or tells_of_the_patient(prose, language):
        return sections
    return [*sections[:index], section._replace(kind=TECHNIQUE), *sections[index + 1 :]]


def _has_findings_header(sections: list[Section]) -> bool:
    return any(section.kind == FINDINGS and section.start < section.body for section in sections)


def _is_body(text: str, section: Section) -> bool:
    return section.kind in (FINDINGS, CONCLUSION) and bool(text[section.start : section.end].strip())


def _is_letterhead(section: Section) -> bool:
    return section.kind == OTHER and section.start == section.body


def _first_finding(text: str, section: Section, has_findings: bool, language: str) -> int | None:
    spans = list(sentence_spans(text, section.body, section.end, language))
    sentences = [text[first:last] for first, last in spans]
    # A header's first sentence is its own.
    own = 0 if _is_letterhead(section) else 1
    # A history names diseases too.
    is_finding = describes if has_findings or section.kind == HISTORY else may_be_a_finding
    seen = [
        index
        for index in range(own, len(spans))
        if is_finding(sentences[index], language)
        or (section.kind == TECHNIQUE and _is_line_on_the_patient(text, spans[index], language))
    ]
    if _is_letterhead(section):
        seen = [index for index in seen if is_finished(sentences[index])]
    needed = 2 if has_findings and section.kind == HISTORY else 1
    start = None
    if len(seen) >= needed:
        start = seen[0]
        while start > own and opens_like_a_finding(sentences[start - 1], language):
            start -= 1
    elif not has_findings and section.kind == HISTORY and len(spans) >= _LONG_HISTORY:
        rest = range(1, len(spans))
        start = next((index for index in rest if opens_like_a_finding(sentences[index], language)), None)
    if section.kind == HISTORY:
        # What follows a remark on the technique is no longer history, unless it tells nothing and findings do follow.
        last = len(spans) - 1 if seen or not has_findings else 0
        above = range(1, last if start is None else start)
        remarks = (index for index in above if is_remark(sentences[index], language, in_front=True))
        start = next(remarks, start)
    if start is None:
        return None
    return spans[start - 1][1] if start else section.start


def _is_line_on_the_patient(text: str, span: Span, language: str) -> bool:
    """Whether a sentence opens a line, names something abnormal, and is no remark on the technique."""
    sentence = text[slice(*span)]
    opens_line = text[span[0] - 1] in BREAKS
    return (
        opens_line
        and tells_of_the_patient(sentence, language)
        and not opens_like_an_aside(sentence, language)
    )


def _with_history_first(text: str, section: Section, language: str) -> list[Section]:
    """Findings under no header, with any "Patient with …" that opens them as the history."""
    lines = list(islice(LINE.finditer(text, section.body, section.end), _OPENING_LINES))
    if end := _end_of_referral_paragraph(text, section, language):
        return _parted(section, end)
    if _is_history_above_technique([line[0].rstrip() for line in lines], language):
        return _parted(section, lines[0].end())
    if lines and (parts := _with_history_in_technique(text, section, lines[0][0], language)):
        return parts
    below_a_remark = bool(lines) and opens_like_a_remark(lines[0][0], language)
    suspects = lines if below_a_remark else lines[:1]
    if not any(_may_refer(line[0], language) for line in suspects):
        return [section]
    begins = ends = None
    for first, last in sentence_spans(text, section.body, section.end, language):
        sentence = text[first:last]
        on_its_line = ends is not None and len(lines) > 1 and last <= lines[0].end()
        if _is_referral(sentence, language) or (on_its_line and _carries_on_a_history(sentence, language)):
            begins, ends = first if begins is None else begins, last
        elif begins is not None and ends is not None:
            if not text[section.body : begins].strip():
                return _parted(section, ends)
            rest = Section(begins, begins, section.end, FINDINGS)
            return [section._replace(end=begins, kind=TECHNIQUE), *_parted(rest, ends)]
        elif not is_remark(sentence, language, in_front=True):
            break
    return [section]


def _end_of_referral_paragraph(text: str, section: Section, language: str) -> int | None:
    """Where a short first paragraph ends that describes nothing, and has a question, a complaint or an age."""
    lines = line_spans(text, section.body, min(section.end, section.body + _LONGEST_REFERRAL))
    end = next(
        (above[1] for above, below in pairwise(lines) if has_blank_line(text, above[1], below[0])), None
    )
    if end is None:
        return None
    paragraph = text[lines[0][0] : end]
    if describes(paragraph.rstrip("?"), language) or opens_like_a_finding(paragraph, language):
        return None
    if SIZE.search(paragraph) or opens_like_a_technique(paragraph, language):
        return None
    return end if "?" in paragraph or names_a_complaint(paragraph, language) else None


def _may_refer(line: str, language: str) -> bool:
    return (
        "?" in line
        or opens_like_a_history(line, language)
        or names_a_complaint(line[:_LONGEST_COMPLAINT], language)
    )


def _is_referral(sentence: str, language: str) -> bool:
    if "?" in (sentence[0], sentence[-1]) and len(sentence) <= _LONGEST_QUESTION:
        return True
    if describes(sentence, language):
        return False
    if opens_like_a_history(sentence, language):
        return True
    is_short = len(sentence) <= _LONGEST_COMPLAINT
    return is_short and names_a_complaint(sentence, language) and _carries_on_a_history(sentence, language)


def _carries_on_a_history(sentence: str, language: str) -> bool:
    if describes(sentence, language) or opens_like_a_finding(sentence, language) or SIZE.search(sentence):
        return False
    return not is_remark(sentence, language, in_front=True)


def _with_history_in_technique(text: str, section: Section, opening: str, language: str) -> list[Section]:
    """The parts of findings that open with "CT was performed in a patient with …"; none if they do not."""
    if not opens_like_an_aside(opening, language):
        return []
    spans = list(islice(sentence_spans(text, section.body, section.end, language), 2))
    within = history_within(text[slice(*spans[0])], language) if len(spans) == 2 else None
    if within is None:
        return []
    begins, ends = spans[0][0] + within, spans[0][1]
    rest = Section(begins, begins, section.end, FINDINGS)
    return [section._replace(end=begins, kind=TECHNIQUE), *_parted(rest, ends)]


def _parted(section: Section, cut: int) -> list[Section]:
    return [section._replace(end=cut, kind=HISTORY), Section(cut, cut, section.end, FINDINGS)]


def _is_history_above_technique(lines: list[str], language: str) -> bool:
    """Whether a first line says why the examination was done, since the second says how, and more follows."""
    if (
        len(lines) < _OPENING_LINES
        or not is_finished(lines[1])
        or not opens_like_an_aside(lines[1], language)
    ):
        return False
    first = lines[0]
    if not is_finished(first) or describes(first, language) or opens_like_a_finding(first, language):
        return False
    if opens_like_a_remark(first, language):
        return False
    return is_remark(lines[1], language, in_front=True) and not is_remark(first, language, in_front=True)
